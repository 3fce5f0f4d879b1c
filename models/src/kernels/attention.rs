//! Self-attention within one window. A row of `qkv` is a token's query, key and value.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::lanes::{LANES, chunks, exp, load, with_best_simd};
use super::matmul::set_product;
use super::{Rows, View};

pub fn attend(qkv: &Rows, heads: usize) -> Rows {
    let width = qkv.width / 3;
    let mut out = Rows::to_overwrite(qkv.count, width);
    let mut attention = Attention::new(qkv, heads);
    for head in 0..heads {
        let (at, [_, _, values]) = attention.weigh(head);
        set_product(&mut out[at..], width, attention.weights.view().columns(0, qkv.count), values);
    }
    out
}

/// The gradient of `qkv`. It works the attention weights out again, which is cheaper than keeping them.
pub fn attend_backward(qkv: &Rows, heads: usize, gradient: &Rows) -> Rows {
    let (tokens, width) = (qkv.count, gradient.width);
    let mut out = Rows::zeros(tokens, qkv.width);
    let mut attention = Attention::new(qkv, heads);
    let mut score_gradient = attention.weights.clone();
    for head in 0..heads {
        let (at, [queries, keys, values]) = attention.weigh(head);
        let Attention { weights, transposed, scale, .. } = &mut attention;
        let gradient = gradient.view().columns(at, width / heads);
        set_product(&mut out[2 * width + at..], qkv.width, weights.view().columns(0, tokens).transposed(), gradient);
        values.transpose_into(transposed);
        set_product(&mut score_gradient, weights.width, gradient, transposed.view());
        with_best_simd!(simd => softmax_backward(simd, weights, &mut score_gradient, *scale));
        let scores = score_gradient.view().columns(0, tokens);
        set_product(&mut out[at..], qkv.width, scores, keys);
        set_product(&mut out[width + at..], qkv.width, scores.transposed(), queries);
    }
    out
}

/// Buffers that the heads share. Their rows are padded to whole vectors.
struct Attention<'a> {
    qkv: &'a Rows,
    scale: f32,
    transposed: Rows,
    weights: Rows,
}

impl<'a> Attention<'a> {
    fn new(qkv: &'a Rows, heads: usize) -> Self {
        let (size, padded) = (qkv.width / 3 / heads, qkv.count.next_multiple_of(LANES));
        let (transposed, weights) = (Rows::zeros(size, padded), Rows::to_overwrite(qkv.count, padded));
        Self { qkv, scale: (size as f32).sqrt().recip(), transposed, weights }
    }

    /// Sets `weights` for one head. Gives its first column, and its queries, keys and values.
    fn weigh(&mut self, head: usize) -> (usize, [View<'a>; 3]) {
        let (qkv, size, padded) = (self.qkv, self.transposed.count, self.transposed.width);
        let parts = [0, 1, 2].map(|part| qkv.view().columns(part * qkv.width / 3 + head * size, size));
        parts[1].transpose_into(&mut self.transposed);
        set_product(&mut self.weights, padded, parts[0], self.transposed.view());
        with_best_simd!(simd => softmax(simd, &mut self.weights, self.scale));
        (head * size, parts)
    }
}

#[simd]
fn softmax<S: Simd>(simd: S, scores: &mut Rows, scale: f32) {
    let tokens = scores.count;
    for row in scores.rows_mut() {
        row[tokens..].fill(f32::NEG_INFINITY);
    }
    for row in scores.rows_mut() {
        let mut highest = f32x16::splat(simd, f32::NEG_INFINITY);
        for x in load(simd, row) {
            highest = highest.max(x);
        }
        let (shift, mut sum) = (-highest.reduce_max() * scale, f32x16::splat(simd, 0.0));
        for chunk in chunks(row) {
            let power = exp(simd, f32x16::load_array_ref(simd, chunk).mul_add(scale, shift));
            power.store_array(chunk);
            sum += power;
        }
        let share = sum.reduce_sum().recip();
        for chunk in chunks(row) {
            (f32x16::load_array_ref(simd, chunk) * share).store_array(chunk);
        }
    }
}

#[simd]
fn softmax_backward<S: Simd>(simd: S, weights: &Rows, gradient: &mut Rows, scale: f32) {
    for (weights, gradient) in weights.rows().zip(gradient.rows_mut()) {
        let mut mean = f32x16::splat(simd, 0.0);
        for (weight, g) in load(simd, weights).zip(load(simd, gradient)) {
            mean = weight.mul_add(g, mean);
        }
        let mean = mean.reduce_sum();
        for (weight, chunk) in load(simd, weights).zip(chunks(gradient)) {
            ((f32x16::load_array_ref(simd, chunk) - mean) * weight * scale).store_array(chunk);
        }
    }
}
