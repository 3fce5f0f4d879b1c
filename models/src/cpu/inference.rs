use std::cmp::Reverse;

use rayon::prelude::*;

use super::Projection;
use crate::Result;
use crate::encoder::{Activation, Encoder, LinearId, Logits, NormId, Operations, Weights, forward};
use crate::kernels::{self, Rows};

impl Encoder for Weights<Projection> {
    fn encode(&self, windows: &[&[u32]]) -> Result<Vec<Logits>> {
        // Cores take the longest window left, so that they finish together.
        let mut order: Vec<_> = (0..windows.len()).collect();
        order.sort_by_key(|index| Reverse(windows[*index].len()));
        let encode = |index: usize| {
            let (relevance, edges) = forward(&mut &*self, &self.layout, self.embeddings.look_up(windows[index])?)?;
            Ok((index, logits(&relevance, &edges)))
        };
        let mut done = order.into_iter().par_bridge().map(encode).collect::<Result<Vec<_>>>()?;
        done.sort_by_key(|(index, _)| *index);
        Ok(done.into_iter().map(|(_, logits)| logits).collect())
    }
}

pub(super) fn logits(relevance: &Rows, edges: &Rows) -> Logits {
    Logits { relevance: relevance[0], edges: edges.as_chunks().0.to_vec() }
}

impl Operations for &Weights<Projection> {
    type Rows = Rows;

    fn project(&mut self, rows: &Rows, linear: LinearId) -> Result<Rows> {
        Ok(self.linears[linear.0].apply(rows))
    }

    fn activate(&mut self, mut rows: Rows, activation: Activation) -> Result<Rows> {
        kernels::activate(activation, &mut rows);
        Ok(rows)
    }

    fn attend(&mut self, qkv: Rows) -> Result<Rows> {
        Ok(kernels::attend(&qkv, self.layout.config.num_attention_heads))
    }

    fn normalize(&mut self, mut rows: Rows, residual: Option<&Rows>, norm: NormId) -> Result<Rows> {
        kernels::normalize(&mut rows, residual, &self.norms[norm.0]);
        Ok(rows)
    }

    fn first_tokens(&mut self, rows: &Rows) -> Result<Rows> {
        Ok(Rows::from_slice(&rows[..rows.width], rows.width))
    }
}
