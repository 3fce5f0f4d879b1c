use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::lanes::{chunks, exp, load, polynomial, with_best_simd};
use crate::encoder::Activation;

pub fn activate(activation: Activation, values: &mut [f32]) {
    match activation {
        Activation::Gelu => with_best_simd!(simd => gelu(simd, values)),
        Activation::RoughGelu => with_best_simd!(simd => rough_gelu(simd, values)),
        Activation::Relu => values.iter_mut().for_each(|x| *x = x.max(0.0)),
        Activation::Tanh => values.iter_mut().for_each(|x| *x = x.tanh()),
    }
}

/// Turns the gradient of the activation's output into that of its `input`.
pub fn activate_backward(activation: Activation, input: &[f32], gradient: &mut [f32]) {
    match activation {
        Activation::Gelu => with_best_simd!(simd => gelu_backward(simd, input, gradient)),
        Activation::RoughGelu => with_best_simd!(simd => rough_gelu_backward(simd, input, gradient)),
        Activation::Relu => gradient.iter_mut().zip(input).for_each(|(g, x)| *g *= f32::from(*x > 0.0)),
        Activation::Tanh => gradient.iter_mut().zip(input).for_each(|(g, x)| *g *= 1.0 - x.tanh().powi(2)),
    }
}

#[simd]
fn gelu<S: Simd>(simd: S, values: &mut [f32]) {
    for chunk in chunks(values) {
        let x = f32x16::load_array_ref(simd, chunk);
        (x * normal_distribution(simd, x).0).store_array(chunk);
    }
}

#[simd]
fn gelu_backward<S: Simd>(simd: S, input: &[f32], gradient: &mut [f32]) {
    for (x, chunk) in load(simd, input).zip(chunks(gradient)) {
        let (cumulative, density) = normal_distribution(simd, x);
        (x.mul_add(density, cumulative) * f32x16::load_array_ref(simd, chunk)).store_array(chunk);
    }
}

#[simd]
fn rough_gelu<S: Simd>(simd: S, values: &mut [f32]) {
    for chunk in chunks(values) {
        let x = f32x16::load_array_ref(simd, chunk);
        (x * rough_distribution(simd, x).0).store_array(chunk);
    }
}

#[simd]
fn rough_gelu_backward<S: Simd>(simd: S, input: &[f32], gradient: &mut [f32]) {
    for (x, chunk) in load(simd, input).zip(chunks(gradient)) {
        let (cumulative, density) = rough_distribution(simd, x);
        (x.mul_add(density, cumulative) * f32x16::load_array_ref(simd, chunk)).store_array(chunk);
    }
}

/// The tanh approximation of [`normal_distribution`], written as a logistic function.
#[inline(always)]
fn rough_distribution<S: Simd>(simd: S, x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    const LINEAR: f32 = 2.0 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2;
    const CUBIC: f32 = 0.044_715 * LINEAR;
    let odds = exp(simd, x.abs() * (x * x).mul_add(-CUBIC, -LINEAR));
    let tail = odds / (odds + 1.0);
    let cumulative = (f32x16::splat(simd, 0.5) - tail).copysign(x) + 0.5;
    (cumulative, (tail - tail * tail) * (x * x).mul_add(3.0 * CUBIC, LINEAR))
}

/// The standard normal's cumulative probability and density, by Abramowitz and Stegun 7.1.26.
#[inline(always)]
fn normal_distribution<S: Simd>(simd: S, x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let bell = exp(simd, x * x * -0.5);
    let t = f32x16::splat(simd, 1.0) / x.abs().mul_add(0.327_591_1 * FRAC_1_SQRT_2, 1.0);
    let series = [0.530_702_7, -0.726_576, 0.710_706_9, -0.142_248_37, 0.127_414_8];
    let tail = polynomial(simd, t, series) * t * bell;
    let cumulative = (f32x16::splat(simd, 0.5) - tail).copysign(x) + 0.5;
    (cumulative, bell * (0.5 * FRAC_2_SQRT_PI * FRAC_1_SQRT_2))
}
