//! The eight-bit product on AVX-512 VNNI. Sums stay in registers until they are scaled to floats.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::Rows;
use super::int8::{Inputs, Outputs};

const VECTORS: usize = 4;
const PANEL_WIDTH: usize = 16 * VECTORS;
const TILE_ROWS: usize = 6;

/// Four consecutive weights of each of a panel's outputs.
type Step = [__m512i; VECTORS];

/// Weights in panels of 64 outputs. One exists only on a processor with VNNI.
pub struct Panels {
    steps: Vec<Step>,
    steps_per_panel: usize,
}

impl Panels {
    /// `None` if the processor or the shape does not suit.
    pub fn new(weights: &[i8], inputs: usize) -> Option<Self> {
        let has_vnni = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        if !has_vnni || !inputs.is_multiple_of(4) || !(weights.len() / inputs).is_multiple_of(PANEL_WIDTH) {
            return None;
        }
        let (quads, steps_per_panel) = (weights.as_chunks::<4>().0, inputs / 4);
        let mut steps = Vec::with_capacity(quads.len() / PANEL_WIDTH);
        for panel in quads.chunks_exact(PANEL_WIDTH * steps_per_panel) {
            for step in 0..steps_per_panel {
                let quads: [[i8; 4]; PANEL_WIDTH] =
                    std::array::from_fn(|output| panel[output * steps_per_panel + step]);
                // SAFETY: both are 256 bytes of plain integers.
                steps.push(unsafe { std::mem::transmute::<[[i8; 4]; PANEL_WIDTH], Step>(quads) });
            }
        }
        Some(Self { steps, steps_per_panel })
    }

    pub fn multiply(&self, inputs: &Inputs, outputs: &Outputs, out: &mut Rows) {
        assert_eq!(inputs.bytes.len(), out.count * self.steps_per_panel * 4);
        for (index, panel) in self.steps.chunks_exact(self.steps_per_panel).enumerate() {
            for first_row in (0..out.count).step_by(TILE_ROWS) {
                // SAFETY: `new` found the instructions, and the inputs have a row for each of `out`.
                unsafe { tile(panel, inputs, outputs, out, first_row, index * PANEL_WIDTH) };
            }
        }
    }
}

/// # Safety
/// The processor has the features, and `inputs` holds `out.count` rows of `4 × panel.len()` bytes.
#[expect(clippy::needless_range_loop, reason = "with iterators the sums leave their registers")]
#[target_feature(enable = "avx512f,avx512vnni")]
unsafe fn tile(panel: &[Step], inputs: &Inputs, outputs: &Outputs, out: &mut Rows, first_row: usize, column: usize) {
    // A last, short tile repeats the final row.
    let (mut rows, mut starts) = ([0; TILE_ROWS], [std::ptr::null::<i32>(); TILE_ROWS]);
    for row in 0..TILE_ROWS {
        rows[row] = (first_row + row).min(out.count - 1);
        starts[row] = inputs.bytes[rows[row] * panel.len() * 4..].as_ptr().cast();
    }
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
