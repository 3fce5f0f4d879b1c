//! Products in eight bits: weights have a scale per output, and inputs a scale and zero per token.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::lanes::{ROUNDER, load, with_best_simd};
#[cfg(target_arch = "x86_64")]
use super::panels::{Kernel, Panels};
use super::{Rows, spread};

thread_local! {
    static LIBRARY: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// Weights in eight bits, a row for each output, rounded for one kernel.
pub struct QuantizedWeights {
    pub values: Vec<i8>,
    pub scales: Vec<f32>,
}

/// What keeps a kernel's sums from overflowing.
#[derive(Clone, Copy)]
pub(super) struct Rounding {
    pub highest_input: f32,
    /// Of one output's weights.
    pub least_scale: fn(&[f32]) -> f32,
}

/// Which code multiplies in eight bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Int8Kernel {
    /// porsa's own for AVX-512 VNNI or AVX2 where the processor has either, else `rten-gemm`.
    Fastest,
    /// As on a processor with AVX2 and no VNNI.
    #[cfg(test)]
    Avx2,
    /// `rten-gemm` on any processor.
    #[cfg(test)]
    Portable,
}

/// Weights laid out for this processor.
pub struct Int8Matrix {
    packed: Packed,
    outputs: Outputs,
    highest_input: f32,
}

enum Packed {
    #[cfg(target_arch = "x86_64")]
    Own(Panels),
    Portable(PackedBMatrix<i8>),
}

/// What turns an integer sum into each output's value.
pub(super) struct Outputs {
    pub scales: Vec<f32>,
    pub weight_sums: Vec<f32>,
    pub bias: Vec<f32>,
}

/// An input is `scale × (byte − zero)`, with the scale and zero of its row.
pub(super) struct Inputs {
    pub bytes: Vec<u8>,
    pub scales_and_zeros: Vec<(f32, f32)>,
}

impl Rounding {
    pub const FULL: Self = Self { highest_input: 255.0, least_scale: |_| 0.0 };
}

impl Int8Kernel {
    /// Tells apart the processors whose weights are rounded differently.
    pub fn family(self) -> String {
        #[cfg(target_arch = "x86_64")]
        return format!("{:?}", self.own_kernels().map(|kernel| kernel.is_some()));
        #[cfg(not(target_arch = "x86_64"))]
        String::new()
    }

    fn rounding(self, _shape: [usize; 2]) -> Rounding {
        #[cfg(target_arch = "x86_64")]
        if let Some(own) = self.own(_shape) {
            return own.rounding;
        }
        let may_saturate = LIBRARY.with(|library| library.may_saturate());
        Rounding { highest_input: if may_saturate { 127.0 } else { 255.0 }, ..Rounding::FULL }
    }
}

#[cfg(target_arch = "x86_64")]
impl Int8Kernel {
    fn own(self, shape: [usize; 2]) -> Option<Kernel> {
        self.own_kernels().into_iter().flatten().find(|kernel| kernel.suits(shape))
    }

    fn own_kernels(self) -> [Option<Kernel>; 2] {
        match self {
            Self::Fastest => [Kernel::vnni(), Kernel::avx2()],
            #[cfg(test)]
            Self::Avx2 => [None, Kernel::avx2()],
            #[cfg(test)]
            Self::Portable => [None; 2],
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Inputs {
    /// The rows of a tile, and where each one's `width` bytes start. A last, short tile repeats the final row.
    #[inline(always)]
    pub fn tile<const ROWS: usize>(&self, first: usize, width: usize) -> ([usize; ROWS], [*const i32; ROWS]) {
        let (mut rows, mut starts) = ([0; ROWS], [std::ptr::null(); ROWS]);
        for row in 0..ROWS {
            rows[row] = (first + row).min(self.scales_and_zeros.len() - 1);
            starts[row] = self.bytes[rows[row] * width..].as_ptr().cast();
        }
        (rows, starts)
    }
}

impl QuantizedWeights {
    pub fn new(weights: &Rows, kernel: Int8Kernel) -> Self {
        let mut quantized = Self { values: Vec::with_capacity(weights.len()), scales: Vec::new() };
        let (mut scratch, rounding) = (vec![0.0; weights.width], kernel.rounding([weights.count, weights.width]));
        let gain = spread::vectors(weights.width, rounding.highest_input) as f32;
        for row in weights.rows() {
            let row = with_best_simd!(simd => evened(simd, row, rounding.highest_input, &mut scratch));
            let scale = row.iter().fold(1e-12f32, |most, x| most.max(x.abs())) / 127.0;
            let scale = scale.max((rounding.least_scale)(row));
            quantized.values.extend(row.iter().map(|x| (x / scale + ROUNDER).to_bits() as i8));
            quantized.scales.push(scale / gain);
        }
        quantized
    }
}

impl Int8Matrix {
    pub fn new(weights: QuantizedWeights, bias: Vec<f32>, kernel: Int8Kernel) -> Self {
        let QuantizedWeights { values, scales } = weights;
        let shape = [scales.len(), values.len() / scales.len()];
        let sum = |row: &[i8]| row.iter().map(|x| i32::from(*x)).sum::<i32>() as f32;
        let outputs = Outputs { scales, weight_sums: values.chunks_exact(shape[1]).map(sum).collect(), bias };
        let highest_input = kernel.rounding(shape).highest_input;
        #[cfg(target_arch = "x86_64")]
        if let Some(own) = kernel.own(shape) {
            return Self { packed: Packed::Own(Panels::new(&values, shape[1], own)), outputs, highest_input };
        }
        let matrix = NdTensorView::from_data(shape, &values[..]).transposed();
        Self { packed: Packed::Portable(LIBRARY.with(|library| library.prepack_b(matrix))), outputs, highest_input }
    }

    /// `rows × weightsᵀ + bias`.
    pub fn apply(&self, rows: &Rows) -> Rows {
        let inputs = with_best_simd!(simd => quantize(simd, rows, self.highest_input));
        let mut out = Rows::to_overwrite(rows.count, self.outputs.bias.len());
        match &self.packed {
            #[cfg(target_arch = "x86_64")]
            Packed::Own(panels) => panels.multiply(&inputs, &self.outputs, &mut out),
            Packed::Portable(packed) => {
                let bytes = NdTensorView::from_data([rows.count, rows.width], &inputs.bytes[..]);
                let (left, right) = (GemmInputA::Unpacked(bytes), GemmInputB::Packed(packed));
                let sums: &mut [i32] = bytemuck::cast_slice_mut(&mut out);
                let done = LIBRARY.with(|library| library.gemm(sums, left, right, GemmOptions::default()));
                done.expect("the encoder's shapes agree");
                with_best_simd!(simd => dequantize(simd, &inputs, &self.outputs, &mut out));
            }
        }
        out
    }
}

#[simd]
fn quantize<S: Simd>(simd: S, rows: &Rows, highest_input: f32) -> Inputs {
    let mut inputs = Inputs { bytes: vec![0; rows.len()], scales_and_zeros: Vec::with_capacity(rows.count) };
    let mut scratch = vec![0.0; rows.width];
    for (row, bytes) in rows.rows().zip(inputs.bytes.chunks_exact_mut(rows.width)) {
        let row = evened(simd, row, highest_input, &mut scratch);
        let (mut low, mut high) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for x in load(simd, row) {
            (low, high) = (low.min(x), high.max(x));
        }
        let (low, high) = (low.reduce_min(), high.reduce_max());
        // One step is spare, so that rounding the zero cannot push a value out of range.
        let scale = (high - low).max(1e-20) / (highest_input - 1.0);
        let (inverse, zero) = (scale.recip(), (-low / scale).ceil());
        for (byte, x) in bytes.iter_mut().zip(row) {
            *byte = (x * inverse + (zero + ROUNDER)).to_bits() as u8;
        }
        inputs.scales_and_zeros.push((scale, zero));
    }
    inputs
}

/// `row` with its outliers spread, if its width allows.
#[inline(always)]
fn evened<'a, S: Simd>(simd: S, row: &'a [f32], highest_input: f32, scratch: &'a mut [f32]) -> &'a [f32] {
    match spread::vectors(row.len(), highest_input) {
        16 => spread::spread::<S, 16>(simd, row, scratch),
        8 => spread::spread::<S, 8>(simd, row, scratch),
        _ => return row,
    }
    scratch
}

/// `out` holds the bits of integer sums on entry.
#[simd]
fn dequantize<S: Simd>(_: S, inputs: &Inputs, outputs: &Outputs, out: &mut Rows) {
    for (row, (scale, zero)) in out.rows_mut().zip(&inputs.scales_and_zeros) {
        let columns = outputs.scales.iter().zip(&outputs.weight_sums).zip(&outputs.bias);
        for (x, ((weight_scale, weight_sum), bias)) in row.iter_mut().zip(columns) {
            *x = (x.to_bits() as i32 as f32 - zero * weight_sum) * scale * weight_scale + bias;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::add_product;
    use crate::kernels::transpose;
    use crate::testing::{assert_close, random_values};

    const KERNELS: [Int8Kernel; 3] = [Int8Kernel::Fastest, Int8Kernel::Portable, Int8Kernel::Avx2];

    #[test]
    fn every_kernel_is_close_to_f32() {
        for kernel in KERNELS {
            for (tokens, inputs, outputs) in [(1, 64, 64), (7, 128, 192), (20, 48, 80), (5, 256, 64), (3, 384, 64)] {
                let weights = Rows::from_slice(&random_values(1, outputs * inputs), inputs);
                let rows = Rows::from_slice(&random_values(2, tokens * inputs), inputs);
                let bias = random_values(3, outputs);
                let mut expected = bias.repeat(tokens);
                add_product(&mut expected, outputs, rows.view(), transpose(weights.view()).view());
                let matrix = Int8Matrix::new(QuantizedWeights::new(&weights, kernel), bias, kernel);
                // A longer sum gathers more rounding.
                assert_close(&matrix.apply(&rows), &expected, 0.02 * (inputs as f32).sqrt());
            }
        }
    }

    #[test]
    fn no_kernel_overflows_on_the_worst_inputs_for_its_weights() {
        // Rows this short are not spread.
        const SIZE: usize = 64;
        let mut weights = Rows::from_slice(&random_values(1, SIZE * SIZE), SIZE);
        weights[..SIZE].fill(1.0);
        weights[SIZE..2 * SIZE].fill(-1.0);
        for (kernel, sign) in KERNELS.into_iter().flat_map(|kernel| [(kernel, 1.0), (kernel, -1.0)]) {
            let worst: Vec<_> = weights.iter().map(|weight| f32::from(weight * sign > 0.0)).collect();
            let (rows, quantized) = (Rows::from_slice(&worst, SIZE), QuantizedWeights::new(&weights, kernel));
            let rounded = |at: usize| f32::from(quantized.values[at]) * quantized.scales[at / SIZE];
            let rounded = Rows::from_slice(&(0..SIZE * SIZE).map(rounded).collect::<Vec<_>>(), SIZE);
            let mut expected = vec![0.0; SIZE * SIZE];
            add_product(&mut expected, SIZE, rows.view(), transpose(rounded.view()).view());
            assert_close(&Int8Matrix::new(quantized, vec![0.0; SIZE], kernel).apply(&rows), &expected, 1e-3);
        }
    }
}
