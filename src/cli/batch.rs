//! JSON Lines in, and one JSON line out for each row, in order.

use std::path::Path;
use std::sync::mpsc;

use anyhow::{Result, ensure};
use porsa::{BatchRow, Query};
use serde_json::{Value, json};

use super::Exit;
use super::terminal::{note, print_json};

/// Gives `work` up to `at_once` rows at a time, but never waits for rows that have not come: the
/// writer may be waiting for an answer. A bad row gets an `error`, and the rest go on.
pub fn run(
    path: &Path,
    defaults: &Query,
    at_once: usize,
    work: impl Fn(&[&(Query, Option<String>)]) -> Result<Vec<porsa::Result<Value>>>,
) -> Result<Exit> {
    let (mut rows, (sender, receiver)) = (BatchRow::read(path, defaults.clone())?, mpsc::sync_channel(at_once));
    std::thread::spawn(move || rows.try_for_each(|row| sender.send(row).ok()));
    let mut has_result = false;
    while let Ok(first) = receiver.recv() {
        let rows =
            std::iter::once(first).chain(receiver.try_iter()).take(at_once).collect::<porsa::Result<Vec<_>>>()?;
        let mut results = work(&rows.iter().flat_map(|row| &row.task).collect::<Vec<_>>())?.into_iter();
        for BatchRow { line, id, task, .. } in rows {
            let result = match task.map(|_| results.next().expect("a result for each row")) {
                Ok(Err(porsa::Error::Invalid(reason))) | Err(reason) => {
                    note(format_args!("{}:{line}: {reason}", path.display()));
                    json!({"error": reason})
                }
                Ok(result) => result.inspect(|_| has_result = true)?,
            };
            print_json(&with_id(id, result))?;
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
