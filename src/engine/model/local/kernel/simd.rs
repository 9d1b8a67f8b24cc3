//! Vector instructions, chosen at run time. All of the crate's `unsafe` is here.
//!
//! It rests on two things. A value of a type that implements [`Simd`] is made only by [`Level::all`], and only if the
//! processor has the features that its methods use. And every pointer comes from a slice that has just been cut to the
//! length that is read or written.

#![allow(unsafe_code)]

use half::slice::HalfBitsSliceExt;
use std::sync::LazyLock;

/// What is added to a weight's byte, since x86 multiplies unsigned bytes by signed ones.
pub const OFFSET: u8 = 128;

pub trait Simd: Copy {
    const LANES: usize;
    /// The vectors across a tile.
    const ACROSS: usize = 2;
    /// The rows of a tile of floats and of one of bytes, whose sums fill the registers.
    const ROWS: (usize, usize);
    /// Whether [`Self::dot`] multiplies the weights with their [`OFFSET`].
    const KEEPS_OFFSET: bool = true;
    /// Whether it takes its four bytes as two pairs of 16-bit numbers: the even ones, and the odd ones.
    const WIDENS: bool = false;
    type Floats: Copy;
    type Sums: Copy;
    /// Four weights for each lane.
    type Quads: Copy;

    /// Compiles `work`, which must be `#[inline(always)]`, for these instructions.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;
    fn splat(self, x: f32) -> Self::Floats;
    fn load(self, from: &[f32]) -> Self::Floats;
    fn load_f16(self, from: &[u16]) -> Self::Floats;
    fn load_bf16(self, from: &[u16]) -> Self::Floats;
    fn store(self, x: Self::Floats, to: &mut [f32]);
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul_add(self, a: Self::Floats, b: Self::Floats, sum: Self::Floats) -> Self::Floats;
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// The largest lane, and the sum of the lanes.
    fn peak(self, x: Self::Floats) -> f32;
    fn total(self, x: Self::Floats) -> f32;
    fn splat_sum(self, x: i32) -> Self::Sums;
    fn load_quads(self, from: &[u8]) -> Self::Quads;
    /// Adds to each lane its four weights times four signed bytes, which are in the first of `bytes`.
    fn dot(self, sums: Self::Sums, weights: Self::Quads, bytes: [i32; 2]) -> Self::Sums;
    fn to_floats(self, sums: Self::Sums) -> Self::Floats;

    /// `a · b + sum`, for loops that the compiler vectorises.
    #[inline(always)]
    fn fused(self, a: f32, b: f32, sum: f32) -> f32 {
        a.mul_add(b, sum)
    }
}

/// The methods of [`Simd`], a line each.
macro_rules! methods {
    ($features:literal $($name:ident($($argument:ident: $kind:ty),*) -> $result:ty = $body:expr;)*) => {
        #[inline(always)]
        fn run<T>(self, work: impl FnOnce() -> T) -> T {
            #[target_feature(enable = $features)]
            fn enabled<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            // SAFETY: `self` shows that the processor has these features.
            unsafe { enabled(work) }
        }
        $(#[inline(always)]
        fn $name(self, $($argument: $kind),*) -> $result {
            // SAFETY: likewise, and a pointer covers its vector.
            unsafe { $body }
        })*
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::Simd;
    use std::arch::x86_64::*;

    #[derive(Clone, Copy, Debug)]
    pub struct Avx512(pub(super) ());

    impl Simd for Avx512 {
        const LANES: usize = 16;
        const ROWS: (usize, usize) = (12, 8);
        type Floats = __m512;
        type Sums = __m512i;
        type Quads = __m512i;
        methods! { "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni"
            splat(x: f32) -> __m512 = _mm512_set1_ps(x);
            load(from: &[f32]) -> __m512 = _mm512_loadu_ps(from[..16].as_ptr());
            load_f16(from: &[u16]) -> __m512 = _mm512_cvtph_ps(_mm256_loadu_si256(from[..16].as_ptr().cast()));
            load_bf16(from: &[u16]) -> __m512 = _mm512_castsi512_ps(_mm512_slli_epi32::<16>(
                _mm512_cvtepu16_epi32(_mm256_loadu_si256(from[..16].as_ptr().cast()))));
            store(x: __m512, to: &mut [f32]) -> () = _mm512_storeu_ps(to[..16].as_mut_ptr(), x);
            mul(a: __m512, b: __m512) -> __m512 = _mm512_mul_ps(a, b);
            mul_add(a: __m512, b: __m512, sum: __m512) -> __m512 = _mm512_fmadd_ps(a, b, sum);
            max(a: __m512, b: __m512) -> __m512 = _mm512_max_ps(a, b);
            peak(x: __m512) -> f32 = _mm512_reduce_max_ps(x);
            total(x: __m512) -> f32 = _mm512_reduce_add_ps(x);
            splat_sum(x: i32) -> __m512i = _mm512_set1_epi32(x);
            load_quads(from: &[u8]) -> __m512i = _mm512_loadu_si512(from[..64].as_ptr().cast());
            dot(sums: __m512i, weights: __m512i, bytes: [i32; 2]) -> __m512i =
                _mm512_dpbusd_epi32(sums, weights, _mm512_set1_epi32(bytes[0]));
            to_floats(sums: __m512i) -> __m512 = _mm512_cvtepi32_ps(sums);
        }
    }

    /// The two kinds of AVX2 differ only in how they multiply bytes.
    macro_rules! avx2 {
        ($name:ident, $features:literal, $rows:literal, $widens:literal, $quads:ty, $($rest:tt)*) => {
            #[derive(Clone, Copy, Debug)]
            pub struct $name(pub(super) ());

            impl Simd for $name {
                const LANES: usize = 8;
                const ROWS: (usize, usize) = (6, $rows);
                const WIDENS: bool = $widens;
                type Floats = __m256;
                type Sums = __m256i;
                type Quads = $quads;
                methods! { $features
                    splat(x: f32) -> __m256 = _mm256_set1_ps(x);
                    load(from: &[f32]) -> __m256 = _mm256_loadu_ps(from[..8].as_ptr());
                    load_f16(from: &[u16]) -> __m256 = _mm256_cvtph_ps(_mm_loadu_si128(from[..8].as_ptr().cast()));
                    load_bf16(from: &[u16]) -> __m256 = _mm256_castsi256_ps(_mm256_slli_epi32::<16>(
                        _mm256_cvtepu16_epi32(_mm_loadu_si128(from[..8].as_ptr().cast()))));
                    store(x: __m256, to: &mut [f32]) -> () = _mm256_storeu_ps(to[..8].as_mut_ptr(), x);
                    mul(a: __m256, b: __m256) -> __m256 = _mm256_mul_ps(a, b);
                    mul_add(a: __m256, b: __m256, sum: __m256) -> __m256 = _mm256_fmadd_ps(a, b, sum);
                    max(a: __m256, b: __m256) -> __m256 = _mm256_max_ps(a, b);
                    peak(x: __m256) -> f32 = {
                        let four = _mm_max_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps::<1>(x));
                        let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
                        _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)))
                    };
                    total(x: __m256) -> f32 = {
                        let four = _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps::<1>(x));
                        let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
                        _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
                    };
                    splat_sum(x: i32) -> __m256i = _mm256_set1_epi32(x);
                    to_floats(sums: __m256i) -> __m256 = _mm256_cvtepi32_ps(sums);
                    $($rest)*
                }
            }
        };
    }

    avx2! { AvxVnni, "avx2,fma,f16c,avxvnni", 6, false, __m256i,
        load_quads(from: &[u8]) -> __m256i = _mm256_loadu_si256(from[..32].as_ptr().cast());
        dot(sums: __m256i, weights: __m256i, bytes: [i32; 2]) -> __m256i =
            _mm256_dpbusd_avx_epi32(sums, weights, _mm256_set1_epi32(bytes[0]));
    }

    // AVX2's product of bytes overflows 16 bits, and avoiding that takes longer than multiplying 16-bit numbers.
    avx2! { Avx2, "avx2,fma,f16c", 4, true, [__m256i; 2],
        load_quads(from: &[u8]) -> [__m256i; 2] = {
            let quads = _mm256_loadu_si256(from[..32].as_ptr().cast());
            [_mm256_and_si256(quads, _mm256_set1_epi16(0xFF)), _mm256_srli_epi16::<8>(quads)]
        };
        dot(sums: __m256i, weights: [__m256i; 2], bytes: [i32; 2]) -> __m256i = {
            let sums = _mm256_add_epi32(sums, _mm256_madd_epi16(weights[0], _mm256_set1_epi32(bytes[0])));
            _mm256_add_epi32(sums, _mm256_madd_epi16(weights[1], _mm256_set1_epi32(bytes[1])))
        };
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use super::Simd;
    use std::arch::aarch64::*;

    #[derive(Clone, Copy, Debug)]
    pub struct Neon(pub(super) ());

    /// Its intrinsic is not in stable Rust.
    #[inline]
    #[target_feature(enable = "dotprod")]
    fn sdot(mut sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
        // SAFETY: the instruction touches only these registers.
        unsafe {
            std::arch::asm!("sdot {:v}.4s, {:v}.16b, {:v}.16b", inout(vreg) sums, in(vreg) a, in(vreg) b,
                options(pure, nomem, nostack, preserves_flags));
        }
        sums
    }

    impl Simd for Neon {
        const LANES: usize = 4;
        const ACROSS: usize = 4;
        const ROWS: (usize, usize) = (6, 4);
        const KEEPS_OFFSET: bool = false;
        type Floats = float32x4_t;
        type Sums = int32x4_t;
        type Quads = int8x16_t;
        methods! { "neon,dotprod"
            splat(x: f32) -> float32x4_t = vdupq_n_f32(x);
            load(from: &[f32]) -> float32x4_t = vld1q_f32(from[..4].as_ptr());
            load_f16(from: &[u16]) -> float32x4_t = vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from[..4].as_ptr())));
            load_bf16(from: &[u16]) -> float32x4_t =
                vreinterpretq_f32_u32(vshll_n_u16::<16>(vld1_u16(from[..4].as_ptr())));
            store(x: float32x4_t, to: &mut [f32]) -> () = vst1q_f32(to[..4].as_mut_ptr(), x);
            mul(a: float32x4_t, b: float32x4_t) -> float32x4_t = vmulq_f32(a, b);
            mul_add(a: float32x4_t, b: float32x4_t, sum: float32x4_t) -> float32x4_t = vfmaq_f32(sum, a, b);
            max(a: float32x4_t, b: float32x4_t) -> float32x4_t = vmaxq_f32(a, b);
            peak(x: float32x4_t) -> f32 = vmaxvq_f32(x);
            total(x: float32x4_t) -> f32 = vaddvq_f32(x);
            splat_sum(x: i32) -> int32x4_t = vdupq_n_s32(x);
            load_quads(from: &[u8]) -> int8x16_t =
                vreinterpretq_s8_u8(veorq_u8(vld1q_u8(from[..16].as_ptr()), vdupq_n_u8(super::OFFSET)));
            dot(sums: int32x4_t, weights: int8x16_t, bytes: [i32; 2]) -> int32x4_t =
                sdot(sums, weights, vreinterpretq_s8_s32(vdupq_n_s32(bytes[0])));
            to_floats(sums: int32x4_t) -> float32x4_t = vcvtq_f32_s32(sums);
        }
    }
}

/// For any other processor.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

#[rustfmt::skip]
impl Simd for Plain {
    const LANES: usize = 4;
    const ROWS: (usize, usize) = (4, 2);
    const KEEPS_OFFSET: bool = false;
    type Floats = [f32; 4];
    type Sums = [i32; 4];
    type Quads = [i16; 16];
    fn run<T>(self, work: impl FnOnce() -> T) -> T { work() }
    #[inline] fn splat(self, x: f32) -> [f32; 4] { [x; 4] }
    #[inline] fn load(self, from: &[f32]) -> [f32; 4] { std::array::from_fn(|at| from[at]) }
    #[inline] fn load_f16(self, from: &[u16]) -> [f32; 4] {
        std::array::from_fn(|at| from.reinterpret_cast::<half::f16>()[at].to_f32())
    }
    #[inline] fn load_bf16(self, from: &[u16]) -> [f32; 4] {
        std::array::from_fn(|at| f32::from_bits(u32::from(from[at]) << 16))
    }
    #[inline] fn store(self, x: [f32; 4], to: &mut [f32]) { to[..4].copy_from_slice(&x) }
    #[inline] fn mul(self, a: [f32; 4], b: [f32; 4]) -> [f32; 4] { std::array::from_fn(|at| a[at] * b[at]) }
    #[inline] fn mul_add(self, a: [f32; 4], b: [f32; 4], sum: [f32; 4]) -> [f32; 4] {
        std::array::from_fn(|at| a[at] * b[at] + sum[at])
    }
    #[inline] fn fused(self, a: f32, b: f32, sum: f32) -> f32 { a * b + sum }
    #[inline] fn max(self, a: [f32; 4], b: [f32; 4]) -> [f32; 4] { std::array::from_fn(|at| a[at].max(b[at])) }
    #[inline] fn peak(self, x: [f32; 4]) -> f32 { x[0].max(x[1]).max(x[2].max(x[3])) }
    #[inline] fn total(self, x: [f32; 4]) -> f32 { x.iter().sum() }
    #[inline] fn splat_sum(self, x: i32) -> [i32; 4] { [x; 4] }
    #[inline] fn load_quads(self, from: &[u8]) -> [i16; 16] {
        std::array::from_fn(|at| i16::from(from[at]) - i16::from(OFFSET))
    }
    #[inline] fn dot(self, sums: [i32; 4], weights: [i16; 16], bytes: [i32; 2]) -> [i32; 4] {
        let product = |at: usize| i32::from(weights[at]) * i32::from(bytes[0].to_le_bytes()[at % 4].cast_signed());
        std::array::from_fn(|at| sums[at] + (4 * at..4 * at + 4).map(product).sum::<i32>())
    }
    #[inline] fn to_floats(self, sums: [i32; 4]) -> [f32; 4] { sums.map(|sum| sum as f32) }
}

#[derive(Clone, Copy, Debug)]
pub enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(x86::AvxVnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(arm::Neon),
    Plain(Plain),
}

impl Level {
    /// Those that this processor has, fastest first.
    pub fn all() -> Vec<Self> {
        let mut levels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has { ($($feature:tt)*) => { true $(&& is_x86_feature_detected!($feature))* } }
            if has!("avx2" "fma" "f16c") {
                let wide = has!("avx512f" "avx512bw" "avx512dq" "avx512vl" "avx512vnni");
                levels.extend(wide.then_some(Self::Avx512(x86::Avx512(()))));
                levels.extend(has!("avxvnni").then_some(Self::AvxVnni(x86::AvxVnni(()))));
                levels.push(Self::Avx2(x86::Avx2(())));
            }
        }
        #[cfg(target_arch = "aarch64")]
        levels.extend(std::arch::is_aarch64_feature_detected!("dotprod").then_some(Self::Neon(arm::Neon(()))));
        levels.push(Self::Plain(Plain));
        levels
    }

    #[inline]
    pub fn best() -> Self {
        static BEST: LazyLock<Level> = LazyLock::new(|| Level::all()[0]);
        *BEST
    }
}

/// Evaluates an expression with a name for the level's [`Simd`].
macro_rules! with {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512($simd) => $work,
            #[cfg(target_arch = "x86_64")]
            Level::AvxVnni($simd) => $work,
            #[cfg(target_arch = "x86_64")]
            Level::Avx2($simd) => $work,
            #[cfg(target_arch = "aarch64")]
            Level::Neon($simd) => $work,
            Level::Plain($simd) => $work,
        }
    };
}
pub(super) use with;

/// Compiles an expression for each level, and evaluates it at the best. The compiler vectorises only what is inlined into
/// it, and does so dependably only where each element is on its own: a sum should use the vectors of [`Simd`].
macro_rules! widest {
    ($simd:ident => $work:expr) => {{
        use $crate::engine::model::local::kernel::simd::{Level, Simd, with};
        with!(Level::best(), $simd => $simd.run(#[inline(always)] || $work))
    }};
    ($work:expr) => { widest!(simd => $work) };
}
pub(super) use widest;

/// Starts to bring a line of memory into the second cache. Any address will do.
#[inline(always)]
pub fn prefetch(address: *const u8) {
    // SAFETY: a prefetch changes nothing that a program can see, and cannot fault.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    // SAFETY: likewise.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
    _ = address;
}
