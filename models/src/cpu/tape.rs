//! The forward pass of one window, recorded so that it can be run backward.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Projection;
use super::inference::logits;
use crate::Result;
use crate::adapter::{Adapter, add};
use crate::encoder::{Activation, LinearId, Logits, Norm, NormId, Operations, Weights, forward};
use crate::kernels::{self, Rows, add_product, transpose};

/// The base and the adapter, side by side, for one training step.
pub struct Adapted<'a> {
    base: &'a Weights<Projection>,
    base_transposed: &'a [Projection],
    pub adapter: &'a Adapter,
    /// The transposes of each map's `down` and `up`.
    adapter_transposed: Vec<(Rows, Option<Rows>)>,
    norms: Vec<Norm>,
}

/// Step `i` made `values[i]`, and refers to its inputs by their index.
pub struct Tape<'a> {
    model: &'a Adapted<'a>,
    steps: Vec<Step>,
    values: Vec<Rows>,
    relevance_and_edges: (usize, usize),
}

enum Step {
    Embed,
    Project { input: usize, linear: LinearId, low_rank: Rows },
    Activate { input: usize, activation: Activation },
    Attend { input: usize },
    Normalize { input: usize, residual: Option<usize>, norm: NormId },
    FirstToken { input: usize },
}

impl<'a> Adapted<'a> {
    pub fn new(base: &'a Weights<Projection>, base_transposed: &'a [Projection], adapter: &'a Adapter) -> Self {
        let changes = adapter.linears.par_iter();
        let adapter_transposed =
            changes.map(|change| (transpose(adapter.down(change)), adapter.up(change).map(transpose))).collect();
        Self { base, base_transposed, adapter, adapter_transposed, norms: adapter.change_norms(&base.norms) }
    }
}

impl<'a> Tape<'a> {
    pub fn record(model: &'a Adapted<'a>, ids: &[u32]) -> Result<(Self, Logits)> {
        let mut tape = Self { model, steps: Vec::new(), values: Vec::new(), relevance_and_edges: (0, 0) };
        let embedded = tape.push(Step::Embed, model.base.embeddings.look_up(ids)?)?;
        let (relevance, edges) = forward(&mut tape, &model.base.layout, embedded)?;
        tape.relevance_and_edges = (relevance, edges);
        let logits = logits(&tape.values[relevance], &tape.values[edges]);
        Ok((tape, logits))
    }

    /// Adds to `total` the adapter's gradient, given that of the logits.
    pub fn backward(mut self, slope: &Logits, total: &mut [f32]) {
        let mut pending: Vec<Option<Rows>> = vec![None; self.steps.len()];
        pending[self.relevance_and_edges.0] = Some(Rows::from_slice(&[slope.relevance], 1));
        pending[self.relevance_and_edges.1] = Some(Rows::from_slice(slope.edges.as_flattened(), 2));
        while let (Some(step), Some(gradient)) = (self.steps.pop(), pending.pop()) {
            self.values.pop();
            let Some(mut gradient) = gradient else { continue };
            let mut pass_to = |input: usize, gradient: Rows| match &mut pending[input] {
                Some(sum) => add(sum, &gradient),
                empty => *empty = Some(gradient),
            };
            match step {
                Step::Embed => {}
                Step::Project { input, linear, low_rank } => {
                    pass_to(input, self.project_backward(&self.values[input], linear, &low_rank, &gradient, total));
                }
                Step::Activate { input, activation } => {
                    kernels::activate_backward(activation, &self.values[input], &mut gradient);
                    pass_to(input, gradient);
                }
                Step::Attend { input } => {
                    pass_to(input, kernels::attend_backward(&self.values[input], self.heads(), &gradient));
                }
                Step::Normalize { input, residual, norm } => {
                    // `normalize` took its input by value, so no other step needs it.
                    let rows = std::mem::replace(&mut self.values[input], Rows::zeros(0, 0));
                    let places = total.get_disjoint_mut(self.model.adapter.norms[norm.0].clone());
                    let (norm, added) = (&self.model.norms[norm.0], residual.map(|index| &self.values[index]));
                    kernels::normalize_backward(
                        rows,
                        added,
                        norm,
                        &mut gradient,
                        places.expect("tensors do not overlap"),
                    );
                    residual.into_iter().for_each(|residual| pass_to(residual, gradient.clone()));
                    pass_to(input, gradient);
                }
                Step::FirstToken { input } => {
                    let mut all = Rows::zeros(self.values[input].count, gradient.width);
                    all[..gradient.width].copy_from_slice(&gradient);
                    pass_to(input, all);
                }
            }
        }
    }

    fn project_backward(
        &self,
        input: &Rows,
        linear: LinearId,
        low_rank: &Rows,
        gradient: &Rows,
        total: &mut [f32],
    ) -> Rows {
        let (change, rank) = (&self.model.adapter.linears[linear.0], low_rank.width);
        let (down_transposed, up_transposed) = &self.model.adapter_transposed[linear.0];
        let mut low_gradient = Cow::Borrowed(gradient);
        if let Some((up, up_transposed)) = change.up.clone().zip(up_transposed.as_ref()) {
            low_gradient = Cow::Owned(Rows::zeros(input.count, rank));
            add_product(low_gradient.to_mut(), rank, gradient.view(), up_transposed.view());
            add_product(&mut total[up], gradient.width, low_rank.view().transposed(), gradient.view());
        }
        gradient.rows().for_each(|row| add(&mut total[change.bias.clone()], row));
        let mut input_gradient = self.model.base_transposed[linear.0].apply(gradient);
        add_product(&mut input_gradient, input.width, low_gradient.view(), down_transposed.view());
        add_product(&mut total[change.down.clone()], rank, input.view().transposed(), low_gradient.view());
        input_gradient
    }

    fn heads(&self) -> usize {
        self.model.base.layout.config.num_attention_heads
    }

    fn push(&mut self, step: Step, value: Rows) -> Result<usize> {
        self.steps.push(step);
        self.values.push(value);
        Ok(self.values.len() - 1)
    }
}

impl Operations for Tape<'_> {
    type Rows = usize;

    fn project(&mut self, &input: &usize, linear: LinearId) -> Result<usize> {
        let (adapter, rows) = (self.model.adapter, &self.values[input]);
        let change = &adapter.linears[linear.0];
        let mut low_rank = Rows::zeros(rows.count, adapter.rank(change));
        add_product(&mut low_rank, adapter.rank(change), rows.view(), adapter.down(change));
        let mut out = self.model.base.linears[linear.0].apply(rows);
        match adapter.up(change) {
            Some(up) => add_product(&mut out, change.bias.len(), low_rank.view(), up),
            None => add(&mut out, &low_rank),
        }
        out.rows_mut().for_each(|row| add(row, &adapter.values[change.bias.clone()]));
        self.push(Step::Project { input, linear, low_rank }, out)
    }

    fn activate(&mut self, input: usize, activation: Activation) -> Result<usize> {
        let out = { self.model.base }.activate(self.values[input].clone(), activation)?;
        self.push(Step::Activate { input, activation }, out)
    }

    fn attend(&mut self, input: usize) -> Result<usize> {
        self.push(Step::Attend { input }, kernels::attend(&self.values[input], self.heads()))
    }

    fn normalize(&mut self, input: usize, residual: Option<&usize>, norm: NormId) -> Result<usize> {
        let mut out = self.values[input].clone();
        kernels::normalize(&mut out, residual.map(|index| &self.values[*index]), &self.model.norms[norm.0]);
        self.push(Step::Normalize { input, residual: residual.copied(), norm }, out)
    }

    fn first_tokens(&mut self, &input: &usize) -> Result<usize> {
        let out = { self.model.base }.first_tokens(&self.values[input])?;
        self.push(Step::FirstToken { input }, out)
    }
}
