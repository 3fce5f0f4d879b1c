use serde::{Deserialize, Serialize};

use super::Token;

/// The most tokens that porsa's own model reads at once, and that a published one does.
const LONGEST: usize = 320;
const LONGEST_PUBLISHED: usize = 384;
/// Tokens that consecutive windows share. It exceeds the longest span, so some window holds each whole.
const OVERLAP: usize = 80;

/// How a model was taught to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Style {
    /// Spans of whole words, against a "no answer" of zero.
    Porsa,
    /// Spans of any tokens, against the first token, in windows of at most so many.
    Published { positions: usize },
}

/// How a model's windows are put together.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Form {
    pub style: Style,
    opener: u32,
    pub separator: u32,
    /// How many separators follow the question.
    separators: usize,
}

/// What comes before the text in each window, such as `<s> question </s></s> heading </s>`.
pub struct Prompt {
    ids: Vec<u32>,
    form: Form,
}

/// A prompt and a stretch of a passage's text. Only that stretch can hold a span.
pub struct Window {
    pub ids: Vec<u32>,
    pub text: Vec<Token>,
    pub is_published: bool,
}

impl Form {
    pub fn new(style: Style, id_of: impl Fn(&str) -> Option<u32>) -> Result<Self, &'static str> {
        let with = |opener, separator, separators| {
            Some(Self { style, opener: id_of(opener)?, separator: id_of(separator)?, separators })
        };
        with("[CLS]", "[SEP]", 1)
            .or_else(|| with("<s>", "</s>", 2))
            .ok_or("it has neither [CLS] and [SEP] nor <s> and </s>")
    }

    fn longest(self) -> usize {
        match self.style {
            Style::Porsa => LONGEST,
            Style::Published { positions } => positions.min(LONGEST_PUBLISHED),
        }
    }

    pub fn prompt(self, question: &[Token], heading: &[Token]) -> Prompt {
        let (longest_question, longest_heading) = (self.longest() * 3 / 10, self.longest() * 3 / 20);
        let mut ids = vec![self.opener];
        // A long question has its background first and asks last.
        ids.extend(question[question.len().saturating_sub(longest_question)..].iter().map(|token| token.id));
        ids.extend(std::iter::repeat_n(self.separator, self.separators));
        ids.extend(heading.iter().take(longest_heading).map(|token| token.id));
        ids.extend((self.style == Style::Porsa && !heading.is_empty()).then_some(self.separator));
        Prompt { ids, form: self }
    }
}

impl Prompt {
    /// How many tokens of text fit in a window.
    pub fn room(&self) -> usize {
        self.form.longest() - self.ids.len() - 1
    }

    pub fn window(&self, text: &[Token]) -> Window {
        let ids = self.ids.iter().copied().chain(text.iter().map(|token| token.id)).chain([self.form.separator]);
        Window { ids: ids.collect(), text: text.to_vec(), is_published: self.form.style != Style::Porsa }
    }

    /// Overlapping windows that cover `text`.
    pub fn windows(&self, text: &[Token]) -> Vec<Window> {
        let overlap = OVERLAP.min(self.room() / 2);
        let starts = (0..text.len().saturating_sub(overlap).max(1)).step_by(self.room() - overlap);
        starts.map(|start| self.window(&text[start..text.len().min(start + self.room())])).collect()
    }
}

impl Window {
    /// Where `text` begins in `ids`.
    pub fn text_start(&self) -> usize {
        self.ids.len() - 1 - self.text.len()
    }

    /// The places in `ids` where a span may start (`side` 0) or end (`side` 1).
    pub fn edges(&self, side: usize) -> impl Iterator<Item = usize> + Clone {
        let places = (self.text_start()..).zip(&self.text);
        places.filter(move |(_, token)| [token.may_start, token.may_end][side]).map(|(place, _)| place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reading::spans::LONGEST_SPAN;
    use crate::testing::{form, tokens};

    #[test]
    fn every_span_is_whole_in_some_window() {
        for (question, length) in [(5, 1), (5, 263), (5, 264), (5, 1000), (400, 700)] {
            let windows = form(Style::Porsa).prompt(&tokens(question), &tokens(60)).windows(&tokens(length));
            assert!(windows.iter().all(|window| window.ids.len() <= LONGEST));
            for start in 0..length {
                let end = length.min(start + LONGEST_SPAN);
                assert!(
                    windows.iter().any(|w| w.text[0].range.start <= start && end <= w.text.last().unwrap().range.end)
                );
            }
        }
    }
}
