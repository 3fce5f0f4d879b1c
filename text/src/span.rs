//! Where a span may begin and end. Offsets are in bytes.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::fold::{ZWNJ, is_letter};

const PAIRS: [(char, char); 4] = [('«', '»'), ('(', ')'), ('“', '”'), ('"', '"')];
/// Marks that stand between the digits of one number.
const IN_NUMBER: [char; 6] = ['.', ',', '/', ':', '٫', '٬'];

/// Whether a span may begin or end at `at`: not within a word, across a half-space, or within a
/// number such as `۱۰٬۷۸۰`.
pub fn is_word_edge(text: &str, at: usize) -> bool {
    let mut before = text[..at].chars().rev().take(8).filter(|c| !is_joiner(*c));
    let mut after = text[at..].chars().take(8).filter(|c| !is_joiner(*c));
    let (Some(left), Some(right)) = (before.next(), after.next()) else { return true };
    let within_number = |digit: char, mark: char, beyond: Option<char>| {
        digit.is_numeric() && IN_NUMBER.contains(&mark) && beyond.is_some_and(char::is_numeric)
    };
    !(is_in_word(left) && is_in_word(right)
        || within_number(left, right, after.next())
        || within_number(right, left, before.next()))
}

/// `span` without loose punctuation at its ends, and with any quote or bracket that it opens or
/// closes made whole. `None` if it holds no word.
pub fn tidy(text: &str, span: Range<usize>) -> Option<Range<usize>> {
    let is_loose = |c: char| !is_in_word(c) && !['%', '٪', '$', '€', '+', '°'].contains(&c);
    let rest = text[span.clone()].trim_start_matches(is_loose);
    let mut start = span.end - rest.len();
    let mut end = start + rest.trim_end_matches(is_loose).len();
    if !text[start..end].contains(char::is_alphanumeric) {
        return None;
    }
    // A minus sign changes the number's meaning.
    if rest.starts_with(char::is_numeric) {
        start = text[span.start..start].strip_suffix(['-', '\u{2212}']).map_or(start, |s| span.start + s.len());
    }
    for (open, close) in PAIRS {
        let count = |mark| text[start..end].matches(mark).count();
        let (opened, closed) = (count(open), count(close));
        let is_odd = open == close && opened % 2 == 1;
        if (opened > closed || is_odd) && text[end..].starts_with(close) {
            end += close.len_utf8();
        } else if (closed > opened || is_odd) && text[..start].ends_with(open) {
            start -= open.len_utf8();
        }
    }
    Some(start..end)
}

fn is_in_word(c: char) -> bool {
    is_letter(c) || c.is_numeric() || is_combining_mark(c)
}

fn is_joiner(c: char) -> bool {
    matches!(c, ZWNJ | '\u{200D}'..='\u{200F}' | '\u{AD}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges() {
        for (marked, expected) in [
            ("سیل| آمد", true),
            ("سی|ل", false),
            ("نامه|\u{200C}ها", false),
            ("نامه\u{200C}|ها", false),
            ("نامه|\u{200C} ها", true),
            ("۱۰|٬۷۸۰", false),
            ("2.|5", false),
            ("۱۰|. بعد", true),
        ] {
            assert_eq!(is_word_edge(&marked.replace('|', ""), marked.find('|').unwrap()), expected, "{marked}");
        }
    }

    #[test]
    fn tidies() {
        for (marked, expected) in [
            ("در |«رشت»،| بود", Some("رشت")),
            ("|دانشگاه «گیلان|» بود", Some("دانشگاه «گیلان»")),
            ("|۱۲٪.|", Some("۱۲٪")),
            ("دما |-5 درجه|", Some("-5 درجه")),
            ("نه|، |", None),
        ] {
            let text = marked.replace('|', "");
            let span = marked.find('|').unwrap()..marked.rfind('|').unwrap() - 1;
            assert_eq!(tidy(&text, span).map(|range| &text[range]), expected);
        }
    }
}
