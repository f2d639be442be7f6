//! Which way up the height is, and which way the normal map's channels point.
//!
//! Red states the slope to the right under every convention, so its sign against the height's own slope
//! says what white means. Green's sign against red's then gives the convention.

use super::correlate::{LEAST_SIDE, Spectrum, centred, chance, correlation, dot, gradient, resized, size_of};
use super::report::Finding;
use crate::plane::Plane;
use crate::project::{Convention, Rule, Settings};

/// A correlation that is clear if no other shift gives more. Regular patterns need this, since they agree at
/// many shifts; two unrelated smooth maps reach it too, but anywhere.
const STRONG: f64 = 0.35;
/// A smaller one, down to this, is clear when it is `CLEAR_OF_CHANCE` times what chance gives.
const FAINT: f64 = 0.1;
const CLEAR_OF_CHANCE: f64 = 5.0;
/// Exchanged channels give about a third in the test of mixed derivatives, so it must pass well over that.
const INTEGRABLE: f64 = 0.6;

#[derive(Default)]
pub struct Orientation {
    pub findings: Vec<Finding>,
    pub implied_ratio: Option<f64>,
    /// The normal map's slopes, exchanged and negated as need be to agree with the height.
    pub rise: Option<[Plane<f32>; 2]>,
}

/// One of the height's slopes against one of the normal map's channels.
#[derive(Clone, Copy)]
struct Agreement {
    r: f64,
    is_clear: bool,
}

impl Agreement {
    fn is_hint(self) -> bool {
        self.r.abs() >= FAINT
    }
}

/// `full_size` is the height's before it was reduced.
pub fn judge(
    height: &Plane<f32>,
    slopes: &[Plane<f32>; 2],
    full_size: [usize; 2],
    settings: &Settings,
) -> Orientation {
    let fine = size_of(&slopes[0]);
    // A blurred height shares only its broad shapes with a sharp normal map.
    let sizes = [fine, fine.map(|side| side / 4)];
    let mut tries =
        sizes.into_iter().filter(|size| size.iter().all(|&side| side >= LEAST_SIDE)).map(|size| {
            let slopes = slopes.each_ref().map(|plane| resized(plane, size));
            judge_at(&resized(height, size), &slopes, full_size, settings)
        });
    match tries.next().unwrap_or_default() {
        first if first.rise.is_some() => first,
        first => tries.find(|coarse| coarse.rise.is_some()).unwrap_or(first),
    }
}

fn judge_at(
    height: &Plane<f32>,
    slopes: &[Plane<f32>; 2],
    full_size: [usize; 2],
    settings: &Settings,
) -> Orientation {
    let own = gradient(height);
    let stated = slopes.each_ref().map(centred);
    let (own_spectra, stated_spectra) =
        (own.each_ref().map(Spectrum::of), stated.each_ref().map(Spectrum::of));
    let agreement = |axis: usize, channel: usize| {
        let by_shift = own_spectra[axis].against(&stated_spectra[channel]);
        let r = f64::from(by_shift.get(0, 0));
        let best = by_shift.texels.iter().fold(0.0, |best, r| f64::from(r.abs()).max(best));
        let least = (STRONG.max(0.95 * best)).min(FAINT.max(CLEAR_OF_CHANCE * chance(&by_shift)));
        Agreement { r, is_clear: r.abs() >= least }
    };
    let (direct, crossed) = ([agreement(0, 0), agreement(1, 1)], [agreement(0, 1), agreement(1, 0)]);
    let strength = |[x, y]: [Agreement; 2]| (x.r.abs() + y.r.abs()) / 2.0;
    // Diagonal ridges agree both ways, so the crossed pair must win by a margin.
    let is_swapped =
        crossed.iter().any(|axis| axis.is_clear) && strength(crossed) > 1.25 * strength(direct) + 0.05;
    let (axes, channels) = if is_swapped { (crossed, [1, 0]) } else { (direct, [0, 1]) };

    let findings = if is_swapped {
        vec![swapped(crossed, strength(crossed), strength(direct), settings)]
    } else {
        polarity_and_green(direct, integrability(slopes), settings)
    };
    let ratios: Vec<f64> = (0..2)
        .filter(|&axis| axes[axis].is_clear)
        .map(|axis| {
            let texels_in_tile_width =
                size_of(height)[axis] as f64 * full_size[0] as f64 / full_size[axis] as f64;
            dot(&own[axis], &stated[channels[axis]]).abs()
                / dot(&own[axis], &own[axis])
                / texels_in_tile_width
        })
        .collect();
    let implied_ratio = (!ratios.is_empty()).then(|| ratios.iter().sum::<f64>() / ratios.len() as f64);
    let agreeing = |axis: usize| slopes[channels[axis]].map(|slope| slope * axes[axis].r.signum() as f32);
    Orientation { findings, implied_ratio, rise: implied_ratio.map(|_| [agreeing(0), agreeing(1)]) }
}

fn polarity_and_green([x, y]: [Agreement; 2], integrability: f64, settings: &Settings) -> Vec<Finding> {
    // The normal map's own consistency stands in for an axis along which the height says nothing.
    let is_integrable = integrability.abs() >= INTEGRABLE;
    let polarity = match (x.is_clear, y.is_clear) {
        (false, true) if is_integrable => Agreement { r: y.r * integrability.signum(), is_clear: true },
        _ => x,
    };
    let mut findings = Vec::new();
    if polarity.is_hint() && polarity.r < 0.0 {
        let message = format!("the height falls where the normal map rises (correlation {:+.2})", polarity.r);
        findings.push(
            Finding::warning(Rule::InvertedHeight, polarity.r, message)
                .looks("hollows stand out and bumps sink, while the lighting says the opposite")
                .set("invert", !settings.invert)
                .weak_unless(polarity.is_clear),
        );
    }
    let against = |is_clear| {
        let measured = format!("red correlates {:+.2} with the height's slope, green {:+.2}", x.r, y.r);
        green_flipped(y.r * x.r.signum(), &measured, settings).weak_unless(is_clear)
    };
    match (x.is_clear && y.is_clear, x.r * y.r < 0.0) {
        (true, true) => findings.push(against(true)),
        (true, false) => {}
        _ if is_integrable => findings.extend(inconsistent(integrability, settings)),
        (false, true) if x.is_hint() && y.is_hint() => findings.push(against(false)),
        _ if !x.is_hint() && y.is_clear && y.r < 0.0 => {
            let measured =
                format!("green correlates {:+.2} with the height's slope; or else white is deep", y.r);
            findings.push(green_flipped(y.r, &measured, settings).weak_unless(false));
        }
        _ => {}
    }
    findings
}

/// For a height that is integrated from the normal map, and so cannot be a witness.
pub fn of_normals_alone(slopes: &[Plane<f32>; 2], settings: &Settings) -> Option<Finding> {
    let is_large_enough = size_of(&slopes[0]).iter().all(|&side| side >= LEAST_SIDE);
    is_large_enough.then(|| inconsistent(integrability(slopes), settings))?
}

/// On any surface ∂²h/∂x∂y = ∂²h/∂y∂x. Gives the two sides' correlation: −1 with a flipped green.
fn integrability([right, down]: &[Plane<f32>; 2]) -> f64 {
    correlation(&gradient(right)[1], &gradient(down)[0])
}

fn inconsistent(integrability: f64, settings: &Settings) -> Option<Finding> {
    let measured =
        format!("red and green fit no surface: their cross derivatives correlate {integrability:+.2}");
    (integrability <= -INTEGRABLE).then(|| green_flipped(integrability, &measured, settings))
}

fn green_flipped(evidence: f64, measured: &str, settings: &Settings) -> Finding {
    let (declared, found) = match settings.normal_convention {
        Convention::OpenGl => ("OpenGL", "DirectX"),
        Convention::DirectX => ("DirectX", "OpenGL"),
    };
    Finding::warning(
        Rule::GreenFlipped,
        evidence,
        format!("the normal map is {found}, but is read as {declared} ({measured})"),
    )
    .looks("light from above shades the relief as if it came from below")
    .set("normal_convention", other_convention(settings))
}

fn other_convention(settings: &Settings) -> &'static str {
    match settings.normal_convention {
        Convention::OpenGl => "directx",
        Convention::DirectX => "opengl",
    }
}

fn swapped([x, y]: [Agreement; 2], crossed: f64, direct: f64, settings: &Settings) -> Finding {
    let message = format!(
        "red follows the slope down the image and green the slope across it (correlation {crossed:.2}, against \
         {direct:.2} as they stand)"
    );
    let finding = Finding::warning(Rule::SwappedChannels, crossed, message)
        .looks("the relief is lit from a quarter turn away from the light");
    // Exchanging the channels moves two negations to the other axis: that of red in `Reduction::slopes`,
    // and DirectX's of green.
    let sign = if settings.normal_convention == Convention::DirectX { 1.0 } else { -1.0 };
    let finding = if x.r * sign < 0.0 {
        // Either white is deep or the normals are turned by 90°. No measurement tells the two apart.
        finding.cure(
            "export the normal map again, since its vectors seem turned by 90°; but if white is deep in the \
             height, toggle `normal_swap` and run `relievo lint --fix`",
        )
    } else if y.r * sign < 0.0 && y.is_hint() {
        finding.set("normal_swap", !settings.normal_swap).set("normal_convention", other_convention(settings))
    } else {
        finding.set("normal_swap", !settings.normal_swap)
    };
    finding.weak_unless(x.is_clear && y.is_clear || crossed >= STRONG)
}
