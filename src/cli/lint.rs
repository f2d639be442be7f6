//! `relievo lint`.

use serde::Serialize;

use super::{Global, Verdict, streams};
use crate::diagnostic::{Diagnostic, Result};
use crate::lint::{Edit, Report, Severity, Stats};
use crate::pipeline::{self, lint::Fixed};
use crate::project::{Catalog, Project};
use crate::shard::Shard;
use crate::text::printable;

/// Measure the sources and name their faults. Needs no GPU
#[derive(clap::Args, Default)]
#[command(after_help = "\
Examples:
  relievo lint                    Every material
  relievo lint 'walls/*' --fix    Write the sure cures into these materials' TOML files

Only errors fail the run. A [lint] table in relievo.toml or in a material's file sets a rule's level:
  seam = \"error\"    # or \"warning\", \"note\", \"off\"")]
pub struct Args {
    /// Materials, by name or glob [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Write the sure cures into each material's TOML file. Never touches an image
    #[arg(long)]
    fix: bool,
    /// Take only share I of N, counted from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

#[derive(Serialize)]
struct Document {
    /// As they are after any fixes.
    materials: Vec<Report>,
    fixed: Vec<Fixed>,
    unmatched: Vec<String>,
    /// Files under the assets folder that are not used, and why.
    warnings: Vec<Diagnostic>,
    /// Files that `--fix` could not change.
    errors: Vec<Diagnostic>,
}

pub fn run(global: &Global, args: Args) -> Result<Verdict> {
    let project = Project::open(&global.root, &global.overrides())?;
    let whole = project.catalog()?;
    let catalog = whole.select(&args.names)?;
    let materials = pipeline::lint::run(&catalog, args.shard, &|_| {});
    let Catalog { unmatched, unused: warnings, .. } = catalog;
    let mut document = Document { materials, fixed: Vec::new(), unmatched, warnings, errors: Vec::new() };
    if args.fix {
        fix(&project, &whole, &mut document)?;
    }
    document.warnings.iter().for_each(streams::warning);
    document.errors.iter().for_each(streams::error);
    print(global, &document);
    global.emit(&document);
    let has_errors = document.materials.iter().any(|report| report.count(Severity::Error) > 0);
    Ok(Verdict::passed_if(!has_errors && document.errors.is_empty()))
}

/// Writes the cures, and lints again what they changed.
fn fix(project: &Project, catalog: &Catalog, document: &mut Document) -> Result<()> {
    for result in pipeline::lint::fix(catalog, &document.materials) {
        match result {
            Ok(fixed) => document.fixed.push(fixed),
            Err(error) => document.errors.push(error),
        }
    }
    let mut changed = project.catalog()?;
    let is_fixed = |name: &String| document.fixed.binary_search_by(|fixed| fixed.material.cmp(name)).is_ok();
    changed.materials.retain(|material| is_fixed(&material.name));
    for report in pipeline::lint::run(&changed, None, &|_| {}) {
        if let Ok(index) = document.materials.binary_search_by(|old| old.name.cmp(&report.name)) {
            document.materials[index] = report;
        }
    }
    Ok(())
}

fn print(global: &Global, document: &Document) {
    for report in &document.materials {
        print_material(global, report);
    }
    for name in &document.unmatched {
        global.say(format_args!("fits no material: {}", printable(name)));
    }
    for Fixed { file, edits, .. } in &document.fixed {
        let edits: Vec<String> = edits.iter().map(Edit::to_string).collect();
        global.say(format_args!("fixed {}: {}", printable(file), edits.join(", ")));
    }
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        counted(document.materials.iter().map(|report| report.count(severity)).sum(), &severity.to_string())
    });
    global.say(format_args!("{}: {}", counted(document.materials.len(), "material"), counts.join(", ")));
    let curable = document
        .materials
        .iter()
        .flat_map(|report| &report.findings)
        .filter(|finding| !finding.fix.is_empty());
    match curable.count() {
        0 => {}
        count => global.say(format_args!("`relievo lint --fix` cures {count} of them")),
    }
}

fn print_material(global: &Global, report: &Report) {
    let source = report.height.as_ref().map(|source| format!("  ({source})")).unwrap_or_default();
    global.say(printable(&format!("{}{source}", report.name)));
    if let Some(Stats { min, max, mean, std, levels }) = report.stats {
        let implied =
            report.implied_ratio.map(|ratio| format!("; the normal map implies height_ratio = {ratio:.4}"));
        global.say(format_args!(
            "  {min:.3} to {max:.3}, mean {mean:.3}, std {std:.3}, {levels} levels{}",
            implied.unwrap_or_default()
        ));
    }
    for finding in &report.findings {
        global.say(format_args!("  {}[{}]: {}", finding.severity, finding.rule, printable(&finding.message)));
        global.say(format_args!("    looks: {}", finding.symptom));
        global.say(format_args!("    cure:  {}", printable(&finding.cure)));
    }
    global.say("");
}
