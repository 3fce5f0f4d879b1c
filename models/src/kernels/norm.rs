use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Rows;
use super::lanes::{chunks, load, with_best_simd};
use crate::encoder::Norm;

/// Adds `residual` to `rows` and layer-normalises them, in place.
pub fn normalize(rows: &mut Rows, residual: Option<&Rows>, norm: &Norm) {
    with_best_simd!(simd => forward(simd, rows, residual, norm));
}

/// Turns the gradient of [`normalize`]'s output into that of its inputs, and adds to the gradients
/// of the gain and the bias. It uses up `rows`, the input.
pub fn normalize_backward(
    mut rows: Rows,
    residual: Option<&Rows>,
    norm: &Norm,
    gradient: &mut Rows,
    norm_gradient: [&mut [f32]; 2],
) {
    with_best_simd!(simd => backward(simd, &mut rows, residual, norm, gradient, norm_gradient));
}

#[simd]
fn forward<S: Simd>(simd: S, rows: &mut Rows, residual: Option<&Rows>, norm: &Norm) {
    let mut residuals = residual.map(Rows::rows);
    for row in rows.rows_mut() {
        let (mean, scale) = add_and_measure(simd, row, residuals.as_mut().and_then(Iterator::next), norm);
        for ((x, gain), bias) in row.iter_mut().zip(&norm.gain).zip(&norm.bias) {
            *x = (*x - mean) * scale * gain + bias;
        }
    }
}

#[simd]
fn backward<S: Simd>(
    simd: S,
    rows: &mut Rows,
    residual: Option<&Rows>,
    norm: &Norm,
    gradient: &mut Rows,
    norm_gradient: [&mut [f32]; 2],
) {
    let [gain_gradient, bias_gradient] = norm_gradient;
    let mut residuals = residual.map(Rows::rows);
    for (row, gradient) in rows.rows_mut().zip(gradient.rows_mut()) {
        let (mean, scale) = add_and_measure(simd, row, residuals.as_mut().and_then(Iterator::next), norm);
        let width = row.len();
        let (gradient, gain) = (&mut gradient[..width], &norm.gain[..width]);
        let (gain_gradient, bias_gradient) = (&mut gain_gradient[..width], &mut bias_gradient[..width]);
        for i in 0..width {
            row[i] = (row[i] - mean) * scale;
            gain_gradient[i] += gradient[i] * row[i];
            bias_gradient[i] += gradient[i];
            gradient[i] *= gain[i];
        }
        let (mut sum, mut along) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for (g, x) in load(simd, gradient).zip(load(simd, row)) {
            (sum, along) = (sum + g, g.mul_add(x, along));
        }
        let (sum, along) = (sum.reduce_sum() / width as f32, along.reduce_sum() / width as f32);
        for (g, x) in gradient.iter_mut().zip(&*row) {
            *g = (*g - sum - x * along) * scale;
        }
    }
}

/// Adds `residual` to `row`, and gives the mean and the inverse deviation of the result.
#[inline(always)]
fn add_and_measure<S: Simd>(simd: S, row: &mut [f32], residual: Option<&[f32]>, norm: &Norm) -> (f32, f32) {
    for (chunk, extra) in chunks(row).iter_mut().zip(load(simd, residual.unwrap_or_default())) {
        (f32x16::load_array_ref(simd, chunk) + extra).store_array(chunk);
    }
    let (mut sum, mut squares) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for x in load(simd, row) {
        sum += x;
    }
    let mean = sum.reduce_sum() / row.len() as f32;
    for x in load(simd, row) {
        squares = (x - mean).mul_add(x - mean, squares);
    }
    (mean, (squares.reduce_sum() / row.len() as f32 + norm.epsilon).sqrt().recip())
}
