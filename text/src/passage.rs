use std::ops::Range;

use crate::sentence;

/// The most characters in a passage.
const LONGEST: usize = 600;
/// A passage with this many characters takes no further paragraph.
const ENOUGH: usize = 300;

/// What the model reads: a part of an article's body, under the article's heading.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Passage {
    pub heading: String,
    pub text: String,
}

/// Cuts `body` into passages, at paragraph ends where it can and else at sentence ends, and gives
/// their byte ranges.
pub fn cut_passages(body: &str) -> Vec<Range<usize>> {
    let mut passages: Vec<(Range<usize>, usize)> = Vec::new();
    let mut line_start = 0;
    for line in body.split_inclusive('\n') {
        let paragraph = sentence::trim(body, line_start..line_start + line.len());
        line_start += line.len();
        for piece in paragraph.into_iter().flat_map(|paragraph| cut_paragraph(body, paragraph)) {
            let length = body[piece.clone()].chars().count();
            if let Some((last, last_length)) = passages.last_mut() {
                let joined = *last_length + body[last.end..piece.start].chars().count() + length;
                if joined <= LONGEST && (*last_length < ENOUGH || length < ENOUGH / 4) {
                    (last.end, *last_length) = (piece.end, joined);
                    continue;
                }
            }
            passages.push((piece, length));
        }
    }
    passages.into_iter().map(|(range, _)| range).collect()
}

/// Pieces of nearly even length, so that no stub is left at the end.
fn cut_paragraph(body: &str, paragraph: Range<usize>) -> Vec<Range<usize>> {
    let mut left = body[paragraph.clone()].chars().count();
    let (mut pieces, mut start) = (Vec::new(), paragraph.start);
    while left > LONGEST {
        let end = start + best_cut(&body[start..paragraph.end], left / left.div_ceil(LONGEST));
        pieces.extend(sentence::trim(body, start..end));
        left -= body[start..end].chars().count();
        start = end;
    }
    pieces.extend(sentence::trim(body, start..paragraph.end));
    pieces
}

/// The sentence end nearest to `ideal` characters in, else the nearest comma, else space.
fn best_cut(text: &str, ideal: usize) -> usize {
    let offset = |chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
    let (earliest, ideal, latest) = (offset(ENOUGH / 3), offset(ideal), offset(LONGEST));
    let head = &text[..latest];
    let nearest = |ends: &mut dyn Iterator<Item = usize>| {
        ends.filter(|end| (earliest..head.trim_end().len()).contains(end)).min_by_key(|end| end.abs_diff(ideal))
    };
    let after = |(at, mark): (usize, &str)| at + mark.len();
    nearest(&mut sentence::split(head).into_iter().map(|sentence| sentence.end))
        .or_else(|| nearest(&mut head.match_indices("، ").map(after)))
        .or_else(|| nearest(&mut head.match_indices(char::is_whitespace).map(after)))
        .unwrap_or(latest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_paragraphs_join_and_long_ones_part_at_sentence_ends() {
        assert_eq!(cut_passages("one\n\ntwo\n").as_slice(), std::slice::from_ref(&(0..8)));
        let body = "باران تندی در شهر بارید. ".repeat(60);
        let passages = cut_passages(&body);
        assert_eq!(passages.len(), 3);
        assert!(passages.into_iter().all(|range| body[range].ends_with('.')));
    }
}
