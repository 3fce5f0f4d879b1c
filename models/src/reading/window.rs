use super::Token;

/// The most tokens that the encoder reads at once.
const LONGEST: usize = 320;
const LONGEST_QUESTION: usize = 96;
const LONGEST_HEADING: usize = 48;
/// Tokens that consecutive windows share. It exceeds the longest span, so some window holds each whole.
const OVERLAP: usize = 80;
const OPENER: u32 = 0;
const SEPARATOR: u32 = 2;

/// What comes before the text in each window: `<s> question </s></s> heading </s>`.
pub struct Prompt(Vec<u32>);

/// A prompt and a stretch of a passage's text. Only that stretch can hold a span.
pub struct Window {
    pub ids: Vec<u32>,
    pub text: Vec<Token>,
}

impl Prompt {
    pub fn new(question: &[Token], heading: &[Token]) -> Self {
        let mut ids = vec![OPENER];
        // A long question has its background first and asks last.
        ids.extend(question[question.len().saturating_sub(LONGEST_QUESTION)..].iter().map(|token| token.id));
        ids.extend([SEPARATOR, SEPARATOR]);
        if !heading.is_empty() {
            ids.extend(heading.iter().take(LONGEST_HEADING).map(|token| token.id).chain([SEPARATOR]));
        }
        Self(ids)
    }

    /// How many tokens of text fit in a window.
    pub fn room(&self) -> usize {
        LONGEST - self.0.len() - 1
    }

    pub fn window(&self, text: &[Token]) -> Window {
        let ids = self.0.iter().copied().chain(text.iter().map(|token| token.id)).chain([SEPARATOR]);
        Window { ids: ids.collect(), text: text.to_vec() }
    }

    /// Overlapping windows that cover `text`.
    pub fn windows(&self, text: &[Token]) -> Vec<Window> {
        let starts = (0..text.len().saturating_sub(OVERLAP).max(1)).step_by(self.room() - OVERLAP);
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
        places.filter(move |(_, token)| [token.starts_word, token.ends_word][side]).map(|(place, _)| place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reading::spans::LONGEST_SPAN;
    use crate::testing::tokens;

    #[test]
    fn every_span_is_whole_in_some_window() {
        for (question, length) in [(5, 1), (5, 263), (5, 264), (5, 1000), (400, 700)] {
            let windows = Prompt::new(&tokens(question), &tokens(60)).windows(&tokens(length));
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
