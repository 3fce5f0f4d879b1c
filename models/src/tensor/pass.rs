use candle_core::{D, DType, Tensor};
use candle_nn::ops;

use super::TensorEncoder;
use super::packing::Packing;
use crate::Result;
use crate::encoder::{Activation, LinearId, NormId, Operations};

/// One batch on its way through the encoder.
///
/// candle's fused softmax and layer norm silently pass no gradient, so training uses their slow
/// forms, in f32.
pub struct Pass<'a> {
    pub encoder: &'a TensorEncoder,
    pub packing: Packing,
    pub training: Option<&'a AdapterTensors>,
}

/// An adapter on the device, in f32.
pub struct AdapterTensors {
    /// `down`, `up` and `bias`.
    pub linears: Vec<(Tensor, Option<Tensor>, Tensor)>,
    pub norms: Vec<[Tensor; 2]>,
}

impl Operations for Pass<'_> {
    type Rows = Tensor;

    fn project(&mut self, rows: &Tensor, linear: LinearId) -> Result<Tensor> {
        let [matrix, bias] = &self.encoder.weights.linears[linear.0];
        let rows = rows.to_dtype(matrix.dtype())?;
        let out = rows.matmul(&matrix.t()?)?.broadcast_add(bias)?;
        let Some(adapter) = self.training else { return Ok(out) };
        let (down, up, bias) = &adapter.linears[linear.0];
        let change = rows.to_dtype(DType::F32)?.matmul(down)?;
        let change = up.as_ref().map_or_else(|| Ok(change.clone()), |up| change.matmul(up))?.broadcast_add(bias)?;
        Ok((change.to_dtype(out.dtype())? + out)?)
    }

    fn activate(&mut self, rows: Tensor, activation: Activation) -> Result<Tensor> {
        Ok(match activation {
            Activation::Gelu => rows.gelu_erf()?,
            Activation::RoughGelu => rows.gelu()?,
            Activation::Relu => rows.relu()?,
            Activation::Tanh => rows.tanh()?,
        })
    }

    fn attend(&mut self, qkv: Tensor) -> Result<Tensor> {
        let width = qkv.dim(1)? / 3;
        let part = |index: usize| self.packing.pad(&qkv.narrow(1, index * width, width)?);
        let (queries, keys, values) = (part(0)?, part(1)?, part(2)?);
        let scale = (queries.dim(D::Minus1)? as f64).sqrt().recip();
        let scores = (queries * scale)?.matmul(&keys.t()?)?.broadcast_add(&self.packing.mask)?;
        let weights = match self.training {
            Some(_) => ops::softmax(&scores.to_dtype(DType::F32)?, D::Minus1)?.to_dtype(scores.dtype())?,
            None => ops::softmax_last_dim(&scores)?,
        };
        Ok(self.packing.pack(&weights.matmul(&values)?)?)
    }

    fn normalize(&mut self, rows: Tensor, residual: Option<&Tensor>, norm: NormId) -> Result<Tensor> {
        let rows = residual.map_or_else(|| Ok(rows.clone()), |residual| &rows + residual.to_dtype(rows.dtype())?)?;
        let ([gain, bias], epsilon) = (&self.encoder.norms[norm.0], self.encoder.weights.norms[norm.0].epsilon);
        let Some(adapter) = self.training else { return Ok(ops::layer_norm(&rows, gain, bias, epsilon)?) };
        let [gain_change, bias_change] = &adapter.norms[norm.0];
        let (gain, bias) = ((gain.to_dtype(DType::F32)? + gain_change)?, (bias.to_dtype(DType::F32)? + bias_change)?);
        Ok(ops::layer_norm_slow(&rows.to_dtype(DType::F32)?, &gain, &bias, epsilon)?.to_dtype(rows.dtype())?)
    }

    fn first_tokens(&mut self, rows: &Tensor) -> Result<Tensor> {
        Ok(rows.index_select(&self.packing.first_tokens, 0)?)
    }
}
