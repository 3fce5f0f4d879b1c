use std::path::{Path, PathBuf};

use porsa_index::{Archive, Changes, Writer};
use porsa_text::Date;
use serde::Serialize;
use walkdir::WalkDir;

use crate::formats::{ArticleRow, JsonLines};
use crate::{Error, Result};

/// The files of a folder that are imported, with or without `.gz` after these.
const EXTENSIONS: [&str; 2] = [".jsonl", ".ndjson"];

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ImportReport {
    #[serde(flatten)]
    pub changes: Changes,
    /// Lines that held no article.
    pub skipped: u64,
    /// Articles kept without a date, because theirs could not be read.
    pub unread_dates: u64,
    /// Files and folders that gave no article, or could not be read to the end.
    pub failed_files: u64,
}

#[non_exhaustive]
pub enum ImportEvent<'a> {
    /// Another article was read.
    Read,
    Indexed {
        done: u64,
        total: u64,
    },
    BadLine {
        path: &'a Path,
        line: u64,
        reason: &'a str,
    },
    BadFile(&'a Error),
}

struct Import<'a> {
    writer: Writer<'a>,
    report: ImportReport,
    listener: &'a dyn Fn(ImportEvent),
}

pub(crate) fn import_files(
    archive: &Archive,
    paths: &[PathBuf],
    listener: &dyn Fn(ImportEvent),
) -> Result<ImportReport> {
    let mut import = Import { writer: archive.writer(), report: ImportReport::default(), listener };
    for file in paths.iter().flat_map(|path| files_in(path)) {
        match file.and_then(|file| import.file(&file)) {
            Err(error @ Error::File { .. }) => {
                import.report.failed_files += 1;
                listener(ImportEvent::BadFile(&error));
            }
            other => other?,
        }
    }
    Ok(ImportReport { changes: import.writer.finish()?, ..import.report })
}

impl Import<'_> {
    fn file(&mut self, path: &Path) -> Result<()> {
        let (mut has_article, now) = (false, Date::now());
        for line in JsonLines::open(path)? {
            let line = line?;
            let complain = |reason: &str| (self.listener)(ImportEvent::BadLine { path, line: line.number, reason });
            match line.parse().and_then(|row: ArticleRow| row.into_history(now)) {
                Ok((history, unread_date)) => {
                    if let Some(error) = unread_date {
                        self.report.unread_dates += 1;
                        complain(&format!("kept without a date: {error}"));
                    }
                    self.writer.add(history)?;
                    has_article = true;
                    (self.listener)(ImportEvent::Read);
                }
                Err(reason) => {
                    self.report.skipped += 1;
                    complain(&format!("skipped: {reason}"));
                }
            }
        }
        let expected = "it holds no article; porsa reads JSON Lines in UTF-8, an object with a \"body\" on each line";
        if has_article { Ok(()) } else { Err(Error::file(path, expected)) }
    }
}

fn files_in(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let name = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let visible = entries.filter_entry(|entry| entry.depth() == 0 || !name(entry).starts_with('.'));
    let files = visible.filter_map(|entry| match entry {
        Ok(entry) => {
            let is_known = EXTENSIONS.iter().any(|extension| name(&entry).trim_end_matches(".gz").ends_with(extension));
            (is_known && entry.file_type().is_file()).then(|| Ok(entry.into_path()))
        }
        Err(cause) => Some(Err(Error::file(path, cause))),
    });
    let files: Vec<_> = files.collect();
    if files.is_empty() { vec![Err(Error::file(path, "it holds no .jsonl or .jsonl.gz file"))] } else { files }
}
