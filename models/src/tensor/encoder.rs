use std::sync::{Mutex, PoisonError};

use candle_core::{DType, Device, Tensor, WithDType};
use half::f16;
use half::vec::HalfFloatVecExt;
use rayon::prelude::*;

use super::budget::TokenBudget;
use super::packing::Packing;
use super::pass::{AdapterTensors, Pass};
use crate::Result;
use crate::encoder::{Encoder, Logits, Weights, forward};

const TOKENS_AT_ONCE: usize = 32_768;

pub struct TensorEncoder {
    /// Each map's matrix and bias.
    pub weights: Weights<[Tensor; 2]>,
    /// Each norm's gain and bias.
    pub norms: Vec<[Tensor; 2]>,
    pub device: Device,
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
        Ok(Self {
            weights: weights.with_linears(linears.collect::<Result<_>>()?),
            norms: norms.collect::<Result<_>>()?,
            device: device.clone(),
            dtype,
            budget: TokenBudget::new(TOKENS_AT_ONCE),
            turn: Mutex::new(()),
        })
    }

    /// The logits of one batch: as a flat tensor, each window's relevance and then each token's
    /// edges, and on the host.
    pub(super) fn run(&self, windows: &[&[u32]], training: Option<&AdapterTensors>) -> Result<(Tensor, Vec<Logits>)> {
        let (layout, embedded) = (&self.weights.layout, self.embed(windows)?);
        let _turn = self.device.is_cuda().then(|| self.turn.lock().unwrap_or_else(PoisonError::into_inner));
        let (relevance, edges) = match training {
            #[cfg(feature = "cuda")]
            None if crate::cuda::FusedPass::suits(self) => crate::cuda::FusedPass::run(self, windows, embedded)?,
            _ => {
                let packing = Packing::new(windows, layout.config.num_attention_heads, self.dtype, &self.device)?;
                forward(&mut Pass { encoder: self, packing, training }, layout, embedded)?
            }
        };

        let flat = Tensor::cat(&[relevance.flatten_all()?, edges.flatten_all()?], 0)?;
        let values = flat.to_vec1::<f32>()?;
        let mut edges = values[windows.len()..].as_chunks().0.iter().copied();
        let logits = windows
            .iter()
            .zip(&values)
            .map(|(ids, &relevance)| Logits { relevance, edges: edges.by_ref().take(ids.len()).collect() });
        Ok((flat, logits.collect()))
    }

    /// Rounded on the host, by all cores, so that half as much goes to the device.
    fn embed(&self, windows: &[&[u32]]) -> Result<Tensor> {
        fn upload<T: WithDType>(
            encoder: &TensorEncoder,
            windows: &[&[u32]],
            round: fn(&[f32]) -> Vec<T>,
        ) -> Result<Tensor> {
            let embeddings = &encoder.weights.embeddings;
            let rows =
                windows.par_iter().map(|ids| Ok(round(&embeddings.look_up(ids)?))).collect::<Result<Vec<_>>>()?;
            Ok(Tensor::from_vec(rows.concat(), ((), embeddings.width), &encoder.device)?)
        }
        match self.dtype {
            DType::F16 => upload(self, windows, Vec::<f16>::from_f32_slice),
            _ => upload(self, windows, <[f32]>::to_vec),
        }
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
