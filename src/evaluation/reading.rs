use serde::Serialize;

use super::Progress;
use super::metrics::{Match, percent};
use crate::answering::{Answerer, Retrieved};
use crate::formats::SquadQuestion;
use crate::{Query, Result};

/// Questions read at once, to keep every core or a GPU busy.
pub(super) const BATCH: usize = 32;

/// Percentages. Where a file has unanswerable questions, abstaining is the empty answer; elsewhere
/// the first answer is scored.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ReadingScores {
    pub questions: usize,
    /// With the official SQuAD normalisation.
    pub f1: f64,
    pub exact: f64,
    /// With Persian spellings, digits and punctuation folded.
    pub folded_f1: f64,
    pub folded_exact: f64,
}

pub(crate) fn score_reading(
    answerer: Answerer,
    questions: &[SquadQuestion],
    progress: Progress,
) -> Result<ReadingScores> {
    let may_abstain = questions.iter().any(|question| question.answers.is_empty());
    let (mut official, mut folded) = (Vec::new(), Vec::new());
    for batch in questions.chunks(BATCH) {
        for (reply, question) in with_contexts(batch, |given| answerer.reply(given))?.iter().zip(batch) {
            let answer =
                reply.answers.first().filter(|_| reply.answered || !may_abstain).map_or("", |answer| &answer.text);
            let gold: Vec<_> = question.answers.iter().map(|answer| &answer.text).collect();
            official.push(Match::official(answer, &gold));
            folded.push(Match::folded(answer, &gold));
        }
        progress(official.len() as u64, questions.len() as u64);
    }
    Ok(ReadingScores {
        questions: questions.len(),
        f1: percent(official.iter().map(|score| score.f1)),
        exact: percent(official.iter().map(|score| score.exact)),
        folded_f1: percent(folded.iter().map(|score| score.f1)),
        folded_exact: percent(folded.iter().map(|score| score.exact)),
    })
}

/// Gives `work` each question with its context as the only passage.
pub(super) fn with_contexts<T>(questions: &[SquadQuestion], work: impl FnOnce(Vec<Retrieved>) -> T) -> T {
    let queries: Vec<_> = questions.iter().map(|question| Query::new(&question.question)).collect();
    let given =
        queries.iter().zip(questions).map(|(query, question)| Retrieved::from_context(query, &question.context));
    work(given.collect())
}
