//! How a question's terms stand in a passage and in its article.

use std::ops::Range;

use porsa_text::terms::{Finder, TermSet, members};
use porsa_text::{cut_passages, sentence};

use super::Wording;
use crate::Hit;

pub const COUNT: usize = 26;
pub type Features = [f32; COUNT];

/// Of an article, only the lead and the passages this near a hit are looked at.
const NEIGHBOURS: usize = 6;
/// In words.
const USUAL_PASSAGE: f32 = 80.0;
const USUAL_ARTICLE: f32 = 500.0;

/// The terms in a stretch of text.
#[derive(Clone, Default)]
struct Stretch {
    exact: TermSet,
    loose: TermSet,
    /// Terms that follow the question's term before them, with at most one word between.
    paired: TermSet,
    /// Terms that come at least two, three and four times.
    repeated: [TermSet; 3],
    words: usize,
}

/// The features of `hits`, which are of one article, and with `has_neighbours` of the passages near them.
/// Those have no BM25 score of their own, and count as scoring the least of any hit.
pub fn of(
    wording: &Wording,
    finder: &Finder,
    hits: &[Hit],
    has_neighbours: bool,
    [best_bm25, least_bm25]: [f32; 2],
) -> Vec<(Hit, Features)> {
    let article = &hits[0].article;
    let ranges = cut_passages(&article.body);
    let places: Vec<_> = hits.iter().map(|hit| ranges.partition_point(|range| range.end <= hit.range.start)).collect();
    let is_near = |place: usize| place == 0 || places.iter().any(|hit| hit.abs_diff(place) <= NEIGHBOURS);
    let is_candidate = |place: usize| places.contains(&place) || has_neighbours && is_near(place);
    let read = |(place, range): (usize, &Range<usize>)| {
        let text = &article.body[range.clone()];
        match () {
            () if is_candidate(place) => {
                sentence::split(text).into_iter().map(|at| Stretch::of(finder, &text[at])).collect()
            }
            () if is_near(place) => vec![Stretch::of(finder, text)],
            () => Vec::new(),
        }
    };
    let sentences: Vec<Vec<_>> = ranges.iter().enumerate().map(read).collect();
    let passages: Vec<_> = sentences.iter().map(|sentences| Stretch::sum(sentences)).collect();
    let heading = Stretch::of(finder, &article.heading());
    let whole = Stretch::sum(&passages).plus(&heading);

    let share = |set: TermSet| members(set).map(|index| wording.terms[index].weight).sum::<f32>();
    let plain_share = |set: TermSet| set.count_ones() as f32 / wording.terms.len() as f32;
    let best_share = passages.iter().map(|passage| share(passage.exact | heading.exact)).fold(0.0, f32::max);
    let describe = |place: usize| {
        let (own, lead, sentences) = (&passages[place], &passages[0], &sentences[place]);
        let before = place.checked_sub(1).map_or(0, |place| passages[place].exact);
        let best = |measure: &dyn Fn(&Stretch) -> f32| sentences.iter().map(measure).fold(0.0, f32::max);
        let two_sentences = sentences.windows(2).map(|pair| share(pair[0].exact | pair[1].exact));
        let one_sentence = best(&|sentence| share(sentence.exact));
        let bm25 = places.iter().position(|hit| *hit == place).map_or(least_bm25, |hit| hits[hit].score);
        let features = [
            share(own.exact),
            share(own.loose),
            share(own.paired),
            share(own.repeated[0]),
            plain_share(own.exact),
            share(own.exact | heading.exact),
            share(own.loose | heading.loose),
            share(own.paired | heading.paired),
            share(own.exact | heading.exact | lead.exact),
            share(own.exact | heading.exact | before),
            best_share,
            share(heading.exact),
            share(whole.exact),
            share(whole.loose),
            share(whole.paired),
            share(whole.repeated[0]),
            share(whole.repeated[2]),
            one_sentence,
            two_sentences.fold(one_sentence, f32::max),
            best(&|sentence| share(sentence.loose | heading.loose)),
            best(&|sentence| plain_share(sentence.loose)),
            ((own.words as f32 + 1.0) / USUAL_PASSAGE).ln() / 4.0,
            ((whole.words as f32 + 1.0) / USUAL_ARTICLE).ln() / 4.0,
            (place as f32).ln_1p().min(3.0) / 4.0,
            bm25 / best_bm25.max(f32::MIN_POSITIVE),
            2.0 / (wording.terms.len() as f32 + 1.0),
        ];
        (Hit { article: article.clone(), range: ranges[place].clone(), score: 0.0 }, features)
    };
    let is_match = |place: &usize| places.contains(place) || passages[*place].exact | heading.exact != 0;
    (0..ranges.len()).filter(|place| is_candidate(*place)).filter(is_match).map(describe).collect()
}

impl Stretch {
    fn of(finder: &Finder, text: &str) -> Self {
        let (mut stretch, mut last) = (Self::default(), (0, 0));
        stretch.words = finder.find(text, |found| {
            let follows = if found.position - last.0 <= 2 { last.1 << 1 } else { 0 };
            stretch.paired |= found.loose & follows;
            stretch.loose |= found.loose;
            stretch.count(found.exact);
            last = (found.position, found.loose);
        });
        stretch
    }

    fn sum(parts: &[Self]) -> Self {
        parts.iter().fold(Self::default(), Self::plus)
    }

    fn plus(mut self, other: &Self) -> Self {
        [other.exact].into_iter().chain(other.repeated).for_each(|terms| self.count(terms));
        self.loose |= other.loose;
        self.paired |= other.paired;
        self.words += other.words;
        self
    }

    fn count(&mut self, terms: TermSet) {
        let [twice, thrice, more] = self.repeated;
        self.repeated = [twice | self.exact & terms, thrice | twice & terms, more | thrice & terms];
        self.exact |= terms;
    }
}
