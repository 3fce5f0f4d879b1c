use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use porsa_index::Changes;
use porsa_text::Article;
use serde::Serialize;

use super::Field;
use crate::Error;

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ImportReport {
    /// How many articles the files gave.
    pub read: u64,
    #[serde(flatten)]
    pub changes: Changes,
    /// Records that held no article.
    pub skipped: u64,
    pub skipped_because: BTreeMap<String, u64>,
    /// Articles kept without a date, because theirs could not be read.
    pub unread_dates: u64,
    /// Articles whose number was already the id of another story, and which are kept under a key of their own.
    pub ids_taken: u64,
    /// Files and folders that gave no article, or could not be read to the end.
    pub failed_files: u64,
    /// Files in folders whose extension is of no known format.
    pub other_files: u64,
    /// Of a dry run: how the first files would be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub previews: Vec<Preview>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Preview {
    pub file: String,
    pub format: &'static str,
    pub columns: BTreeMap<Field, String>,
    pub unused_columns: Vec<String>,
    /// With only the opening of its body.
    pub first: Article,
}

#[non_exhaustive]
pub enum ImportEvent<'a> {
    /// Another article was read.
    Read,
    Indexed {
        done: u64,
        total: u64,
    },
    /// `place` is a line or a row, or else counts the records.
    BadRecord {
        path: &'a Path,
        place: u64,
        reason: &'a str,
    },
    BadFile(&'a Error),
}

/// How to read the files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Import {
    pub paths: Vec<PathBuf>,
    /// Such as `windows-1256`. UTF-8 if `None`.
    pub encoding: Option<String>,
    pub columns: Vec<super::Column>,
    pub date_order: Option<super::DateOrder>,
    /// Reads the files and stores nothing.
    pub is_dry_run: bool,
}

impl Import {
    pub fn of(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

impl ImportReport {
    pub(super) fn skip(&mut self, reason: &str) {
        // What follows a colon is particular to the record.
        let kind = reason.split(": ").next().unwrap_or_default();
        self.skipped += 1;
        *self.skipped_because.entry(kind.into()).or_default() += 1;
    }
}
