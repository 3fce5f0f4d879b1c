//! The encoder, apart from any device: its shape, its weights and its one forward pass.

mod config;
mod embeddings;
mod forward;
mod layout;
#[cfg(test)]
mod tests;
mod weights;

pub use config::{Config, Family};
pub use embeddings::Embeddings;
pub use forward::{Activation, Operations, forward};
pub use layout::{Heads, Layout, LinearId, NormId, SPAN_HEAD};
pub use weights::{Linear, Norm, Weights};

use crate::Result;

/// The encoder on some device, in some precision.
pub trait Encoder: Send + Sync {
    /// The logits of each window of token ids.
    fn encode(&self, windows: &[&[u32]]) -> Result<Vec<Logits>>;
}

/// What the heads say of one window, or the gradient of a loss with respect to that.
#[derive(Clone, Debug)]
pub struct Logits {
    pub relevance: f32,
    /// For each token, that the answer starts there and that it ends there.
    pub edges: Vec<[f32; 2]>,
}

impl Logits {
    pub fn is_finite(&self) -> bool {
        // Far below overflow, since scores are sums and differences of these.
        self.edges.as_flattened().iter().chain([&self.relevance]).all(|logit| logit.abs() < 1e30)
    }

    /// A published reader points at the first token to say "no answer". porsa's scale has that at zero.
    pub fn against_first_token(&self) -> Self {
        let edges = self.edges.iter().map(|edges| [0, 1].map(|side| edges[side] - self.edges[0][side]));
        Self { relevance: self.relevance, edges: edges.collect() }
    }
}
