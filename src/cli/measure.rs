use std::path::Path;

use anyhow::Result;
use porsa::evaluation::{self, QuestionFiles};
use porsa::{Effort, Engine};
use serde::Serialize;

use super::terminal::{Output, follow, note, progress_bar};
use super::{Exit, announce_device, render};

#[derive(Serialize)]
struct Report<T> {
    file: String,
    device: String,
    #[serde(flatten)]
    figures: T,
}

pub fn evaluate(engine: &Engine, files: &QuestionFiles, effort: Option<Effort>, out: Output) -> Result<Exit> {
    for path in &files.squad {
        let scores = evaluation::evaluate_reading(engine, path, &follow(&progress_bar("Reading")))?;
        report(engine, path, scores, out)?;
    }
    for path in &files.questions {
        let scores = evaluation::evaluate_answering(engine, path, effort, &follow(&progress_bar("Asking")))?;
        report(engine, path, scores, out)?;
    }
    Ok(Exit::Done)
}

pub fn calibrate(engine: &Engine, files: &QuestionFiles) -> Result<Exit> {
    announce_device(engine)?;
    evaluation::calibrate(engine, files, &follow(&progress_bar("Calibrating")))?;
    note("Stored the calibration in the model's folder.");
    Ok(Exit::Done)
}

pub fn time(engine: &Engine, work: &Path, out: Output) -> Result<Exit> {
    report(engine, work, evaluation::time_model(engine, work)?, out)?;
    Ok(Exit::Done)
}

fn report(engine: &Engine, path: &Path, figures: impl Serialize, out: Output) -> Result<()> {
    out.print(&Report { file: path.display().to_string(), device: engine.device()?, figures }, render::figures)
}
