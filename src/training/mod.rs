//! Trains a model from files of labelled questions.

mod lessons;
mod ranker;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use porsa_models::train::{Decay, Settings};
use porsa_models::train::{Start, Trainer};
use porsa_models::{ModelFiles, Published};
pub use ranker::train_ranker;
use serde::Serialize;

use crate::answering::{Answerer, Calibration};
pub use crate::classifying::{Accuracy, ClassifierPlan, train_classifier};
use crate::evaluation::{QuestionFiles, Scores, predict_answering, predict_reading};
use crate::formats::{LabelledQuestion, SquadQuestion, read_questions, read_squad};
use crate::{Engine, Error, Result};

pub struct Plan {
    pub train: QuestionFiles,
    /// The adapter with the best mean F1 on these is kept. With none, the last is.
    pub dev: QuestionFiles,
    /// A file of article ids, one to a line. If given, negatives come only from these.
    pub articles: Option<PathBuf>,
    /// A published model to fine-tune as a reader, by Hub id or folder, in place of porsa's own.
    pub base: Option<String>,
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
    let start = match (&plan.base, &engine.options().model) {
        (Some(base), _) => Start::Published(Published::open(base)?),
        (None, Some(_)) => Start::Adapter(engine.model_files()?),
        (None, None) => Start::Base,
    };
    let count = lessons.len();
    let mut trainer = Trainer::new(plan.settings.clone(), lessons, start, engine.runtime()?.clone(), &plan.out)?;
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
            let dev_f1 = dev.score(engine, &trainer, plan.base.is_some())?;
            let is_best =
                trainer.checkpoint((!dev_f1.is_empty()).then(|| dev_f1.iter().sum::<f64>() / dev_f1.len() as f64))?;
            listener(Event::Checkpoint { summary: &summary, dev_f1: &dev_f1, is_best });
        }
    }
    Ok(summary)
}

/// Writes to `out` a model that lies `share` of the way from the engine's to `later`, which was
/// trained from it. That keeps most of what the training taught, and undoes some of what it forgot.
pub fn blend(engine: &Engine, later: &Path, share: f32, out: &Path) -> Result<()> {
    if !(0.0..=1.0).contains(&share) {
        return Err(Error::Invalid("the share must be from 0 to 1".into()));
    }
    Ok(engine.model_files()?.blend(&ModelFiles::open(Some(later))?, share, out)?)
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(|cause| Error::file(path, cause))?;
    Ok(porsa_models::write_whole(path, (json + "\n").as_bytes())?)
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

    /// The folded F1 on each file. A published model only reads, so the engine's reranks for it.
    fn score(&self, engine: &Engine, trainer: &Trainer, reads_only: bool) -> Result<Vec<f64>> {
        if self.squad.is_empty() && self.questions.is_empty() {
            return Ok(Vec::new());
        }
        let own = (reads_only && !self.questions.is_empty()).then(|| engine.answerer()).transpose()?;
        let reranker = own.map(|own| own.reranker.unwrap_or(own.model));
        let answerer = Answerer { model: &trainer.model()?, reranker, calibration: &Calibration::default() };
        let reading = self.squad.iter().map(|file| predict_reading(engine, answerer, file, &|_, _| {}));
        let asking = self.questions.iter().map(|file| predict_answering(engine, answerer, file, None, &|_, _| {}));
        reading.chain(asking).map(|predictions| Ok(Scores::of(&predictions?).folded_f1)).collect()
    }
}
