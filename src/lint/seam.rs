//! Whether the height continues across each axis that repeats.
//!
//! The step across the wrap is held against the worst step between two lines inside the map. The mean one
//! would accuse every wall whose mortar runs along the border.

use super::measure::{Measurements, Step};
use super::report::Finding;
use crate::plane::Wrap;
use crate::project::Rule;

/// Times the worst line inside.
const CLEAR: f64 = 1.5;
/// A share of the height's extent. Smaller steps do not show.
const LEAST_STEP: f64 = 1.0 / 255.0;
/// With fewer lines, the worst of them says too little.
const LEAST_LINES: usize = 4;

pub fn judge(measured: &Measurements, wrap: [Wrap; 2]) -> Vec<Finding> {
    let seams = [0, 1].map(|axis| (wrap[axis] == Wrap::Repeat).then(|| along(measured, axis)).flatten());
    // One `wrap` answers both axes.
    let clamped = match [0, 1].map(|axis| wrap[axis] == Wrap::Clamp || seams[axis].is_some()) {
        [true, false] => "[\"clamp\", \"repeat\"]",
        [false, true] => "[\"repeat\", \"clamp\"]",
        _ => "\"clamp\"",
    };
    let cure =
        format!("paint the edges to match, or set `wrap = {clamped}` if it is not meant to tile that way");
    seams.into_iter().flatten().map(|(finding, is_clear)| finding.cure(&cure).weak_unless(is_clear)).collect()
}

/// The finding, and whether its evidence is clear.
fn along(measured: &Measurements, axis: usize) -> Option<(Finding, bool)> {
    let (across, inside) =
        measured.steps[axis].split_last().filter(|(_, inside)| inside.len() >= LEAST_LINES)?;
    let len = measured.steps[1 - axis].len();
    let floor = LEAST_STEP * (measured.stats.max - measured.stats.min);
    let step = across.size(len);
    if step <= floor {
        return None;
    }
    let over_worst = |measure: fn(Step, usize) -> f64| {
        measure(*across, len) / inside.iter().map(|&line| measure(line, len)).fold(floor / CLEAR, f64::max)
    };
    // A straight ledge inside can be as high as the seam, but it is not as ragged.
    let (ratio, raggedness) = (over_worst(Step::size), over_worst(Step::raggedness));
    let beside = inside[0].size(len).max(inside[inside.len() - 1].size(len));
    let is_abrupt = step > 3.0 * beside;
    let (evidence, how) =
        if ratio > CLEAR || ratio > raggedness { (ratio, "high") } else { (raggedness, "ragged") };
    if evidence <= CLEAR && !(evidence > 1.0 && is_abrupt) {
        return None;
    }
    let edges = ["left and right edges (u)", "top and bottom edges (v)"][axis];
    let message = format!(
        "the {edges} do not meet: the step across them is {step:.3}, {evidence:.1} times as {how} as any inside"
    );
    let finding =
        Finding::warning(Rule::Seam, evidence, message).looks("a straight ledge between every two tiles");
    Some((finding, ratio > CLEAR || raggedness > CLEAR && ratio > 1.0 && is_abrupt))
}
