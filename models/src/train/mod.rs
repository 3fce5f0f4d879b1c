//! Trains an adapter to rank and read together.

mod checkpoint;
mod example;
mod lesson;
mod optimizer;
mod settings;
#[cfg(test)]
mod tests;
mod trainer;

pub(crate) use example::Example;
pub use lesson::{Lesson, Source};
pub use settings::{Decay, Settings};
pub use trainer::{Progress, Start, Trainer};

use crate::Result;
use crate::adapter::Adapter;

/// Works out gradients on some device.
pub(crate) trait Learner {
    fn gradient(&self, adapter: &Adapter, examples: &[Example]) -> Result<Gradient>;
}

/// A loss summed over examples, and its gradient in the order of the adapter's values.
pub(crate) struct Gradient {
    pub loss: f32,
    pub values: Vec<f32>,
}

impl Gradient {
    pub fn zeros(adapter: &Adapter) -> Self {
        Self { loss: 0.0, values: vec![0.0; adapter.values.len()] }
    }
}
