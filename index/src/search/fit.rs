//! Fits a [`Ranker`] to questions whose passages are known.

use std::collections::{BTreeMap, HashSet};

use porsa_text::{Passage, terms};

use super::features::Features;
use super::ranker::Unit;
use super::{Candidates, Ranker};
use crate::Hit;

/// A word gets its own factor once this many questions use it, and starts as if so many had been usual.
const FEWEST_USES: f32 = 5.0;
const UNITS: usize = 12;
const EPOCHS: usize = 12;
const LEARNING_RATE: f32 = 0.02;
const WEIGHT_DECAY: f32 = 1e-4;

/// One question's candidates, each with whether it is right.
pub struct Judged(Vec<(Features, bool)>);

impl Candidates {
    /// `is_right` gives `None` for a passage to leave out. The result is `None` if no passage is right.
    pub fn judge(self, is_right: impl Fn(&Hit) -> Option<bool>) -> Option<Judged> {
        let judged = self.passages.into_iter().filter_map(|(hit, features)| Some((features, is_right(&hit)?)));
        Some(Judged(judged.collect())).filter(|judged| judged.0.iter().any(|(_, is_right)| *is_right))
    }
}

impl Ranker {
    /// The first step: a ranker that knows which words matter, and gives the candidates for the second.
    pub fn with_factors<'a>(answered: impl Iterator<Item = (&'a str, &'a Passage)>) -> Self {
        let (mut uses, mut all) = (BTreeMap::<String, [f32; 2]>::new(), [0.0f32; 2]);
        for (question, Passage { heading, text }) in answered {
            let present = terms::of_text(&format!("{heading} {text}"));
            let present: HashSet<_> = present.split(' ').collect();
            for term in terms::of_question(question) {
                let is_present = f32::from(present.contains(term.as_str()));
                for [asked, found] in [uses.entry(term).or_default(), &mut all] {
                    (*asked, *found) = (*asked + 1.0, *found + is_present);
                }
            }
        }
        let usual = (all[1] + 1.0) / (all[0] + 1.0);
        let factors = uses.into_iter().filter(|(_, [asked, _])| *asked >= FEWEST_USES).map(|(term, [asked, found])| {
            let factor = (found + FEWEST_USES * usual) / (asked + FEWEST_USES) / usual;
            (term, (factor.max(0.05) * 100.0).round() / 100.0)
        });
        Self { factors: factors.collect(), ..Self::default() }
    }

    /// The second step: gradient descent on the likelihood that a right passage comes first.
    pub fn fit(&mut self, questions: &[Judged]) {
        // Any uneven start will do, and this one needs no seed.
        let uneven = |index: usize| (index as f32 * 12.9898).sin() * 0.5;
        let unit = |unit: usize| Unit {
            inputs: std::array::from_fn(|input| uneven((unit * 31 + input).pow(2))),
            bias: 0.0,
            output: if unit.is_multiple_of(2) { 0.5 } else { -0.5 },
        };
        self.hidden = (0..UNITS).map(unit).collect();
        let steps = EPOCHS * questions.len();
        for (step, question) in questions.iter().cycle().take(steps).enumerate() {
            self.step(question, LEARNING_RATE * (1.0 - step as f32 / steps as f32));
        }
    }

    fn step(&mut self, Judged(candidates): &Judged, rate: f32) {
        let scores: Vec<_> = candidates.iter().map(|(features, _)| f64::from(self.score(features))).collect();
        let highest = scores.iter().copied().fold(f64::MIN, f64::max);
        let weighed = || candidates.iter().zip(scores.iter().map(|score| (score - highest).exp()));
        let total: f64 = weighed().map(|(_, weight)| weight).sum();
        let right: f64 = weighed().filter(|((_, is_right), _)| *is_right).map(|(_, weight)| weight).sum();
        let before = self.hidden.clone();
        for ((features, is_right), weight) in weighed() {
            let change = rate * (if *is_right { weight / right } else { 0.0 } - weight / total) as f32;
            add(&mut self.direct, change, features);
            for (unit, before) in self.hidden.iter_mut().zip(&before) {
                let level = before.level(features);
                if level > 0.0 {
                    add(&mut unit.inputs, change * before.output, features);
                    unit.bias += change * before.output;
                    unit.output += change * level;
                }
            }
        }
        for unit in &mut self.hidden {
            unit.inputs.iter_mut().chain([&mut unit.output]).for_each(|weight| *weight *= 1.0 - rate * WEIGHT_DECAY);
        }
    }
}

fn add(weights: &mut Features, change: f32, features: &Features) {
    weights.iter_mut().zip(features).for_each(|(weight, feature)| *weight += change * feature);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learns_which_feature_marks_the_right_passage() {
        let features = |telling, idle| std::array::from_fn(|index| [telling, idle, 0.0][index.min(2)]);
        let question = |idle: f32| Judged(vec![(features(0.2, idle), false), (features(0.8, 1.0 - idle), true)]);
        let mut ranker = Ranker::default();
        ranker.fit(&(0..200).map(|index| question(index as f32 % 2.0)).collect::<Vec<_>>());
        assert!(ranker.score(&features(0.8, 0.0)) > ranker.score(&features(0.2, 1.0)) + 2.0);
    }
}
