use std::path::PathBuf;

use anyhow::Result;
use clap::builder::ArgPredicate::IsPresent;
use clap::{Args, ValueEnum};
use porsa::Engine;
use porsa::evaluation::QuestionFiles;
use porsa::training::{self, Accuracy, ClassifierPlan, Decay, Event, Plan, Settings};

use super::arguments::LabelledFiles;
use super::terminal::{Output, note, progress_bar, time_left};
use super::{Exit, announce_device, render};

#[derive(Args)]
pub struct TrainArguments {
    #[command(flatten)]
    train: LabelledFiles,
    /// The model folder to write. The run starts from --model if that is given, else from the base
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Fine-tune this published model as a reader: BERT, ParsBERT, ALBERT, DistilBERT or XLM-R
    #[arg(long, value_name = "ID|DIR", conflicts_with = "rank")]
    base: Option<String>,
    /// What to train
    #[arg(long, default_value = "reader")]
    part: Part,
    /// SQuAD files to score each checkpoint on; the best is kept
    #[arg(long, value_name = "FILE", num_args = 1..)]
    dev_squad: Vec<PathBuf>,
    /// Question files to score each checkpoint on
    #[arg(long, value_name = "FILE", num_args = 1..)]
    dev_questions: Vec<PathBuf>,
    /// CoNLL-U files, for the classifier's parts of speech
    #[arg(long, value_name = "FILE", num_args = 1..)]
    treebank: Vec<PathBuf>,
    /// Score the classifier with each group of features left out, too
    #[arg(long, requires = "dev_questions")]
    ablations: bool,
    /// Mine negatives only from the articles in this file, one id to a line
    #[arg(long, value_name = "FILE")]
    articles: Option<PathBuf>,
    /// Passes over the questions; 2 with --base
    #[arg(long, default_value_t = 1, default_value_if("base", IsPresent, "2"))]
    epochs: usize,
    /// Questions to a step; 12 with --base
    #[arg(long, default_value_t = 16, default_value_if("base", IsPresent, "12"))]
    batch_size: usize,
    /// Negatives for each question over the archive
    #[arg(long, default_value_t = 3)]
    negatives: usize,
    /// AdamW's highest learning rate; 0.00003 with --base
    #[arg(long, default_value_t = 6e-4, default_value_if("base", IsPresent, "3e-5"))]
    learning_rate: f32,
    /// AdamW's weight decay
    #[arg(long, default_value_t = 0.01)]
    weight_decay: f32,
    /// The share of the steps over which the learning rate rises
    #[arg(long, default_value_t = 0.05)]
    warm_up: f32,
    /// How the learning rate then falls to zero
    #[arg(long, default_value = "linear")]
    decay: DecayName,
    /// The rank of a new adapter
    #[arg(long, default_value_t = 32)]
    rank: usize,
    /// With the same seed, data, threads and processor, a run gives the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Steps between checkpoints
    #[arg(long, value_name = "STEPS", default_value_t = 500)]
    checkpoint_every: usize,
    /// Make a checkpoint and stop once this many steps are done
    #[arg(long, value_name = "STEPS")]
    stop_after: Option<usize>,
    /// Go on from the checkpoint in --out
    #[arg(long)]
    resume: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The model that reranks and reads
    Reader,
    /// The ranker of `search`, from --questions
    Ranker,
    /// The question classifier, from --questions and --treebank
    Classifier,
}

#[derive(Clone, Copy, ValueEnum)]
enum DecayName {
    Linear,
    Cosine,
}

pub fn train(engine: &Engine, arguments: TrainArguments, out: Output) -> Result<Exit> {
    match arguments.part {
        Part::Reader => return train_reader(engine, arguments, out),
        Part::Classifier => {
            let questions = QuestionFiles::from(arguments.train).questions;
            let plan = ClassifierPlan {
                questions,
                treebanks: arguments.treebank,
                dev: arguments.dev_questions,
                has_ablations: arguments.ablations,
                out: arguments.out,
            };
            for accuracy in training::train_classifier(&plan)? {
                out.print(&accuracy, |Accuracy { without, coarse, fine, .. }| {
                    let features = without.as_ref().map_or("All features".into(), |group| format!("Without {group}"));
                    format!("{features:22} coarse {coarse:.1}  fine {fine:.1}")
                })?;
            }
        }
        Part::Ranker => {
            let questions =
                training::train_ranker(engine, &QuestionFiles::from(arguments.train).questions, &arguments.out)?;
            out.print(&serde_json::json!({"questions": questions}), render::figures)?;
        }
    }
    Ok(Exit::Done)
}

fn train_reader(engine: &Engine, arguments: TrainArguments, out: Output) -> Result<Exit> {
    announce_device(engine)?;
    let bar = progress_bar("Training");
    let summary = training::train(engine, &arguments.into(), &|event| match event {
        Event::Prepared { lessons, set_aside, unusable, steps, steps_done } => {
            note(format_args!(
                "Training on {lessons} questions, from step {steps_done} of {steps}. \
                 {set_aside} are set aside for calibration, and {unusable} have an answer that is not in their text."
            ));
            bar.set_length(steps.saturating_sub(steps_done) as u64);
            bar.reset_elapsed();
        }
        Event::Step => bar.inc(1),
        Event::Checkpoint { summary, dev_f1, is_best } => {
            let dev = if dev_f1.is_empty() { String::new() } else { format!(", dev F1 {dev_f1:.1?}") };
            let (kept, left) = (
                if is_best { ", kept" } else { "" },
                time_left(bar.elapsed(), bar.position(), bar.length().unwrap_or(0)),
            );
            let training::Summary { steps, loss, tokens_per_s, .. } = summary;
            bar.suspend(|| {
                note(format_args!(
                    "Step {steps}: loss {loss:.3}{dev}{kept}; {tokens_per_s} tokens a second, {left} left"
                ))
            });
        }
        _ => {}
    })?;
    drop(bar);
    out.print(&summary, render::figures)?;
    Ok(Exit::Done)
}

impl From<TrainArguments> for Plan {
    fn from(arguments: TrainArguments) -> Self {
        let TrainArguments {
            epochs,
            batch_size: batch,
            negatives,
            learning_rate,
            weight_decay,
            warm_up,
            rank,
            seed,
            ..
        } = arguments;
        let decay = match arguments.decay {
            DecayName::Linear => Decay::Linear,
            DecayName::Cosine => Decay::Cosine,
        };
        Self {
            train: arguments.train.into(),
            dev: QuestionFiles { squad: arguments.dev_squad, questions: arguments.dev_questions },
            articles: arguments.articles,
            base: arguments.base,
            out: arguments.out,
            settings: Settings { epochs, batch, negatives, learning_rate, weight_decay, warm_up, decay, rank, seed },
            checkpoint_every: arguments.checkpoint_every,
            resume: arguments.resume,
            stop_after: arguments.stop_after,
        }
    }
}
