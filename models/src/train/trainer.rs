use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::checkpoint::{CHECKPOINT_FILE, Checkpoint};
use super::optimizer::AdamW;
use super::{Example, Learner, Lesson, Settings};
use crate::adapter::Adapter;
use crate::encoder::Weights;
use crate::reading::Tokenizer;
use crate::store::ADAPTER_FILE;
use crate::{Error, Model, ModelFiles, Published, Result, Runtime};

/// A training run. The caller drives it: each of its [`steps`](Self::steps) in turn, now and then
/// scoring the [`model`](Self::model) and making a [`checkpoint`](Self::checkpoint).
pub struct Trainer {
    settings: Settings,
    lessons: Vec<Lesson>,
    /// The lessons' order in this epoch.
    order: Vec<usize>,
    folder: PathBuf,
    runtime: Runtime,
    tokenizer: Arc<Tokenizer>,
    start: Start,
    base: Weights,
    learner: Box<dyn Learner>,
    state: Checkpoint,
}

/// What a run starts from.
pub enum Start {
    /// A new adapter for porsa's base.
    Base,
    Adapter(ModelFiles),
    /// Every weight but the embeddings is trained, to read only, and saved as transformers saves it.
    Published(Published),
}

/// What one step did.
pub struct Progress {
    /// The mean over its questions.
    pub loss: f32,
    pub tokens: usize,
}

impl Trainer {
    /// A run that writes to `folder`.
    pub fn new(
        settings: Settings,
        lessons: Vec<Lesson>,
        start: Start,
        runtime: Runtime,
        folder: &Path,
    ) -> Result<Self> {
        settings.check()?;
        if lessons.is_empty() {
            return Err(Error::Training("there is no question to train on".into()));
        }
        let (base, tokenizer, adapter, origin) = match &start {
            Start::Published(published) => {
                let (base, tokenizer) = published.for_training()?;
                let adapter = Adapter::of_full_rank(&base.layout);
                (base, tokenizer, adapter, Some(published.digest().to_owned()))
            }
            Start::Adapter(_) | Start::Base => {
                let (shipped, own) =
                    (ModelFiles::open(None)?, if let Start::Adapter(files) = &start { Some(files) } else { None });
                let files = &own.unwrap_or(&shipped).base;
                files.make_whole()?;
                let base = files.weights()?;
                let adapter = match own {
                    Some(own) => Adapter::load(&own.adapter, &base.layout)?,
                    None => Adapter::new(&base.layout, settings.rank, &mut ChaCha8Rng::seed_from_u64(settings.seed)),
                };
                (base, files.tokenizer()?, adapter, own.map(|own| own.digest().to_owned()))
            }
        };
        let mut run = Sha256::new_with_prefix(format!("{settings:?} {origin:?}"));
        lessons.iter().for_each(|lesson| run.update(format!("{lesson:?}")));
        let (optimizer, run) = (AdamW::new(adapter.values.len()), format!("{:x}", run.finalize()));
        Ok(Self {
            settings,
            lessons,
            order: Vec::new(),
            folder: folder.to_owned(),
            tokenizer: Arc::new(tokenizer),
            start,
            learner: runtime.learner(&base)?,
            runtime,
            base,
            state: Checkpoint { adapter, optimizer, best_score: f64::NEG_INFINITY, run },
        })
    }

    /// Goes on from the folder's checkpoint if `resume` is set. Otherwise a folder that holds a
    /// model is refused, since the run would replace it.
    pub fn begin(&mut self, resume: bool) -> Result<()> {
        let checkpoint = self.folder.join(CHECKPOINT_FILE);
        if resume && checkpoint.exists() {
            return self.state.restore(&checkpoint);
        }
        if checkpoint.exists() || [ADAPTER_FILE, "config.json"].iter().any(|file| self.folder.join(file).exists()) {
            let advice =
                if resume { "it has no checkpoint to resume" } else { "go on with --resume, or name another folder" };
            return Err(Error::Training(format!("{} already holds a model or a run; {advice}", self.folder.display())));
        }
        fs::create_dir_all(&self.folder).map_err(Error::file(&self.folder))?;
        self.state.save(&checkpoint)
    }

    pub fn steps(&self) -> usize {
        self.settings.epochs * self.steps_per_epoch()
    }

    pub fn steps_done(&self) -> usize {
        self.state.optimizer.steps
    }

    pub fn step(&mut self) -> Result<Progress> {
        let step = self.steps_done();
        let examples = self.draw_examples(step)?;
        let gradient = self.learner.gradient(&self.state.adapter, &examples)?;
        if !gradient.loss.is_finite() || !gradient.values.iter().all(|value| value.is_finite()) {
            return Err(Error::Training(format!("training diverged at step {step}; try a lower learning rate")));
        }
        let rate = self.settings.learning_rate_at(step, self.steps());
        self.state.optimizer.step(
            &mut self.state.adapter,
            &gradient.values,
            examples.len(),
            rate,
            self.settings.weight_decay,
        );
        let tokens = examples.iter().map(Example::tokens).sum();
        Ok(Progress { loss: gradient.loss / examples.len().max(1) as f32, tokens })
    }

    /// The model as it now is.
    pub fn model(&self) -> Result<Model> {
        Ok(Model::new(self.tokenizer.clone(), self.runtime.encoder(&self.state.adapter.merge(self.base.clone()))?))
    }

    /// Saves the run, and the adapter too unless an earlier one had a better `score`. Says whether
    /// it saved the adapter.
    pub fn checkpoint(&mut self, score: Option<f64>) -> Result<bool> {
        let is_best = score.is_none_or(|score| score >= self.state.best_score);
        if is_best {
            match &self.start {
                Start::Published(published) => {
                    published.save_reader(&self.state.adapter.merge(self.base.clone()), &self.folder)
                }
                _ => self.state.adapter.save(&self.folder.join(ADAPTER_FILE)),
            }?;
            self.state.best_score = score.unwrap_or(self.state.best_score);
        }
        self.state.save(&self.folder.join(CHECKPOINT_FILE))?;
        Ok(is_best)
    }

    fn steps_per_epoch(&self) -> usize {
        self.lessons.len().div_ceil(self.settings.batch)
    }

    /// They depend only on the seed and the step, so a resumed run draws the same.
    fn draw_examples(&mut self, step: usize) -> Result<Vec<Example>> {
        let (epoch, place) = (step / self.steps_per_epoch(), step % self.steps_per_epoch());
        let Settings { seed, batch, negatives, .. } = self.settings;
        let random = |stream: usize| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(((epoch as u64 + 1) << 32) + stream as u64);
            random
        };
        if place == 0 || self.order.is_empty() {
            self.order = (0..self.lessons.len()).collect();
            self.order.shuffle(&mut random(0));
        }
        let (lessons, tokenizer) = (&self.lessons, &self.tokenizer);
        let indices = self.order[place * batch..].par_iter().take(batch);
        indices
            .filter_map(|&index| lessons[index].draw(tokenizer, negatives, &mut random(index + 1)).transpose())
            .collect()
    }
}
