use std::collections::HashMap;
use std::time::{Duration, Instant};

use porsa_text::{Article, Date, story_key};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::Serialize;

use super::{Archive, History, Revision, connection, removal};
use crate::Result;

/// Articles are committed once they hold about this many bytes, so that other writers get their turn.
const BATCH_BYTES: usize = 8 << 20;
/// And this often, so that those that come slowly are soon searchable.
const BATCH_TIME: Duration = Duration::from_millis(500);

/// Adds articles to the archive. Giving it the same articles again changes nothing.
pub struct Writer<'a> {
    archive: &'a Archive,
    is_import: bool,
    batch: Vec<History>,
    batch_bytes: usize,
    committed: Instant,
    /// Articles that match an earlier revision: that revision's sequence number, and when it came
    /// again. Each is either a story changed back, or an old version that a later row of the same
    /// input replaces, and only the end of the input tells which.
    reverts: HashMap<String, (i64, Date)>,
    changes: Changes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    pub added: u64,
    pub updated: u64,
    pub unchanged: u64,
    /// Stories that had been removed: an import adds them again, and a crawl leaves them out.
    pub removed_before: u64,
}

impl<'a> Writer<'a> {
    pub(super) fn new(archive: &'a Archive, is_import: bool) -> Self {
        Self {
            archive,
            is_import,
            batch: Vec::new(),
            batch_bytes: 0,
            committed: Instant::now(),
            reverts: HashMap::new(),
            changes: Changes::default(),
        }
    }

    pub fn add(&mut self, history: History) -> Result<()> {
        let size = |Revision { article, .. }: &Revision| {
            let texts = [&article.id, &article.url, &article.title, &article.source, &article.category, &article.body];
            size_of::<Revision>() + texts.iter().map(|text| text.len()).sum::<usize>()
        };
        self.batch_bytes += size(&history.current) + history.earlier.iter().map(size).sum::<usize>();
        self.batch.push(history);
        if self.batch_bytes >= BATCH_BYTES || self.committed.elapsed() >= BATCH_TIME {
            self.commit(false)
        } else {
            Ok(())
        }
    }

    /// Only after this is every article stored.
    pub fn finish(mut self) -> Result<Changes> {
        self.commit(true)?;
        Ok(self.changes)
    }

    /// The article that the archive has under `id`, not counting those that are yet to be stored.
    pub fn stored(&self, id: &str) -> Result<Option<Article>> {
        Ok(self.archive.history(id)?.map(|history| history.current.article))
    }

    /// Stores what has been added so far.
    pub fn flush(&mut self) -> Result<()> {
        self.commit(false)
    }

    fn commit(&mut self, is_last: bool) -> Result<()> {
        let mut connection = self.archive.connections.borrow()?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for history in std::mem::take(&mut self.batch) {
            self.store(&transaction, &history)?;
        }
        for (id, (sequence, fetched)) in self.reverts.extract_if(|_, _| is_last) {
            let select = format!("SELECT {} FROM revisions WHERE sequence = ?", super::COLUMNS);
            let Some(article) = transaction.query_row(&select, [sequence], super::article).optional()? else {
                continue;
            };
            append(&transaction, &id, &article.digest(), &Revision { article, fetched })?;
            self.changes.unchanged -= 1;
            self.changes.updated += 1;
        }
        transaction.commit()?;
        (self.batch_bytes, self.committed) = (0, Instant::now());
        if is_last {
            connection::empty_log(&connection);
        }
        Ok(())
    }

    fn store(&mut self, connection: &Connection, History { current, earlier }: &History) -> Result<()> {
        let (mut id, digest) = (current.article.key(), current.article.digest());
        if !self.is_import && story_key::from_url(&current.article.url).is_some_and(|key| key == id) {
            id = imported_as(connection, &id)?.unwrap_or(id);
        }
        let latest = |connection: &Connection| -> Result<Option<i64>> {
            let mut select = connection.prepare_cached("SELECT sequence FROM articles WHERE id = ?")?;
            Ok(select.query_row([&id], |row| row.get(0)).optional()?)
        };
        let matching = |digest: &str| -> Result<Option<i64>> {
            let mut select =
                connection.prepare_cached("SELECT max(sequence) FROM revisions WHERE id = ? AND digest = ?")?;
            Ok(select.query_row([&id, digest], |row| row.get(0))?)
        };
        let (before, mut has_grown) = (latest(connection)?, false);
        if before.is_none() && removal::is_removed(connection, &id)? {
            self.changes.removed_before += 1;
            if !self.is_import {
                return Ok(());
            }
        }
        for revision in earlier {
            let digest = revision.article.digest();
            if before.is_none() || matching(&digest)?.is_none() {
                append(connection, &id, &digest, revision)?;
                has_grown = true;
            }
        }
        self.reverts.remove(&id);
        match matching(&digest)?.filter(|_| !has_grown) {
            Some(sequence) => {
                self.reverts.extend((Some(sequence) != before).then_some((id, (sequence, current.fetched))));
                self.changes.unchanged += 1;
            }
            None => {
                append(connection, &id, &digest, current)?;
                *if before.is_none() { &mut self.changes.added } else { &mut self.changes.updated } += 1;
            }
        }
        Ok(())
    }
}

fn append(connection: &Connection, id: &str, digest: &str, Revision { article, fetched }: &Revision) -> Result<()> {
    let Article { url, title, published, source, category, body, .. } = article;
    let published = published.map(|date| date.to_string());
    let sequence = connection
        .prepare_cached("INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .insert(params![id, digest, fetched.to_string(), url, title, published, source, category, body])?;
    connection
        .prepare_cached(
            "INSERT INTO articles VALUES (NULL, ?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET sequence = ?2, is_undated = ?3",
        )?
        .execute(params![id, sequence, published.is_none()])?;
    if let Some(key) = story_key::from_url(url).filter(|key| key != id) {
        connection.prepare_cached("INSERT OR IGNORE INTO addresses VALUES (?, ?)")?.execute([&key, id])?;
    }
    Ok(())
}

/// The id of the article at this address, if there is just one and none goes by the address itself.
fn imported_as(connection: &Connection, key: &str) -> Result<Option<String>> {
    let mut select = connection.prepare_cached(
        "SELECT min(id) FROM addresses WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM articles WHERE id = ?1)
         HAVING count(*) = 1",
    )?;
    Ok(select.query_row([key], |row| row.get(0)).optional()?)
}
