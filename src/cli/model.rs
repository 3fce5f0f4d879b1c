use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use porsa::{Engine, evaluation, training};
use serde_json::json;

use super::arguments::LabelledFiles;
use super::terminal::{Output, follow, note, progress_bar};
use super::{Exit, announce_device, render};

#[derive(Subcommand)]
pub enum ModelCommand {
    /// Write the model to a folder, for --model on a machine with no network
    #[command(after_help = "Example:\n  porsa model export porsa-model")]
    Export {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Average the model with one that was trained from it, which often reads other kinds of question better
    #[command(after_help = "Example:\n  porsa model blend my-model --share 0.7 --out blended")]
    Blend {
        /// The model folder that training wrote
        #[arg(value_name = "DIR")]
        later: PathBuf,
        /// How much of it to take, from 0 to 1
        #[arg(long, default_value_t = 0.7)]
        share: f32,
        /// The model folder to write
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Fit the confidence of the model named by --model, --reader or --reranker
    #[command(
        after_help = "Example:\n  porsa model calibrate --model my-model --squad dev.json --questions train.jsonl"
    )]
    Calibrate {
        #[command(flatten)]
        files: LabelledFiles,
    },
    /// Time the model on reranking 20 passages and reading 5
    #[command(after_help = "Example:\n  porsa model time work.jsonl")]
    Time {
        /// JSON Lines, each with a "question" and its "passages"
        work: PathBuf,
    },
}

pub fn run(engine: &Engine, command: ModelCommand, out: Output) -> Result<Exit> {
    match command {
        ModelCommand::Export { folder } => {
            engine.export_model(&folder)?;
            note(format_args!("Wrote the model to {0}. Use it with --model {0}", folder.display()));
        }
        ModelCommand::Blend { later, share, out } => {
            training::blend(engine, &later, share, &out)?;
            note(format_args!("Wrote the model to {}. Now run `porsa model calibrate` on it", out.display()));
        }
        ModelCommand::Calibrate { files } => {
            announce_device(engine)?;
            let path = evaluation::calibrate(engine, &files.into(), &follow(&progress_bar("Calibrating")))?;
            note(format_args!("Stored the calibration in {}", path.display()));
        }
        ModelCommand::Time { work } => {
            let mut figures = json!(evaluation::time_model(engine, &work)?);
            figures["device"] = engine.device()?.into();
            out.print(&figures, render::figures)?;
        }
    }
    Ok(Exit::Done)
}
