use porsa_text::{Date, story_key};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::fetch::Validators;

/// A story is fetched again for corrections for this long, in seconds.
pub const WATCHED_FOR: i64 = 3 * 86_400;
/// A page that fails is tried in this many runs: at once in the first few, then ever more seldom.
const RUNS: u32 = 9;
const PROMPT_RUNS: u32 = 3;

/// A page to fetch.
#[derive(Clone, Deserialize, Serialize)]
pub struct Task {
    pub url: Url,
    pub kind: Kind,
    pub failures: u32,
    pub not_before: i64,
}

#[derive(Clone, Deserialize, Serialize)]
pub enum Kind {
    /// A URL that the user named, which may be anything.
    Start,
    /// A feed or sitemap. A guessed one need not exist, and a reserve is read only if no other lists anything.
    Listing {
        depth: u32,
        is_guess: bool,
        is_reserve: bool,
    },
    /// A page of the listing for one day. `previous` sums up the links of the page before.
    Day {
        template: String,
        cms: Option<String>,
        day: i64,
        page: u32,
        previous: Option<Links>,
    },
    Story(Hints),
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Links {
    pub digest: String,
    pub by_selector: bool,
}

/// What a listing said of a story.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Hints {
    pub title: String,
    pub published: Option<Date>,
    /// It is in a feed, so it is a story and a recent one.
    pub is_fresh: bool,
}

/// Stories go first, so that they become searchable while listings are still being read.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Stories,
    Listings,
    Reserves,
}

/// What the frontier remembers of a story whose page it has dealt with.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Visit {
    /// The addresses that it was listed under, the latest last.
    pub urls: Vec<Url>,
    pub validators: Validators,
    pub first: i64,
    pub last: i64,
    /// Its date, if it was left out for being outside a crawl's dates.
    pub left_out: Option<Date>,
    pub hints: Hints,
}

impl Task {
    pub fn new(url: Url, kind: Kind) -> Self {
        Self { url, kind, failures: 0, not_before: 0 }
    }

    pub fn lane(&self) -> Lane {
        match self.kind {
            Kind::Story(_) => Lane::Stories,
            Kind::Listing { is_reserve: true, .. } => Lane::Reserves,
            _ => Lane::Listings,
        }
    }

    /// The same for tasks that would do the same.
    pub fn key(&self) -> String {
        if self.lane() == Lane::Stories { key_of(&self.url) } else { self.url.to_string() }
    }

    /// The task for a later run, unless it has failed too often.
    pub fn postponed(&self, now: i64) -> Option<Self> {
        let failures = self.failures + 1;
        let wait = failures.checked_sub(PROMPT_RUNS).map_or(0, |late| 900 * 4i64.pow(late));
        (failures < RUNS).then(|| Self { failures, not_before: now + wait, ..self.clone() })
    }
}

impl Visit {
    /// Corrections come early, so the pause between visits grows with the story's age.
    pub fn is_due(&self, now: i64) -> bool {
        now - self.last >= (self.last - self.first) / 2
    }
}

pub fn key_of(url: &Url) -> String {
    story_key::from_url(url.as_str()).unwrap_or_else(|| url.to_string())
}
