//! What each engine offers, and what it calls it.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::Parameter;
use crate::export::{accepted_ratio, number};
use crate::scenario::scene::Technique;

const ENGINES: [(&str, &[Technique]); 4] = [
    ("unreal", &[Technique::UnrealBumpOffset, Technique::UnrealPom]),
    ("unity", &[Technique::UnityStandard, Technique::UnityHdrp]),
    ("godot", &[Technique::Godot, Technique::GodotDeep]),
    ("bevy", &[Technique::BevyOcclusion, Technique::BevyRelief]),
];

/// The techniques to choose from: all of an engine's, or one of them.
#[derive(Clone, Debug)]
pub struct Shaders(&'static [Technique]);

impl Shaders {
    pub fn techniques(&self) -> &'static [Technique] {
        self.0
    }
}

impl FromStr for Shaders {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let whole = ENGINES.iter().map(|&(name, techniques)| (name.to_string(), techniques));
        let single = ENGINES.iter().flat_map(|(_, all)| all.chunks(1)).map(|one| (one[0].to_string(), one));
        let choices: Vec<_> = whole.chain(single.filter(|(name, _)| name != "godot")).collect();
        match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
            Some(&(_, techniques)) => Ok(Self(techniques)),
            None => Err(format!(
                "expected one of {}",
                Vec::from_iter(choices.into_iter().map(|c| c.0)).join(", ")
            )),
        }
    }
}

/// The step counts to try, up to the most that the engine's editor takes, or 128 where it sets no limit.
pub fn ladder(technique: Technique) -> Vec<u32> {
    let most = match technique {
        Technique::UnityHdrp | Technique::GodotDeep => 64,
        Technique::UnrealPom | Technique::BevyOcclusion | Technique::BevyRelief => 128,
        _ => 1,
    };
    (0..8).map(|power| 1 << power).filter(|&steps| steps <= most).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    pub technique: Technique,
    pub min_steps: u32,
    pub max_steps: u32,
}

impl Setting {
    /// The least steps keep the proportion of the engine's defaults. Bevy has no such parameter.
    pub fn new(technique: Technique, max_steps: u32) -> Self {
        let min_steps = match technique {
            Technique::BevyOcclusion | Technique::BevyRelief => 1,
            Technique::UnityHdrp => max_steps.div_ceil(3),
            _ => max_steps.div_ceil(4),
        };
        Self { technique, min_steps, max_steps }
    }

    /// `tile` is a tile's width and length, in metres.
    pub fn parameters(self, ratio: f64, tile: [f64; 2]) -> Vec<Parameter> {
        let ratio = accepted_ratio(self.technique, ratio);
        let float = number;
        let number = |value: f64| float(value).trim_end_matches(".0").to_owned();
        let (min, max) = (self.min_steps.to_string(), self.max_steps.to_string());
        let bevy = |method: &str| {
            vec![
                ("parallax_mapping_method", format!("ParallaxMappingMethod::{method}")),
                ("parallax_depth_scale", float(ratio)),
                ("max_parallax_layer_count", float(self.max_steps.into())),
            ]
        };
        let godot = |deep: bool| {
            vec![("heightmap_scale", number(100.0 * ratio)), ("heightmap_deep_parallax", deep.to_string())]
        };
        let unreal = |node: &str, plane| {
            vec![("Node", node.into()), ("Height Ratio", number(ratio)), ("Reference Plane", number(plane))]
        };
        let pairs = match self.technique {
            Technique::UnrealBumpOffset => unreal("BumpOffset", 0.5),
            Technique::UnrealPom => {
                [unreal("ParallaxOcclusionMapping", 1.0), vec![("Min Steps", min), ("Max Steps", max)]]
                    .concat()
            }
            Technique::UnityStandard => {
                vec![("Shader", "Standard, or URP Lit".into()), ("Height Map", number(ratio))]
            }
            Technique::UnityHdrp => vec![
                ("Shader", "HDRP Lit".into()),
                ("Displacement Mode", "Pixel displacement".into()),
                ("Amplitude", format!("{} (cm)", number(100.0 * ratio * tile[0]))),
                ("Primitive Length", format!("{} (m)", number(tile[0]))),
                ("Primitive Width", format!("{} (m)", number(tile[1]))),
                ("Minimum Steps", min),
                ("Maximum Steps", max),
            ],
            Technique::Godot => godot(false),
            Technique::GodotDeep => {
                [godot(true), vec![("heightmap_min_layers", min), ("heightmap_max_layers", max)]].concat()
            }
            Technique::BevyOcclusion => bevy("Occlusion"),
            Technique::BevyRelief => bevy("Relief { max_steps: 5 }"),
            _ => Vec::new(),
        };
        pairs.into_iter().map(|(name, value)| Parameter { name, value }).collect()
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ladder(self.technique).len() {
            1 => write!(f, "{}", self.technique),
            _ => write!(f, "{}, {} to {} steps", self.technique, self.min_steps, self.max_steps),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depths_are_in_each_engines_own_unit() {
        let value = |technique, name| {
            let parameters = Setting::new(technique, 15).parameters(0.03, [2.0, 0.5]);
            parameters.into_iter().find(|parameter| parameter.name == name).unwrap().value
        };
        assert_eq!(value(Technique::GodotDeep, "heightmap_scale"), "3");
        assert_eq!(value(Technique::UnityHdrp, "Amplitude"), "6 (cm)");
        assert_eq!(value(Technique::UnityHdrp, "Minimum Steps"), "5");
        assert_eq!(value(Technique::BevyRelief, "parallax_depth_scale"), "0.03");
        assert_eq!(value(Technique::BevyRelief, "max_parallax_layer_count"), "15.0");
        assert_eq!(value(Technique::UnityHdrp, "Primitive Width"), "0.5 (m)");
    }
}
