use std::collections::HashSet;
use std::sync::Arc;

use porsa_text::Passage;
use porsa_text::question::asking_part;
use rayon::prelude::*;

use super::spans::best_spans;
use super::{Span, Tokenizer, Window};
use crate::encoder::{Encoder, Logits};
use crate::{Error, Result};

/// Ranks and reads passages in one pass.
pub struct Model {
    tokenizer: Arc<Tokenizer>,
    encoder: Box<dyn Encoder>,
}

/// A question and the passages to read for it.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub question: &'a str,
    pub passages: &'a [Passage],
}

/// What the model made of one passage.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The logit that the passage answers the question.
    pub relevance: f32,
    /// Best first.
    pub spans: Vec<Span>,
    /// How many tokens the encoder read.
    pub tokens: usize,
}

impl Reading {
    /// Takes a reader's spans, and gives them this reading's relevance.
    pub fn take_spans_of(&mut self, read: Self) {
        let relevance = self.relevance;
        let adopt = |span: Span| Span { score: span.score - span.relevance + relevance, relevance, ..span };
        self.spans = read.spans.into_iter().map(adopt).collect();
        self.spans.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.tokens += read.tokens;
    }
}

impl Model {
    pub(crate) fn new(tokenizer: Arc<Tokenizer>, encoder: Box<dyn Encoder>) -> Self {
        Self { tokenizer, encoder }
    }

    /// A reading for each passage of each task. All their windows go to the device together.
    pub fn read(&self, tasks: &[Task]) -> Result<Vec<Vec<Reading>>> {
        let windows = tasks.par_iter().map(|task| self.windows(task)).collect::<Result<Vec<_>>>()?;
        let ids: Vec<_> = windows.iter().flatten().flatten().map(|window| &window.ids[..]).collect();
        let logits = self.encoder.encode(&ids)?;
        if !logits.iter().all(Logits::is_finite) {
            return Err(Error::NotFinite);
        }
        let mut logits = logits.into_iter();
        let mut read = |(passage, windows): (&Passage, &Vec<Window>)| {
            let mut reading = Reading { relevance: f32::NEG_INFINITY, spans: Vec::new(), tokens: 0 };
            for (window, logits) in windows.iter().zip(logits.by_ref()) {
                reading.relevance = reading.relevance.max(logits.relevance);
                reading.spans.extend(best_spans(&passage.text, window, &logits));
                reading.tokens += window.ids.len();
            }
            reading.spans.sort_by(|a, b| b.score.total_cmp(&a.score));
            let mut seen = HashSet::new();
            reading.spans.retain(|span| seen.insert(span.range.clone()));
            reading
        };
        Ok(tasks
            .iter()
            .zip(&windows)
            .map(|(task, windows)| task.passages.iter().zip(windows).map(&mut read).collect())
            .collect())
    }

    fn windows(&self, task: &Task) -> Result<Vec<Vec<Window>>> {
        // Given a long background too, the model loses most of its accuracy.
        let question = self.tokenizer.tokenize(&task.question[asking_part(task.question)])?;
        let windows = task.passages.par_iter().map(|passage| {
            let prompt = self.tokenizer.form().prompt(&question, &self.tokenizer.tokenize(&passage.heading)?);
            Ok(prompt.windows(&self.tokenizer.tokenize(&passage.text)?))
        });
        windows.collect()
    }
}
