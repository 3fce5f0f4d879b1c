use std::path::{Path, PathBuf};

use porsa_index::Ranker;
use rayon::prelude::*;

use super::lessons::source_of;
use crate::evaluation::metrics::holds_answer;
use crate::formats::{LabelledQuestion, read_questions};
use crate::{Engine, Error, Result};

/// Fits the ranker of `search` to questions over the archive, and writes it to `out`. Gives how
/// many questions had their passage among the candidates.
pub fn train_ranker(engine: &Engine, files: &[PathBuf], out: &Path) -> Result<usize> {
    engine.check_not_empty()?;
    let mut questions = read_questions(files)?;
    questions.retain(|question| !question.is_set_aside());
    // An order that has nothing to do with the files'.
    questions.sort_by_cached_key(|question| {
        question.row.question.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31) ^ u32::from(byte))
    });
    let sources = questions.par_iter().map(|question| source_of(engine, question)).collect::<Result<Vec<_>>>()?;
    let answered = questions.iter().zip(&sources);
    let mut ranker = Ranker::with_factors(
        answered.filter_map(|(question, source)| Some((question.row.question.as_str(), &source.as_ref()?.passage))),
    );
    // Another article's passage with the answer in it may be a copy, so it is neither right nor wrong.
    let judge = |question: &LabelledQuestion| {
        let candidates =
            engine.search_with(&ranker, &question.row.question)?.candidates(&question.query().filter, 0)?;
        Ok(candidates.judge(|hit| {
            if holds_answer(hit.text(), &question.answers) {
                question.is_answered_by(hit).then_some(true)
            } else {
                Some(false)
            }
        }))
    };
    let judged: Vec<_> = questions.par_iter().map(judge).filter_map(Result::transpose).collect::<Result<_>>()?;
    if judged.is_empty() {
        return Err(Error::Invalid("no question has its answer in the archive".into()));
    }
    ranker.fit(&judged);
    super::write_json(&out.join(Ranker::FILE), &ranker)?;
    Ok(judged.len())
}
