//! Runs labelled questions, and notes all that scoring needs of each.

use porsa_index::Hit;
use porsa_text::question::Type;

use super::Progress;
use super::metrics::Match;
use crate::answering::{Answerer, Retrieved};
use crate::classifying::coarse;
use crate::formats::{LabelledQuestion, SquadQuestion};
use crate::{Effort, Engine, Query, Reply, Result};

/// Questions read at once, to keep every core or a GPU busy.
pub(super) const BATCH: usize = 32;
pub(super) const RECALL_DEPTHS: [usize; 4] = [1, 5, 20, 50];

#[derive(Debug)]
#[non_exhaustive]
pub struct Prediction {
    pub id: String,
    pub question: String,
    pub kind: Type,
    /// Empty if it has no answer.
    pub gold: Vec<String>,
    /// The first answer, whether or not it was `answered`, and the sentence that it is from.
    pub guess: String,
    pub quote: String,
    /// What is scored: the guess, or nothing where abstaining counts.
    pub scored: String,
    pub answered: bool,
    /// Its confidence, if the model is calibrated.
    pub score: f32,
    pub(super) is_calibrated: bool,
    /// By the file's own measure, and on folded words.
    pub(super) matched: Match,
    pub(super) folded: Match,
    /// Only for a question over the archive.
    pub(super) stages: Option<Stages>,
}

/// How far the passage with the answer got.
#[derive(Debug)]
pub(super) struct Stages {
    pub retrieved_at: Option<usize>,
    pub was_read: bool,
    pub was_reranked_first: bool,
    pub is_among_answers: bool,
    pub took_ms: f64,
    /// Whether the classifier got its coarse and its fine class, if it is labelled with one.
    pub classified: Option<[bool; 2]>,
}

impl Prediction {
    pub fn is_right(&self) -> bool {
        !self.gold.is_empty() && Match::folded(&self.guess, &self.gold).is_right()
    }

    fn new(id: String, reply: &Reply, kind: Type, gold: Vec<String>, may_abstain: bool) -> Self {
        let best = reply.answers.first();
        let guess = best.map(|best| best.text.clone()).unwrap_or_default();
        let scored = if reply.answered || !may_abstain { guess.clone() } else { String::new() };
        Self {
            id,
            question: reply.question.clone(),
            kind,
            quote: best.map(|best| best.evidence[0].sentence().concat()).unwrap_or_default(),
            answered: reply.answered,
            score: best.map_or(0.0, |best| best.score),
            is_calibrated: best.is_none_or(|best| best.confidence.is_some()),
            matched: Match::official(&scored, &gold),
            folded: Match::folded(&scored, &gold),
            stages: None,
            gold,
            guess,
            scored,
        }
    }
}

/// Where a file has unanswerable questions, abstaining is the empty answer.
pub(crate) fn predict_reading(
    engine: &Engine,
    answerer: Answerer,
    questions: &[SquadQuestion],
    progress: Progress,
) -> Result<Vec<Prediction>> {
    let (may_abstain, mut predictions) = (questions.iter().any(|question| question.answers.is_empty()), Vec::new());
    for batch in questions.chunks(BATCH) {
        for (reply, question) in with_contexts(batch, |mut given| answerer.reply(&mut given))?.iter().zip(batch) {
            let kind = engine.classifier()?.classify(&question.question)?.kind;
            predictions.push(Prediction::new(question.id.clone(), reply, kind, question.gold(), may_abstain));
        }
        progress(predictions.len() as u64, questions.len() as u64);
    }
    Ok(predictions)
}

pub(crate) fn predict_answering(
    engine: &Engine,
    answerer: Answerer,
    questions: &[LabelledQuestion],
    effort: Option<Effort>,
    progress: Progress,
) -> Result<Vec<Prediction>> {
    let (effort, mut predictions) = (effort.unwrap_or(engine.default_effort()?), Vec::new());
    for (number, question) in (1..).zip(questions) {
        let query = question.query();
        let mut retrieved = [Retrieved::from_archive(engine, &query, query.effort.unwrap_or(effort))?];
        let reply = answerer.reply(&mut retrieved)?.remove(0);
        let hits = engine.search_for(&query.question)?.ranked(&query.filter, RECALL_DEPTHS[3])?.hits;
        let is_gold = |hit: &Hit| question.is_answered_by(hit);
        let gold_read: Vec<_> =
            retrieved[0].passages.iter().map(|read| is_gold(&read.hit) || read.copies.iter().any(is_gold)).collect();
        let reranked = reply.explanation.candidates.iter().zip(&gold_read);
        let class = engine.classifier()?.classify(&query.question)?;
        let stages = Stages {
            retrieved_at: hits.iter().position(is_gold),
            was_read: gold_read.contains(&true),
            was_reranked_first: reranked
                .max_by(|a, b| a.0.relevance.total_cmp(&b.0.relevance))
                .is_some_and(|(_, is_gold)| *is_gold),
            is_among_answers: reply
                .answers
                .iter()
                .any(|answer| Match::folded(&answer.text, &question.answers).is_right()),
            took_ms: reply.took_ms,
            classified: question
                .class
                .as_ref()
                .map(|gold| [coarse(gold) == coarse(&class.class), *gold == class.class]),
        };
        let id = crate::formats::id_text(&question.id, number);
        let prediction = Prediction::new(id, &reply, class.kind, question.answers.clone(), question.answers.is_empty());
        predictions.push(Prediction { matched: prediction.folded, stages: Some(stages), ..prediction });
        progress(number as u64, questions.len() as u64);
    }
    Ok(predictions)
}

/// Gives `work` each question with its context as the only passage.
pub(super) fn with_contexts<T>(questions: &[SquadQuestion], work: impl FnOnce(Vec<Retrieved>) -> T) -> T {
    let queries: Vec<_> = questions.iter().map(|question| Query::new(&question.question)).collect();
    let given =
        queries.iter().zip(questions).map(|(query, question)| Retrieved::from_context(query, &question.context));
    work(given.collect())
}
