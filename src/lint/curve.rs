//! Whether an sRGB curve is baked into the height.
//!
//! A normal map states slopes in proportion to the true height's. Under a curve, the proportion changes with
//! the height itself, by the curve's derivative. So this fits, texel by texel,
//!
//! `log(stated slope / stored slope) = c + t × log(decoded slope / stored slope)`
//!
//! where `t` is 0 for a linear map and 1 for an encoded one. Medians keep out the texels at which the
//! normal map has detail of its own, which swamp a plain correlation.

use super::correlate::{centred, correlation, gradient, resized, rise_at, size_of};
use super::reduce::Reduction;
use super::report::Finding;
use crate::bake::{Height, srgb};
use crate::plane::Plane;
use crate::project::{Encoding, Rule, Settings};

/// The cosine within which two slopes point the same way, and so describe the same feature.
const SAME_DIRECTION: f32 = 0.9;
const LEAST_SAMPLES: usize = 100;
/// More add time and no certainty.
const MOST_SAMPLES: usize = 8192;
/// The log slopes' median deviation above which the normal map is not of this height, curve or no curve.
const LOOSEST_FIT: f32 = 0.3;

/// `rise` is the normal map's slopes, oriented to agree with `stored`.
pub fn judge(stored: &Height, rise: &[Plane<f32>; 2], settings: &Settings) -> Option<Finding> {
    let [linear, decoded] = both_readings(stored).map(|plane| resized(&plane, size_of(&rise[0])));
    let rise = rise.each_ref().map(centred);
    let samples = samples(&linear, &decoded, &rise);
    if samples.len() < LEAST_SAMPLES {
        return None;
    }
    let scatter = |t: f32| median_deviation(samples.iter().map(|(gain, curve)| gain - t * curve).collect());
    let fits = (-20..=40).map(|step| step as f32 / 20.0).map(|t| (scatter(t), t));
    let (_, t) = fits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let agreement = |plane: &Plane<f32>| {
        gradient(plane).iter().zip(&rise).map(|(own, stated)| correlation(own, stated)).sum::<f64>() / 2.0
    };

    let is_decoded = settings.encoding == Encoding::Srgb;
    let (declared, other) =
        if is_decoded { ((1.0, &decoded), (0.0, &linear)) } else { ((0.0, &linear), (1.0, &decoded)) };
    let (before, after) = (scatter(declared.0), scatter(other.0));
    let gain = agreement(other.1) - agreement(declared.1);
    let miss = (t - other.0).abs();
    if miss > 0.5 || after > 0.9 * before || after > 1.5 * LOOSEST_FIT {
        return None;
    }
    // The plain correlation must bear the fit out, or at least not speak against a very close one.
    let is_borne_out = gain > 0.0 || gain > -0.02 && miss <= 0.15 && after <= 0.65 * before;
    let is_clear = miss <= 0.3 && after <= 0.8 * before && after <= LOOSEST_FIT && is_borne_out;

    let measured = format!(
        "its slopes follow the normal map's with {t:.2} of that curve undone (scatter {after:.2}, against {before:.2})"
    );
    let finding = if is_decoded {
        Finding::warning(
            Rule::SrgbEncoded,
            t.into(),
            format!("the height is decoded as sRGB, but is linear: {measured}"),
        )
        .looks("low parts are flattened and high parts too steep")
        .set("encoding", "linear")
    } else {
        Finding::warning(
            Rule::SrgbEncoded,
            t.into(),
            format!("an sRGB curve is baked into the height: {measured}"),
        )
        .looks("straight slopes bulge: dark parts are too steep and light parts too flat")
        .set("encoding", "srgb")
    };
    Some(finding.weak_unless(is_clear))
}

/// The height as stored, and decoded. The curve is undone before averaging, as the bake does.
fn both_readings(stored: &Height) -> [Plane<f32>; 2] {
    const STEPS: usize = 1024;
    let table: Vec<f32> =
        (0..=STEPS + 1).map(|step| srgb::to_linear(step as f64 / STEPS as f64) as f32).collect();
    let decode = |value: f32| {
        let position = value * STEPS as f32;
        let step = position as usize;
        table[step] + (table[step + 1] - table[step]) * (position - step as f32)
    };
    let mut reduction = Reduction::new(stored.facts.size, stored.facts.size);
    let mut row = Vec::new();
    for y in 0..stored.facts.size[1] {
        stored.row(y, &mut row);
        reduction.push(row.iter().map(|&value| [value, decode(value)]));
    }
    reduction.finish()
}

/// Both logarithms of the fit, at the steeper half of the texels, where the two maps show the same feature.
fn samples(linear: &Plane<f32>, decoded: &Plane<f32>, [right, down]: &[Plane<f32>; 2]) -> Vec<(f32, f32)> {
    let length = |[x, y]: [f32; 2]| (x * x + y * y).sqrt();
    let typical =
        median(&mut right.texels.iter().zip(&down.texels).map(|(&x, &y)| length([x, y])).collect::<Vec<_>>());
    let mut samples = Vec::new();
    for (x, y) in (1..linear.height - 1).flat_map(|y| (1..linear.width - 1).map(move |x| (x, y))) {
        let (own, stated) = (rise_at(linear, x, y), [right.get(x, y), down.get(x, y)]);
        let (own_length, stated_length) = (length(own), length(stated));
        let decoded_length = length(rise_at(decoded, x, y));
        let along = own[0] * stated[0] + own[1] * stated[1];
        if stated_length >= typical
            && decoded_length > 0.0
            && along > SAME_DIRECTION * own_length * stated_length
        {
            samples.push(((stated_length / own_length).ln(), (decoded_length / own_length).ln()));
        }
    }
    let stride = samples.len().div_ceil(MOST_SAMPLES).max(1);
    samples.into_iter().step_by(stride).collect()
}

fn median(values: &mut [f32]) -> f32 {
    *values.select_nth_unstable_by(values.len() / 2, f32::total_cmp).1
}

fn median_deviation(mut values: Vec<f32>) -> f32 {
    let centre = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    median(&mut values)
}
