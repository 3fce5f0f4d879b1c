//! SQuAD 1.1 and 2.0 files.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use crate::{Error, Result};

pub(crate) struct SquadQuestion {
    pub id: String,
    pub question: String,
    pub context: Arc<str>,
    /// Empty if the context has no answer.
    pub answers: Vec<SquadAnswer>,
}

#[derive(Deserialize)]
pub(crate) struct SquadAnswer {
    pub text: String,
    /// In characters.
    answer_start: i64,
}

#[derive(Deserialize)]
struct File {
    data: Vec<Topic>,
}

#[derive(Deserialize)]
struct Topic {
    paragraphs: Vec<Paragraph>,
}

#[derive(Deserialize)]
struct Paragraph {
    context: String,
    qas: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    id: serde_json::Value,
    question: String,
    answers: Vec<SquadAnswer>,
    #[serde(default)]
    is_impossible: bool,
}

impl SquadQuestion {
    pub fn gold(&self) -> Vec<String> {
        self.answers.iter().map(|answer| answer.text.clone()).collect()
    }
}

impl SquadAnswer {
    /// The answer's bytes in `context`. Offsets in real files are often a little off, so this is
    /// the nearest place where the text stands.
    pub fn find(&self, context: &str) -> Option<Range<usize>> {
        let text = Some(self.text.trim()).filter(|text| !text.is_empty())?;
        let stated = context.char_indices().nth(self.answer_start.max(0) as usize).map_or(context.len(), |(at, _)| at);
        let start = context.match_indices(text).map(|(at, _)| at).min_by_key(|at| at.abs_diff(stated))?;
        Some(start..start + text.len())
    }
}

pub(crate) fn read_squad(path: &Path) -> Result<Vec<SquadQuestion>> {
    let file: File = serde_json::from_reader(super::stream::open_text(path)?)
        .map_err(|cause| Error::file(path, format!("it is not a SQuAD file: {cause}")))?;
    let mut questions = Vec::new();
    for Paragraph { context, qas } in file.data.into_iter().flat_map(|topic| topic.paragraphs) {
        let context = Arc::<str>::from(context);
        let numbered = (questions.len() + 1..).zip(qas);
        questions.extend(numbered.map(|(number, Question { id, question, answers, is_impossible })| SquadQuestion {
            id: super::id_text(&id, number),
            question,
            context: context.clone(),
            answers: if is_impossible { Vec::new() } else { answers },
        }));
    }
    if questions.is_empty() { Err(Error::file(path, "it holds no question")) } else { Ok(questions) }
}
