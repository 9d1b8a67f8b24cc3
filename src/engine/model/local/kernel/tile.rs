//! The innermost loops: a few rows times 32 columns, with the sums in registers.

// Loops over indices with constant bounds are what the compiler turns into registers.
#![allow(clippy::needless_range_loop)]

use super::SIDE;
use super::rows::{ROUND, sum};
use super::simd::{Level, OFFSET, Simd, prefetch, with};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

/// No level has more rows in a tile, or more vectors across it.
pub const MOST_ROWS: usize = 12;
const MOST_ACROSS: usize = 4;
/// So many blocks are summed on their own before they join the rest, since one long sum would round its small terms away.
pub const STRETCH: usize = 16;
const CACHE_LINE: usize = 64;

/// A type in which floats are stored. They are multiplied and added as f32.
pub trait Element: Copy + Default + Send + Sync + Into<f32> {
    fn load<S: Simd>(simd: S, from: &[Self]) -> S::Floats;
    fn narrow(from: &[f32], to: &mut [Self]);
}

impl Element for f32 {
    #[inline(always)]
    fn load<S: Simd>(simd: S, from: &[Self]) -> S::Floats {
        simd.load(from)
    }

    fn narrow(from: &[f32], to: &mut [Self]) {
        to.copy_from_slice(from);
    }
}

macro_rules! half_element {
    ($half:ty, $load:ident) => {
        impl Element for $half {
            #[inline(always)]
            fn load<S: Simd>(simd: S, from: &[Self]) -> S::Floats {
                simd.$load(from.reinterpret_cast())
            }

            fn narrow(from: &[f32], to: &mut [Self]) {
                to.convert_from_f32_slice(from);
            }
        }
    };
}
half_element!(f16, load_f16);
half_element!(bf16, load_bf16);

/// 32 numbers of one row.
pub type Strip = [f32; SIDE];

/// Weights, as [input][output].
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub struct Block<T>(pub [[T; SIDE]; SIDE]);

/// 32 numbers of one row, as multiples of a scale from -127 to 127. This is Q8_0's rounding.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ByteStrip {
    pub bytes: [u8; SIDE],
    /// Once it is widened, `bytes` has the even numbers in 16 bits, and this the odd ones.
    odd: [u8; SIDE],
    pub scale: f32,
    /// Cancels what the weights' offset adds to a product.
    correction: i32,
}

impl ByteStrip {
    /// A value that is not a number shows in the scale.
    #[inline(always)]
    pub fn new(simd: impl Simd, values: &Strip) -> Self {
        let mut largest = 0;
        for value in values {
            largest = value.abs().to_bits().max(largest);
        }
        let largest = f32::from_bits(largest);
        let factor = if largest > 1e-30 { 127.0 / largest } else { 0.0 };
        let (mut bytes, mut whole) = ([0; SIDE], [0.0; SIDE]);
        for at in 0..SIDE {
            let shifted = values[at] * factor + ROUND;
            (bytes[at], whole[at]) = (shifted.to_bits() as u8, shifted - ROUND);
        }
        let correction = (sum(simd, &whole) * -f32::from(OFFSET)) as i32;
        Self { bytes, odd: [0; SIDE], scale: largest * (1.0 / 127.0), correction }
    }

    #[inline(always)]
    pub fn widen(&mut self) {
        for (even, odd) in self.bytes.as_chunks_mut().0.iter_mut().zip(self.odd.as_chunks_mut().0) {
            let both = i16::from_le_bytes(*even);
            (*even, *odd) = ((both << 8 >> 8).to_le_bytes(), (both >> 8).to_le_bytes());
        }
    }
}

/// Weights in Q8_0: each output's 32 bytes have one scale.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub struct ByteBlock {
    /// As [input / 4][output][input % 4], with the offset.
    quads: [[[u8; 4]; SIDE]; SIDE / 4],
    scales: [f16; SIDE],
}

impl ByteBlock {
    /// `bytes` are signed.
    pub fn set(&mut self, output: usize, scale: f16, bytes: &[u8]) {
        self.scales[output] = scale;
        for (quads, quad) in self.quads.iter_mut().zip(bytes.as_chunks::<4>().0) {
            quads[output] = quad.map(|byte| byte ^ OFFSET);
        }
    }

    pub fn get(&self, output: usize) -> impl Iterator<Item = f32> {
        let scale = self.scales[output].to_f32();
        self.quads
            .iter()
            .flat_map(move |quads| quads[output])
            .map(move |byte| scale * f32::from((byte ^ OFFSET).cast_signed()))
    }
}

/// Memory that will soon be needed, of which a tile asks for a little with each of its blocks.
#[derive(Clone, Copy)]
pub struct Ahead {
    next: *const u8,
    lines: usize,
}

impl Ahead {
    pub const NOTHING: Self = Self { next: std::ptr::null(), lines: 0 };

    /// The shares of so many tiles in some blocks, each of which has as many blocks of its own.
    pub fn shares<B>(blocks: &[B], tiles: usize) -> impl Iterator<Item = Self> {
        let lines = (size_of::<B>() / CACHE_LINE).div_ceil(tiles);
        let starts = (0..size_of_val(blocks)).step_by((lines * CACHE_LINE * blocks.len()).max(1));
        let share = move |start| Self { next: blocks.as_ptr().cast::<u8>().wrapping_add(start), lines };
        starts.map(share).chain(std::iter::repeat(Self::NOTHING))
    }

    /// All of some blocks, for a tile that has so many of its own.
    pub fn within<B>(blocks: &[B], own: usize) -> Self {
        Self { next: blocks.as_ptr().cast(), lines: size_of_val(blocks) / CACHE_LINE / own }
    }

    #[inline(always)]
    fn fetch(&mut self) {
        for _ in 0..self.lines {
            prefetch(self.next);
            self.next = self.next.wrapping_add(CACHE_LINE);
        }
    }
}

/// A block of weights, with the form in which rows are multiplied by it.
pub trait Weights: Sync + Sized {
    type Strip: Sync;

    fn rows<S: Simd>(simd: S) -> usize;

    /// Adds the products of this block's columns from `left` on to a tile's sums.
    fn add<S: Simd, const R: usize>(&self, simd: S, rows: [&Self::Strip; R], left: usize, sums: &mut Sums<S, R>);
}

type Sums<S, const R: usize> = [[<S as Simd>::Floats; MOST_ACROSS]; R];

impl<T: Element> Weights for Block<T> {
    type Strip = Strip;

    fn rows<S: Simd>(_: S) -> usize {
        S::ROWS.0
    }

    #[inline(always)]
    fn add<S: Simd, const R: usize>(&self, simd: S, rows: [&Strip; R], left: usize, sums: &mut Sums<S, R>) {
        // Written out, since the compiler would work out every row's address anew for each input.
        macro_rules! unrolled {
            ($first:ident, $weights:ident, $($at:literal)*) => {$(
                let mut loaded = [simd.splat(0.0); MOST_ACROSS];
                for across in 0..S::ACROSS {
                    loaded[across] = T::load(simd, &$weights[$at][left + across * S::LANES..]);
                }
                for row in 0..R {
                    let x = simd.splat(rows[row][$first + $at]);
                    for across in 0..S::ACROSS {
                        sums[row][across] = simd.mul_add(x, loaded[across], sums[row][across]);
                    }
                }
            )*};
        }
        for (four, weights) in self.0.as_chunks::<4>().0.iter().enumerate() {
            let first = 4 * four;
            unrolled!(first, weights, 0 1 2 3);
        }
    }
}

impl Weights for ByteBlock {
    type Strip = ByteStrip;

    fn rows<S: Simd>(_: S) -> usize {
        S::ROWS.1
    }

    #[inline(always)]
    fn add<S: Simd, const R: usize>(&self, simd: S, rows: [&ByteStrip; R], left: usize, sums: &mut Sums<S, R>) {
        let mut whole = [[simd.splat_sum(0); MOST_ACROSS]; R];
        if S::KEEPS_OFFSET {
            for row in 0..R {
                whole[row] = [simd.splat_sum(rows[row].correction); MOST_ACROSS];
            }
        }
        for (quad, weights) in self.quads.iter().enumerate() {
            let mut loaded = [simd.load_quads(weights[left..].as_flattened()); MOST_ACROSS];
            for across in 1..S::ACROSS {
                loaded[across] = simd.load_quads(weights[left + across * S::LANES..].as_flattened());
            }
            for row in 0..R {
                let word = |bytes: &[u8; SIDE]| i32::from_le_bytes(bytes.as_chunks().0[quad]);
                let bytes = [word(&rows[row].bytes), word(&rows[row].odd)];
                for across in 0..S::ACROSS {
                    whole[row][across] = simd.dot(whole[row][across], loaded[across], bytes);
                }
            }
        }
        for across in 0..S::ACROSS {
            let scales = f16::load(simd, &self.scales[left + across * S::LANES..]);
            for row in 0..R {
                let scales = simd.mul(scales, simd.splat(rows[row].scale));
                sums[row][across] = simd.mul_add(simd.to_floats(whole[row][across]), scales, sums[row][across]);
            }
        }
    }
}

/// The rows of each tile but the last, when so many are cut into tiles of about one size.
pub fn height<B: Weights>(level: Level, rows: usize) -> usize {
    evenly(rows, with!(level, simd => B::rows(simd)))
}

/// The size of the fewest equal parts of at most `most`.
pub fn evenly(count: usize, most: usize) -> usize {
    count.div_ceil(count.div_ceil(most).max(1)).max(1)
}

/// Some rows, and where their products with a column of blocks go.
pub struct Tile<'a, 'b, T> {
    /// A row has a strip for each block, and starts `stride` strips after the one before.
    pub strips: &'a [T],
    pub stride: usize,
    /// The products take 32 places of each, from `left` on.
    pub sums: &'a mut [&'b mut [f32]],
    pub left: usize,
    /// What they are added to, if not to what is in those places.
    pub start: Option<&'a Strip>,
    pub ahead: Ahead,
}

impl<T: Sync> Tile<'_, '_, T> {
    pub fn multiply<'a, B>(&mut self, level: Level, blocks: impl ExactSizeIterator<Item = &'a B> + Clone)
    where
        B: Weights<Strip = T> + 'a,
    {
        macro_rules! by_rows {
            ($simd:ident, $($rows:literal)*) => {
                match self.sums.len() {
                    $($rows if $rows <= B::rows($simd) => self.in_registers::<_, B, $rows>($simd, blocks),)*
                    rows => unreachable!("a tile of {rows} rows"),
                }
            };
        }
        with!(level, simd => by_rows!(simd, 1 2 3 4 5 6 7 8 9 10 11 12));
    }

    #[inline(always)]
    fn in_registers<'a, S: Simd, B: Weights<Strip = T> + 'a, const R: usize>(
        &mut self,
        simd: S,
        blocks: impl ExactSizeIterator<Item = &'a B> + Clone,
    ) {
        // This spares the compiler the tiles that a level never has.
        if const { R > S::ROWS.0 } {
            return;
        }
        simd.run(
            #[inline(always)]
            move || {
                let Self { strips, stride, left, start, mut ahead, .. } = *self;
                let (sums, width, depth) = (&mut self.sums[..R], S::ACROSS * S::LANES, blocks.len());
                let mut rows = [&strips[..depth]; R];
                for row in 1..R {
                    rows[row] = &strips[row * stride..][..depth];
                }
                for part in 0..SIDE / width {
                    let (first, mut blocks, mut start) = (part * width, blocks.clone(), start);
                    for from in (0..depth.max(1)).step_by(STRETCH) {
                        let mut held = [[simd.splat(0.0); MOST_ACROSS]; R];
                        for (at, block) in (from..depth.min(from + STRETCH)).zip(&mut blocks) {
                            let mut strips = [&rows[0][at]; R];
                            for row in 1..R {
                                strips[row] = &rows[row][at];
                            }
                            ahead.fetch();
                            block.add(simd, strips, first, &mut held);
                        }
                        for row in 0..R {
                            let to = &mut sums[row][left..][..SIDE];
                            for across in 0..S::ACROSS {
                                let at = first + across * S::LANES;
                                let before = simd.load(&start.map_or(&*to, |start| start)[at..]);
                                simd.store(simd.mul_add(held[row][across], simd.splat(1.0), before), &mut to[at..]);
                            }
                        }
                        start = None;
                    }
                    ahead = Ahead::NOTHING;
                }
            },
        );
    }
}
