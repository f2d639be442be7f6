//! Makes a material's outputs and stages them.

use super::Run;
use crate::bake::{self, Bound, HeightChain};
use crate::diagnostic::Result;
use crate::prepare::{self, HeightRows};
use crate::project::{Container, Material, Output, Role, Source};
use crate::source::Image;
use crate::store::container::{self, Shape, Writer};
use crate::store::{Filled, HeightSummary, Staged};
use crate::texture::{TexelFormat, Texture};

pub struct Wanted {
    pub output: Output,
    /// In the baked folder.
    pub path: String,
    pub key: String,
}

pub struct Made<'w> {
    pub wanted: &'w Wanted,
    pub staged: Staged,
    /// For `Output::Height`.
    pub height: Option<HeightSummary>,
}

/// The source that an output has to itself. Without one, it is made from the height.
pub fn own_role(material: &Material, output: Output) -> Option<Role> {
    let role = match output {
        Output::Normal => Role::Normal,
        Output::Albedo => Role::Albedo,
        Output::Height | Output::Min | Output::Max => return None,
    };
    material.sources.contains_key(&role).then_some(role)
}

/// In the baked folder.
pub fn output_path(material: &Material, output: Output) -> String {
    let extension = container::extension(material.settings.container);
    format!("{}/{}.{extension}", material.name, format!("{output:?}").to_lowercase())
}

impl Run<'_> {
    /// `image` is the height's source, opened. It is decoded once at most, and is held whole only if an
    /// output other than the height chain needs it.
    pub(super) fn make<'w>(
        &self,
        material: &Material,
        source: &Source,
        image: Image,
        wanted: &[&'w Wanted],
    ) -> Result<Vec<Made<'w>>> {
        let settings = &material.settings;
        let stage = |wanted: &'w Wanted, texture: Texture| {
            let staged = self.stage_texture(&wanted.path, &wanted.key, settings.container, &texture)?;
            Ok(Made { wanted, staged, height: None })
        };
        let from_height: Vec<_> =
            wanted.iter().filter(|wanted| own_role(material, wanted.output).is_none()).collect();
        let mut made = match from_height[..] {
            [] => Vec::new(),
            [only] if only.output == Output::Height => {
                vec![self.stage_height(material, only, HeightRows::open(material, source, image)?)?]
            }
            _ => {
                let height = prepare::height_from(material, source, image)?;
                let bounds = |bound| bake::bound_chain(&height, settings.format, settings.wrap, bound);
                let make = |&&wanted: &&&'w Wanted| {
                    self.check_cancelled()?;
                    match wanted.output {
                        Output::Height => {
                            self.stage_height(material, wanted, HeightRows::of(material, &height))
                        }
                        Output::Min => stage(wanted, bounds(Bound::Min)),
                        Output::Max => stage(wanted, bounds(Bound::Max)),
                        _ => stage(wanted, bake::derived_normals(&height, settings.wrap)),
                    }
                };
                from_height.iter().map(make).collect::<Result<_>>()?
            }
        };
        for &wanted in wanted {
            if let Some(role) = own_role(material, wanted.output) {
                self.check_cancelled()?;
                made.push(stage(wanted, prepare::texture(material, role)?.expect("it has that source"))?);
            }
        }
        Ok(made)
    }

    fn stage_height<'w>(
        &self,
        material: &Material,
        wanted: &'w Wanted,
        rows: HeightRows,
    ) -> Result<Made<'w>> {
        let (file, height) = self.write_height(material, rows, |_, _| Ok(()))?;
        Ok(Made { wanted, staged: file.finish(&wanted.key)?, height: Some(height) })
    }

    /// Writes each level to its place in the file while the rows are still coming. `tap` gets the same bytes.
    pub(super) fn write_height(
        &self,
        material: &Material,
        rows: HeightRows,
        mut tap: impl FnMut(usize, &[u8]) -> std::io::Result<()> + Send,
    ) -> Result<(Filled, HeightSummary)> {
        let (facts, settings) = (rows.facts, &material.settings);
        let shape = Shape {
            format: TexelFormat::Grey(settings.format),
            size: facts.size,
            levels: bake::full_levels(facts.size),
        };
        let mut chain = HeightChain::new(facts.size, settings.format);
        let file = self.stage.write(&output_path(material, Output::Height), |file, fault| {
            let mut writer = Writer::new(file, settings.container, shape).map_err(fault)?;
            rows.each(|row| {
                self.check_cancelled()?;
                chain.push(row);
                chain.drain(|level, bytes| writer.append(level, bytes).and(tap(level, bytes))).map_err(fault)
            })
        })?;
        Ok((file, HeightSummary { facts, bc4_error: chain.compression_error() }))
    }

    pub(super) fn stage_texture(
        &self,
        path: &str,
        key: &str,
        container: Container,
        texture: &Texture,
    ) -> Result<Staged> {
        self.stage
            .write(path, |file, fault| container::write(file, container, texture).map_err(fault))?
            .finish(key)
    }
}
