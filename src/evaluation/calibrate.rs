use std::path::PathBuf;

use porsa_models::{Reading, write_whole};

use super::metrics::{Match, holds_answer};
use super::predict::{BATCH, with_contexts};
use super::{Progress, QuestionFiles};
use crate::answering::{Chosen, Curve, Features, Retrieved, merge};
use crate::formats::{LabelledQuestion, SquadQuestion, read_questions, read_squad};
use crate::{Effort, Engine, Error, Result};

/// The weight of each question asked again with its answer hidden, so that one in six has none.
const HIDDEN_WEIGHT: f32 = 0.2;
/// `ask` answers above the lowest confidence that keeps this precision. It is above the nine in ten
/// that porsa aims for, since new questions do a little worse than those it was fitted on.
const PRECISION: f32 = 0.91;
const FEWEST_QUESTIONS: usize = 20;

struct Sample {
    features: Features,
    is_right: bool,
    weight: f32,
}

/// Fits the confidence of the engine's models, and says where it stored it: for `read` on the SQuAD
/// files, which they must not have been trained on, and for `ask` on the questions that training sets aside.
pub fn calibrate(engine: &Engine, files: &QuestionFiles, progress: Progress) -> Result<PathBuf> {
    let shipped = || Error::Invalid("name the model to calibrate with --model, --reader or --reranker".into());
    let path = engine.models()?.calibration_path.clone().ok_or_else(shipped)?;
    let mut calibration = engine.models()?.calibration.clone();
    let squad: Vec<_> =
        files.squad.iter().map(|path| read_squad(path)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let set_aside: Vec<_> =
        read_questions(&files.questions)?.into_iter().filter(LabelledQuestion::is_set_aside).collect();
    for (paths, count, kind) in [(&files.squad, squad.len(), "SQuAD"), (&files.questions, set_aside.len(), "set-aside")]
    {
        if !paths.is_empty() && count < FEWEST_QUESTIONS {
            return Err(Error::Invalid(format!(
                "there are {count} {kind} questions, and calibrating needs {FEWEST_QUESTIONS}"
            )));
        }
    }
    if !squad.is_empty() {
        calibration.read = Some(fit(&reading_samples(engine, &squad, progress)?));
    }
    if !set_aside.is_empty() {
        for (effort, samples) in Effort::ALL.into_iter().zip(asking_samples(engine, &set_aside, progress)?) {
            let curve = fit(&samples);
            calibration.ask.insert(effort, Curve { threshold: threshold(&curve, &samples), ..curve });
        }
    }
    let json = serde_json::to_string_pretty(&calibration).map_err(|cause| Error::file(&path, cause))?;
    write_whole(&path, (json + "\n").as_bytes())?;
    Ok(path)
}

fn reading_samples(engine: &Engine, questions: &[SquadQuestion], progress: Progress) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for (done, batch) in (0..).step_by(BATCH).zip(questions.chunks(BATCH)) {
        with_contexts(batch, |mut given| -> Result<()> {
            for ((readings, given), question) in engine.answerer()?.read(&mut given)?.iter().zip(&given).zip(batch) {
                samples.extend(sample(&given.passages, readings, &question.gold(), 1.0));
            }
            Ok(())
        })?;
        progress(done, questions.len() as u64);
    }
    Ok(samples)
}

/// Samples for each effort. The passages of a lower effort are the first of a higher one's.
fn asking_samples(engine: &Engine, questions: &[LabelledQuestion], progress: Progress) -> Result<[Vec<Sample>; 3]> {
    let mut samples = Effort::ALL.map(|_| Vec::new());
    for (done, question) in (0..).zip(questions) {
        let query = question.query();
        let whole = Retrieved::from_archive(engine, &query, Effort::Best)?;
        // Copies of the article go too: they are the passages that hold the answer.
        let mut hidden = whole.clone();
        hidden.passages.retain(|Chosen { hit, .. }| {
            Some(&hit.article.id) != question.article.as_ref() && !holds_answer(hit.text(), &question.answers)
        });
        hidden.measure_ranks();
        for (effort, samples) in Effort::ALL.into_iter().zip(&mut samples) {
            for (retrieved, gold, weight) in [(&whole, &question.answers[..], 1.0), (&hidden, &[], HIDDEN_WEIGHT)] {
                let mut retrieved = [Retrieved { effort: Some(effort), ..retrieved.clone() }];
                retrieved[0].passages.truncate(effort.passages());
                let readings = engine.answerer()?.read(&mut retrieved)?.remove(0);
                samples.extend(sample(&retrieved[0].passages, &readings, gold, weight));
            }
        }
        progress(done, questions.len() as u64);
    }
    Ok(samples)
}

fn sample(passages: &[Chosen], readings: &[Reading], gold: &[String], weight: f32) -> Option<Sample> {
    let best = merge(passages, readings, 1).pop()?;
    let (hit, span) = &best.spans[0];
    let is_right = Match::folded(&passages[*hit].hit.text()[span.range.clone()], gold).is_right();
    Some(Sample { features: best.features, is_right, weight })
}

/// Logistic regression by gradient descent. Weights but the first stay positive, so that better
/// evidence never lowers confidence.
fn fit(samples: &[Sample]) -> Curve {
    let mut curve = Curve { weights: [0.0; Features::INPUTS], threshold: 0.5 };
    let total: f32 = samples.iter().map(|sample| sample.weight).sum::<f32>() + 1.0;
    for _ in 0..4000 {
        // A unit Gaussian prior on each weight.
        let mut gradient = curve.weights;
        for Sample { features, is_right, weight } in samples {
            let error = (curve.confidence(*features) - f32::from(*is_right)) * weight;
            gradient.iter_mut().zip(features.inputs()).for_each(|(sum, input)| *sum += error * input);
        }
        curve.weights.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= 0.5 * slope / total);
        curve.weights[1..].iter_mut().for_each(|weight| *weight = weight.max(0.0));
    }
    curve
}

/// It goes by the curve's confidences and not by counting right answers, which is noisier.
fn threshold(curve: &Curve, samples: &[Sample]) -> f32 {
    let mut judged: Vec<_> = samples.iter().map(|sample| (curve.confidence(sample.features), sample.weight)).collect();
    judged.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut surplus = 0.0;
    let kept = judged.into_iter().take_while(|(confidence, weight)| {
        surplus += (confidence - PRECISION) * weight;
        surplus >= 0.0
    });
    kept.last().map_or(PRECISION, |(confidence, _)| confidence.clamp(0.5, PRECISION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_finds_the_share_that_is_right() {
        let features =
            |relevance| Features { share: 0.5, probability: 0.5, relevance, score: 0.0, behind: 0.0, fit: None };
        let group = |relevance, right| {
            (0..500).map(move |index| Sample { features: features(relevance), is_right: index < right, weight: 1.0 })
        };
        let samples: Vec<_> = group(-4.0, 100).chain(group(4.0, 475)).collect();
        let curve = fit(&samples);
        assert!((curve.confidence(features(-4.0)) - 0.2).abs() < 0.01);
        assert!((curve.confidence(features(4.0)) - 0.95).abs() < 0.01);
    }
}
