//! For the OpenAPI document: the JSON of types from the crates that know nothing of HTTP.
#![expect(dead_code, reason = "these only describe")]

use utoipa::ToSchema;

/// A run of days.
#[derive(ToSchema)]
pub struct Period {
    from: String,
    to: String,
    /// As a Persian reader writes it.
    jalali: String,
}

/// A quantity. Nothing is converted: rials stay rials.
#[derive(ToSchema)]
pub struct Amount {
    value: f64,
    unit: Option<String>,
    qualifier: Option<String>,
}

#[derive(ToSchema)]
pub struct Revision {
    id: String,
    url: Option<String>,
    title: Option<String>,
    /// A year, month, day or time, as precise as it came.
    published: Option<String>,
    source: Option<String>,
    category: Option<String>,
    /// Paragraphs, one to a line.
    body: String,
    fetched: String,
}

#[derive(ToSchema)]
pub struct History {
    #[serde(flatten)]
    current: Revision,
    /// Earlier versions, oldest first.
    revisions: Vec<Revision>,
}

#[derive(ToSchema)]
pub struct Tally {
    /// Empty if it is not known.
    source: String,
    /// Jalali, such as `1399-04`; empty for articles whose date gives no one month.
    month: String,
    articles: u64,
}

#[derive(ToSchema)]
pub struct CrawlReport {
    site: String,
    started: String,
    finished: String,
    new: u64,
    updated: u64,
    unchanged: u64,
    skipped: u64,
    blocked: u64,
    failed: u64,
    pending: u64,
    error: Option<String>,
}
