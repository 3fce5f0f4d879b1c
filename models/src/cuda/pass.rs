use candle_core::Tensor;

use super::kernels;
use crate::Result;
use crate::encoder::{Activation, LinearId, NormId, Operations, forward};
use crate::tensor::TensorEncoder;

/// One batch on its way through the encoder, with no padding at all.
pub struct FusedPass<'a> {
    encoder: &'a TensorEncoder,
    /// Each window's first row, and then the number of rows.
    starts: Tensor,
    longest: usize,
}

/// Rows, and a bias that the next kernel is still to add to them.
pub struct Biased(Tensor, Option<Tensor>);

impl<'a> FusedPass<'a> {
    pub fn suits(encoder: &TensorEncoder) -> bool {
        let config = &encoder.weights.layout.config;
        encoder.device.is_cuda() && config.hidden_size / config.num_attention_heads <= kernels::WIDEST_HEAD
    }

    pub fn run(encoder: &'a TensorEncoder, windows: &[&[u32]], embedded: Tensor) -> Result<(Tensor, Tensor)> {
        let mut starts = vec![0];
        windows.iter().for_each(|ids| starts.push(starts[starts.len() - 1] + ids.len() as u32));
        let longest = windows.iter().map(|ids| ids.len()).max().unwrap_or(0);
        let mut pass = Self { encoder, starts: Tensor::new(starts, &encoder.device)?, longest };
        let (relevance, edges) = forward(&mut pass, &encoder.weights.layout, Biased(embedded, None))?;
        Ok((relevance.sum()?, edges.sum()?))
    }
}

impl Biased {
    fn sum(&self) -> candle_core::Result<Tensor> {
        self.1.as_ref().map_or_else(|| Ok(self.0.clone()), |bias| self.0.broadcast_add(bias))
    }
}

impl Operations for FusedPass<'_> {
    type Rows = Biased;

    fn project(&mut self, rows: &Biased, linear: LinearId) -> Result<Biased> {
        let [matrix, bias] = &self.encoder.weights.linears[linear.0];
        Ok(Biased(rows.sum()?.to_dtype(matrix.dtype())?.matmul(&matrix.t()?)?, Some(bias.clone())))
    }

    fn activate(&mut self, Biased(rows, bias): Biased, activation: Activation) -> Result<Biased> {
        kernels::activate(&rows, bias.as_ref(), activation)?;
        Ok(Biased(rows, None))
    }

    fn attend(&mut self, Biased(qkv, bias): Biased) -> Result<Biased> {
        let heads = self.encoder.weights.layout.config.num_attention_heads;
        Ok(Biased(kernels::attend(&qkv, bias.as_ref(), &self.starts, heads, self.longest)?, None))
    }

    fn normalize(&mut self, Biased(rows, bias): Biased, residual: Option<&Biased>, norm: NormId) -> Result<Biased> {
        let residual = residual.map(|residual| residual.sum()?.to_dtype(rows.dtype())).transpose()?;
        let epsilon = self.encoder.weights.norms[norm.0].epsilon;
        kernels::normalize(&rows, bias.as_ref(), residual.as_ref(), &self.encoder.norms[norm.0], epsilon)?;
        Ok(Biased(rows, None))
    }

    fn first_tokens(&mut self, rows: &Biased) -> Result<Biased> {
        let firsts = self.starts.narrow(0, 0, self.starts.elem_count() - 1)?;
        Ok(Biased(rows.sum()?.index_select(&firsts, 0)?, None))
    }
}
