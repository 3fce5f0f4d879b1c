use std::path::Path;
use std::time::Instant;

use porsa_models::Task;
use porsa_text::Passage;
use serde::{Deserialize, Serialize};

use super::metrics::median;
use crate::formats::JsonLines;
use crate::{Engine, Result};

/// The usual pipeline reranks twenty passages and then reads five.
const PASSES: [usize; 2] = [20, 5];
const WARM_UP_QUESTIONS: usize = 3;

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ModelSpeed {
    pub median_ms: f64,
    pub tokens_per_s: f64,
}

#[derive(Deserialize)]
struct Work {
    question: String,
    passages: Vec<String>,
}

/// Times the model, tokenising and spans included, on the work of a two-model pipeline. Each line
/// of the file has a `question` and its `passages`.
pub fn time_model(engine: &Engine, path: &Path) -> Result<ModelSpeed> {
    let (work, model) = (JsonLines::read_all::<Work>(path)?, engine.answerer()?.model);
    let run = |work: &Work| -> Result<(f64, usize)> {
        let passages: Vec<_> =
            work.passages.iter().map(|text| Passage { text: text.clone(), ..Passage::default() }).collect();
        let (start, mut tokens) = (Instant::now(), 0);
        for count in PASSES {
            let task = Task { question: &work.question, passages: &passages[..count.min(passages.len())] };
            tokens += model.read(&[task])?.iter().flatten().map(|reading| reading.tokens).sum::<usize>();
        }
        Ok((start.elapsed().as_secs_f64(), tokens))
    };
    work.iter().take(WARM_UP_QUESTIONS).try_for_each(|work| run(work).map(drop))?;
    let (seconds, tokens): (Vec<_>, Vec<_>) = work.iter().map(run).collect::<Result<_>>()?;
    let tokens_per_s = (tokens.iter().sum::<usize>() as f64 / seconds.iter().sum::<f64>()).round();
    Ok(ModelSpeed { median_ms: (median(seconds) * 1e4).round() / 10.0, tokens_per_s })
}
