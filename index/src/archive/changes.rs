//! What an index must do to follow the archive.

use porsa_text::Article;
use sha2::{Digest, Sha256};

use super::{Archive, COLUMNS, article};
use crate::Result;

const REMOVALS_AT_ONCE: i64 = 2000;

/// The last thing that happened to one article.
pub(crate) struct Change {
    pub sequence: u64,
    pub id: String,
    /// `None` if it was removed.
    pub article: Option<Article>,
    /// If so, no index holds anything else of it.
    pub is_first: bool,
}

impl Change {
    pub fn key(&self) -> String {
        key_of(&self.id)
    }
}

/// What indexes call an article, since an id may be any text of any length.
pub(crate) fn key_of(id: &str) -> String {
    format!("{:.24x}", Sha256::digest(id))
}

impl Archive {
    /// The changes after `since` and up to `goal`, in order, in batches whose bodies just pass `bytes`.
    pub(crate) fn changes(&self, mut since: u64, goal: u64, bytes: usize) -> impl Iterator<Item = Result<Vec<Change>>> {
        std::iter::from_fn(move || {
            let batch = self.next_changes(since as i64, goal as i64, bytes);
            since = batch.as_ref().ok().and_then(|batch| batch.last()).map_or(goal, |last| last.sequence);
            batch.map(|batch| Some(batch).filter(|batch| !batch.is_empty())).transpose()
        })
    }

    fn next_changes(&self, since: i64, goal: i64, bytes: usize) -> Result<Vec<Change>> {
        let connection = self.connections.borrow()?;
        let mut select = connection.prepare_cached(
            "SELECT sequence, id FROM removals WHERE sequence > ? AND sequence <= ? \
             AND id NOT IN (SELECT id FROM articles) ORDER BY sequence LIMIT ?",
        )?;
        let removal = |row: &rusqlite::Row| {
            Ok(Change { sequence: row.get::<_, i64>(0)? as u64, id: row.get(1)?, article: None, is_first: false })
        };
        let mut changes: Vec<_> =
            select.query_map([since, goal, REMOVALS_AT_ONCE], removal)?.collect::<rusqlite::Result<_>>()?;
        let mut goal = changes.get(REMOVALS_AT_ONCE as usize - 1).map_or(goal, |last| last.sequence as i64);

        let mut select = connection.prepare_cached(&format!(
            "SELECT {COLUMNS}, articles.sequence AS number, \
             (SELECT count(*) FROM revisions AS all_of WHERE all_of.id = articles.id) = 1 \
             AND articles.id NOT IN (SELECT id FROM removals) AS is_first \
             FROM articles JOIN revisions USING (sequence) \
             WHERE articles.sequence > ? AND articles.sequence <= ? ORDER BY articles.sequence"
        ))?;
        let (mut rows, mut size) = (select.query([since, goal])?, 0);
        while let Some(row) = rows.next()? {
            let (sequence, article): (i64, _) = (row.get("number")?, article(row)?);
            size += size_of::<Change>() + article.title.len() + article.body.len();
            let (id, is_first) = (article.id.clone(), row.get("is_first")?);
            changes.push(Change { sequence: sequence as u64, id, article: Some(article), is_first });
            if size >= bytes {
                goal = sequence;
                break;
            }
        }
        changes.retain(|change| change.sequence <= goal as u64);
        changes.sort_by_key(|change| change.sequence);
        Ok(changes)
    }
}
