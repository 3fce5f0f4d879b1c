use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use porsa::evaluation::{Evaluation, QuestionFiles, Scores, html_report};
use porsa::{Effort, Engine};
use serde::Serialize;
use serde_json::json;

use super::arguments::LabelledFiles;
use super::terminal::{Output, Plain, follow, note, progress_bar};
use super::{Exit, render};

#[derive(Args)]
pub struct EvalArguments {
    #[command(flatten)]
    files: LabelledFiles,
    /// The trade between time and accuracy
    #[arg(long)]
    effort: Option<Effort>,
    /// Further readers to score beside the first: model folders or Hub ids
    #[arg(long, value_name = "ID|DIR", num_args = 1..)]
    compare: Vec<String>,
    /// Write scores.json, report.html and each file's predictions to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report<'a> {
    file: String,
    reader: &'a str,
    device: String,
    #[serde(flatten)]
    figures: &'a Scores,
}

pub fn evaluate(engine: &Engine, arguments: EvalArguments, out: Output) -> Result<Exit> {
    let (files, mut evaluations, mut reports) = (QuestionFiles::from(arguments.files), Vec::new(), Vec::new());
    // Better now than after the work.
    arguments
        .out
        .iter()
        .try_for_each(|folder| fs::create_dir_all(folder).with_context(|| folder.display().to_string()))?;
    for reader in [None].into_iter().chain(arguments.compare.iter().map(Some)) {
        let other = reader.map(|reader| engine.with_reader(reader)).transpose()?;
        let engine = other.as_ref().unwrap_or(engine);
        let reading =
            files.squad.iter().map(|path| Evaluation::of_reading(engine, path, &follow(&progress_bar("Reading"))));
        let asking = files
            .questions
            .iter()
            .map(|path| Evaluation::of_answering(engine, path, arguments.effort, &follow(&progress_bar("Asking"))));
        for evaluation in reading.chain(asking) {
            let evaluation = evaluation?;
            let Evaluation { file, reader, scores, .. } = &evaluation;
            let report = Report { file: file.display().to_string(), reader, device: engine.device()?, figures: scores };
            out.print(&report, |report| render::figures(report) + &breakdown(&evaluation))?;
            reports.push(json!(report));
            evaluations.push(evaluation);
        }
    }
    if !arguments.compare.is_empty() && !out.is_json {
        out.print(&(), |()| side_by_side(&evaluations))?;
    }
    if let Some(folder) = &arguments.out {
        let write = |name: &str, text: String| {
            fs::write(folder.join(name), text).with_context(|| folder.join(name).display().to_string())
        };
        for (number, (evaluation, report)) in (1..).zip(evaluations.iter().zip(&mut reports)) {
            let name =
                if evaluations.len() == 1 { "predictions.json".into() } else { format!("predictions-{number}.json") };
            write(&name, format!("{:#}\n", evaluation.squad_predictions()))?;
            report["predictions"] = name.into();
        }
        write("scores.json", format!("{:#}\n", json!(reports)))?;
        write("report.html", html_report(&evaluations))?;
        note(format_args!("Wrote the scores, the predictions and {}", folder.join("report.html").display()));
    }
    Ok(Exit::Done)
}

fn breakdown(Evaluation { scores, .. }: &Evaluation) -> String {
    let groups = scores.by_type.iter().chain(&scores.by_answer).chain(&scores.by_length);
    let rows =
        groups.map(|group| format!("  {:12} {:9} {:6.1} {:6.1}\n", group.name, group.questions, group.f1, group.exact));
    let [low, high] = scores.f1_interval;
    format!(
        "{:22} {low} to {high}\n  {:12} questions     F1  exact\n{}",
        "f1, 95% interval",
        "",
        rows.collect::<String>()
    )
}

fn side_by_side(evaluations: &[Evaluation]) -> String {
    let mut sorted: Vec<_> = evaluations.iter().collect();
    sorted.sort_by_key(|evaluation| &evaluation.file);
    let rows = sorted.iter().map(|Evaluation { file, reader, scores, .. }| {
        let [low, high] = scores.f1_interval;
        format!(
            "{:6.1} {low:5.1}–{high:<5.1} {:5.1}  {}, {}\n",
            scores.f1,
            scores.exact,
            Plain(&file.to_string_lossy()),
            Plain(reader)
        )
    });
    format!("\n    F1   interval  exact  file, reader\n{}", rows.collect::<String>())
}
