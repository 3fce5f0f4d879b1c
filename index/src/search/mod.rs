//! From words to ranked passages, on any index: BM25 finds candidates, and the ranker orders them
//! by how the words stand in each passage and in its article.

mod features;
mod fit;
mod ranker;
mod wording;

use porsa_text::{Period, terms};
use rayon::prelude::*;

use crate::{Archive, Filter, Found, Hit, Index, Request, Result};
use features::Features;
pub use fit::Judged;
pub use ranker::Ranker;
use wording::Wording;

const QUOTES: [char; 5] = ['"', '«', '»', '“', '”'];
/// The fewest passages that BM25 is asked for.
const DEPTH: usize = 100;
/// The other passages of this many of the best hits' articles are candidates too: often only the
/// lead names the subject.
const WHOLE_ARTICLES: usize = 10;

pub struct Search<'a> {
    index: &'a dyn Index,
    archive: Option<&'a Archive>,
    ranker: &'a Ranker,
    wording: Wording,
    phrases: Vec<Vec<String>>,
}

/// Passages with what the ranker sees of each.
pub struct Candidates {
    passages: Vec<(Hit, Features)>,
    is_partial: bool,
}

impl<'a> Search<'a> {
    pub fn new(index: &'a dyn Index, archive: Option<&'a Archive>, ranker: &'a Ranker, text: &str) -> Result<Self> {
        let wording = Wording::of(text, ranker, &|terms| index.count(archive, terms))?;
        Ok(Self { index, archive, ranker, wording, phrases: Vec::new() })
    }

    /// Words in quotes must stand together in a hit. Without this they only mark a name.
    pub fn with_phrases_of(self, text: &str) -> Self {
        let quoted = text.split(QUOTES).skip(1).step_by(2).take(text.matches(QUOTES).count() / 2);
        let phrases = quoted.map(|quoted| terms::of_text(quoted).split_whitespace().map(str::to_owned).collect());
        Self { phrases: phrases.filter(|phrase: &Vec<_>| !phrase.is_empty()).collect(), ..self }
    }

    /// What is looked for, other spellings included.
    pub fn terms(&self) -> Vec<String> {
        self.wording.terms.iter().map(|term| term.text.clone()).collect()
    }

    /// The passages that were published within `period`. They are ordered by BM25 alone, which is
    /// quick, and whose scores compare as shares of one another.
    pub fn published_in(&self, filter: &Filter, period: Period, limit: usize) -> Result<Found> {
        let period = filter.allowed(period);
        if period.days() > 0 { self.by_bm25(&filter.within(period), limit) } else { Ok(Found::default()) }
    }

    /// The same for many periods, which are in order and do not overlap.
    pub fn published_in_each(&self, filter: &Filter, periods: &[Period], limit: usize) -> Result<Vec<Found>> {
        let periods: Vec<_> = periods.iter().map(|period| filter.allowed(*period)).collect();
        self.index.find_in_each(self.archive, &self.request(filter, limit), &periods)
    }

    pub fn ranked(&self, filter: &Filter, limit: usize) -> Result<Found> {
        let Candidates { passages, is_partial } = self.candidates(filter, limit)?;
        let mut hits: Vec<_> =
            passages.into_iter().map(|(hit, features)| Hit { score: self.ranker.score(&features), ..hit }).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(limit);
        Ok(Found { hits, is_partial })
    }

    pub fn candidates(&self, filter: &Filter, limit: usize) -> Result<Candidates> {
        let Found { hits, is_partial } = self.by_bm25(filter, limit.max(DEPTH))?;
        let bm25 = [hits.first(), hits.last()].map(|hit| hit.map_or(0.0, |hit| hit.score));
        let mut by_article = Vec::<Vec<Hit>>::new();
        for hit in hits {
            match by_article.iter_mut().find(|others| others[0].article.id == hit.article.id) {
                Some(others) => others.push(hit),
                None => by_article.push(vec![hit]),
            }
        }
        let (finder, whole) = (self.wording.finder(), if self.phrases.is_empty() { WHOLE_ARTICLES } else { 0 });
        let describe =
            |(rank, hits): (usize, &Vec<Hit>)| features::of(&self.wording, &finder, hits, rank < whole, bm25);
        Ok(Candidates { passages: by_article.par_iter().enumerate().flat_map_iter(describe).collect(), is_partial })
    }

    fn by_bm25(&self, filter: &Filter, limit: usize) -> Result<Found> {
        if self.wording.terms.is_empty() {
            return Ok(Found::default());
        }
        self.index.find(self.archive, &self.request(filter, limit))
    }

    fn request<'f>(&self, filter: &'f Filter, limit: usize) -> Request<'f> {
        // A phrase may be made of just the words that are too common to look for.
        Request { terms: self.wording.sought(!self.phrases.is_empty()), phrases: self.phrases.clone(), filter, limit }
    }
}
