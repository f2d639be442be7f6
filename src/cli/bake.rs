//! `relievo bake`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{Global, Verdict, streams};
use crate::diagnostic::{Diagnostic, Result};
use crate::pipeline::Cancel;
use crate::pipeline::bake::{Baker, Event, Options, Outcome, Status, Summary};
use crate::pipeline::export::{Exported, Exporter};
use crate::project::{Catalog, Project};
use crate::shard::Shard;
use crate::text::printable;

/// Bake what is stale into mip chains and atlases. Needs no GPU
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  relievo bake                              Bake whatever changed
  relievo bake 'walls/*' --force            Bake some materials again
  relievo bake --shard 0/4 --cache /cache   Bake a quarter of the library on this machine
  relievo bake --cache /cache               Gather the shards' work and pack the atlases")]
pub struct Args {
    /// Bake only these materials: names or globs
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Bake even what is fresh or cached
    #[arg(long)]
    force: bool,
    /// Read every source and output, and repair what is damaged
    #[arg(long)]
    verify: bool,
    /// Bake share I of N, counting from 0, and leave atlases and exports to a plain bake
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    resources: Resources,
}

// What a bake may use. Shared by every command that bakes a whole library.
#[derive(clap::Args, Clone, Default)]
pub struct Resources {
    /// Take baked files from this shared store, and add to it
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Threads to bake with [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Memory that materials baked at once may hold, such as 512M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
}

impl Resources {
    pub fn options(&self) -> Options {
        Options { cache: self.cache.clone(), jobs: self.jobs, memory: self.memory, ..Options::default() }
    }
}

/// Bytes, with an optional K, M, G or T for powers of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.to_ascii_uppercase();
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(&unit);
    match (number.trim().parse::<f64>(), ["", "K", "M", "G", "T"].iter().position(|&known| known == unit)) {
        (Ok(number), Some(power)) if number >= 0.0 => Ok((number * (1u64 << (10 * power)) as f64) as u64),
        _ => Err("expected a size such as 512M or 8G".into()),
    }
}

/// The document of `--json`.
#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    removed_exports: Vec<String>,
    export_errors: Vec<Diagnostic>,
}

pub fn run(global: &Global, args: Args) -> Result<Verdict> {
    let project = Project::open(&global.root, &global.overrides())?;
    let (catalog, mut baker) = std::thread::scope(|scope| {
        let baker = scope.spawn(|| Baker::new(&project));
        (project.catalog(), baker.join().expect("reading the manifest does not panic"))
    });
    let catalog = catalog?;
    let selected = if args.names.is_empty() { Catalog::default() } else { catalog.select(&args.names)? };
    let usable = selected.materials.into_iter().map(|material| material.name);
    let options = Options {
        names: (!args.names.is_empty())
            .then(|| usable.chain(selected.broken.into_iter().map(|(name, _)| name)).collect()),
        force: args.force,
        verify: args.verify,
        shard: args.shard,
        ..args.resources.options()
    };

    let style =
        ProgressStyle::with_template("baking {wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
    let progress = if global.json { ProgressBar::hidden() } else { ProgressBar::new(0).with_style(style) };
    let summary = baker.run(&project, &catalog, &options, &Cancel::default(), &|event| match event {
        Event::Progress { done, total } => {
            progress.set_length(total as u64);
            progress.set_position(done as u64);
        }
        Event::Material(outcome) if matches!(outcome.status, Status::Baked | Status::Cached) => {
            progress.suspend(|| global.say(describe(&outcome)));
        }
        Event::Material(_) | Event::Height { .. } => {}
        Event::Removed(name) => progress.suspend(|| global.say(format!("removed {}", printable(&name)))),
    });
    progress.finish_and_clear();
    let (mut summary, cancel) = (summary?, Cancel::default());
    let exporter =
        Exporter { verify: args.verify, ..Exporter::new(&project, &catalog, &summary.manifest, &cancel) };
    let exported = if args.shard.is_some() { Exported::default() } else { exporter.refresh() };
    summary.warnings.extend_from_slice(&exported.warnings);
    let report = Report { summary, export_errors: exported.errors(), removed_exports: exported.removed };
    print_summary(global, &report);
    global.emit(&report);
    Ok(Verdict::passed_if(report.summary.passed() && report.export_errors.is_empty()))
}

fn describe(outcome: &Outcome) -> String {
    let verb = if outcome.status == Status::Cached { "cached " } else { "baked  " };
    let mut line = format!("{verb} {} from {}", outcome.name, outcome.height.as_deref().unwrap_or_default());
    if !outcome.passed_over.is_empty() {
        line += &format!(" (rather than {})", outcome.passed_over.join(", "));
    }
    if let Some(error) = outcome.bc4_error {
        line += &format!("; worst BC4 height error {:.2}%", error * 100.0);
    }
    if let Some(voids) = outcome.voids {
        line += &format!("; {voids} no-data texels (voids) were filled from the nearest heights");
    }
    if !outcome.skipped_outputs.is_empty() {
        line += "; it has no albedo to bake";
    }
    printable(&line).into_owned()
}

/// Failures come last, where they are seen.
fn print_summary(global: &Global, Report { summary, removed_exports, export_errors }: &Report) {
    removed_exports.iter().for_each(|file| global.say(format!("removed {}", printable(file))));
    for atlas in summary.atlases.iter().filter(|atlas| atlas.status != Status::Fresh) {
        if let Some(record) = summary.manifest.atlases.get(&atlas.name) {
            let page = |([width, height], fill): (&[usize; 2], &f64)| {
                format!("{width}×{height} ({:.0}% filled)", fill * 100.0)
            };
            let pages: Vec<_> = record.page_sizes.iter().zip(&record.fill).map(page).collect();
            global.say(format!(
                "packed  atlas {}: {} on {}",
                printable(&atlas.name),
                record.entries.len(),
                pages.join(", ")
            ));
        }
    }
    if !summary.unmatched.is_empty() {
        global.say("These images fit no material; name them in a .material.toml file to use them:");
        summary.unmatched.iter().for_each(|image| global.say(format!("  {}", printable(image))));
    }
    summary.warnings.iter().for_each(streams::warning);
    for outcome in &summary.materials {
        if let Some(error) = &outcome.diagnostic {
            streams::error(format_args!("{}: {error}", printable(&outcome.name)));
        }
    }
    for atlas in &summary.atlases {
        for error in &atlas.errors {
            streams::error(format_args!("atlas {}: {error}", printable(&atlas.name)));
        }
    }
    export_errors.iter().for_each(|error| streams::error(format_args!("export: {error}")));
    let [baked, cached, fresh, failed] =
        [Status::Baked, Status::Cached, Status::Fresh, Status::Failed].map(|status| summary.count(status));
    global.say(format!("{baked} baked, {cached} cached, {fresh} fresh, {failed} failed"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, bytes) in
            [("0", 0), ("1000", 1000), ("2k", 2048), ("512 MiB", 512 << 20), ("1.5GB", 3 << 29)]
        {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
        for text in ["", "G", "-1G", "8 cores", "1e9"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
