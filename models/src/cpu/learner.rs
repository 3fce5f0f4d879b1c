use std::cmp::Reverse;

use rayon::prelude::*;

use super::Projection;
use super::tape::{Adapted, Tape};
use crate::Result;
use crate::adapter::{Adapter, add};
use crate::encoder::{Linear, Logits, Weights};
use crate::kernels::{Int8Kernel, transpose};
use crate::train::{Example, Gradient, Learner};

/// A window whose logits have less gradient than this in all is not worth a backward pass. Most
/// negatives soon are not.
const NEGLIGIBLE: f32 = 0.01;

/// Only the adapter changes, so the base can run in eight bits in both directions, and the adapter
/// learns with the rounding that it will meet in use.
pub struct CpuLearner {
    base: Weights<Projection>,
    transposed: Vec<Projection>,
}

impl CpuLearner {
    pub fn new(base: &Weights, int8: Option<Int8Kernel>) -> Self {
        let transposed = base
            .linears
            .par_iter()
            .map(|Linear { matrix, .. }| Linear { matrix: transpose(matrix.view()), bias: vec![0.0; matrix.width] });
        let transposed = Projection::all(&base.with_linears(transposed.collect()), int8).linears;
        Self { base: Projection::all(base, int8), transposed }
    }
}

impl Learner for CpuLearner {
    fn gradient(&self, adapter: &Adapter, examples: &[Example]) -> Result<Gradient> {
        let model = Adapted::new(&self.base, &self.transposed, adapter);
        let shares = share_out(examples, rayon::current_num_threads());
        let gradients = shares.par_iter().map(|share| gradient_of(&model, share));
        let mut gradients = gradients.collect::<Result<Vec<_>>>()?.into_iter();
        let mut total = gradients.next().unwrap_or_else(|| Gradient::zeros(adapter));
        for gradient in gradients {
            total.loss += gradient.loss;
            add(&mut total.values, &gradient.values);
        }
        Ok(total)
    }
}

fn gradient_of(model: &Adapted, examples: &[&Example]) -> Result<Gradient> {
    let mut gradient = Gradient::zeros(model.adapter);
    for example in examples {
        let passes = example.windows.iter().map(|window| Tape::record(model, &window.ids));
        let (tapes, logits): (Vec<_>, Vec<_>) = passes.collect::<Result<_>>()?;
        let (loss, slopes) = example.loss(&logits);
        gradient.loss += loss;
        for (tape, slope) in tapes.into_iter().zip(slopes).rev().filter(|(_, slope)| size(slope) > NEGLIGIBLE) {
            tape.backward(&slope, &mut gradient.values);
        }
    }
    Ok(gradient)
}

fn size(slope: &Logits) -> f32 {
    slope.relevance.abs() + slope.edges.as_flattened().iter().map(|x| x.abs()).sum::<f32>()
}

/// Even shares, fixed beforehand so that a seed always gives the same sums.
fn share_out(examples: &[Example], threads: usize) -> Vec<Vec<&Example>> {
    let mut examples: Vec<_> = examples.iter().collect();
    examples.sort_by_key(|example| Reverse(example.tokens()));
    let mut shares = vec![(0, Vec::new()); threads.min(examples.len())];
    for example in examples {
        if let Some((tokens, share)) = shares.iter_mut().min_by_key(|(tokens, _)| *tokens) {
            *tokens += example.tokens();
            share.push(example);
        }
    }
    shares.into_iter().map(|(_, share)| share).collect()
}
