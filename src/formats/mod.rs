//! Files of questions, and the streams that every file is read through.

mod batch;
mod json_lines;
mod questions;
mod squad;
pub(crate) mod stream;

pub use batch::BatchRow;
pub(crate) use json_lines::JsonLines;
pub(crate) use questions::{LabelledQuestion, QueryRow, read_questions};
pub(crate) use squad::{SquadQuestion, read_squad};

/// A question's id as text. With none, it is the question's `number` in its file.
pub(crate) fn id_text(id: &serde_json::Value, number: usize) -> String {
    if id.is_null() { number.to_string() } else { id.as_str().map_or_else(|| id.to_string(), str::to_owned) }
}
