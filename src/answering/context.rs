//! Which parts of a given text to read.

use std::ops::Range;

use porsa_text::cut_passages;
use porsa_text::question::asking_part;
use porsa_text::terms::{Finder, TermSet, members, of_question};
use rayon::prelude::*;

/// In characters. A text up to this long is read whole.
const READ_WHOLE: usize = 50_000;
/// Of a longer one, this many stretches of two passages each are read.
const STRETCHES: usize = 40;

/// The whole text, or of a long one the stretches that have most of the question's rarer words.
pub fn worth_reading(question: &str, text: &str) -> Vec<Range<usize>> {
    if text.chars().count() <= READ_WHOLE {
        return std::iter::once(0..text.len()).collect();
    }
    let finder = Finder::new(of_question(&question[asking_part(question)]));
    let with_terms = |pair: &[Range<usize>]| {
        let (range, mut terms) = (pair[0].start..pair[pair.len() - 1].end, [0; 2]);
        finder.find(&text[range.clone()], |found| terms = [terms[0] | found.exact, terms[1] | found.loose]);
        (range, terms)
    };
    let mut stretches: Vec<(_, [TermSet; 2])> = cut_passages(text).par_chunks(2).map(with_terms).collect();
    let (all, mut holding) = (stretches.len() as f32, [0.0; Finder::MOST_TERMS]);
    stretches.iter().flat_map(|(_, [_, loose])| members(*loose)).for_each(|term| holding[term] += 1.0);
    let weight = |terms: &[TermSet; 2]| -> f32 {
        terms.iter().flat_map(|terms| members(*terms)).map(|term| (all / holding[term]).ln_1p()).sum()
    };
    stretches.sort_by(|a, b| weight(&b.1).total_cmp(&weight(&a.1)));
    stretches.into_iter().take(STRETCHES).map(|(range, _)| range).collect()
}
