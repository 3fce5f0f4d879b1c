//! Scoring, timing and calibrating the engine on labelled questions.

mod answering;
mod calibrate;
pub(crate) mod metrics;
mod reading;
mod speed;

use std::path::{Path, PathBuf};

pub use answering::AnsweringScores;
pub use calibrate::calibrate;
pub use reading::ReadingScores;
pub use speed::{ModelSpeed, time_model};

use crate::formats::{read_questions, read_squad};
use crate::{Effort, Engine, Result};

pub(crate) use answering::score_answering;
pub(crate) use reading::score_reading;

/// Hears how many questions are done, of how many.
pub type Progress<'a> = &'a dyn Fn(u64, u64);

/// Files of labelled questions.
#[derive(Clone, Debug, Default)]
pub struct QuestionFiles {
    /// SQuAD 1.1 or 2.0: each question comes with its text.
    pub squad: Vec<PathBuf>,
    /// JSON Lines: each question is asked of the archive.
    pub questions: Vec<PathBuf>,
}

/// Scores `read` on a SQuAD file.
pub fn evaluate_reading(engine: &Engine, path: &Path, progress: Progress) -> Result<ReadingScores> {
    let questions = read_squad(path)?;
    score_reading(engine.answerer()?, &questions, progress)
}

/// Scores `search` and `ask` on a question file.
pub fn evaluate_answering(
    engine: &Engine,
    path: &Path,
    effort: Option<Effort>,
    progress: Progress,
) -> Result<AnsweringScores> {
    let questions = read_questions(&[path])?;
    score_answering(engine, engine.answerer()?, &questions, effort, progress)
}
