use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, Subcommand};
use porsa::Engine;
use porsa::annotating::{self, Annotations};
use porsa::crawling::Stop;
use porsa::dataset::{Statistics, statistics};

use super::serve::{self, ListenArguments};
use super::terminal::{Output, print_json};
use super::{Exit, render};

#[derive(Subcommand)]
pub enum DatasetCommand {
    /// Serve a page on which people write questions about the archive, and check one another's
    #[command(after_help = "Example:\n  porsa dataset annotate --listen 127.0.0.1:8411")]
    Annotate {
        #[command(flatten)]
        work: Work,
        #[command(flatten)]
        listening: ListenArguments,
    },
    /// Print the questions as SQuAD 2.0, less those that were rejected
    #[command(after_help = "Example:\n  porsa dataset export > questions.json")]
    Export {
        #[command(flatten)]
        work: Work,
        /// Leave out those that no validator has seen, too
        #[arg(long)]
        accepted_only: bool,
    },
    /// Describe a SQuAD file: question types, lengths, and how much questions repeat their answers' sentences
    #[command(after_help = "Example:\n  porsa dataset stats questions.json")]
    Stats {
        #[arg(value_name = "FILE")]
        squad: PathBuf,
    },
}

#[derive(Args)]
pub struct Work {
    /// The database of the team's work [default: annotations.sqlite in the archive's folder]
    #[arg(long, value_name = "FILE")]
    work: Option<PathBuf>,
}

pub fn run(engine: Engine, command: DatasetCommand, out: Output) -> Result<Exit> {
    let path = |Work { work }| work.unwrap_or_else(|| engine.folder().join(Annotations::FILE));
    match command {
        DatasetCommand::Annotate { work, listening } => {
            let path = path(work);
            return serve::run(
                annotating::server(Arc::new(engine), &path, &listening.settings())?,
                &Stop::default(),
                || {},
            );
        }
        DatasetCommand::Export { work, accepted_only } => {
            print_json(&Annotations::open(&path(work))?.export(accepted_only)?)
        }
        DatasetCommand::Stats { squad } => out.print(&statistics(&engine, &squad)?, describe),
    }?;
    Ok(Exit::Done)
}

fn describe(statistics: &Statistics) -> String {
    let Statistics { jaccard_over_union: union, jaccard_over_sum: sum, .. } = statistics;
    let figures: String =
        render::figures(statistics).split_inclusive('\n').filter(|line| !line.starts_with("jaccard")).collect();
    let rows = (0..10).map(|at| {
        format!("0.{at} to {:.1} {:23.1}% {:26.1}%\n", (at + 1) as f64 / 10.0, union.tenths[at], sum.tenths[at])
    });
    format!(
        "{figures}\nJaccard              over the union   over the sum (the paper's)\nmean {:30.3} {:27.3}\n{}",
        union.mean,
        sum.mean,
        rows.collect::<String>()
    )
}
