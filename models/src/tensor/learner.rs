use std::ops::Range;

use candle_core::{Tensor, Var};

use super::TensorEncoder;
use super::budget::TokenBudget;
use super::pass::AdapterTensors;
use crate::Result;
use crate::adapter::{Adapter, add};
use crate::train::{Example, Gradient, Learner};

const TOKENS_AT_ONCE: usize = 8192;
/// Small gradients vanish in half precision unless the loss is scaled up. If one scale overflows,
/// the next is tried.
const LOSS_SCALES: [f64; 3] = [256.0, 8.0, 0.25];

pub struct TensorLearner {
    base: TensorEncoder,
    budget: TokenBudget,
}

impl TensorLearner {
    pub fn new(base: TensorEncoder) -> Self {
        Self { base, budget: TokenBudget::new(TOKENS_AT_ONCE) }
    }

    fn batch_gradient(&self, adapter: &Adapter, examples: &[Example]) -> Result<Gradient> {
        let device = &self.base.device;
        let values = Tensor::new(&adapter.values[..], device)?;
        let variables = adapter.tensors.iter().map(|(_, shape, place)| {
            Var::from_tensor(&values.narrow(0, place.start, place.len())?.reshape(&shape[..])?)
        });
        let variables = variables.collect::<candle_core::Result<Vec<_>>>()?;
        let at = |place: &Range<usize>| {
            variables[adapter.tensors.partition_point(|(.., other)| other.start < place.start)].as_tensor().clone()
        };
        let tensors = AdapterTensors {
            linears: adapter
                .linears
                .iter()
                .map(|change| (at(&change.down), change.up.as_ref().map(at), at(&change.bias)))
                .collect(),
            norms: adapter.norms.iter().map(|places| places.each_ref().map(at)).collect(),
        };
        let windows: Vec<_> =
            examples.iter().flat_map(|example| &example.windows).map(|window| &window.ids[..]).collect();
        let (flat_logits, logits) = self.base.run(&windows, Some(&tensors))?;

        let mut gradient = Gradient { loss: 0.0, values: Vec::new() };
        let (mut relevance_slopes, mut edge_slopes) = (Vec::new(), Vec::new());
        for example in examples {
            let (loss, slopes) = example.loss(&logits[relevance_slopes.len()..][..example.windows.len()]);
            gradient.loss += loss;
            relevance_slopes.extend(slopes.iter().map(|slope| slope.relevance));
            edge_slopes.extend(slopes.iter().flat_map(|slope| slope.edges.as_flattened()));
        }
        // This sum has the same gradient as the loss, which is written once, for every device.
        let surrogate = (flat_logits * Tensor::new([relevance_slopes, edge_slopes].concat(), device)?)?.sum_all()?;
        for scale in LOSS_SCALES {
            let gradients = (&surrogate * scale)?.backward()?;
            let parts = variables.iter().map(|variable| match gradients.get(variable) {
                Some(part) => part.flatten_all(),
                None => candle_core::bail!("a trained tensor got no gradient"),
            });
            gradient.values = (Tensor::cat(&parts.collect::<candle_core::Result<Vec<_>>>()?, 0)? / scale)?.to_vec1()?;
            if gradient.values.iter().all(|value| value.is_finite()) {
                break;
            }
        }
        Ok(gradient)
    }
}

impl Learner for TensorLearner {
    fn gradient(&self, adapter: &Adapter, examples: &[Example]) -> Result<Gradient> {
        let mut total = Gradient::zeros(adapter);
        self.budget.in_batches(examples, Example::tokens, |batch| {
            let gradient = self.batch_gradient(adapter, batch)?;
            total.loss += gradient.loss;
            add(&mut total.values, &gradient.values);
            Ok(())
        })?;
        Ok(total)
    }
}
