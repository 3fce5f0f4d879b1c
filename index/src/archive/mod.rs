//! The record of every article and revision, in SQLite.

mod changes;
mod connection;
mod removal;
mod writer;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use porsa_text::{Article, Date};
use rusqlite::types::Type;
use rusqlite::{OptionalExtension, Row};
use serde::{Deserialize, Serialize};

use crate::{Result, lock};
pub(crate) use changes::{Change, key_of};
use connection::Connections;
pub use removal::Selection;
pub use writer::{Changes, Writer};

const WRITERS: &str = "writers.lock";
const COLUMNS: &str = "revisions.id, url, title, published, source, category, body, fetched";

/// Several processes may read and write one archive at once.
pub struct Archive {
    folder: PathBuf,
    connections: Connections,
}

/// One version of an article, and when the archive got it.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Revision {
    #[serde(flatten)]
    pub article: Article,
    pub fetched: Date,
}

/// An article as it now is, and as it was.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct History {
    #[serde(flatten)]
    pub current: Revision,
    /// Oldest first.
    #[serde(rename = "revisions")]
    pub earlier: Vec<Revision>,
}

impl Archive {
    pub const FILE: &str = "archive.sqlite";

    /// Opens the archive in `folder`, or makes it.
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.to_owned(), connections: Connections::open(folder)? })
    }

    /// An import keeps the ids that it is given, and brings back stories that were removed. Any other
    /// writer leaves those out, and revises an article that was imported from the same address.
    pub fn writer(&self, is_import: bool) -> Writer<'_> {
        Writer::new(self, is_import)
    }

    /// While this is held, readers leave it to the holder to bring the index up, and do not wait.
    pub fn announce_writing(&self) -> Result<File> {
        lock::shared(&self.folder, WRITERS)
    }

    pub(crate) fn is_being_written(&self) -> Result<bool> {
        Ok(lock::if_free(&self.folder, WRITERS)?.is_none())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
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
        let connection = self.connections.borrow()?;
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
                .connections
                .borrow()?
                .prepare_cached("SELECT number, id FROM articles WHERE number > ? ORDER BY number LIMIT 1")?
                .query_row([last], |row| row.try_into())
                .optional()?;
            let Some((number, id)) = found else { return Ok(None) };
            last = number;
            self.history(&id)
        };
        std::iter::from_fn(move || next().transpose())
    }

    /// The ids and categories of up to `count` articles, drawn at random.
    pub fn sample(&self, count: u32) -> Result<Vec<(String, String)>> {
        let connection = self.connections.borrow()?;
        let mut select = connection.prepare(
            "SELECT id, category FROM revisions WHERE sequence IN (SELECT sequence FROM articles ORDER BY random() LIMIT ?)",
        )?;
        Ok(select.query_map([count], |row| row.try_into())?.collect::<rusqlite::Result<_>>()?)
    }

    pub fn record_crawl(&self, site: &str, started: Date, finished: Date, report: &str) -> Result<()> {
        let values = (site, started.to_string(), finished.to_string(), report);
        Ok(self.connections.borrow()?.execute("INSERT INTO crawls VALUES (?, ?, ?, ?)", values).map(drop)?)
    }

    /// The report of each site's last crawl.
    pub(crate) fn last_crawls(&self) -> Result<Vec<String>> {
        let connection = self.connections.borrow()?;
        let mut select = connection.prepare("SELECT report, max(rowid) FROM crawls GROUP BY site")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    /// Tells this archive from any other.
    pub fn identity(&self) -> Result<String> {
        Ok(self.connections.borrow()?.query_row("SELECT token FROM identity", [], |row| row.get(0))?)
    }

    /// The number of the last change.
    pub fn last_sequence(&self) -> Result<u64> {
        self.number("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'revisions'")
    }

    /// Those of these revisions that have not been removed.
    pub(crate) fn articles_at(&self, sequences: impl Iterator<Item = u64>) -> Result<HashMap<u64, Arc<Article>>> {
        let (connection, mut articles) = (self.connections.borrow()?, HashMap::new());
        let mut select = connection.prepare_cached(&format!("SELECT {COLUMNS} FROM revisions WHERE sequence = ?"))?;
        for sequence in sequences {
            if let Entry::Vacant(place) = articles.entry(sequence)
                && let Some(article) = select.query_row([sequence as i64], article).optional()?
            {
                place.insert(Arc::new(article));
            }
        }
        Ok(articles)
    }

    fn number(&self, select: &str) -> Result<u64> {
        Ok(self.connections.borrow()?.prepare_cached(select)?.query_row([], |row| row.get::<_, i64>(0))? as u64)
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
