//! From an image's channels to the one that holds the height.

use super::check_finite;
use crate::diagnostic::{Diagnostic, Result};
use crate::project::{Channel, Material};
use crate::source::{Header, Sample, Samples, each_type};

/// How far a texel's channels may lie apart in a grey picture, on average. JPEG's colour noise and BC1's
/// 5:6:5 rounding stay below it.
const MEAN_SPREAD: f64 = 5.0 / 255.0;
/// A texel whose channels lie further apart is plainly coloured. A grey picture may have a stray few.
const PLAIN_SPREAD: f64 = 32.0 / 255.0;
const STRAY_SHARE: f64 = 1e-4;

pub struct Picker {
    header: Header,
    /// `None`: the grey of red, green and blue, which must turn out to agree.
    channel: Option<usize>,
    spread: f64,
    coloured_texels: usize,
}

impl Picker {
    pub fn new(header: Header, material: &Material) -> Result<Self> {
        let channel = match material.settings.channel {
            Some(Channel::A) => Some(header.alpha().ok_or_else(|| {
                Diagnostic::new("`channel = \"a\"` is set, but the image has no alpha channel").with_help(
                    format!("save it with alpha, or change `channel` in {}", settings_file(material)),
                )
            })?),
            _ if !header.is_rgb() => Some(0),
            channel => channel.map(|channel| channel as usize),
        };
        Ok(Self { header, channel, spread: 0.0, coloured_texels: 0 })
    }

    /// One sample for each texel of a band that starts at row `top`.
    pub fn pick(&mut self, band: Samples, top: usize) -> Result<Samples> {
        let stride = self.header.channels;
        let picked = match self.channel {
            Some(_) if stride == 1 => band,
            Some(channel) => {
                each_type!(band, values => Sample::wrap(values[channel..].iter().step_by(stride).copied().collect()))
            }
            None => each_type!(band, values => self.grey(&values)),
        };
        check_finite(&picked, self.header, 1, top).map(|()| picked)
    }

    fn grey<T: Sample>(&mut self, values: &[T]) -> Samples {
        let grey = |texel: &[T]| {
            if texel[0] == texel[1] && texel[1] == texel[2] {
                return texel[0];
            }
            let [r, g, b] = [texel[0].value(), texel[1].value(), texel[2].value()];
            let spread = (r.max(g).max(b) - r.min(g).min(b)) / g.abs().max(1.0);
            self.spread += spread;
            self.coloured_texels += usize::from(spread > PLAIN_SPREAD);
            // JPEG's own luma, in which its colour noise cancels.
            T::from_value(0.299 * r + 0.587 * g + 0.114 * b)
        };
        T::wrap(values.chunks_exact(self.header.channels).map(grey).collect())
    }

    /// Refuses a picture that has turned out to be coloured.
    pub fn finish(self, material: &Material) -> Result<()> {
        let texels = self.header.texels() as f64;
        if self.spread <= MEAN_SPREAD * texels && self.coloured_texels as f64 <= STRAY_SHARE * texels {
            return Ok(());
        }
        Err(Diagnostic::new("the image is in colour, so its height channel is ambiguous")
            .with_help(format!("add `channel = \"r\"` (or g, b, a) to {}", settings_file(material))))
    }
}

pub fn settings_file(material: &Material) -> std::path::Display<'_> {
    material.settings_file.strip_prefix(".").unwrap_or(&material.settings_file).display()
}
