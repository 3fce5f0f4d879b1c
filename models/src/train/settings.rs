use crate::adapter::RANKS;
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Settings {
    pub epochs: usize,
    /// Questions to a step.
    pub batch: usize,
    /// Negatives drawn for each question that has some.
    pub negatives: usize,
    pub learning_rate: f32,
    pub weight_decay: f32,
    /// The share of the steps over which the learning rate rises.
    pub warm_up: f32,
    pub decay: Decay,
    /// The rank of a new adapter.
    pub rank: usize,
    pub seed: u64,
}

/// How the learning rate falls to zero after the warm-up.
#[derive(Clone, Copy, Debug)]
pub enum Decay {
    Linear,
    Cosine,
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        let rules = [
            ((1..=1000).contains(&self.epochs), "epochs must be from 1 to 1000"),
            ((1..=4096).contains(&self.batch), "the batch must be from 1 to 4096"),
            (self.negatives <= 31, "negatives must be at most 31"),
            (self.learning_rate > 0.0 && self.learning_rate <= 1.0, "the learning rate must be above 0 and at most 1"),
            ((0.0..=1.0).contains(&self.weight_decay), "weight decay must be from 0 to 1"),
            ((0.0..1.0).contains(&self.warm_up), "the warm-up must be at least 0 and under 1"),
            (RANKS.contains(&self.rank), "the rank must be from 1 to 256"),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Error::Training((*rule).into())))
    }

    pub(super) fn learning_rate_at(&self, step: usize, steps: usize) -> f32 {
        let done = (step as f32 + 0.5) / steps as f32;
        let decayed = (done - self.warm_up) / (1.0 - self.warm_up);
        self.learning_rate
            * match self.decay {
                _ if done < self.warm_up => done / self.warm_up,
                Decay::Linear => 1.0 - decayed,
                Decay::Cosine => 0.5 + 0.5 * (decayed * std::f32::consts::PI).cos(),
            }
    }
}
