use serde_json::{Value, json};

use super::Annotations;
use super::database::{Passage, Question};
use super::validation::Trial;
use crate::{Error, Result};

impl Annotations {
    /// SQuAD 2.0, without rejected questions, nor the unchecked ones of those who failed their trial.
    pub fn export(&self, is_accepted_only: bool) -> Result<Value> {
        let failed: Vec<_> =
            self.standings()?.into_iter().filter(|one| one.trial == Trial::Failed).map(|one| one.name).collect();
        let connection = self.connection();
        let mut select = connection.prepare("SELECT * FROM questions ORDER BY passage, number")?;
        let mut questions = select.query_map([], Question::of_row)?.collect::<rusqlite::Result<Vec<_>>>()?;
        questions.retain(|one| one.accepted.unwrap_or(!is_accepted_only && !failed.contains(&one.participant)));
        if questions.is_empty() {
            return Err(Error::Invalid("there is no question to export yet".into()));
        }
        let topics = questions.chunk_by(|a, b| a.passage() == b.passage()).map(|questions| {
            let Passage { title, text, .. } = Passage::numbered(&connection, questions[0].passage())?;
            let entries = questions.iter().map(|Question { number, question, answer, .. }| {
                let answers = answer.iter().map(|(start, end)| {
                    json!({"text": text.chars().take(*end as usize).skip(*start as usize).collect::<String>(), "answer_start": start})
                });
                json!({"id": number.to_string(), "question": question, "answers": answers.collect::<Vec<_>>(), "is_impossible": answer.is_none()})
            });
            Ok(json!({"title": title, "paragraphs": [{"context": text, "qas": entries.collect::<Vec<_>>()}]}))
        });
        Ok(json!({"version": "v2.0", "data": topics.collect::<Result<Vec<_>>>()?}))
    }
}
