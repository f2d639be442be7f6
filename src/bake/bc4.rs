//! BC4: 4×4 texels as two 8-bit endpoints and sixteen 3-bit indices (Khronos Data Format 1.3, RGTC).
//!
//! The encoder works on unrounded heights and aims at the unrounded palette, which is how a smooth block
//! comes out finer than 8 bits. Heights here are in codes, 0..255.

use rayon::iter::{IndexedParallelIterator, ParallelIterator};
use rayon::slice::{ParallelSlice, ParallelSliceMut};

type Texels = [f32; 16];

/// Appends the blocks of whole rows of `width` texels, and returns the worst error.
pub fn encode(texels: &[f32], width: usize, bytes: &mut Vec<u8>) -> f32 {
    let (start, row_bytes) = (bytes.len(), width.div_ceil(4) * 8);
    bytes.resize(start + texels.len().div_ceil(4 * width) * row_bytes, 0);
    let strips = texels.par_chunks(4 * width).zip(bytes[start..].par_chunks_mut(row_bytes));
    let encode_strip = |(strip, blocks): (&[f32], &mut [u8])| {
        // A block that overhangs the image repeats its own texels in turn, so that they count about alike.
        let rows: [_; 4] = std::array::from_fn(|y| &strip[y * width % strip.len()..][..width]);
        let mut worst = 0f32;
        for (left, block) in (0..).step_by(4).zip(blocks.as_chunks_mut().0) {
            let quad = |row: &[f32]| match row[left..].first_chunk() {
                Some(&whole) => whole,
                None => [0, 1, 2, 3].map(|x| row[left + x % (width - left)]),
            };
            let error;
            (*block, error) = encode_block(&bytemuck::cast(rows.map(quad)));
            worst = worst.max(error);
        }
        worst
    };
    strips.with_min_len(2048usize.div_ceil(width)).map(encode_strip).reduce(|| 0.0, f32::max)
}

/// Heights in 0..1.
pub fn decode(bytes: &[u8], width: usize, height: usize) -> Vec<f32> {
    let (mut texels, columns) = (vec![0.0; width * height], width.div_ceil(4));
    for (number, &block) in bytes.as_chunks::<8>().0.iter().enumerate() {
        let (palette, indices) = (palette(block[0], block[1]), u64::from_le_bytes(block) >> 16);
        for i in 0..16 {
            let (x, y) = (number % columns * 4 + i % 4, number / columns * 4 + i / 4);
            if x < width && y < height {
                texels[y * width + x] = (palette[(indices >> (3 * i)) as usize & 7] / 255.0) as f32;
            }
        }
    }
    texels
}

fn palette(first: u8, second: u8) -> [f64; 8] {
    let (from, span) = (f64::from(first), f64::from(second) - f64::from(first));
    if first > second {
        [0.0, 7.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|step| from + span * step / 7.0)
    } else {
        let [a, b, c, d, e, f] = [0.0, 5.0, 1.0, 2.0, 3.0, 4.0].map(|step| from + span * step / 5.0);
        [a, b, c, d, e, f, 0.0, 255.0]
    }
}

/// Endpoints, `low` below `high`, and the squared error that they leave.
#[derive(Clone, Copy)]
struct Fit {
    low: f32,
    high: f32,
    error: f32,
}

fn encode_block(texels: &Texels) -> ([u8; 8], f32) {
    let [low, high] = extent(texels.iter().copied());
    let seven = search::<7>(texels, low, high);
    // The five-step palette has 0 and 255 for free, so its ramp need not reach texels near those.
    let margin = (high - low) / 14.0;
    let five = if low > margin && high < 255.0 - margin {
        search::<5>(texels, low, high)
    } else {
        let inner = texels.iter().copied().filter(|&texel| texel > margin && texel < 255.0 - margin);
        let [low, high] = extent(inner);
        search::<5>(texels, low.min(high), high)
    };
    if five.error < seven.error { pack::<5>(texels, five) } else { pack::<7>(texels, seven) }
}

fn extent(texels: impl Iterator<Item = f32>) -> [f32; 2] {
    texels.fold([255.0, 0.0], |[low, high], texel| [min(low, texel), max(high, texel)])
}

/// Tries a 4×4 grid of endpoints around the texels' extent, then ever finer grids around the best.
fn search<const STEPS: usize>(texels: &Texels, low: f32, high: f32) -> Fit {
    let mut stride = max(round((high - low) / 32.0), 1.0);
    let mut best = Fit { low: round(low), high: round(high), error: f32::INFINITY };
    loop {
        let lows = [-1.0, 0.0, 1.0, 2.0].map(|offset| min(max(best.low + offset * stride, 0.0), 254.0));
        let highs = [-2.0, -1.0, 0.0, 1.0].map(|offset| min(best.high + offset * stride, 255.0));
        let lows: [f32; 16] = std::array::from_fn(|i| lows[i / 4]);
        let highs: [f32; 16] = std::array::from_fn(|i| max(highs[i % 4], lows[i] + 1.0));
        for (i, error) in errors::<STEPS>(texels, &lows, &highs).into_iter().enumerate() {
            if error < best.error {
                best = Fit { low: lows[i], high: highs[i], error };
            }
        }
        if stride == 1.0 {
            return best;
        }
        stride = max(round(stride / 3.0), 1.0);
    }
}

/// The squared error of each pair of endpoints. Pairs lie across vector lanes, so every sum keeps its order.
fn errors<const STEPS: usize>(texels: &Texels, lows: &[f32; 16], highs: &[f32; 16]) -> [f32; 16] {
    let steps: [f32; 16] = std::array::from_fn(|i| (highs[i] - lows[i]) / STEPS as f32);
    let scales = steps.map(|step| 1.0 / step);
    let mut sums = [0.0; 16];
    for &texel in texels {
        let to_extreme = min(texel, 255.0 - texel);
        for i in 0..16 {
            let along = (texel - lows[i]) * scales[i];
            let miss = (along - round(min(max(along, 0.0), STEPS as f32))) * steps[i];
            sums[i] += if STEPS == 5 { min(miss * miss, to_extreme * to_extreme) } else { miss * miss };
        }
    }
    sums
}

/// The block, and its worst error.
fn pack<const STEPS: usize>(texels: &Texels, Fit { low, high, .. }: Fit) -> ([u8; 8], f32) {
    // The order of the endpoints selects the palette. The tables give the index of each step up from `low`.
    let (endpoints, indices) = match STEPS {
        7 => ([high as u8, low as u8], [1, 7, 6, 5, 4, 3, 2, 0]),
        _ => ([low as u8, high as u8], [0, 2, 3, 4, 5, 1, 6, 7]),
    };
    let step = (high - low) / STEPS as f32;
    let (mut bits, mut worst) = (u64::from(u16::from_le_bytes(endpoints)), 0.0);
    for (i, &texel) in texels.iter().enumerate() {
        let mut along = round(min(max((texel - low) / step, 0.0), STEPS as f32));
        let mut miss = (low + along * step - texel).abs();
        if STEPS == 5 && min(texel, 255.0 - texel) < miss {
            (along, miss) = if texel < 127.5 { (6.0, texel) } else { (7.0, 255.0 - texel) };
        }
        bits |= indices[along as usize & 7] << (16 + 3 * i);
        worst = max(worst, miss);
    }
    (bits.to_le_bytes(), worst)
}

/// For 0..2²³. Unlike the standard three, these are one or two vector instructions on every target.
fn round(value: f32) -> f32 {
    value + 8_388_608.0 - 8_388_608.0
}

fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
