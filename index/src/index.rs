//! What porsa needs of an index. Terms, ranking, dates and reading all lie above this seam.

use std::ops::Range;
use std::sync::Arc;

use porsa_text::{Article, Date, Passage, Period, publisher};

use crate::{Archive, History, Result};

/// Hears how many changes are done, of how many.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Each method gets the archive if this machine has one.
pub trait Index: Send + Sync {
    /// Indexes what the archive has gained and lost.
    fn catch_up(&self, archive: &Archive, progress: Progress) -> Result<()>;
    /// Builds the index anew beside the live one, and swaps it in.
    fn rebuild(&self, archive: &Archive, progress: Progress) -> Result<()>;
    /// Whether it is whole, by a check too slow to make at every use.
    fn is_sound(&self) -> bool;
    /// The best passages by BM25.
    fn find(&self, archive: Option<&Archive>, request: &Request) -> Result<Found>;
    /// The same among the articles of each period. The periods are in order and do not overlap, and
    /// take the place of the filter's `from` and `to`.
    fn find_in_each(&self, archive: Option<&Archive>, request: &Request, periods: &[Period]) -> Result<Vec<Found>> {
        let find = |period: &Period| {
            self.find(archive, &Request { filter: &request.filter.within(*period), ..request.clone() })
        };
        periods.iter().map(find).collect()
    }
    fn count(&self, archive: Option<&Archive>, terms: &[String]) -> Result<Counts>;
    fn history(&self, archive: Option<&Archive>, id: &str) -> Result<Option<History>>;
    fn undated_count(&self, archive: Option<&Archive>) -> Result<u64>;
    fn census(&self, archive: Option<&Archive>) -> Result<Census>;
}

#[derive(Clone)]
pub struct Request<'a> {
    /// A passage needs one of these. Each has a factor on its score.
    pub terms: Vec<(String, f32)>,
    /// Runs of terms that must all stand in it.
    pub phrases: Vec<Vec<String>>,
    pub filter: &'a Filter,
    pub limit: usize,
}

/// Which articles may be used.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// With `from` or `to`, an article's date must lie wholly within them, so undated ones are left out.
    pub from: Option<Date>,
    pub to: Option<Date>,
    /// Articles dated later are left out, and undated ones stay.
    pub today: Option<Date>,
    /// Publishers, by any of their names. None means all.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Whether some of the archive could not be searched.
    pub is_partial: bool,
}

/// A passage that a search found.
#[derive(Clone, Debug)]
pub struct Hit {
    pub article: Arc<Article>,
    /// Bytes of the article's body.
    pub range: Range<usize>,
    pub score: f32,
}

/// How many passages there are, and how many of them hold each of some terms.
#[derive(Default)]
pub struct Counts {
    pub passages: u64,
    pub with_term: Vec<u64>,
}

#[derive(Default)]
pub struct Census {
    pub passages: u64,
    pub tallies: Vec<Tally>,
    /// The report of each site's last crawl.
    pub crawls: Vec<String>,
}

/// How many articles one publisher has from one Jalali month.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Tally {
    /// Empty if it is not known.
    pub source: String,
    /// Such as `1399-04`; empty for articles whose date gives no one month.
    pub month: String,
    pub articles: u64,
}

impl Filter {
    pub(crate) fn within(&self, period: Period) -> Self {
        Self { from: Some(Date::of_day(period.first)), to: Some(Date::of_day(period.last)), ..self.clone() }
    }

    /// The days of `period` that `from` and `to` allow, which may be none.
    pub(crate) fn allowed(&self, period: Period) -> Period {
        let first = self.first_day().map_or(period.first, |first| first.max(period.first));
        Period { first, last: self.last_day().map_or(period.last, |last| last.min(period.last)) }
    }

    pub(crate) fn first_day(&self) -> Option<i64> {
        self.from.map(|from| *from.days().start())
    }

    pub(crate) fn last_day(&self) -> Option<i64> {
        self.to.map(|to| *to.days().end())
    }

    pub(crate) fn today(&self) -> Option<i64> {
        self.today.map(|today| *today.days().end())
    }

    pub(crate) fn publishers(&self) -> Option<Vec<String>> {
        (!self.sources.is_empty()).then(|| self.sources.iter().filter_map(|source| publisher(source)).collect())
    }
}

impl Hit {
    pub fn text(&self) -> &str {
        &self.article.body[self.range.clone()]
    }

    pub fn passage(&self) -> Passage {
        Passage { heading: self.article.heading(), text: self.text().to_owned() }
    }
}
