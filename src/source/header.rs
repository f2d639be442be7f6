//! What is known of an image before it is decoded.

/// Large enough that handing a band to another thread costs little, small enough to stay in cache.
const BAND_BYTES: usize = 1 << 19;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub size: [usize; 2],
    /// Bits in a stored sample.
    pub bits: u8,
    /// Unsigned integers, which are scaled to 0..1. Other types keep their values.
    pub unsigned: bool,
    /// Interleaved: grey; grey and alpha; RGB; or RGBA.
    pub channels: usize,
    /// The decoder yields rows in multiples of this: 1, those of a tile, or all.
    pub least_rows: usize,
}

impl Header {
    pub fn texels(&self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn is_rgb(&self) -> bool {
        self.channels >= 3
    }

    pub fn alpha(&self) -> Option<usize> {
        self.channels.is_multiple_of(2).then(|| self.channels - 1)
    }

    /// The size of a decoded sample.
    pub fn sample_bytes(&self) -> usize {
        match (self.unsigned, self.bits) {
            (true, ..=8) => 1,
            (true, ..=16) => 2,
            (false, ..=32) => 4,
            _ => 8,
        }
    }

    /// About the most memory that decoding holds at once: a band, and the next or a rearranged copy.
    pub fn decoding_bytes(&self) -> usize {
        2 * self.band_rows() * self.row_bytes()
    }

    fn row_bytes(&self) -> usize {
        self.size[0] * self.channels * self.sample_bytes()
    }

    /// Colour in floats comes whole, since only all of a normal map shows whether it is signed.
    pub(super) fn band_rows(&self) -> usize {
        let rows = BAND_BYTES.div_ceil(self.row_bytes()).next_multiple_of(self.least_rows);
        if self.is_rgb() && !self.unsigned { self.size[1] } else { rows.min(self.size[1]) }
    }
}
