//! `relievo test`, and the output that it shares with `nightly`, `merge` and `render`.

mod outputs;
mod progress;

pub use outputs::{Outputs, conclude};
pub use progress::Progress;

use super::bake::Resources;
use super::{Global, Verdict};
use crate::diagnostic::Result;
use crate::pipeline::test::{Plan, Suite};
use crate::project::Project;
use crate::shard::Shard;

/// Bake, render every scenario, check its expectations and compare it with its snapshots
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  relievo test                              Everything
  relievo test grazing shadow               Scenarios with either word in their names
  relievo test grazing-angles/remedy        Some cases of one scenario
  relievo test --report report              Then open report/index.html
  relievo test --shard 0/4 --report part0   A quarter of the cases; `relievo merge` joins the parts")]
pub struct Args {
    /// Part of a scenario's name, or SCENARIO/ and part of a case's name
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    #[command(flatten)]
    outputs: Outputs,
    /// Run share I of N, counting from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    resources: Resources,
}

pub fn run(global: &Global, args: Args) -> Result<Verdict> {
    let project = Project::open(&global.root, &global.overrides())?;
    let catalog = project.catalog()?;
    let plan =
        Plan::new(&project, &catalog, &args.filters, args.shard).require_some(&project, &args.filters)?;
    args.outputs.deliver(global, &args.filters, |pictures| {
        let progress = Progress::new(global);
        let suite = Suite {
            project: &project,
            catalog: &catalog,
            plan: &plan,
            only_needed: !args.filters.is_empty(),
            bake: args.resources.options(),
            adapter: global.adapter.as_deref(),
            on_event: &|event| progress.show(event),
        };
        let (mut report, _) = suite.run(pictures)?;
        report.materials.retain(|material| material.error.is_some());
        Ok(report)
    })
}
