use std::cell::Cell;
use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::ProgressStyle;
use porsa::{Engine, ImportEvent, ImportReport};

use super::terminal::{Output, follow, note, print_json, progress_bar};
use super::{Exit, render};

/// A file in the wrong format would otherwise fill the screen.
const BAD_LINES_SHOWN: u64 = 100;

pub fn import(engine: &Engine, paths: &[PathBuf], out: Output) -> Result<Exit> {
    let report = import_with_progress(engine, paths)?;
    out.print(&report, |ImportReport { changes, skipped, unread_dates, .. }| {
        let dates = if *unread_dates > 0 {
            format!("; {unread_dates} with a date that could not be read")
        } else {
            String::new()
        };
        format!(
            "{} added, {} updated, {} unchanged, {skipped} skipped{dates}",
            changes.added, changes.updated, changes.unchanged
        )
    })?;
    Ok(if report.failed_files > 0 { Exit::Failed } else { Exit::Done })
}

pub fn import_with_progress(engine: &Engine, paths: &[PathBuf]) -> Result<ImportReport> {
    let bar = progress_bar("Indexing");
    let indexing = bar.style();
    bar.set_style(ProgressStyle::with_template("Reading {human_pos} articles")?);
    let bad_lines = Cell::new((PathBuf::new(), 0));
    let report = engine.import(paths, &|event| match event {
        ImportEvent::Read => bar.inc(1),
        ImportEvent::Indexed { done, total } => {
            bar.set_style(indexing.clone());
            follow(&bar)(done, total);
        }
        ImportEvent::BadLine { path, line, reason } => {
            let (file, count) = bad_lines.take();
            let count = if file == path { count + 1 } else { 1 };
            bad_lines.set((path.to_owned(), count));
            if count <= BAD_LINES_SHOWN {
                bar.suspend(|| note(format_args!("{}:{line}: {reason}", path.display())));
            } else if count == BAD_LINES_SHOWN + 1 {
                bar.suspend(|| note(format_args!("{}: further bad lines are counted and not shown", path.display())));
            }
        }
        ImportEvent::BadFile(error) => bar.suspend(|| note(format_args!("porsa: {error}"))),
        _ => {}
    });
    Ok(report?)
}

pub fn export(engine: &Engine) -> Result<Exit> {
    for history in engine.articles()? {
        let history = history?;
        if history.earlier.is_empty() { print_json(&history.current.article) } else { print_json(&history) }?;
    }
    Ok(Exit::Done)
}

pub fn index(engine: &Engine, rebuild: bool, out: Output) -> Result<Exit> {
    engine.index(rebuild, &follow(&progress_bar("Indexing")))?;
    status(engine, out)
}

pub fn show(engine: &Engine, id: &str, out: Output) -> Result<Exit> {
    let history =
        engine.article(id)?.with_context(|| format!("the archive has no article {id:?}; `porsa search` gives ids"))?;
    out.print(&history, render::history)?;
    Ok(Exit::Done)
}

pub fn status(engine: &Engine, out: Output) -> Result<Exit> {
    out.print(&engine.status()?, render::status)?;
    Ok(Exit::Done)
}
