//! The eight-bit product on AVX2. Sums stay in registers until they are scaled to floats.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::Rows;
use super::int8::{Inputs, Outputs};
use super::panels::Line;

const VECTORS: usize = 2;
pub const PANEL_WIDTH: usize = 8 * VECTORS;
pub const TILE_ROWS: usize = 4;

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
    for (index, step) in panel.iter().enumerate() {
        for (sums, start) in sums.iter_mut().zip(starts) {
            // SAFETY: the row has four bytes for each step.
            let quad = _mm256_set1_epi32(unsafe { start.add(index).read_unaligned() });
            for (sum, weights) in sums.iter_mut().zip(step) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(_mm256_maddubs_epi16(quad, *weights), ones));
            }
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
