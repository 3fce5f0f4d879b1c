use std::ops::{Range, RangeInclusive};

use porsa_text::Passage;
use rand::Rng;
use rand::seq::{IndexedRandom, index};

use super::Example;
use crate::Result;
use crate::reading::{Style, Token, Tokenizer};

/// Longer texts are cropped to a number of tokens drawn from here: most of what a context teaches
/// lies near the answer.
const CROP: RangeInclusive<usize> = 96..=256;
/// How often the answer's passage is left out, so that the model learns to find none.
const WITHHELD: f64 = 0.1;

/// A question to learn from. Each epoch draws a different example from it.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub question: String,
    /// `None` if the question has no answer.
    pub source: Option<Source>,
    /// Passages that do not answer it, the likeliest to be retrieved first.
    pub negatives: Vec<Passage>,
}

/// The passage that answers a question.
#[derive(Clone, Debug)]
pub struct Source {
    pub passage: Passage,
    /// The byte range of each accepted answer.
    pub answers: Vec<Range<usize>>,
}

impl Lesson {
    /// `None` if no token holds the answer.
    pub(super) fn draw(
        &self,
        tokenizer: &Tokenizer,
        negatives: usize,
        random: &mut impl Rng,
    ) -> Result<Option<Example>> {
        let question = tokenizer.tokenize(&self.question)?;
        let tokenize = |passage: &Passage| -> Result<_> {
            Ok((
                tokenizer.form().prompt(&question, &tokenizer.tokenize(&passage.heading)?),
                tokenizer.tokenize(&passage.text)?,
            ))
        };
        // A published model is trained as its papers do, on as much of the context as fits.
        let lengths = if tokenizer.form().style == Style::Porsa { CROP } else { usize::MAX..=usize::MAX };
        let mut example = Example { windows: Vec::new(), answer: None };
        let is_withheld = negatives > 0 && !self.negatives.is_empty() && random.random_bool(WITHHELD);
        if let Some(source) = self.source.as_ref().filter(|_| !is_withheld) {
            let (prompt, text) = tokenize(&source.passage)?;
            let Some(answer) = source.answers.choose(random).and_then(|bytes| covering(&text, bytes)) else {
                return Ok(None);
            };
            if answer.len() > prompt.room() {
                return Ok(None);
            }
            let kept = crop(text.len(), Some(&answer), prompt.room(), &lengths, random);
            let window = prompt.window(&text[kept.clone()]);
            example.answer = Some([answer.start, answer.end - 1].map(|token| window.text_start() + token - kept.start));
            example.windows.push(window);
        }
        let count = (negatives + 1 - example.windows.len()).min(self.negatives.len());
        let drawn = index::sample_weighted(random, self.negatives.len(), |rank| 1.0 / (rank as f64 + 3.0), count);
        for rank in drawn.expect("the weights are positive") {
            let (prompt, text) = tokenize(&self.negatives[rank])?;
            example.windows.push(prompt.window(&text[crop(text.len(), None, prompt.room(), &lengths, random)]));
        }
        Ok((!example.windows.is_empty()).then_some(example))
    }
}

/// The fewest tokens that cover `bytes` with whole words.
fn covering(text: &[Token], bytes: &Range<usize>) -> Option<Range<usize>> {
    let first = text.iter().position(|token| token.range.end > bytes.start)?;
    let start = text.iter().rposition(|token| token.may_start && token.range.start <= text[first].range.start)?;
    let last = text.iter().rposition(|token| token.range.start < bytes.end)?;
    let end = last + text[last..].iter().position(|token| token.may_end)?;
    (start <= end).then_some(start..end + 1)
}

fn crop(
    tokens: usize,
    answer: Option<&Range<usize>>,
    room: usize,
    lengths: &RangeInclusive<usize>,
    random: &mut impl Rng,
) -> Range<usize> {
    let length = random.random_range(lengths.clone()).max(answer.map_or(0, Range::len)).min(room).min(tokens);
    let (earliest, latest) = answer.map_or((0, tokens), |answer| (answer.end.saturating_sub(length), answer.start));
    let start = random.random_range(earliest..=latest.min(tokens - length));
    start..start + length
}
