//! One run over one site. The frontier holds the work, so a run that is killed goes on in the next.

mod frontier;
mod listings;
mod report;
mod run;
mod stories;
mod task;

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use porsa_text::{Article, Date};

pub use report::Report;

use crate::{Error, Page, Profiles, Result, Site, Stop};

#[derive(Clone, Debug)]
pub struct Plan {
    /// With neither date, a crawl takes the recent stories.
    pub from: Option<Date>,
    /// Today if `None`.
    pub to: Option<Date>,
    /// The most stories to fetch in a run.
    pub limit: Option<u64>,
    /// The pause between requests to a site, unless its robots.txt asks for more.
    pub delay: Duration,
    /// How long a server may be silent.
    pub timeout: Duration,
    /// Try a little of every kind of listing, and remember nothing.
    pub is_check: bool,
}

/// Where articles go.
pub trait Sink {
    /// When it returns, the articles must outlast a crash.
    fn store(&self, articles: Vec<Article>) -> Result<Stored>;
    /// The archive's identity, and a number that grows with each change. They tell a frontier when
    /// its archive was replaced, or put back from a backup.
    fn mark(&self) -> Result<(String, u64)>;
}

#[derive(Clone, Copy, Default)]
pub struct Stored {
    pub new: u64,
    pub updated: u64,
    pub unchanged: u64,
}

#[non_exhaustive]
pub enum Event<'a> {
    /// A feed, sitemap or page of links was read.
    Listed {
        url: &'a str,
        stories: usize,
        listings: usize,
    },
    Extracted {
        page: &'a Page,
    },
    Problem {
        url: &'a str,
        reason: &'a str,
    },
    /// Pages done in this run, and an estimate of those left.
    Progress {
        done: u64,
        left: u64,
    },
}

/// Crawls `site` once, keeping its frontier under `folder`. A site's faults are in the report.
pub fn crawl(
    profiles: &Profiles,
    site: &Site,
    plan: &Plan,
    folder: &Path,
    sink: &dyn Sink,
    stop: &Stop,
    listener: &dyn Fn(Event),
) -> Report {
    let mut report = Report::new(&site.name);
    let outcome = plan.check().and_then(|()| {
        let fetcher = crate::fetch::Fetcher::new(site, plan.delay, plan.timeout, stop)?;
        let frontier = frontier::Frontier::open(folder, site, plan, sink.mark()?)?;
        run::Run::new(run::Context { profiles, site, plan, sink, listener }, fetcher, frontier, &mut report).finish()
    });
    report.error = outcome.err().map(|error| error.to_string()).or(report.error);
    report.finished = Date::now();
    report
}

impl Plan {
    pub fn check(&self) -> Result<()> {
        match (self.from, self.to) {
            (None, Some(_)) => Err(Error::Invalid("a crawl up to a date needs a date to start from too".into())),
            (Some(from), _) if self.days().is_some_and(|days| days.is_empty()) => {
                Err(Error::Invalid(format!("the crawl would start on {from}, which is after its end or in the future")))
            }
            _ if self.timeout.is_zero() || self.delay.max(self.timeout) > Duration::from_secs(86_400) => {
                Err(Error::Invalid("the time-out must be above zero, and neither it nor the delay over a day".into()))
            }
            _ => Ok(()),
        }
    }

    fn days(&self) -> Option<RangeInclusive<i64>> {
        let today = *Date::now().days().end();
        Some(*self.from?.days().start()..=self.to.map_or(today, |to| today.min(*to.days().end())))
    }

    /// Whether a story with this date is wanted. One with none is.
    fn covers(&self, date: Option<Date>) -> bool {
        date.is_none_or(|date| {
            self.from.is_none_or(|from| from.days().start() <= date.days().end())
                && self.to.is_none_or(|to| date.days().start() <= to.days().end())
        })
    }
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            from: None,
            to: None,
            limit: None,
            delay: Duration::from_secs(1),
            timeout: Duration::from_secs(20),
            is_check: false,
        }
    }
}

/// Seconds since 1970.
fn now() -> i64 {
    Date::now().seconds().unwrap_or_default()
}
