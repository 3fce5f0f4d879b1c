use std::collections::BTreeMap;
use std::path::Path;

use porsa_models::CALIBRATION_FILE;
use serde::{Deserialize, Serialize};

use crate::{Effort, Error, Fit, Result};

/// What is known of an answer when its confidence is judged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Features {
    /// Of the weight of all spans, the share that agrees with it.
    pub share: f32,
    /// The same within its best passage, against there being no answer too.
    pub probability: f32,
    pub relevance: f32,
    pub score: f32,
    /// How far the ranker put its passage behind the first.
    pub behind: f32,
    pub fit: Option<Fit>,
}

/// Turns features into probabilities, for one adapter.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Calibration {
    /// The adapter's SHA-256, or a digest of a reranker and a reader.
    pub adapter: String,
    pub read: Option<Curve>,
    pub ask: BTreeMap<Effort, Curve>,
}

/// A logistic regression on [`Features::inputs`].
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Curve {
    pub weights: [f32; Features::INPUTS],
    /// The least confidence at which an answer is given.
    pub threshold: f32,
}

impl Features {
    pub const INPUTS: usize = 7;

    pub fn inputs(self) -> [f32; Self::INPUTS] {
        let odds = |probability: f32| ((probability + 1e-3) / ((1.0 - probability).max(0.0) + 1e-3)).ln();
        let timeliness = match self.fit {
            None => 0.0,
            Some(Fit::Within | Fit::Mentions) => 0.25,
            Some(Fit::Near | Fit::Undated) => -0.25,
            Some(Fit::Other) => -1.0,
        };
        [
            1.0,
            odds(self.share) / 4.0,
            odds(self.probability) / 4.0,
            self.relevance / 4.0,
            self.score / 12.0,
            timeliness,
            -self.behind / 4.0,
        ]
    }
}

impl Calibration {
    /// A calibration that was fitted for another adapter is not used.
    pub fn parse(json: Option<&str>, digest: &str) -> Result<Self> {
        let stored: Self = serde_json::from_str(json.unwrap_or("{}"))
            .map_err(|cause| Error::file(Path::new(CALIBRATION_FILE), cause))?;
        Ok(if stored.adapter == digest { stored } else { Self { adapter: digest.to_owned(), ..Self::default() } })
    }

    /// `effort` is `None` for `read`.
    pub fn curve(&self, effort: Option<Effort>) -> Option<&Curve> {
        effort.map_or(self.read.as_ref(), |effort| self.ask.get(&effort))
    }

    /// The confidence, and whether it is enough to answer. With no fitted curve it is the model's own score.
    pub fn judge(&self, effort: Option<Effort>, features: Features) -> (f32, bool) {
        let curve = self.curve(effort);
        let own = (features.share * features.probability).min(1.0);
        let (confidence, threshold) = curve.map_or((own, 0.5), |curve| (curve.confidence(features), curve.threshold));
        (confidence, confidence >= threshold)
    }
}

impl Curve {
    pub fn confidence(&self, features: Features) -> f32 {
        let logit: f32 = self.weights.iter().zip(features.inputs()).map(|(weight, input)| weight * input).sum();
        1.0 / (1.0 + (-logit).exp())
    }
}
