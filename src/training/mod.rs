//! Trains a model from files of labelled questions.

mod lessons;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use porsa_models::train::Trainer;
pub use porsa_models::train::{Decay, Settings};
use serde::Serialize;

use crate::answering::{Answerer, Calibration};
use crate::evaluation::{QuestionFiles, score_answering, score_reading};
use crate::formats::{LabelledQuestion, SquadQuestion, read_questions, read_squad};
use crate::{Engine, Error, Result};

pub struct Plan {
    pub train: QuestionFiles,
    /// The adapter with the best mean F1 on these is kept. With none, the last is.
    pub dev: QuestionFiles,
    /// A file of article ids, one to a line. If given, negatives come only from these.
    pub articles: Option<PathBuf>,
    /// The model folder to write.
    pub out: PathBuf,
    pub settings: Settings,
    /// Steps between checkpoints.
    pub checkpoint_every: usize,
    pub resume: bool,
    /// Makes a checkpoint and stops once this many steps are done.
    pub stop_after: Option<usize>,
}

#[non_exhaustive]
pub enum Event<'a> {
    /// `unusable` questions have an answer that is not in their text or article.
    Prepared {
        lessons: usize,
        set_aside: usize,
        unusable: usize,
        steps: usize,
        steps_done: usize,
    },
    Step,
    Checkpoint {
        summary: &'a Summary,
        dev_f1: &'a [f64],
        is_best: bool,
    },
}

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub steps: usize,
    /// The mean since the checkpoint before.
    pub loss: f32,
    /// Scoring and checkpoints are not counted.
    pub tokens_per_s: f64,
}

/// Trains from the engine's model folder if it has one, and else from the bare base.
pub fn train(engine: &Engine, plan: &Plan, listener: &dyn Fn(Event)) -> Result<Summary> {
    if plan.checkpoint_every == 0 {
        return Err(Error::Invalid("checkpoints must be at least one step apart".into()));
    }
    let dev = Dev::read(&plan.dev)?;
    let allowed = plan
        .articles
        .as_ref()
        .map(|path| std::fs::read_to_string(path).map_err(|cause| Error::file(path, cause)))
        .transpose()?;
    let allowed: Option<HashSet<_>> = allowed.as_ref().map(|ids| ids.lines().map(str::trim).collect());
    let lessons::Gathered { lessons, set_aside, unusable } = lessons::gather(engine, &plan.train, allowed.as_ref())?;
    if !dev.questions.is_empty() {
        engine.check_not_empty()?;
    }
    let start = engine.options().model.as_ref().map(|_| engine.model_files()).transpose()?;
    let count = lessons.len();
    let mut trainer =
        Trainer::new(plan.settings.clone(), lessons, start.as_ref(), engine.runtime()?.clone(), &plan.out)?;
    trainer.begin(plan.resume)?;
    listener(Event::Prepared {
        lessons: count,
        set_aside,
        unusable,
        steps: trainer.steps(),
        steps_done: trainer.steps_done(),
    });

    let last = trainer.steps().min(plan.stop_after.unwrap_or(usize::MAX));
    let mut summary = Summary { steps: trainer.steps_done(), ..Summary::default() };
    let (mut tokens, mut time, mut losses) = (0, Duration::ZERO, Vec::new());
    while trainer.steps_done() < last {
        let start = Instant::now();
        let progress = trainer.step()?;
        (tokens, time) = (tokens + progress.tokens, time + start.elapsed());
        losses.push(progress.loss);
        let step = trainer.steps_done();
        listener(Event::Step);
        if step == last || step.is_multiple_of(plan.checkpoint_every) {
            let loss = losses.iter().sum::<f32>() / losses.len() as f32;
            summary = Summary { steps: step, loss, tokens_per_s: (tokens as f64 / time.as_secs_f64()).round() };
            losses.clear();
            let dev_f1 = dev.score(engine, &trainer)?;
            let is_best =
                trainer.checkpoint((!dev_f1.is_empty()).then(|| dev_f1.iter().sum::<f64>() / dev_f1.len() as f64))?;
            listener(Event::Checkpoint { summary: &summary, dev_f1: &dev_f1, is_best });
        }
    }
    Ok(summary)
}

struct Dev {
    squad: Vec<Vec<SquadQuestion>>,
    questions: Vec<Vec<LabelledQuestion>>,
}

impl Dev {
    fn read(files: &QuestionFiles) -> Result<Self> {
        Ok(Self {
            squad: files.squad.iter().map(|path| read_squad(path)).collect::<Result<_>>()?,
            questions: files.questions.iter().map(|path| read_questions(&[path])).collect::<Result<_>>()?,
        })
    }

    /// The folded F1 on each file.
    fn score(&self, engine: &Engine, trainer: &Trainer) -> Result<Vec<f64>> {
        let answerer = Answerer { model: &trainer.model()?, calibration: &Calibration::default() };
        let reading = self.squad.iter().map(|file| Ok(score_reading(answerer, file, &|_, _| {})?.folded_f1));
        let asking =
            self.questions.iter().map(|file| Ok(score_answering(engine, answerer, file, None, &|_, _| {})?.f1));
        reading.chain(asking).collect()
    }
}
