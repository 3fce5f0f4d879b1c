//! What every index holds of an article, and how its passages become hits again.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use porsa_text::{Article, cut_passages, jalali_numbers, publisher, terms};

use crate::{Hit, Tally};

/// How many more passages are fetched than asked for, in case they tie with the last.
pub const TIES: usize = 16;

pub struct Analysed {
    pub publisher: Option<String>,
    pub days: Option<RangeInclusive<i64>>,
    /// The publisher and month that the article is counted under.
    pub shelf: String,
    pub heading_terms: String,
    pub passages: Vec<(Range<usize>, String)>,
}

/// A passage as an index names it.
pub struct Place {
    pub score: f32,
    /// Of the revision.
    pub sequence: u64,
    pub range: Range<usize>,
}

impl Analysed {
    pub fn of(article: &Article) -> Self {
        let (publisher, days) = (publisher(&article.source), article.published.map(|date| date.days()));
        let months = days.as_ref().map(|days| [days.start(), days.end()].map(|day| jalali_numbers(*day)));
        let month = months.filter(|[first, last]| (first.0, first.1) == (last.0, last.1));
        let month = month.map(|[(year, month, _), _]| format!("{year}-{month:02}")).unwrap_or_default();
        let with_terms = |range: Range<usize>| (range.clone(), terms::of_text(&article.body[range]));
        // Indexes limit the length of a key, and a source may be any text.
        let publisher = publisher.map(|name| name[..name.floor_char_boundary(1000)].to_owned());
        Self {
            shelf: format!("{month}|{}", publisher.as_deref().unwrap_or_default()),
            publisher,
            days,
            heading_terms: terms::of_text(&article.heading()),
            passages: cut_passages(&article.body).into_iter().map(with_terms).collect(),
        }
    }
}

pub fn tallies(shelves: impl IntoIterator<Item = (String, u64)>) -> Vec<Tally> {
    let tally = |(shelf, articles): (String, u64)| {
        let (month, source) = shelf.split_once('|')?;
        Some(Tally { source: source.into(), month: month.into(), articles })
    };
    let mut tallies: Vec<_> = shelves.into_iter().filter_map(tally).collect();
    tallies.sort();
    tallies
}

/// The order of documents differs from build to build, so ties go to the earlier passage.
pub fn keep_best(places: &mut Vec<Place>, limit: usize) {
    let key = |place: &Place| (place.sequence, place.range.start);
    places.sort_by(|a, b| b.score.total_cmp(&a.score).then(key(a).cmp(&key(b))));
    places.truncate(limit);
}

/// A passage whose revision is not among `articles` has been removed or replaced, and is left out.
pub fn hits(places: Vec<Place>, articles: &HashMap<u64, Arc<Article>>) -> Vec<Hit> {
    let hit = |Place { score, sequence, range }| {
        let article = articles.get(&sequence).filter(|article| article.body.get(range.clone()).is_some())?;
        Some(Hit { article: article.clone(), range, score })
    };
    places.into_iter().filter_map(hit).collect()
}
