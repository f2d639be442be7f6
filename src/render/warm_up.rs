//! Doing a run's slow first steps on all cores at once.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::maps::Slot;
use super::plan::{Plan, Side, needs_shadow_map};
use super::reference::reference_scene;
use super::{Inputs, Renderer};
use crate::scenario::Scene;

/// Loading more ahead would push the first maps out of the cache before they are used.
const TEXELS_AHEAD: usize = 1 << 25;
const MAPS_AHEAD: usize = 64;

impl Renderer {
    /// Compiles the pipelines that `scenes` need, and loads the first of their maps. Errors are left for
    /// `submit` to report, case by case.
    pub fn warm_up<'a>(&self, inputs: &Inputs<'_>, scenes: impl IntoIterator<Item = &'a Scene>) {
        let (mut keys, mut recipes, mut texels) = (HashSet::new(), BTreeMap::new(), 0);
        for scene in scenes {
            let Ok(reference) = reference_scene(scene) else { continue };
            for (scene, side) in [(scene, Side::Case), (&reference, Side::Reference)] {
                let plans = Plan::all(inputs, scene, side).unwrap_or_default();
                let shadow_map = needs_shadow_map(scene, &plans);
                for plan in plans {
                    keys.insert(plan.paint_key(scene, shadow_map));
                    keys.extend(shadow_map.then(|| plan.caster_key(scene)));
                    let size = plan.record.map_or(0, |record| record.size[0] * record.size[1]);
                    for (slot, recipe) in plan.maps {
                        if texels < TEXELS_AHEAD && recipes.len() < MAPS_AHEAD && slot != Slot::Pyramid {
                            texels += if recipes.insert(recipe.key(), recipe).is_none() { size } else { 0 };
                        }
                    }
                }
            }
        }
        let (gpu, pipelines, maps) = (&self.resources.gpu, &self.resources.pipelines, &self.resources.maps);
        rayon::scope(|scope| {
            scope.spawn(|_| _ = pipelines.measure(gpu));
            scope.spawn(|_| recipes.par_iter().for_each(|(_, recipe)| _ = maps.get(gpu, recipe)));
            keys.par_iter().for_each(|&key| _ = pipelines.surface(gpu, key));
        });
    }
}
