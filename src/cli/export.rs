//! `relievo export`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Global, Verdict, streams};
use crate::diagnostic::{Diagnostic, Result};
use crate::engines::Engine;
use crate::pipeline::export::{Exported, Exporter, Outcome, Status, lister};
use crate::pipeline::{Cancel, bake};
use crate::project::{Export, Project};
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
    /// Write every one of relievo's files again, even one that was edited
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Folder {
    engine: Engine,
    out: String,
    #[serde(flatten)]
    exported: Exported,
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
    if let Some(export) = &given {
        project.reserve(&export.out)?;
        project.exports.push(export.clone());
    }
    let catalog = project.catalog()?;
    catalog.select(&args.names)?;
    let listers: Vec<_> = exports.iter().map(lister).collect::<Result<_>>()?;
    let names = catalog
        .materials
        .iter()
        .map(|material| &material.name)
        .chain(catalog.broken.iter().map(|(name, _)| name));
    let names = names.filter(|name| listers.iter().any(|lists| lists(name)));
    let options =
        bake::Options { names: Some(names.cloned().collect()), skip_atlases: true, ..Default::default() };
    let cancel = Cancel::default();
    let baked = bake::run(&project, &catalog, &options, &cancel, &|_| {})?;
    baked.warnings.iter().for_each(streams::warning);
    baked.removed.iter().for_each(|name| global.say(format_args!("removed {}", printable(name))));

    let exporter =
        Exporter { force: args.force, ..Exporter::new(&project, &catalog, &baked.manifest, &cancel) };
    let mut results = Vec::new();
    for (export, lists) in exports.iter().zip(listers) {
        let mut exported =
            if given.is_some() { exporter.run(export, &|_| true) } else { exporter.table(export) }?;
        for outcome in baked.materials.iter().filter(|outcome| lists(&outcome.name)) {
            if let Some(error) = &outcome.diagnostic {
                exported.materials.retain(|other| other.name != outcome.name);
                exported.materials.push(Outcome::failed(&outcome.name, error.clone()));
            }
        }
        let folder =
            Folder { engine: export.engine, out: export.out.to_string_lossy().into_owned(), exported };
        print(global, &folder);
        results.push(folder);
    }
    global.emit(&serde_json::json!({ "exports": results }));
    let mut outcomes = results.iter().flat_map(|folder| &folder.exported.materials);
    Ok(Verdict::passed_if(outcomes.all(|outcome| outcome.status != Status::Failed)))
}

fn print(global: &Global, Folder { engine, out, exported }: &Folder) {
    let Exported { materials, removed, warnings } = exported;
    removed.iter().for_each(|file| global.say(format_args!("removed {}", printable(file))));
    warnings.iter().for_each(streams::warning);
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
