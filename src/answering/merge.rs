use std::collections::HashMap;

use porsa_index::Hit;
use porsa_models::{Reading, Span};
use porsa_text::fold;

use super::Features;
use crate::evaluation::metrics::{RIGHT_F1, f1};

/// A span scored this far below the best of its answer is the same words by chance, not evidence.
const EVIDENCE_MARGIN: f32 = 9.0;
/// The most answers that are weighed against each other.
const MOST_GROUPS: usize = 200;

/// Spans that say the same thing.
pub struct Group {
    /// Each with the index of its passage, best first.
    pub spans: Vec<(usize, Span)>,
    pub features: Features,
}

/// The best `count` answers in the readings of `hits`.
pub fn merge(hits: &[Hit], readings: &[Reading], count: usize) -> Vec<Group> {
    let mut spans: Vec<_> = readings
        .iter()
        .enumerate()
        .flat_map(|(hit, reading)| reading.spans.iter().map(move |span| (hit, span)))
        .collect();
    spans.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let Some(top) = spans.first().map(|(_, span)| span.score) else { return Vec::new() };

    let (mut drafts, mut places) = (Vec::<Draft>::new(), HashMap::new());
    for (hit, span) in spans {
        let text = &hits[hit].text()[span.range.clone()];
        let place = *places.entry(meaning(text)).or_insert_with(|| {
            drafts.push(Draft { words: fold::words(text), spans: Vec::new(), weight: 0.0 });
            drafts.len() - 1
        });
        drafts[place].weight += f64::from(span.score - top).exp();
        drafts[place].spans.push((hit, span));
    }
    drafts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    drafts.truncate(MOST_GROUPS);

    let mut groups = Vec::<Group>::new();
    for draft in &drafts {
        let (hit, best) = draft.spans[0];
        // A longer or shorter cut of a better answer is not another answer.
        let overlaps = |(other_hit, other): &(usize, Span)| {
            *other_hit == hit && other.range.start < best.range.end && best.range.start < other.range.end
        };
        if groups.len() < count && !groups.iter().flat_map(|group| &group.spans).any(overlaps) {
            groups.push(Group { spans: draft.evidence(), features: draft.features(&drafts) });
        }
    }
    groups
}

struct Draft<'a> {
    words: String,
    spans: Vec<(usize, &'a Span)>,
    weight: f64,
}

impl Draft<'_> {
    /// One span for each passage.
    fn evidence(&self) -> Vec<(usize, Span)> {
        let mut evidence = Vec::<(usize, Span)>::new();
        for &(hit, span) in self.spans.iter().filter(|(_, span)| span.score >= self.spans[0].1.score - EVIDENCE_MARGIN)
        {
            if evidence.iter().all(|(other, _)| *other != hit) {
                evidence.push((hit, span.clone()));
            }
        }
        evidence
    }

    fn features(&self, all: &[Draft]) -> Features {
        let (hit, best) = self.spans[0];
        let agreeing: Vec<_> = all.iter().filter(|other| f1(&self.words, &other.words) >= RIGHT_F1).collect();
        let share =
            agreeing.iter().map(|draft| draft.weight).sum::<f64>() / all.iter().map(|draft| draft.weight).sum::<f64>();
        let in_passage = agreeing.iter().flat_map(|draft| &draft.spans).filter(|(other, _)| *other == hit);
        Features {
            share: share as f32,
            probability: in_passage.map(|(_, span)| span.probability).sum(),
            relevance: best.relevance,
            score: best.score,
        }
    }
}

/// Equal for spellings of one answer. Signs and the marks within numbers stay: `2.5` is not `25`.
fn meaning(text: &str) -> String {
    let folded: Vec<_> = text.chars().filter_map(fold::letter).flat_map(char::to_lowercase).collect();
    let is_digit = |at: usize| folded.get(at).is_some_and(char::is_ascii_digit);
    let kept = folded.iter().enumerate().filter_map(|(at, &c)| match c {
        _ if c.is_alphanumeric() => Some(c),
        '%' | '٪' => Some('%'),
        '$' | '€' => Some(c),
        '.' | '/' | '٫' if is_digit(at + 1) => Some('.'),
        '-' | '\u{2212}' if is_digit(at + 1) => Some('-'),
        _ => (is_digit(at.wrapping_sub(1)) && is_digit(at + 1) && ![',', '٬'].contains(&c)).then_some(c),
    });
    kept.collect()
}

#[cfg(test)]
mod tests {
    use super::meaning;

    #[test]
    fn spellings_merge_and_different_values_do_not() {
        for (a, b) in
            [("\u{0643}\u{064A}ش", "کیش"), ("سیل\u{200C}زدگان", "سیل زدگان"), ("۱۰٬۷۸۰", "10780"), ("۲/۵٪", "2.5%")]
        {
            assert_eq!(meaning(a), meaning(b));
        }
        for (a, b) in [("2.5", "25"), ("-5", "5"), ("5%", "5"), ("2-1", "21"), ("1:30", "130")] {
            assert_ne!(meaning(a), meaning(b));
        }
    }
}
