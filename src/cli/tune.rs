//! `relievo tune`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::shader_args::ShaderArgs;
use super::{Global, Shows, Verdict};
use crate::diagnostic::{Diagnostic, Result};
use crate::engines::{ENGINES, EngineShader, user_shader};
use crate::report::figure;
use crate::text::printable;
use crate::tune::{Goal, Parameter, TuneResult, tune};

/// Find an engine's cheapest parallax setting that keeps a material within an error budget
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  relievo tune brick --engine unreal --max-angle 70 --max-miss 0.02
  relievo tune cobbles --engine bevy --save scenarios/cobbles-in-bevy.toml
  relievo tune brick --shader pom.frag --call 'pom(height_map, uv, view, height_ratio, max_steps)'")]
pub struct Args {
    /// The material
    name: String,
    /// An engine, to try all its techniques; or one of them
    #[arg(long, ignore_case = true, value_parser = shaders(), required_unless_present = "shader")]
    engine: Option<&'static [EngineShader]>,
    /// Your own shader, in place of an engine's. Pass it min_steps and max_steps in --call or --set
    #[arg(long, value_name = "FILE", conflicts_with = "engine")]
    shader: Option<PathBuf>,
    /// The lowest view that must hold, in degrees from the normal
    #[arg(long, value_name = "DEGREES", default_value_t = 60.0, value_parser = within(0.0, 89.0))]
    max_angle: f64,
    /// The share of pixels that may be more than a texel or a pixel off, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.02, value_parser = within(0.0, 1.0))]
    max_miss: f64,
    /// The relief's depth in tile widths, in place of the material's
    #[arg(long, value_name = "RATIO", value_parser = within(0.0, 10.0))]
    height_ratio: Option<f64>,
    /// How many pixels wide a tile is on screen
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u32).range(16..=2048))]
    pixels: u32,
    /// Write the answer as a scenario that checks it against the budget; never overwrites
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    calling: ShaderArgs,
}

fn shaders() -> impl TypedValueParser<Value = &'static [EngineShader]> {
    let mut choices: Vec<_> = ENGINES.iter().map(|engine| (engine.name, engine.shaders)).collect();
    let single =
        ENGINES.iter().flat_map(|engine| engine.shaders.chunks(1).filter(|one| one[0].name != engine.name));
    choices.extend(single.map(|one| (one[0].name, one)));
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(move |word| {
        choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&word)).map_or(&[][..], |choice| choice.1)
    })
}

pub fn within(least: f64, most: f64) -> impl Clone + Fn(&str) -> Result<f64, String> {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

pub fn run(global: &Global, args: Args) -> Result<Verdict> {
    if let Some(file) = args.save.as_ref().filter(|file| file.exists()) {
        return Err(Diagnostic::new("this file exists already")
            .in_file(file)
            .with_help("remove it, or give --save another"));
    }
    let session = global.open(Shows::Little)?;
    let chosen = session.catalog.select(std::slice::from_ref(&args.name))?;
    let material = match (chosen.materials.as_slice(), chosen.broken.as_slice()) {
        ([material], []) => material,
        ([], [(_, error)]) => return Ok(failed(global, error)),
        _ => {
            return Err(Diagnostic::new(format!(
                "`{}` matches several materials; tune takes one",
                args.name
            )));
        }
    };
    let baked = session.bake_only(|name| name == material.name)?;
    let error = baked.materials.iter().find_map(|outcome| outcome.error.as_ref());
    let (None, Some(record)) = (error, baked.manifest.materials.get(&material.name)) else {
        return Ok(failed(global, error.unwrap_or(&Diagnostic::new("the material is not baked"))));
    };

    let shader = args.shader.map(|file| args.calling.keys(&file, &session.project.root)).transpose()?;
    let candidates = shader.as_ref().map(user_shader).or(args.engine).unwrap_or_default();
    let goal = Goal {
        shader,
        material: material.name.clone(),
        max_angle: args.max_angle,
        max_miss: args.max_miss,
        height_ratio: args.height_ratio.unwrap_or(record.height_ratio),
        follows_material: args.height_ratio.is_none_or(|ratio| ratio == record.height_ratio),
        ray: Default::default(),
        tile_size: material.settings.tile_size,
        tile_length: record.size[1] as f64 / record.size[0] as f64,
        pixels: args.pixels,
    };
    let mut renderer = session.renderer()?;
    let inputs = session.inputs(&baked.manifest);
    let tuning = tune(&mut renderer, &inputs, &goal, candidates)?;
    describe(global, &goal, &tuning);
    if let Some((file, answer)) = args.save.as_ref().zip(tuning.answer.as_ref()) {
        crate::atomic::write(file, answer.scenario.as_bytes())?;
        global.say(format!("\nwrote {}", printable(&file.to_string_lossy())));
    }
    if args.save.is_some() && tuning.answer.is_none() {
        global.say("\nThere is no answer, so nothing was saved.");
    }
    let mut document = json!(tuning);
    document["adapter"] = renderer.adapter().into();
    document["material"] = goal.material.into();
    document["height_ratio"] = goal.height_ratio.into();
    global.emit(&document);
    Ok(Verdict::passed_if(tuning.answer.is_some()))
}

fn failed(global: &Global, error: &Diagnostic) -> Verdict {
    global.report_fatal(error);
    Verdict::Failed
}

fn describe(global: &Global, goal: &Goal, tuning: &TuneResult) {
    let Goal { max_angle, max_miss, height_ratio, .. } = goal;
    let name = printable(&goal.material);
    global.say(format!(
        "{name} at height_ratio {}, up to {max_angle}°, with a miss rate of at most {max_miss}\n",
        figure(*height_ratio)
    ));
    global.say(format!("  {:<34}{:>10}{:>9}", "setting", "miss rate", "fetches"));
    for trial in &tuning.trials {
        let chosen = tuning.answer.as_ref().is_some_and(|answer| answer.trial.setting == trial.setting);
        let (mark, verdict) =
            (if chosen { '>' } else { ' ' }, if trial.meets_budget { "  meets it" } else { "" });
        let setting = trial.setting.to_string();
        global.say(format!("{mark} {setting:<34}{:>10.4}{:>9.1}{verdict}", trial.miss_rate, trial.fetches));
    }

    if !tuning.depth_lost.is_empty() {
        global.say("\nDepth lost by design, which no step count cures:");
    }
    for lost in &tuning.depth_lost {
        let [u, v] = [lost.share, lost.share_along_v].map(|share| (100.0 * share).round() as i64);
        let along_v = match v {
            _ if v == u => String::new(),
            0.. => format!("; {v}% along v, since the tile is not square"),
            _ => format!("; {}% too deep along v, since the tile is not square", -v),
        };
        global.say(format!("  {}: {u}% at {max_angle}°{along_v}", lost.technique));
    }
    tuning.warnings.iter().for_each(|warning| global.say(format!("  {warning}")));
    let list = |parameters: &[Parameter]| {
        parameters.iter().for_each(|Parameter { name, value }| global.say(format!("  {name}: {value}")));
    };
    if let Some(answer) = &tuning.answer {
        global.say(format!("\nThe cheapest that meets the budget is {}:", answer.trial.setting));
        list(&answer.parameters);
    }
    if let Some(fallback) = &tuning.fallback {
        global.say(format!("\nNo setting meets the budget. The best is {}:", fallback.setting));
        list(&fallback.parameters);
        global.say(format!(
            "It would meet the budget\n  up to {}°, or\n  with height_ratio {}",
            fallback.max_angle, fallback.height_ratio
        ));
    }
}
