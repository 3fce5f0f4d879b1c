//! The record of every article and revision, in SQLite.

mod connection;
mod writer;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use porsa_text::{Article, Date};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::Serialize;

use crate::Result;
pub use writer::{Changes, Writer};

const COLUMNS: &str = "revisions.id, url, title, published, source, category, body, fetched";

/// Several processes may read and write one archive at once.
pub struct Archive {
    connection: Mutex<Connection>,
}

/// One version of an article, and when the archive got it.
#[derive(Clone, Debug, Serialize)]
pub struct Revision {
    #[serde(flatten)]
    pub article: Article,
    pub fetched: Date,
}

/// An article as it now is, and as it was.
#[derive(Clone, Debug, Serialize)]
pub struct History {
    #[serde(flatten)]
    pub current: Revision,
    /// Oldest first.
    #[serde(rename = "revisions")]
    pub earlier: Vec<Revision>,
}

/// The current revision of an article, as the index needs it.
pub(crate) struct Entry {
    pub number: u64,
    pub sequence: u64,
    pub article: Article,
}

impl Archive {
    pub const FILE: &str = "archive.sqlite";

    /// Opens the archive in `folder`, or makes it.
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { connection: Mutex::new(connection::open(folder)?) })
    }

    pub fn writer(&self) -> Writer<'_> {
        Writer::new(self)
    }

    pub fn article_count(&self) -> Result<u64> {
        self.number("SELECT count(*) FROM articles")
    }

    pub fn undated_count(&self) -> Result<u64> {
        self.number("SELECT count(*) FROM articles WHERE is_undated")
    }

    pub fn revision_count(&self) -> Result<u64> {
        self.number("SELECT count(*) FROM revisions")
    }

    pub fn history(&self, id: &str) -> Result<Option<History>> {
        let connection = self.connection();
        let mut select =
            connection.prepare_cached(&format!("SELECT {COLUMNS} FROM revisions WHERE id = ? ORDER BY sequence"))?;
        let mut earlier = select.query_map([id], revision)?.collect::<rusqlite::Result<Vec<_>>>()?;
        Ok(earlier.pop().map(|current| History { current, earlier }))
    }

    /// Every article, in the order in which they arrived.
    pub fn histories(&self) -> impl Iterator<Item = Result<History>> {
        let mut last = 0;
        let mut next = move || -> Result<Option<History>> {
            let found: Option<(i64, String)> = self
                .connection()
                .prepare_cached("SELECT number, id FROM articles WHERE number > ? ORDER BY number LIMIT 1")?
                .query_row([last], |row| row.try_into())
                .optional()?;
            let Some((number, id)) = found else { return Ok(None) };
            last = number;
            self.history(&id)
        };
        std::iter::from_fn(move || next().transpose())
    }

    pub fn record_crawl(&self, site: &str, started: Date, finished: Date, report: &str) -> Result<()> {
        let values = (site, started.to_string(), finished.to_string(), report);
        Ok(self.connection().execute("INSERT INTO crawls VALUES (?, ?, ?, ?)", values).map(drop)?)
    }

    /// The report of each site's last crawl.
    pub fn last_crawls(&self) -> Result<Vec<String>> {
        let connection = self.connection();
        let mut select = connection.prepare("SELECT report, max(rowid) FROM crawls GROUP BY site")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    /// Tells this archive from any other.
    pub fn identity(&self) -> Result<String> {
        Ok(self.connection().query_row("SELECT token FROM identity", [], |row| row.get(0))?)
    }

    /// The number of the last change.
    pub fn last_sequence(&self) -> Result<u64> {
        self.number("SELECT coalesce(max(sequence), 0) FROM revisions")
    }

    pub(crate) fn article_at(&self, sequence: u64) -> Result<Article> {
        let connection = self.connection();
        let mut select = connection.prepare_cached(&format!("SELECT {COLUMNS} FROM revisions WHERE sequence = ?"))?;
        Ok(select.query_row([sequence as i64], article)?)
    }

    /// The next articles that changed after `sequence`, until their bodies pass `bytes`.
    pub(crate) fn changed_after(&self, sequence: u64, bytes: usize) -> Result<Vec<Entry>> {
        let connection = self.connection();
        let mut select = connection.prepare_cached(&format!(
            "SELECT {COLUMNS}, number, sequence FROM articles JOIN revisions USING (sequence) \
             WHERE articles.sequence > ? ORDER BY articles.sequence"
        ))?;
        let (mut rows, mut entries, mut size) = (select.query([sequence as i64])?, Vec::new(), 0);
        while let Some(row) = rows.next()?.filter(|_| size < bytes) {
            let (number, sequence): (i64, i64) = (row.get("number")?, row.get("sequence")?);
            let entry = Entry { number: number as u64, sequence: sequence as u64, article: article(row)? };
            size += entry.article.body.len();
            entries.push(entry);
        }
        Ok(entries)
    }

    fn number(&self, select: &str) -> Result<u64> {
        Ok(self.connection().prepare_cached(select)?.query_row([], |row| row.get::<_, i64>(0))? as u64)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn article(row: &Row) -> rusqlite::Result<Article> {
    Ok(Article {
        id: row.get(0)?,
        url: row.get(1)?,
        title: row.get(2)?,
        published: row.get::<_, Option<String>>(3)?.map(|text| date(3, &text)).transpose()?,
        source: row.get(4)?,
        category: row.get(5)?,
        body: row.get(6)?,
    })
}

fn revision(row: &Row) -> rusqlite::Result<Revision> {
    Ok(Revision { article: article(row)?, fetched: date(7, &row.get::<_, String>(7)?)? })
}

fn date(column: usize, text: &str) -> rusqlite::Result<Date> {
    text.parse().map_err(|cause| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(cause)))
}
