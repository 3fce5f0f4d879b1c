//! Scoring, timing and calibrating the engine on labelled questions.

mod calibrate;
pub(crate) mod metrics;
mod predict;
mod report;
mod scores;
mod speed;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::formats::{read_questions, read_squad};
use crate::{Effort, Engine, Result};
pub use calibrate::calibrate;
pub use porsa_index::Progress;
pub use predict::Prediction;
pub(crate) use predict::{predict_answering, predict_reading};
pub use report::html_report;
pub use scores::{Bin, Group, OverArchive, Scores};
pub use speed::{ModelSpeed, time_model};

/// Files of labelled questions.
#[derive(Clone, Debug, Default)]
pub struct QuestionFiles {
    /// SQuAD 1.1 or 2.0: each question comes with its text.
    pub squad: Vec<PathBuf>,
    /// JSON Lines: each question is asked of the archive.
    pub questions: Vec<PathBuf>,
}

/// How one reader did on one file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Evaluation {
    pub file: PathBuf,
    pub reader: String,
    pub scores: Scores,
    pub predictions: Vec<Prediction>,
}

impl Evaluation {
    /// Scores `read` on a SQuAD file.
    pub fn of_reading(engine: &Engine, path: &Path, progress: Progress) -> Result<Self> {
        let questions = read_squad(path)?;
        Ok(Self::new(engine, path, predict_reading(engine, engine.answerer()?, &questions, progress)?))
    }

    /// Scores `search` and `ask` on a question file.
    pub fn of_answering(engine: &Engine, path: &Path, effort: Option<Effort>, progress: Progress) -> Result<Self> {
        let questions = read_questions(&[path])?;
        engine.check_not_empty()?;
        Ok(Self::new(engine, path, predict_answering(engine, engine.answerer()?, &questions, effort, progress)?))
    }

    /// Each question's id and its answer, as the official SQuAD script takes them.
    pub fn squad_predictions(&self) -> Value {
        self.predictions.iter().map(|one| (one.id.clone(), one.scored.as_str().into())).collect::<Map<_, _>>().into()
    }

    fn new(engine: &Engine, path: &Path, predictions: Vec<Prediction>) -> Self {
        let options = engine.options();
        let reader = options.reader.clone().or(options.model.as_ref().map(|folder| folder.display().to_string()));
        Self {
            file: path.to_owned(),
            reader: reader.unwrap_or_else(|| "porsa".into()),
            scores: Scores::of(&predictions),
            predictions,
        }
    }
}
