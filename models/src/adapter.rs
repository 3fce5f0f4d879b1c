//! What porsa trains: a change to each linear map, of low or full rank, and to each bias and norm.

use std::ops::Range;
use std::path::Path;

use half::f16;
use rand::Rng;
use rayon::prelude::*;

use crate::encoder::{Layout, Norm, Weights};
use crate::kernels::{View, add_product};
use crate::store::{TensorFile, TensorWriter};
use crate::{Error, Result};

pub const RANKS: std::ops::RangeInclusive<usize> = 1..=256;

/// All trained numbers in one vector, so that a gradient or an optimiser's moment is another like it.
#[derive(Clone)]
pub struct Adapter {
    pub values: Vec<f32>,
    /// `None` for full rank.
    rank: Option<usize>,
    pub linears: Vec<LinearChange>,
    /// The changes to each norm's gain and bias.
    pub norms: Vec<[Range<usize>; 2]>,
    /// The name, shape and place of every tensor.
    pub tensors: Vec<(String, Vec<usize>, Range<usize>)>,
}

/// A map's output gains `input × down × up + bias`. At full rank there is no `up`.
#[derive(Clone)]
pub struct LinearChange {
    pub down: Range<usize>,
    pub up: Option<Range<usize>>,
    pub bias: Range<usize>,
}

impl Adapter {
    /// Training this is training every weight.
    pub fn of_full_rank(layout: &Layout) -> Self {
        Self::zeros(layout, None)
    }

    /// An adapter that changes none of the base's maps yet, since their `up` is zero.
    pub fn new(layout: &Layout, rank: usize, random: &mut impl Rng) -> Self {
        let mut adapter = Self::zeros(layout, Some(rank));
        for (change, shape) in adapter.linears.iter().zip(&layout.linears) {
            let bound = (shape.inputs as f32).sqrt().recip();
            adapter.values[change.down.clone()].fill_with(|| random.random_range(-bound..bound));
            // From zero, a new head's outputs would share one direction, and spans would end where they start.
            if let Some(up) = change.up.clone().filter(|_| shape.parts.is_empty()) {
                let bound = (rank as f32).sqrt().recip();
                adapter.values[up].fill_with(|| random.random_range(-bound..bound));
            }
        }
        adapter
    }

    pub fn load(file: &TensorFile, layout: &Layout) -> Result<Self> {
        let rank = file.note("rank")?;
        if !RANKS.contains(&rank) {
            return Err(Error::bad_model(file.path(), format!("its rank is {rank}")));
        }
        let mut adapter = Self::zeros(layout, Some(rank));
        for (name, _, place) in &adapter.tensors {
            let halves = file.whole::<f16>(name, place.len())?;
            adapter.values[place.clone()].iter_mut().zip(halves).for_each(|(value, half)| *value = half.into());
        }
        if !adapter.values.iter().all(|value| value.is_finite()) {
            return Err(Error::bad_model(file.path(), "it holds numbers that are not finite"));
        }
        Ok(adapter)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut file = TensorWriter::default();
        file.note("rank", self.rank.unwrap_or(0));
        for (name, shape, place) in &self.tensors {
            let halves: Vec<_> = self.values[place.clone()].iter().map(|value| f16::from_f32(*value)).collect();
            file.add(name, shape, &halves);
        }
        file.save(path)
    }

    /// `base` with the changes added in.
    pub fn merge(&self, mut base: Weights) -> Weights {
        base.linears.par_iter_mut().zip(&self.linears).for_each(|(linear, change)| {
            let (down, inputs) = (crate::kernels::transpose(self.down(change)), linear.matrix.width);
            match self.up(change) {
                Some(up) => add_product(&mut linear.matrix, inputs, up.transposed(), down.view()),
                None => add(&mut linear.matrix, &down),
            }
            add(&mut linear.bias, &self.values[change.bias.clone()]);
        });
        base.norms = self.change_norms(&base.norms);
        base
    }

    pub fn change_norms(&self, base: &[Norm]) -> Vec<Norm> {
        let mut norms = base.to_vec();
        for (norm, [gain, bias]) in norms.iter_mut().zip(&self.norms) {
            add(&mut norm.gain, &self.values[gain.clone()]);
            add(&mut norm.bias, &self.values[bias.clone()]);
        }
        norms
    }

    pub fn down(&self, change: &LinearChange) -> View<'_> {
        View::new(&self.values[change.down.clone()], self.rank(change))
    }

    pub fn rank(&self, change: &LinearChange) -> usize {
        self.rank.unwrap_or(change.bias.len())
    }

    pub fn up(&self, change: &LinearChange) -> Option<View<'_>> {
        Some(View::new(&self.values[change.up.clone()?], change.bias.len()))
    }

    fn zeros(layout: &Layout, rank: Option<usize>) -> Self {
        let (mut tensors, mut size) = (Vec::new(), 0);
        let mut place = |name: &str, part: &str, shape: &[usize]| {
            let range = size..size + shape.iter().product::<usize>();
            size = range.end;
            tensors.push((format!("{name}.{part}"), shape.to_vec(), range.clone()));
            range
        };
        let norms = layout
            .norms
            .iter()
            .map(|(name, width)| ["weight", "bias"].map(|part| place(name, part, &[*width])))
            .collect();
        let linears = layout.linears.iter().map(|shape| {
            // An adapter's file names a layer's maps by their blocks.
            let name = shape.name.strip_suffix(".dense").filter(|_| !shape.is_head).unwrap_or(&shape.name);
            LinearChange {
                down: place(name, "down", &[shape.inputs, rank.unwrap_or(shape.outputs)]),
                up: rank.map(|rank| place(name, "up", &[rank, shape.outputs])),
                bias: place(name, "bias", &[shape.outputs]),
            }
        });
        let linears = linears.collect();
        Self { values: vec![0.0; size], rank, linears, norms, tensors }
    }
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
