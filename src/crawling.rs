//! Crawls news sites into the archive.

use std::path::Path;
use std::time::{Duration, Instant};

pub use porsa_crawler::{Event, Page, Plan, Profiles, Report, Site, Stop, extract};
use porsa_crawler::{Sink, Stored};
use porsa_text::Article;

use crate::{Engine, Error, Result};

/// Hears from the crawls of all sites, on their own threads.
pub trait Listener: Sync {
    fn event(&self, _site: &Site, _event: Event) {}
    fn report(&self, _site: &Site, _report: &Report) {}
}

/// What to crawl, and how.
pub struct Crawl<'a> {
    pub profiles: &'a Profiles,
    pub sites: &'a [Site],
    pub plan: Plan,
    /// If set, each site is crawled again this long after its last run began, until `stop`.
    pub every: Option<Duration>,
    pub stop: Stop,
}

impl Crawl<'_> {
    pub fn check(&self) -> Result<()> {
        if self.every.is_some_and(|every| every < Duration::from_secs(1)) {
            return Err(Error::Invalid("runs must be at least a second apart".into()));
        }
        Ok(self.plan.check()?)
    }
}

impl Engine {
    /// The built-in site profiles, and those in the `sites` folder of the archive's folder.
    pub fn profiles(&self) -> Result<Profiles> {
        Ok(Profiles::load(&self.folder().join("sites"))?)
    }

    /// Crawls the sites side by side, and gives each one's last report.
    pub fn crawl(&self, crawl: &Crawl, listener: &dyn Listener) -> Result<Vec<Report>> {
        crawl.check()?;
        let frontiers = self.folder().join("frontier");
        Ok(std::thread::scope(|scope| {
            let runs: Vec<_> = crawl
                .sites
                .iter()
                .map(|site| scope.spawn(|| self.crawl_site(crawl, site, &frontiers, listener)))
                .collect();
            runs.into_iter().map(|run| run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        }))
    }

    fn crawl_site(&self, crawl: &Crawl, site: &Site, frontiers: &Path, listener: &dyn Listener) -> Report {
        let Crawl { profiles, plan, every, stop, .. } = crawl;
        let sink: &dyn Sink = if plan.is_check { &Discard } else { &Store(self) };
        loop {
            let start = Instant::now();
            let mut report =
                porsa_crawler::crawl(profiles, site, plan, frontiers, sink, stop, &|event| listener.event(site, event));
            if !plan.is_check {
                report.error = report.error.clone().or(self.record(&report).err().map(|error| error.to_string()));
            }
            listener.report(site, &report);
            // A run that outlasts the period still leaves the site its pause.
            if !every.is_some_and(|every| stop.wait(Instant::now(), plan.delay) && stop.wait(start, every)) {
                return report;
            }
        }
    }

    fn record(&self, report: &Report) -> Result<()> {
        let json = serde_json::json!(report).to_string();
        self.archive()?.record_crawl(&report.site, report.started, report.finished, &json)?;
        // A cluster shows the last crawls too.
        self.index
            .catch_up(self.archive()?, &|_, _| {})
            .map_err(|cause| Error::NotIndexed { stored: Default::default(), cause })
    }
}

struct Store<'a>(&'a Engine);

impl Sink for Store<'_> {
    fn store(&self, articles: Vec<Article>) -> porsa_crawler::Result<Stored> {
        let changes = self.0.add_crawled(articles).map_err(sink_error)?;
        Ok(Stored {
            new: changes.added,
            updated: changes.updated,
            unchanged: changes.unchanged + changes.removed_before,
        })
    }

    fn mark(&self) -> porsa_crawler::Result<(String, u64)> {
        self.0.archive().and_then(|archive| Ok((archive.identity()?, archive.last_sequence()?))).map_err(sink_error)
    }
}

struct Discard;

impl Sink for Discard {
    fn store(&self, articles: Vec<Article>) -> porsa_crawler::Result<Stored> {
        Ok(Stored { new: articles.len() as u64, ..Stored::default() })
    }

    fn mark(&self) -> porsa_crawler::Result<(String, u64)> {
        Ok(Default::default())
    }
}

fn sink_error(error: Error) -> porsa_crawler::Error {
    porsa_crawler::Error::Sink(error.into())
}
