use rayon::prelude::*;

use crate::encoder::{Linear, Weights};
use crate::kernels::{Int8Kernel, Int8Matrix, QuantizedWeights, Rows, add_product, transpose};

/// A linear map, ready to run.
pub enum Projection {
    /// The matrix has a row for each input.
    Float {
        matrix: Rows,
        bias: Vec<f32>,
    },
    Int8(Int8Matrix),
}

impl Projection {
    /// In eight bits if a kernel is given.
    pub fn new(linear: &Linear, int8: Option<Int8Kernel>) -> Self {
        let bias = linear.bias.clone();
        match int8 {
            Some(kernel) => Self::Int8(Int8Matrix::new(QuantizedWeights::new(&linear.matrix, kernel), bias, kernel)),
            None => Self::Float { matrix: transpose(linear.matrix.view()), bias },
        }
    }

    /// Every map of `weights`; the heads stay in f32.
    pub fn all(weights: &Weights, int8: Option<Int8Kernel>) -> Weights<Self> {
        let linears = weights.linears.par_iter().zip(&weights.layout.linears);
        weights
            .with_linears(linears.map(|(linear, shape)| Self::new(linear, int8.filter(|_| !shape.is_head))).collect())
    }

    pub fn apply(&self, rows: &Rows) -> Rows {
        match self {
            Self::Int8(matrix) => matrix.apply(rows),
            Self::Float { matrix, bias } => {
                let mut out = Rows::zeros(rows.count, bias.len());
                out.rows_mut().for_each(|row| row.copy_from_slice(bias));
                add_product(&mut out, bias.len(), rows.view(), matrix.view());
                out
            }
        }
    }
}
