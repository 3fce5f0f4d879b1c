//! Sentence ends, in text that often has no space after a full stop.

use std::ops::Range;

const STOPS: [char; 6] = ['.', '!', '?', '؟', '؛', '…'];
const CLOSERS: [char; 5] = ['»', '"', '”', ')', ']'];

/// The byte ranges of the sentences of `text`, without the white space round them.
pub fn split(text: &str) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let (mut start, mut word_length) = (0, 0);
    let mut chars = text.char_indices().peekable();
    while let Some((_, c)) = chars.next() {
        let is_stop = STOPS.contains(&c);
        while is_stop && chars.next_if(|(_, c)| STOPS.contains(c) || CLOSERS.contains(c)).is_some() {}
        let (end, next) = chars.peek().copied().unwrap_or((text.len(), '\n'));
        // A dot also stands in initials, numbers and host names.
        let is_inner_dot = c == '.' && (word_length == 1 || next.is_numeric() || next.is_ascii_alphabetic());
        if c == '\n' || end == text.len() || is_stop && !is_inner_dot {
            sentences.extend(trim(text, start..end));
            start = end;
        }
        word_length = if crate::fold::is_letter(c) || c.is_numeric() { word_length + 1 } else { 0 };
    }
    sentences
}

/// The whole sentences that `span` touches.
pub fn around(text: &str, span: Range<usize>) -> Range<usize> {
    let touched = split(text).into_iter().filter(|s| s.start < span.end && span.start < s.end);
    touched.fold(span.clone(), |all, s| all.start.min(s.start)..all.end.max(s.end))
}

pub(crate) fn trim(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let rest = text[range.clone()].trim_start();
    let start = range.end - rest.len();
    (!rest.is_empty()).then(|| start..start + rest.trim_end().len())
}

#[cfg(test)]
mod tests {
    #[test]
    fn sentences() {
        for (text, expected) in [
            ("باران آمد.مدرسه بسته شد؟ بله", vec!["باران آمد.", "مدرسه بسته شد؟", "بله"]),
            ("رشد ۲.۵ درصد در isna.ir آمد.", vec!["رشد ۲.۵ درصد در isna.ir آمد."]),
            ("گفت «نه.» و رفت\r\n\nم. امید", vec!["گفت «نه.»", "و رفت", "م. امید"]),
        ] {
            let found: Vec<_> = super::split(text).into_iter().map(|range| &text[range]).collect();
            assert_eq!(found, expected);
        }
    }
}
