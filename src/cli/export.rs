//! `relievo export`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Global, Verdict, streams};
use crate::diagnostic::{Diagnostic, Result};
use crate::pipeline::export::{Exporter, Outcome, Status};
use crate::pipeline::{Cancel, bake};
use crate::project::{Engine, Export, Project};
use crate::text::printable;

/// Write textures that an engine reads correctly, and the settings to enter. Needs no GPU
#[derive(clap::Args, Default)]
#[command(after_help = "\
Examples:
  relievo export --engine godot --out ../game/materials
  relievo export 'walls/*' --engine unreal --out Export
  relievo export                Every [[export]] table of relievo.toml")]
pub struct Args {
    /// Materials, by name or glob [default: all]
    #[arg(value_name = "NAME", requires = "engine")]
    names: Vec<String>,
    /// The engine that will read the files
    #[arg(long, requires = "out")]
    engine: Option<Engine>,
    /// The folder to write to. Files that relievo did not write there are left alone
    #[arg(long, value_name = "DIR", requires = "engine")]
    out: Option<PathBuf>,
    /// Write every file again, as after one was damaged or edited
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Exported {
    engine: Engine,
    out: String,
    materials: Vec<Outcome>,
}

pub fn run(global: &Global, args: Args) -> Result<Verdict> {
    let mut project = Project::open(&global.root, &global.overrides())?;
    let given =
        args.engine.zip(args.out).map(|(engine, out)| Export { engine, out, materials: args.names.clone() });
    let exports = given.clone().map_or_else(|| project.exports.clone(), |export| vec![export]);
    if exports.is_empty() {
        return Err(Diagnostic::new("there is nothing to export to")
            .with_help("give --engine and --out, or add an [[export]] table to relievo.toml"));
    }
    // So that the folder is not searched for sources, should it lie among them.
    project.exports.extend(given.clone());
    let catalog = project.catalog()?;
    let selected = catalog.select(&args.names)?;
    let names = selected
        .materials
        .iter()
        .map(|material| &material.name)
        .chain(selected.broken.iter().map(|(name, _)| name));
    let options =
        bake::Options { names: Some(names.cloned().collect()), skip_atlases: true, ..Default::default() };
    let cancel = Cancel::default();
    let baked = bake::run(&project, &catalog, &options, &cancel, &|_| {})?;

    let exporter = Exporter {
        project: &project,
        catalog: &catalog,
        manifest: &baked.manifest,
        force: args.force,
        cancel: &cancel,
    };
    let mut results = Vec::new();
    for export in &exports {
        let mut materials = if given.is_some() {
            let wanted = |name: &str| selected.get(name).is_some();
            exporter.run(export, &wanted, &|_| true)?
        } else {
            exporter.table(export)?
        };
        for (name, error) in
            baked.materials.iter().filter_map(|outcome| Some((&outcome.name, outcome.diagnostic.clone()?)))
        {
            materials.retain(|outcome| outcome.name != *name);
            materials.push(Outcome::failed(name, error));
        }
        let exported =
            Exported { engine: export.engine, out: export.out.to_string_lossy().into_owned(), materials };
        print(global, &exported);
        results.push(exported);
    }
    global.emit(&serde_json::json!({ "exports": results }));
    let mut outcomes = results.iter().flat_map(|exported| &exported.materials);
    Ok(Verdict::passed_if(outcomes.all(|outcome| outcome.status != Status::Failed)))
}

fn print(global: &Global, Exported { engine, out, materials }: &Exported) {
    for outcome in materials {
        let name = printable(&outcome.name);
        match &outcome.error {
            Some(error) => streams::error(format_args!("{name}: {error}")),
            None if outcome.status == Status::Exported => global.say(format_args!("exported {name}")),
            None => {}
        }
    }
    if let Some(Outcome { settings: Some(settings), .. }) =
        materials.iter().find(|outcome| outcome.settings.is_some())
    {
        global.say(format_args!(
            "\nEach material's .settings.txt says what to enter. The first:\n\n{settings}"
        ));
    }
    let [exported, fresh, failed] = [Status::Exported, Status::Fresh, Status::Failed]
        .map(|status| materials.iter().filter(|outcome| outcome.status == status).count());
    global.say(format_args!(
        "{}, for {engine}: {exported} exported, {fresh} fresh, {failed} failed",
        printable(out)
    ));
}
