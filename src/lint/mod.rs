//! Measures a material's maps and names their faults. Pure: texels in, findings out.
//!
//! A false alarm costs more trust than a miss, so each rule states what it takes as clear evidence.
//! Anything weaker is a note, which no setting raises and no fix acts on.

mod alignment;
mod bleed;
mod correlate;
mod curve;
mod depth;
mod fix;
mod measure;
mod orientation;
mod reading;
mod reduce;
mod regression;
mod report;
mod seam;
mod statistics;
mod tile_step;

pub use fix::rewrite;
pub use reading::byte_order;
pub use reduce::Reduction;
pub use report::{Edit, Finding, LintReport, Severity, Stats};

use crate::bake::Height;
use crate::plane::Plane;
use crate::project::{HeightFrom, Material, Role, Rule, Settings};
use curve::Verdict;
use measure::Measurements;

/// A material's maps, as its settings will bake them.
pub struct Maps<'a> {
    pub height: &'a Height,
    /// The height before `encoding`, `invert` and `normalize`; see `stored_settings`.
    pub stored: &'a Height,
    /// From `Reduction::slopes`.
    pub slopes: Option<[Plane<f32>; 2]>,
    /// From `Reduction::lightness`.
    pub lightness: Option<Plane<f32>>,
    /// From `Reduction::occlusion`.
    pub occlusion: Option<Plane<f32>>,
    /// Of the other maps' sources.
    pub sizes: Vec<(Role, [usize; 2])>,
    /// Of the height's source.
    pub source_size: [usize; 2],
}

/// The settings that leave a height's values as its file stores them.
pub fn stored_settings(settings: &Settings) -> Settings {
    let plain = Settings::default();
    Settings { encoding: plain.encoding, invert: false, normalize: false, ..settings.clone() }
}

/// `findings` holds those that came up in reading the maps.
pub fn judge(material: &Material, maps: &Maps, mut findings: Vec<Finding>) -> LintReport {
    let settings = &material.settings;
    let measured = Measurements::of(maps.height);
    findings.extend(reading::voids(&measured, maps.height.facts, settings));
    let (mut implied_ratio, mut curve) = (None, Verdict::Undecided);
    match &maps.slopes {
        Some(slopes) if settings.height_from == HeightFrom::Normal => {
            findings.extend(orientation::of_normals_alone(slopes, settings));
        }
        Some(slopes) => {
            let alignment = alignment::of_normals(&measured.reduced, slopes, maps.height.facts.size);
            if alignment.is_comparable {
                let occlusion = maps.occlusion.as_ref();
                let is_deep =
                    occlusion.and_then(|map| orientation::is_deep_by_occlusion(&measured.reduced, map));
                let orientation =
                    orientation::judge(&measured.reduced, slopes, maps.height.facts.size, is_deep, settings);
                if orientation.rise.is_none()
                    && orientation.findings.is_empty()
                    && alignment.finding.is_none()
                {
                    findings.push(alignment::unrelated_normals());
                }
                findings.extend(orientation.findings);
                // As the key is written: `normalize` scales it afterwards.
                let stretch =
                    Some(settings.height_ratio / maps.height.facts.height_ratio).filter(|by| by.is_finite());
                implied_ratio = orientation.implied_ratio.map(|ratio| ratio * stretch.unwrap_or(1.0));
                if let Some(mut rise) = orientation.rise.filter(|_| alignment.finding.is_none()) {
                    if settings.invert {
                        rise = rise.map(|plane| plane.map(|slope| -slope));
                    }
                    curve = curve::judge(maps.stored, &rise, settings);
                }
            }
            findings.extend(alignment.finding);
        }
        None => {}
    }
    let mut undecided = Vec::new();
    match curve {
        Verdict::Found(finding) => findings.push(finding),
        Verdict::Undecided if settings.height_from == HeightFrom::Height => undecided.push(Rule::SrgbEncoded),
        _ => {}
    }
    if maps.slopes.is_none() {
        undecided.push(Rule::InvertedHeight);
    }
    if let Some(lightness) = maps.lightness.as_ref().filter(|_| settings.height_from != HeightFrom::Albedo) {
        findings.extend(alignment::of_albedo(&measured.reduced, lightness, maps.height.facts.size));
    }
    findings.extend(seam::judge(&measured, settings.wrap));
    findings.extend(statistics::judge(&measured, maps, settings));
    findings.extend(material.tile.iter().flat_map(tile_step::judge));
    if !material.regions.is_empty() {
        findings.extend(bleed::judge(material, maps.height, maps.source_size));
    }
    // Any other cure changes what the normals imply, so this waits for those.
    if findings.iter().all(|finding| finding.fix.is_empty() || finding.clone().at(&material.lint).is_none()) {
        findings.extend(implied_ratio.and_then(|implied| depth::judge(implied, settings.height_ratio)));
    }
    if settings.crop.is_some() {
        // The rest is said of its sheet.
        findings.retain(|finding| matches!(finding.rule, Rule::Seam | Rule::Unreadable));
    } else if material.tile.is_some() {
        // A tile may well be flat or low, and the depth that it implies is not the whole set's.
        findings.retain(|finding| !matches!(finding.rule, Rule::LowContrast | Rule::OffCentre));
        let depths = findings.iter_mut().filter(|finding| finding.rule == Rule::DepthMismatch);
        depths.for_each(|finding| *finding = finding.clone().unsettled());
    }
    // Where the middle lies depends on which way is up.
    let is_open = |finding: &Finding| finding.severity != Severity::Note && finding.fix.is_empty();
    if findings.iter().any(|finding| {
        matches!(finding.rule, Rule::InvertedHeight | Rule::SwappedChannels) && is_open(finding)
    }) {
        findings.retain(|finding| finding.rule != Rule::OffCentre);
    }

    let mut findings: Vec<_> =
        findings.into_iter().filter_map(|finding| finding.at(&material.lint)).collect();
    findings.sort_by_key(|finding| (finding.severity, finding.rule));
    LintReport {
        name: material.name.clone(),
        height: Some(maps.height.source.clone()),
        stats: Some(measured.stats),
        histogram: measured.histogram,
        implied_ratio,
        findings,
        undecided,
    }
}
