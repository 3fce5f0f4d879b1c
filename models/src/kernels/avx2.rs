//! The eight-bit product on AVX2. Widening a sum to 32 bits takes a multiplier as long as a product
//! does, so eight products are first added in 16. Weights are rounded so that this cannot overflow.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::Rows;
use super::int8::{Inputs, Outputs};
use super::panels::Line;

const VECTORS: usize = 2;
pub const PANEL_WIDTH: usize = 8 * VECTORS;
pub const TILE_ROWS: usize = 2;
pub const HIGHEST_INPUT: f32 = 127.0;
/// How many steps of four inputs are added in 16 bits.
const STEPS: usize = 4;
pub const DEPTH: usize = 4 * STEPS;

/// The least scale by which an output's `weights` may be divided, whatever the inputs.
pub fn least_scale(weights: &[f32]) -> f32 {
    // Rounding may add a half to each weight.
    const MOST: f32 = i16::MAX as f32 / HIGHEST_INPUT - STEPS as f32;
    let greatest = |run: &[f32]| {
        let mut sums = [[0.0f32; 2]; 2];
        for (place, weight) in run.iter().enumerate() {
            let [positive, negative] = &mut sums[place / 2 % 2];
            (*positive, *negative) = (*positive + weight.max(0.0), *negative - weight.min(0.0));
        }
        sums.as_flattened().iter().fold(0.0, |most, sum| sum.max(most))
    };
    weights.as_chunks::<DEPTH>().0.iter().map(|run| greatest(run)).fold(0.0, f32::max) / MOST
}

/// # Safety
/// The processor has the features, and `inputs` holds `out.count` rows of `4 × panel.len()` bytes.
#[target_feature(enable = "avx2,fma")]
pub unsafe fn tile(
    panel: &[Line],
    inputs: &Inputs,
    outputs: &Outputs,
    out: &mut Rows,
    first_row: usize,
    column: usize,
) {
    let panel: &[[__m256i; VECTORS]] = bytemuck::cast_slice(panel);
    let (rows, starts) = inputs.tile::<TILE_ROWS>(first_row, panel.len() * 4);
    let (mut sums, ones) = ([[_mm256_setzero_si256(); VECTORS]; TILE_ROWS], _mm256_set1_epi16(1));
    for (run, steps) in panel.as_chunks::<STEPS>().0.iter().enumerate() {
        let mut narrow = [[_mm256_setzero_si256(); VECTORS]; TILE_ROWS];
        for (index, step) in steps.iter().enumerate() {
            for (sums, start) in narrow.iter_mut().zip(starts) {
                // SAFETY: the row has four bytes for each step.
                let quad = _mm256_set1_epi32(unsafe { start.add(run * STEPS + index).read_unaligned() });
                for (sum, weights) in sums.iter_mut().zip(step) {
                    *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(quad, *weights));
                }
            }
        }
        for (sum, narrow) in sums.as_flattened_mut().iter_mut().zip(narrow.as_flattened()) {
            *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(*narrow, ones));
        }
    }
    let [scales, weight_sums, bias] = [&outputs.scales, &outputs.weight_sums, &outputs.bias].map(|values| {
        bytemuck::pod_read_unaligned::<[__m256; VECTORS]>(bytemuck::cast_slice(&values[column..][..PANEL_WIDTH]))
    });
    let width = out.width;
    let out: &mut [f32] = out;
    for row in 0..TILE_ROWS {
        let (scale, zero) = inputs.scales_and_zeros[rows[row]];
        let out = out[rows[row] * width + column..][..PANEL_WIDTH].as_chunks_mut::<8>().0;
        for vector in 0..VECTORS {
            let centred =
                _mm256_fnmadd_ps(_mm256_set1_ps(zero), weight_sums[vector], _mm256_cvtepi32_ps(sums[row][vector]));
            out[vector] = bytemuck::cast(_mm256_fmadd_ps(
                _mm256_mul_ps(centred, _mm256_set1_ps(scale)),
                scales[vector],
                bias[vector],
            ));
        }
    }
}
