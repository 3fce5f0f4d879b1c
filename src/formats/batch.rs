use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{JsonLines, QueryRow};
use crate::{Query, Result};

/// A row of a batch: JSON Lines with a `question`, and perhaps an `id`, a `context` and options.
#[derive(Debug)]
#[non_exhaustive]
pub struct BatchRow {
    /// Counted from 1.
    pub line: u64,
    pub id: Value,
    /// Its query and any context, or why the row is none.
    pub task: std::result::Result<(Query, Option<String>), String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Id {
    id: Value,
}

impl BatchRow {
    /// Each row as it comes, with `defaults` for what it leaves out. `-` is standard input.
    pub fn read(path: &Path, defaults: Query) -> Result<impl Iterator<Item = Result<Self>> + Send + use<>> {
        Ok(JsonLines::open(path)?.map(move |line| {
            let line = line?;
            let task = line.parse().map(|row: QueryRow| (row.query(&defaults), row.context));
            Ok(Self { line: line.number, id: line.parse::<Id>().unwrap_or_default().id, task })
        }))
    }
}
