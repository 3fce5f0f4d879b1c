//! The eight-bit product on AVX-512 VNNI. Sums stay in registers until they are scaled to floats.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::Rows;
use super::int8::{Inputs, Outputs};
use super::panels::Line;

const VECTORS: usize = 4;
pub const PANEL_WIDTH: usize = 16 * VECTORS;
pub const TILE_ROWS: usize = 6;

/// # Safety
/// The processor has the features, and `inputs` holds `out.count` rows of `panel.len()` bytes.
#[expect(clippy::needless_range_loop, reason = "with iterators the sums leave their registers")]
#[target_feature(enable = "avx512f,avx512vnni")]
pub unsafe fn tile(
    panel: &[Line],
    inputs: &Inputs,
    outputs: &Outputs,
    out: &mut Rows,
    first_row: usize,
    column: usize,
) {
    // SAFETY: a line has a vector's size and alignment, and both are plain integers.
    let (_, panel, _) = unsafe { panel.align_to::<[__m512i; VECTORS]>() };
    let (rows, starts) = inputs.tile::<TILE_ROWS>(first_row, panel.len() * 4);
    // The model outgrows the cache, so the first tiles each fetch a quarter of the next panel.
    let ahead = panel.as_ptr_range().end.cast::<__m512i>().wrapping_add(first_row / TILE_ROWS % VECTORS * panel.len());
    let mut sums = [[_mm512_setzero_si512(); VECTORS]; TILE_ROWS];
    for (index, step) in panel.iter().enumerate() {
        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(index).cast());
        for (sums, start) in sums.iter_mut().zip(starts) {
            // SAFETY: the row has four bytes for each step.
            let quad = _mm512_set1_epi32(unsafe { start.add(index).read_unaligned() });
            for (sum, weights) in sums.iter_mut().zip(step) {
                *sum = _mm512_dpbusd_epi32(*sum, quad, *weights);
            }
        }
    }
    let width = out.width;
    let out: &mut [f32] = out;
    let scales = &outputs.scales[column..][..PANEL_WIDTH];
    let weight_sums = &outputs.weight_sums[column..][..PANEL_WIDTH];
    let bias = &outputs.bias[column..][..PANEL_WIDTH];
    for row in 0..TILE_ROWS {
        let (scale, zero) = inputs.scales_and_zeros[rows[row]];
        let out = &mut out[rows[row] * width + column..][..PANEL_WIDTH];
        for vector in 0..VECTORS {
            // SAFETY: all four slices hold a whole panel's width.
            unsafe {
                let load = |values: &[f32]| _mm512_loadu_ps(values.as_ptr().add(16 * vector));
                let centred =
                    _mm512_fnmadd_ps(_mm512_set1_ps(zero), load(weight_sums), _mm512_cvtepi32_ps(sums[row][vector]));
                let value = _mm512_fmadd_ps(_mm512_mul_ps(centred, _mm512_set1_ps(scale)), load(scales), load(bias));
                _mm512_storeu_ps(out.as_mut_ptr().add(16 * vector), value);
            }
        }
    }
}
