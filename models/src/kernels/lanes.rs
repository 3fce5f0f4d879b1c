//! Helpers on vectors of sixteen floats. They must be inlined to use their caller's instructions.

use fearless_simd::{f32x16, i32x16, prelude::*};

pub const LANES: usize = 16;
/// Adding this leaves a float's nearest integer in the low bits of its mantissa.
pub const ROUNDER: f32 = 12_582_912.0;

/// Runs `$call` with `$simd` bound to the best instruction set of this processor.
macro_rules! with_best_simd {
    ($simd:ident => $call:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $call)
    };
}
pub(super) use with_best_simd;

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32]) -> impl Iterator<Item = f32x16<S>> {
    values.as_chunks::<LANES>().0.iter().map(
        #[inline(always)]
        move |chunk| f32x16::load_array_ref(simd, chunk),
    )
}

#[inline(always)]
pub fn chunks(values: &mut [f32]) -> &mut [[f32; LANES]] {
    values.as_chunks_mut().0
}

/// e to the power `x`, for `x` ≤ 0, within 2e-7. It stops at 2⁻⁶⁰, short of slow subnormal numbers.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let power = (x * std::f32::consts::LOG2_E).max(-60.0);
    let rounded = power + ROUNDER;
    let fraction = power - (rounded - ROUNDER);
    let series = [1.327_647e-3, 9.675_541e-3, 5.550_713e-2, 0.240_221_2, 0.693_146_94, 1.000_000_1];
    let mantissa = polynomial(simd, fraction, series);
    (mantissa.bitcast::<i32x16<S>>() + (rounded.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// Coefficients run from the highest power down.
#[inline(always)]
pub fn polynomial<S: Simd, const N: usize>(simd: S, x: f32x16<S>, coefficients: [f32; N]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, coefficients[0]);
    for coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, *coefficient);
    }
    sum
}
