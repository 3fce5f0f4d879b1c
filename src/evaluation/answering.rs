use std::collections::BTreeMap;

use serde::Serialize;

use super::Progress;
use super::metrics::{Match, calibration_error, holds_answer, median, percent};
use crate::answering::{Answerer, Retrieved};
use crate::formats::LabelledQuestion;
use crate::{Effort, Engine, Result};

const RECALL_DEPTHS: [usize; 4] = [1, 5, 20, 50];

/// Percentages, but for the counts, the calibration error and the time.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct AnsweringScores {
    pub questions: usize,
    pub answerable: usize,
    /// How often one of the first k passages retrieved is from the gold article and holds an answer.
    pub recall_at: BTreeMap<usize, f64>,
    /// Of the first answer to each answerable question, whether or not it was `answered`.
    pub f1: f64,
    pub exact: f64,
    /// Right answers among those given.
    pub precision: f64,
    /// Answerable questions that got a right answer.
    #[serde(rename = "yield")]
    pub answer_yield: f64,
    pub calibration_error: f64,
    pub median_ms: f64,
}

struct Outcome {
    /// `None` if the question is unanswerable.
    score: Option<Match>,
    gold_rank: Option<usize>,
    answered: bool,
    confidence: f32,
    took_ms: f64,
}

impl Outcome {
    fn is_right(&self) -> bool {
        self.score.is_some_and(Match::is_right)
    }
}

pub(crate) fn score_answering(
    engine: &Engine,
    answerer: Answerer,
    questions: &[LabelledQuestion],
    effort: Option<Effort>,
    progress: Progress,
) -> Result<AnsweringScores> {
    let effort = effort.unwrap_or(engine.default_effort()?);
    let mut outcomes = Vec::new();
    for question in questions {
        let query = question.query();
        let reply =
            answerer.reply(vec![Retrieved::from_archive(engine, &query, query.effort.unwrap_or(effort))?])?.remove(0);
        let (best, hits) = (reply.answers.first(), engine.find(&query, RECALL_DEPTHS[3], false)?);
        let is_gold = |hit: &porsa_index::Hit| {
            Some(&hit.article.id) == question.article.as_ref() && holds_answer(hit.text(), &question.answers)
        };
        outcomes.push(Outcome {
            score: (!question.answers.is_empty())
                .then(|| Match::folded(best.map_or("", |best| &best.text), &question.answers)),
            gold_rank: hits.iter().position(is_gold),
            answered: reply.answered,
            confidence: best.map_or(0.0, |best| best.confidence),
            took_ms: reply.took_ms,
        });
        progress(outcomes.len() as u64, questions.len() as u64);
    }
    Ok(summarize(&outcomes))
}

fn summarize(outcomes: &[Outcome]) -> AnsweringScores {
    let answerable = || outcomes.iter().filter(|outcome| outcome.score.is_some());
    let scores = || outcomes.iter().filter_map(|outcome| outcome.score);
    let recall = |depth| percent(answerable().map(|outcome| outcome.gold_rank.is_some_and(|rank| rank < depth)));
    let judged: Vec<_> = outcomes.iter().map(|outcome| (outcome.confidence, outcome.is_right())).collect();
    AnsweringScores {
        questions: outcomes.len(),
        answerable: answerable().count(),
        recall_at: RECALL_DEPTHS.map(|depth| (depth, recall(depth))).into(),
        f1: percent(scores().map(|score| score.f1)),
        exact: percent(scores().map(|score| score.exact)),
        precision: percent(outcomes.iter().filter(|outcome| outcome.answered).map(Outcome::is_right)),
        answer_yield: percent(answerable().map(|outcome| outcome.answered && outcome.is_right())),
        calibration_error: (calibration_error(&judged) * 1e3).round() / 1e3,
        median_ms: median(outcomes.iter().map(|outcome| outcome.took_ms).collect()),
    }
}
