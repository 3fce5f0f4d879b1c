//! JSON Lines in, and one JSON line out for each row, in order.

use std::path::Path;
use std::sync::mpsc;

use anyhow::{Result, ensure};
use porsa::Query;
use porsa::formats::{JsonLines, Line, QueryRow};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Exit;
use super::terminal::{note, print_json};

pub struct Row {
    pub query: Query,
    pub context: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Id {
    id: Value,
}

/// Gives `work` up to `at_once` rows at a time, but never waits for rows that have not come: the
/// writer may be waiting for an answer. A bad row gets an `error`, and the rest go on.
pub fn run(
    path: &Path,
    defaults: &Query,
    at_once: usize,
    work: impl Fn(&[Row]) -> Result<Vec<porsa::Result<Value>>>,
) -> Result<Exit> {
    let (mut lines, (sender, receiver)) = (JsonLines::open(path)?, mpsc::sync_channel(at_once));
    std::thread::spawn(move || lines.try_for_each(|line| sender.send(line).ok()));
    let mut has_result = false;
    while let Ok(first) = receiver.recv() {
        let lines =
            std::iter::once(first).chain(receiver.try_iter()).take(at_once).collect::<porsa::Result<Vec<Line>>>()?;
        let mut rows = Vec::new();
        let mut keep = |row: QueryRow| rows.push(Row { query: row.query(defaults), context: row.context });
        let parsed: Vec<_> = lines.iter().map(|line| line.parse().map(&mut keep)).collect();
        let mut results = work(&rows)?.into_iter();
        for (line, parsed) in lines.iter().zip(parsed) {
            let result = match parsed.map(|()| results.next().expect("a result for each row")) {
                Ok(Err(porsa::Error::Invalid(reason))) | Err(reason) => {
                    note(format_args!("{}:{}: {reason}", path.display(), line.number));
                    json!({"error": reason})
                }
                Ok(result) => result.inspect(|_| has_result = true)?,
            };
            print_json(&with_id(line.parse::<Id>().unwrap_or_default().id, result))?;
        }
    }
    ensure!(has_result, "{}: it holds no question that can be asked", path.display());
    Ok(Exit::Done)
}

/// `result` with `id` as its first key.
pub fn with_id(id: Value, mut result: Value) -> Value {
    if let Some(keys) = result.as_object_mut() {
        keys.shift_insert(0, "id".into(), id);
    }
    result
}
