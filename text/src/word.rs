//! Words with their places, for reading numbers and dates.

use std::ops::Range;

use crate::fold;

/// A run of letters, a number with its inner marks, or one other mark. `text` is folded.
pub(crate) struct Word {
    pub text: String,
    pub range: Range<usize>,
}

pub(crate) fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::<Word>::new();
    let mut letters =
        text.char_indices().filter_map(|(at, c)| Some((at..at + c.len_utf8(), fold::letter(c)?))).peekable();
    let mut before = ' ';
    while let Some((range, c)) = letters.next() {
        let is_before_digit = letters.peek().is_some_and(|(_, next)| next.is_ascii_digit());
        let is_in_number = before.is_ascii_digit() && (c.is_ascii_digit() || is_before_digit && ".,/-٫٬،".contains(c));
        match words.last_mut() {
            Some(word) if is_in_number || fold::is_letter(before) && fold::is_letter(c) => {
                word.text.push(c);
                word.range.end = range.end;
            }
            _ if c.is_whitespace() || c == fold::ZWNJ => {}
            _ => words.push(Word { text: c.into(), range }),
        }
        before = if is_in_number { '0' } else { c };
    }
    words
}

/// The first word's text, or nothing.
pub(crate) fn first(words: &[Word]) -> &str {
    words.first().map_or("", |word| &word.text)
}

/// What follows the first word, if that is one of `choices`.
pub(crate) fn after<'a>(words: &'a [Word], choices: &[&str]) -> Option<&'a [Word]> {
    choices.contains(&first(words)).then(|| &words[1..])
}
