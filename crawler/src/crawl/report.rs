use porsa_text::Date;
use serde::{Deserialize, Serialize};

/// What one run over one site did.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub site: String,
    pub started: Date,
    pub finished: Date,
    pub new: u64,
    pub updated: u64,
    pub unchanged: u64,
    /// Pages that are outside the dates, are no story, or that robots.txt disallows.
    pub skipped: u64,
    /// Challenge pages and refusals.
    pub blocked: u64,
    /// Pages that could not be fetched or held no article.
    pub failed: u64,
    /// Pages that the same command will try in its next run.
    pub pending: u64,
    /// Why the site as a whole failed.
    pub error: Option<String>,
}

impl Report {
    pub(super) fn new(site: &str) -> Self {
        let (site, now) = (site.to_owned(), Date::now());
        Self {
            site,
            started: now,
            finished: now,
            new: 0,
            updated: 0,
            unchanged: 0,
            skipped: 0,
            blocked: 0,
            failed: 0,
            pending: 0,
            error: None,
        }
    }
}
