use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use clap::Args;
use indicatif::{HumanCount, ProgressStyle};
use porsa::Engine;
use porsa::importing::{Column, DateOrder, Import, ImportEvent, ImportReport, Preview};

use super::terminal::{Output, Plain, note, progress_bar};
use super::{Exit, render};

/// A file in the wrong format would otherwise fill the screen.
const BAD_RECORDS_SHOWN: u64 = 100;

#[derive(Args)]
pub struct ImportArguments {
    /// Files or folders, plain, gzip or zstd; - is standard input
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: ReadingArguments,
    /// Show how the files would be read, and store nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct ReadingArguments {
    /// The encoding of files that are not UTF-8, such as windows-1256
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The column for id, url, title, published, time, source, category, lead or body; may be repeated
    #[arg(long, value_name = "FIELD=NAME")]
    column: Vec<Column>,
    /// How to read dates such as 01/02/2024, if the file does not show it
    #[arg(long)]
    date_order: Option<DateOrder>,
}

impl ReadingArguments {
    pub fn import(&self, paths: &[PathBuf]) -> Import {
        let mut import = Import::of(paths);
        (import.encoding, import.columns, import.date_order) =
            (self.encoding.clone(), self.column.clone(), self.date_order);
        import
    }
}

pub fn import(engine: &Engine, arguments: &ImportArguments, out: Output) -> Result<Exit> {
    let mut import = arguments.reading.import(&arguments.paths);
    import.is_dry_run = arguments.dry_run;
    let report = with_progress(engine, &import)?;
    out.print(&report, |report| describe(report, import.is_dry_run))?;
    Ok(if report.failed_files > 0 { Exit::Failed } else { Exit::Done })
}

pub fn with_progress(engine: &Engine, import: &Import) -> Result<ImportReport> {
    let bar = progress_bar("").with_style(ProgressStyle::with_template("Read {human_pos} articles{msg}")?);
    let bad_records = Mutex::new((PathBuf::new(), 0));
    let report = engine.import(import, &|event| match event {
        ImportEvent::Read => bar.inc(1),
        ImportEvent::Indexed { done, total } => {
            bar.set_message(format!(", {} left to index", HumanCount(total - done)))
        }
        ImportEvent::BadRecord { path, place, reason } => {
            let (file, count) = &mut *bad_records.lock().unwrap_or_else(PoisonError::into_inner);
            (*count, *file) = (if file == path { *count + 1 } else { 1 }, path.to_owned());
            if *count <= BAD_RECORDS_SHOWN {
                bar.suspend(|| note(format_args!("{}:{place}: {reason}", path.display())));
            } else if *count == BAD_RECORDS_SHOWN + 1 {
                bar.suspend(|| note(format_args!("{}: further bad records are counted and not shown", path.display())));
            }
        }
        ImportEvent::BadFile(error) => bar.suspend(|| note(format_args!("porsa: {error}"))),
        _ => {}
    });
    Ok(report?)
}

fn describe(report: &ImportReport, is_dry_run: bool) -> String {
    let ImportReport { read, changes, skipped, .. } = report;
    let mut lines: Vec<_> = report.previews.iter().map(preview).collect();
    lines.push(match is_dry_run {
        true => format!("{read} articles would be imported, and {skipped} skipped. Nothing was stored."),
        false => format!(
            "{} added, {} updated, {} unchanged, {skipped} skipped",
            changes.added, changes.updated, changes.unchanged
        ),
    });
    lines.extend(report.skipped_because.iter().map(|(reason, count)| format!("  {count} skipped: {}", Plain(reason))));
    let remarks = [
        (report.unread_dates, "with a date that could not be read"),
        (changes.removed_before, "had been removed, and are back"),
        (report.ids_taken, "had the number of another story as their id, and got an id of their own"),
        (report.other_files, "files of other kinds were passed over"),
        (report.failed_files, "files failed"),
    ];
    lines.extend(remarks.iter().filter(|(count, _)| *count > 0).map(|(count, remark)| format!("  {count} {remark}")));
    lines.join("\n")
}

fn preview(Preview { file, format, columns, unused_columns, first, .. }: &Preview) -> String {
    let mut lines = vec![format!("{}: {format}", Plain(file))];
    lines.extend(columns.iter().map(|(field, name)| format!("  {:10} from {}", field.name(), Plain(name))));
    if !unused_columns.is_empty() {
        lines.push(format!("  not used: {}", Plain(&unused_columns.join(", "))));
    }
    format!("{}\nThe first article begins:\n{}", lines.join("\n"), render::article(first))
}
