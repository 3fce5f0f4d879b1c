//! Files of questions, and the streams that every file is read through.

mod json_lines;
mod questions;
mod squad;
pub(crate) mod stream;

pub use json_lines::{JsonLines, Line};
pub use questions::QueryRow;
pub(crate) use questions::{LabelledQuestion, read_questions};
pub(crate) use squad::{SquadQuestion, read_squad};

/// A question's id as text. With none, it is the question's `number` in its file.
pub(crate) fn id_text(id: &serde_json::Value, number: usize) -> String {
    if id.is_null() { number.to_string() } else { id.as_str().map_or_else(|| id.to_string(), str::to_owned) }
}
