//! Spreads a row's outliers over their neighbours, so that eight bits hold the rest more finely.
//! It is a Hadamard transform across several vectors. Done to both inputs and weights, it only
//! multiplies their product by the number of vectors.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::lanes::LANES;

/// How many vectors to spread across. Eight are worth their time only to inputs of seven bits.
pub fn vectors(width: usize, highest_input: f32) -> usize {
    let choices: &[usize] = if highest_input < 255.0 { &[16, 8] } else { &[16] };
    choices.iter().copied().find(|vectors| width.is_multiple_of(vectors * LANES)).unwrap_or(1)
}

#[simd]
pub fn spread<S: Simd, const VECTORS: usize>(simd: S, row: &[f32], out: &mut [f32]) {
    let (blocks, outs) = (row.as_chunks::<LANES>().0, out.as_chunks_mut::<LANES>().0);
    for (chunks, outs) in blocks.as_chunks::<VECTORS>().0.iter().zip(outs.as_chunks_mut::<VECTORS>().0) {
        let mut block = [f32x16::splat(simd, 0.0); VECTORS];
        for i in 0..VECTORS {
            block[i] = f32x16::load_array_ref(simd, &chunks[i]);
        }
        for _ in 0..VECTORS.ilog2() {
            let before = block;
            for i in 0..VECTORS / 2 {
                let (a, b) = (before[i], before[i + VECTORS / 2]);
                (block[2 * i], block[2 * i + 1]) = (a + b, a - b);
            }
        }
        for i in 0..VECTORS {
            block[i].store_array(&mut outs[i]);
        }
    }
}
