use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::features::{COUNT, Features};

/// Orders passages by their [features](super::features): a weighted sum, and one small hidden layer.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Ranker {
    /// For words that questions often use: how likely the answer's passage is to have them too,
    /// against other words. «نام» is mostly the asker's own.
    pub(super) factors: BTreeMap<String, f32>,
    pub(super) direct: Features,
    pub(super) hidden: Vec<Unit>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Unit {
    pub inputs: [f32; COUNT],
    pub bias: f32,
    pub output: f32,
}

impl Ranker {
    pub const FILE: &str = "ranker.json";

    pub fn shipped() -> Self {
        serde_json::from_str(include_str!("../../ranker.json")).expect("the shipped ranker is valid")
    }

    pub(super) fn factor(&self, term: &str) -> f32 {
        self.factors.get(term).copied().unwrap_or(1.0)
    }

    pub(super) fn score(&self, features: &Features) -> f32 {
        dot(&self.direct, features) + self.hidden.iter().map(|unit| unit.output * unit.level(features)).sum::<f32>()
    }
}

impl Unit {
    pub fn level(&self, features: &Features) -> f32 {
        (dot(&self.inputs, features) + self.bias).max(0.0)
    }
}

fn dot(a: &Features, b: &Features) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
