use std::sync::{Mutex, PoisonError};

use candle_core::{DType, Device, Tensor};
use rayon::prelude::*;

use super::budget::TokenBudget;
use super::packing::Packing;
use super::pass::{AdapterTensors, Pass};
use crate::Result;
use crate::encoder::{Encoder, Logits, Weights, forward};

const TOKENS_AT_ONCE: usize = 32_768;

pub struct TensorEncoder {
    /// Each map's matrix and bias.
    pub(super) weights: Weights<[Tensor; 2]>,
    /// Each norm's gain and bias.
    pub(super) norms: Vec<[Tensor; 2]>,
    pub(super) device: Device,
    dtype: DType,
    budget: TokenBudget,
    /// Threads share one cuBLAS handle, so batches take turns.
    turn: Mutex<()>,
}

impl TensorEncoder {
    pub fn new(weights: &Weights, device: &Device, dtype: DType) -> Result<Self> {
        let upload = |values: &[f32], dtype| Tensor::new(values, device)?.to_dtype(dtype);
        let linears = weights.linears.iter().zip(&weights.layout.linears).map(|(linear, shape)| {
            let dtype = if shape.is_head { DType::F32 } else { dtype };
            Ok([upload(&linear.matrix, dtype)?.reshape((shape.outputs, shape.inputs))?, upload(&linear.bias, dtype)?])
        });
        let norms = weights.norms.iter().map(|norm| Ok([upload(&norm.gain, dtype)?, upload(&norm.bias, dtype)?]));
        let encoder = Self {
            weights: weights.with_linears(linears.collect::<Result<_>>()?),
            norms: norms.collect::<Result<_>>()?,
            device: device.clone(),
            dtype,
            budget: TokenBudget::new(TOKENS_AT_ONCE),
            turn: Mutex::new(()),
        };
        // Each thread has its own CUDA stream, and other threads will read these weights.
        device.synchronize()?;
        Ok(encoder)
    }

    /// The logits of one batch: as a flat tensor, each window's relevance and then each token's
    /// edges, and on the host.
    pub(super) fn run(&self, windows: &[&[u32]], training: Option<&AdapterTensors>) -> Result<(Tensor, Vec<Logits>)> {
        let Weights { layout, embeddings, .. } = &self.weights;
        let embedded = windows.par_iter().map(|ids| embeddings.look_up(ids)).collect::<Result<Vec<_>>>()?;
        let embedded = embedded.iter().map(|rows| &rows[..]).collect::<Vec<_>>().concat();
        let _turn = self.device.is_cuda().then(|| self.turn.lock().unwrap_or_else(PoisonError::into_inner));
        let embedded =
            Tensor::from_vec(embedded, ((), layout.config.embedding_size()), &self.device)?.to_dtype(self.dtype)?;
        let packing = Packing::new(windows, layout.config.num_attention_heads, self.dtype, &self.device)?;
        let (relevance, edges) = forward(&mut Pass { encoder: self, packing, training }, layout, embedded)?;

        let flat = Tensor::cat(&[relevance.flatten_all()?, edges.flatten_all()?], 0)?;
        let values = flat.to_vec1::<f32>()?;
        let mut edges = values[windows.len()..].as_chunks().0.iter().copied();
        let logits = windows
            .iter()
            .zip(&values)
            .map(|(ids, &relevance)| Logits { relevance, edges: edges.by_ref().take(ids.len()).collect() });
        Ok((flat, logits.collect()))
    }
}

impl Encoder for TensorEncoder {
    fn encode(&self, windows: &[&[u32]]) -> Result<Vec<Logits>> {
        // Windows of like length go together, so that attention pads little.
        let mut sorted: Vec<_> = windows.iter().copied().enumerate().collect();
        sorted.sort_by_key(|(_, ids)| ids.len());
        let mut done = Vec::new();
        self.budget.in_batches(
            &sorted,
            |(_, ids)| ids.len(),
            |batch| {
                let (indices, windows): (Vec<usize>, Vec<_>) = batch.iter().copied().unzip();
                done.extend(indices.into_iter().zip(self.run(&windows, None)?.1));
                Ok(())
            },
        )?;
        done.sort_by_key(|(index, _)| *index);
        Ok(done.into_iter().map(|(_, logits)| logits).collect())
    }
}
