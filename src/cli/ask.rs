//! `ask`, `read`, `search` and `classify`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Once;

use anyhow::{Result, ensure};
use clap::Args;
use porsa::{Effort, Engine, Found, Hits, Options, Query, Reply};
use serde_json::{Value, json};

use super::arguments::{FilterArguments, QueryArguments};
use super::import::{self, ReadingArguments};
use super::terminal::{Output, note};
use super::{Exit, announce_device, batch, render};

#[derive(Args)]
pub struct AskArguments {
    /// With none, porsa prompts for one question after another
    question: Option<String>,
    #[command(flatten)]
    common: QueryArguments,
    #[command(flatten)]
    filter: FilterArguments,
    /// The trade between time and accuracy [default: balanced on the CPU, best on a GPU]
    #[arg(long)]
    effort: Option<Effort>,
    /// Show each stage's candidates, scores and time
    #[arg(long)]
    explain: bool,
    /// Ask over this file or folder, and keep no archive; may be repeated
    #[arg(long, value_name = "PATH")]
    over: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Reading the files of --over")]
    reading: ReadingArguments,
}

#[derive(Args)]
pub struct ReadArguments {
    #[arg(required_unless_present = "batch")]
    question: Option<String>,
    /// The text to read
    #[arg(long, value_name = "TEXT", required_unless_present = "batch", allow_hyphen_values = true)]
    context: Option<String>,
    #[command(flatten)]
    common: QueryArguments,
}

#[derive(Args)]
pub struct SearchArguments {
    #[arg(required_unless_present = "batch", value_name = "QUERY")]
    question: Option<String>,
    #[command(flatten)]
    common: QueryArguments,
    #[command(flatten)]
    filter: FilterArguments,
}

#[derive(Args)]
pub struct ClassifyArguments {
    #[arg(required_unless_present = "batch")]
    question: Option<String>,
    /// Take questions from JSON Lines (- is standard input), and print a JSON line for each
    #[arg(long, value_name = "FILE", conflicts_with = "question")]
    batch: Option<PathBuf>,
}

pub fn ask(engine: &Engine, options: Options, arguments: &AskArguments, out: Output) -> Result<Exit> {
    if arguments.over.is_empty() {
        return ask_archive(engine, arguments, out);
    }
    let engine = Engine::temporary(options)?;
    let report = import::with_progress(&engine, &arguments.reading.import(&arguments.over))?;
    ensure!(report.failed_files == 0, "--over needs files that can be read");
    ask_archive(&engine, arguments, out)
}

fn ask_archive(engine: &Engine, arguments: &AskArguments, out: Output) -> Result<Exit> {
    let mut query = arguments.common.query(arguments.question.as_ref(), &arguments.filter);
    query.effort = arguments.effort;
    announce_device(engine)?;
    if let Some(path) = &arguments.common.batch {
        return batch::run(path, &query, engine.batch_size()?, |rows| {
            let replies = engine.ask_all(&rows.iter().map(|(query, _)| query).collect::<Vec<_>>())?;
            Ok(replies.into_iter().map(|reply| Ok(reply_json(&reply?, arguments.explain))).collect())
        });
    }
    if arguments.question.is_none() {
        return prompt(engine, query, arguments.explain, out);
    }
    let reply = engine.ask(&query)?;
    print_reply(&reply, arguments.explain, out)
}

pub fn read(engine: &Engine, arguments: &ReadArguments, out: Output) -> Result<Exit> {
    let query = arguments.common.query(arguments.question.as_ref(), &FilterArguments::default());
    let context = arguments.context.as_deref().unwrap_or_default();
    announce_device(engine)?;
    match &arguments.common.batch {
        Some(path) => batch::run(path, &query, engine.batch_size()?, |rows| {
            let tasks: Vec<_> = rows.iter().map(|(query, own)| (query, own.as_deref().unwrap_or(context))).collect();
            Ok(engine.read_all(&tasks)?.into_iter().map(|reply| Ok(reply_json(&reply?, false))).collect())
        }),
        None => print_reply(&engine.read(&query, context)?, false, out),
    }
}

pub fn search(engine: &Engine, arguments: &SearchArguments, out: Output) -> Result<Exit> {
    let query = arguments.common.query(arguments.question.as_ref(), &arguments.filter);
    if let Some(path) = &arguments.common.batch {
        return batch::run(path, &query, 1, |rows| {
            Ok(rows.iter().map(|(query, _)| Ok(hits_json(&engine.search(query)?))).collect())
        });
    }
    let found = engine.search(&query)?;
    found.is_partial.then_some(render::PARTIAL).into_iter().for_each(note);
    render::undated(engine.undated_left_out(&query)?).into_iter().for_each(note);
    out.print(&hits_json(&found), |_| render::hits(&found.hits))?;
    Ok(if found.hits.is_empty() { Exit::NothingFound } else { Exit::Done })
}

pub fn classify(engine: &Engine, arguments: &ClassifyArguments, out: Output) -> Result<Exit> {
    let query = Query::new(arguments.question.clone().unwrap_or_default());
    if let Some(path) = &arguments.batch {
        return batch::run(path, &query, 1, |rows| {
            Ok(rows.iter().map(|(query, _)| Ok(json!(engine.classify(query)?))).collect())
        });
    }
    out.print(&engine.classify(&query)?, render::figures)?;
    Ok(Exit::Done)
}

/// Answers each line of standard input, with the model kept loaded.
fn prompt(engine: &Engine, mut query: Query, explain: bool, out: Output) -> Result<Exit> {
    engine.check_not_empty()?;
    engine.load_model()?;
    let (is_terminal, mut has_asked) = (io::stdin().is_terminal(), false);
    if is_terminal {
        note("Type a question and press Enter. Ctrl-D ends.");
    }
    loop {
        if is_terminal {
            eprint!("\n> ");
        }
        let Some(line) = io::stdin().lines().next().transpose()? else { break };
        query.question = line.trim().to_owned();
        if !query.question.is_empty() {
            has_asked = true;
            match engine.ask(&query) {
                Err(problem @ porsa::Error::Invalid(_)) => note(format_args!("porsa: {problem}")),
                reply => _ = print_reply(&reply?, explain, out)?,
            }
        }
    }
    ensure!(has_asked || is_terminal, "there is no question; give one, as in: porsa ask \"قیمت سکه چقدر شد؟\"");
    Ok(Exit::Done)
}

fn warn_if_uncalibrated(reply: &Reply) {
    static WARNED: Once = Once::new();
    if reply.answers.iter().any(|answer| answer.confidence.is_none()) {
        WARNED.call_once(|| {
            note("This model is not calibrated, so its scores are no probabilities; see `porsa model calibrate`.")
        });
    }
}

fn print_reply(reply: &Reply, explain: bool, out: Output) -> Result<Exit> {
    out.print(&reply_json(reply, explain), |_| match explain {
        true => format!("{}\n{}", render::reply(reply), render::explanation(&reply.explanation)),
        false => render::reply(reply),
    })?;
    Ok(if reply.answered { Exit::Done } else { Exit::NothingFound })
}

fn reply_json(reply: &Reply, explain: bool) -> Value {
    warn_if_uncalibrated(reply);
    let mut json = batch::with_id(json!(""), json!(reply));
    if explain {
        json["explanation"] = json!(reply.explanation);
    }
    json
}

fn hits_json(found: &Found) -> Value {
    batch::with_id(json!(""), json!(Hits::from(found)))
}
