//! Products of f32 matrices. Those of attention and of low-rank training are so thin that a
//! general library spends as long packing them as multiplying, so this kernel reads them in place.
#![allow(unsafe_code)]

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Rows;
use super::lanes::{LANES, with_best_simd};

/// A matrix within a slice.
#[derive(Clone, Copy)]
pub struct View<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> View<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, row_step: columns, column_step: 1 }
    }

    pub fn columns(self, first: usize, count: usize) -> Self {
        assert!(first + count <= self.columns);
        Self { values: &self.values[first * self.column_step..], columns: count, ..self }
    }

    pub fn transposed(self) -> Self {
        let Self { values, rows, columns, row_step, column_step } = self;
        Self { values, rows: columns, columns: rows, row_step: column_step, column_step: row_step }
    }

    /// Copies the transpose into the leading columns of `out`.
    pub fn transpose_into(self, out: &mut Rows) {
        assert!(self.column_step == 1 && self.columns == out.count && self.rows <= out.width);
        with_best_simd!(simd => transpose_blocks(simd, self, out));
    }

    fn is_in_bounds(self) -> bool {
        (self.rows - 1) * self.row_step + (self.columns - 1) * self.column_step < self.values.len()
    }
}

pub fn transpose(matrix: View) -> Rows {
    let mut out = Rows::zeros(matrix.columns, matrix.rows);
    matrix.transpose_into(&mut out);
    out
}

/// Adds `left × right` to `out`, whose rows are `out_step` apart. `right` must not be transposed.
pub fn add_product(out: &mut [f32], out_step: usize, left: View, right: View) {
    with_best_simd!(simd => product::<_, true>(simd, out, out_step, left, right));
}

/// Like [`add_product`], but overwrites.
pub fn set_product(out: &mut [f32], out_step: usize, left: View, right: View) {
    with_best_simd!(simd => product::<_, false>(simd, out, out_step, left, right));
}

#[simd]
fn product<S: Simd, const ADD: bool>(simd: S, out: &mut [f32], out_step: usize, left: View, right: View) {
    assert!(left.columns == right.rows && right.column_step == 1);
    assert!(left.is_in_bounds() && right.is_in_bounds());
    let has_wide_registers = S::f32s::LEN == LANES;
    let mut column = 0;
    while column < right.columns {
        let (out, rest) = (&mut out[column..], right.columns(column, right.columns - column));
        column += match rest.columns / LANES {
            0 => one_column::<ADD>(out, out_step, left, rest),
            3 if has_wide_registers => panel::<S, 8, 3, ADD>(simd, out, out_step, left, rest),
            2 | 5 if has_wide_registers => panel::<S, 8, 2, ADD>(simd, out, out_step, left, rest),
            4.. if has_wide_registers => panel::<S, 6, 4, ADD>(simd, out, out_step, left, rest),
            _ => panel::<S, 6, 1, ADD>(simd, out, out_step, left, rest),
        };
    }
}

/// Fills the first `VECTORS × LANES` columns, `ROWS` rows at a time, and gives that width.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "with iterators the sums leave their registers")]
fn panel<S: Simd, const ROWS: usize, const VECTORS: usize, const ADD: bool>(
    simd: S,
    out: &mut [f32],
    out_step: usize,
    left: View,
    right: View,
) -> usize {
    for first in (0..left.rows).step_by(ROWS) {
        // A last, short tile repeats the final row.
        let rows: [&[f32]; ROWS] =
            std::array::from_fn(|row| &left.values[(first + row).min(left.rows - 1) * left.row_step..]);
        let mut sums = [[f32x16::splat(simd, 0.0); VECTORS]; ROWS];
        for depth in 0..left.columns {
            let mut vectors = [f32x16::splat(simd, 0.0); VECTORS];
            for index in 0..VECTORS {
                let at = depth * right.row_step + index * LANES;
                // SAFETY: `product` checked the view, and that it has this many columns.
                vectors[index] = f32x16::from_slice(simd, unsafe { right.values.get_unchecked(at..at + LANES) });
            }
            for row in 0..ROWS {
                // SAFETY: `product` checked the view, and both row and depth are within it.
                let factor = unsafe { *rows[row].get_unchecked(depth * left.column_step) };
                for index in 0..VECTORS {
                    sums[row][index] = vectors[index].mul_add(factor, sums[row][index]);
                }
            }
        }
        for row in 0..ROWS {
            if first + row < left.rows {
                let chunks = out[(first + row) * out_step..][..VECTORS * LANES].as_chunks_mut().0;
                for index in 0..VECTORS {
                    let (sum, chunk) = (sums[row][index], &mut chunks[index]);
                    (if ADD { sum + f32x16::load_array_ref(simd, chunk) } else { sum }).store_array(chunk);
                }
            }
        }
    }
    VECTORS * LANES
}

#[simd]
#[expect(clippy::needless_range_loop, reason = "with iterators the block leaves its registers")]
fn transpose_blocks<S: Simd>(simd: S, matrix: View, out: &mut Rows) {
    let (width, whole_rows, whole_columns) = (out.width, matrix.rows / LANES * LANES, matrix.columns / LANES * LANES);
    let out: &mut [f32] = out;
    for row in (0..whole_rows).step_by(LANES) {
        for column in (0..whole_columns).step_by(LANES) {
            let mut block = [f32x16::splat(simd, 0.0); LANES];
            for i in 0..LANES {
                block[i] = f32x16::from_slice(simd, &matrix.values[(row + i) * matrix.row_step + column..][..LANES]);
            }
            // Four perfect shuffles transpose sixteen vectors.
            for _ in 0..4 {
                let before = block;
                for i in 0..LANES / 2 {
                    (block[2 * i], block[2 * i + 1]) = before[i].interleave(before[i + LANES / 2]);
                }
            }
            for i in 0..LANES {
                block[i].store_slice(&mut out[(column + i) * width + row..][..LANES]);
            }
        }
    }
    for row in 0..matrix.rows {
        for column in if row < whole_rows { whole_columns } else { 0 }..matrix.columns {
            out[column * width + row] = matrix.values[row * matrix.row_step + column];
        }
    }
}

fn one_column<const ADD: bool>(out: &mut [f32], out_step: usize, left: View, right: View) -> usize {
    for row in 0..left.rows {
        let factors = left.values[row * left.row_step..].iter().step_by(left.column_step);
        let column = right.values.iter().step_by(right.row_step);
        let sum: f32 = factors.zip(column).take(left.columns).map(|(a, b)| a * b).sum();
        out[row * out_step] = if ADD { out[row * out_step] + sum } else { sum };
    }
    1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, random_values};

    #[test]
    fn every_shape_matches_the_definition_on_the_best_and_the_oldest_instructions() {
        for level in [fearless_simd::Level::new(), fearless_simd::Level::baseline()] {
            for (m, k, n) in [(1, 1, 1), (7, 5, 2), (13, 32, 48), (9, 17, 80), (25, 33, 131)] {
                let (a, b) = (random_values(1, k * m), random_values(2, k * n));
                let cell = |at: usize| 1.0 + (0..k).map(|d| a[d * m + at / n] * b[d * n + at % n]).sum::<f32>();
                let (mut out, left, right) = (vec![1.0; m * n], View::new(&a, m).transposed(), View::new(&b, n));
                fearless_simd::dispatch!(level, simd => product::<_, true>(simd, &mut out, n, left, right));
                assert_close(&out, &(0..m * n).map(cell).collect::<Vec<_>>(), 1e-4);
            }
        }
    }
}
