use std::collections::HashSet;
use std::ops::Range;

use porsa_text::span;

use super::Window;
use crate::encoder::Logits;

/// In tokens.
pub(super) const LONGEST_SPAN: usize = 64;
/// How many starts and ends of a window are paired, and how many of the pairs are kept.
const CANDIDATES: usize = 6;
/// What each token takes off a span's score, since porsa's model errs on the long side. Tuned on dev questions.
const PER_TOKEN: f32 = 0.02;

/// A place in a passage that may answer the question.
#[derive(Clone, Debug)]
pub struct Span {
    /// Bytes of the passage's text.
    pub range: Range<usize>,
    /// The start and end logits and the window's relevance, less a little for its length. Spans of
    /// different passages compare on it.
    pub score: f32,
    /// The relevance logit of its window.
    pub relevance: f32,
    /// Its probability against the other spans of its window, and against there being none.
    pub probability: f32,
}

pub fn best_spans(text: &str, window: &Window, logits: &Logits) -> Vec<Span> {
    let logits = if window.is_published { &logits.against_first_token() } else { logits };
    let [(starts, start_total), (ends, end_total)] = [0, 1].map(|side| {
        let mut edges: Vec<_> =
            window.edges(side).map(|place| (place - window.text_start(), logits.edges[place][side])).collect();
        let total = log_total(edges.iter().map(|(_, logit)| *logit));
        edges.sort_by(|a, b| b.1.total_cmp(&a.1));
        edges.truncate(CANDIDATES);
        (edges, total)
    });
    let mut spans = Vec::new();
    for (first, start) in starts {
        for (last, end) in ends.iter().filter(|(last, _)| (first..first + LONGEST_SPAN).contains(last)) {
            let range = window.text[first].range.start..window.text[*last].range.end;
            let range = if window.is_published { whole_words(text, range) } else { span::tidy(text, range) };
            let (relevance, probability) = (logits.relevance, (start - start_total + end - end_total).exp());
            let length = if window.is_published { 0.0 } else { (last - first) as f32 };
            let score = start + end + relevance - PER_TOKEN * length;
            spans.extend(range.map(|range| Span { range, score, relevance, probability }));
        }
    }
    spans.sort_by(|a, b| b.score.total_cmp(&a.score));
    // Cuts that differ only in the marks at their ends would later add up, and outweigh the best span.
    let mut seen = HashSet::new();
    spans.retain(|span| !window.is_published || seen.insert(unmarked(text, &span.range)));
    spans.truncate(CANDIDATES);
    spans
}

fn unmarked(text: &str, range: &Range<usize>) -> Range<usize> {
    let is_mark = |c: char| !c.is_alphanumeric();
    let rest = text[range.clone()].trim_start_matches(is_mark);
    range.end - rest.len()..range.end - rest.len() + rest.trim_end_matches(is_mark).len()
}

/// As transformers gives a span: grown to the ends of its words, and otherwise as the model marked it.
fn whole_words(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let marked = text.get(range.clone())?.trim();
    let start = range.end - text[range].trim_start().len();
    let (before, after) = (&text[..start], &text[start + marked.len()..]);
    let is_letter = char::is_alphanumeric;
    let before = if marked.starts_with(is_letter) { before.trim_end_matches(is_letter) } else { before };
    let after = if marked.ends_with(is_letter) { after.trim_start_matches(is_letter) } else { after };
    (!marked.is_empty()).then_some(before.len()..text.len() - after.len())
}

/// The log of a softmax's denominator, where "none of these" takes part with a logit of zero. That
/// fixed point is what puts all windows on one scale.
pub fn log_total(logits: impl Iterator<Item = f32> + Clone) -> f32 {
    let highest = logits.clone().fold(0.0, f32::max);
    highest + logits.chain([0.0]).map(|logit| (logit - highest).exp()).sum::<f32>().ln()
}
