//! Articles from files as people keep them. A reader turns its format into records, and one path
//! leads from any record to the archive.

mod columns;
mod dates;
mod files;
mod intake;
mod markup;
mod readers;
mod record;
mod report;

use encoding_rs::Encoding;
use porsa_index::{History, Writer};
use serde_json::{Value, json};

use crate::{Engine, Error, Result};
pub use columns::{Column, Field};
pub use dates::DateOrder;
use intake::Intake;
pub use report::{Import, ImportEvent, ImportReport, Preview};

pub type Listener<'a> = &'a (dyn Fn(ImportEvent) + Sync);

impl Engine {
    /// Adds files, or folders of them. Bad records and files go to `listener`, and the rest is kept.
    pub fn import(&self, import: &Import, listener: Listener) -> Result<ImportReport> {
        let unknown = |label| Error::Invalid(format!("{label:?} is no encoding; try utf-8, windows-1256 or utf-16le"));
        let named =
            |label: &String| Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| unknown(label.clone()));
        let encoding = import.encoding.as_ref().map(named).transpose()?;
        let settings = readers::Settings { encoding, columns: &import.columns, profiles: self.profiles()? };
        let mut report = ImportReport::default();
        if import.is_dry_run {
            return read_all(import, &settings, None, &mut report, listener).map(|()| report);
        }
        let progress = |done, total| listener(ImportEvent::Indexed { done, total });
        let changes =
            self.write(true, &progress, |writer| read_all(import, &settings, Some(writer), &mut report, listener))?;
        Ok(ImportReport { changes, ..report })
    }
}

/// An article as a line that [`Engine::import`] reads back whole.
pub fn exported(history: &History) -> Value {
    let mut line = if history.earlier.is_empty() { json!(history.current.article) } else { json!(history) };
    if markup::is_html(&history.current.article.body) {
        line["verbatim"] = true.into();
    }
    line
}

fn read_all(
    import: &Import,
    settings: &readers::Settings,
    mut writer: Option<&mut Writer>,
    report: &mut ImportReport,
    listener: Listener,
) -> Result<()> {
    for root in &import.paths {
        let (read, failed) = (report.read, report.failed_files);
        for input in files::inputs(root) {
            let outcome = input.and_then(|input| {
                if !input.is_wanted() {
                    report.other_files += 1;
                    return Ok(());
                }
                let mut intake = Intake::new(import, &input, writer.as_deref_mut(), report, listener);
                let outcome = readers::read(&input, settings, &mut intake);
                intake.finish(outcome)
            });
            match outcome {
                Err(error @ Error::File { .. }) => fail(report, &error, listener),
                other => other?,
            }
        }
        if (read, failed) == (report.read, report.failed_files) {
            fail(report, &Error::file(root, "it holds no article in a format that porsa reads"), listener);
        }
    }
    Ok(())
}

fn fail(report: &mut ImportReport, error: &Error, listener: Listener) {
    report.failed_files += 1;
    listener(ImportEvent::BadFile(error));
}
