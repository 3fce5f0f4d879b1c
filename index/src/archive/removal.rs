use porsa_text::{Date, publisher, story_key};
use rusqlite::{Connection, TransactionBehavior};

use super::{Archive, connection, date};
use crate::{Filter, Result};

const AT_ONCE: usize = 2000;

/// Articles that meet every condition that is set.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// None means any.
    pub ids: Vec<String>,
    pub filter: Filter,
}

impl Archive {
    /// The ids of the selected articles.
    pub fn select(&self, Selection { ids, filter }: &Selection) -> Result<Vec<String>> {
        let (connection, publishers) = (self.connections.borrow()?, filter.publishers());
        let mut select = connection.prepare(&format!(
            "SELECT articles.id, source, published FROM articles JOIN revisions USING (sequence) WHERE {}",
            if ids.is_empty() { "?1 IS NOT NULL" } else { "articles.id IN (SELECT value FROM json_each(?1))" }
        ))?;
        let (mut rows, mut selected) = (select.query([serde_json::json!(ids).to_string()])?, Vec::new());
        while let Some(row) = rows.next()? {
            let (id, source, published): (String, String, Option<String>) = row.try_into()?;
            let days = published.map(|text| date(2, &text)).transpose()?.map(Date::days);
            if filter.first_day().is_none_or(|first| days.as_ref().is_some_and(|days| *days.start() >= first))
                && filter.last_day().is_none_or(|last| days.as_ref().is_some_and(|days| *days.end() <= last))
                && publishers.as_ref().is_none_or(|names| publisher(&source).is_some_and(|name| names.contains(&name)))
            {
                selected.push(id);
            }
        }
        Ok(selected)
    }

    /// Erases these articles with all their revisions, and remembers only that they were removed.
    pub fn remove(&self, ids: &[String]) -> Result<()> {
        let mut connection = self.connections.borrow()?;
        connection.pragma_update(None, "secure_delete", true)?;
        for ids in ids.chunks(AT_ONCE) {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            ids.iter().try_for_each(|id| remove(&transaction, id))?;
            transaction.commit()?;
        }
        connection::empty_log(&connection);
        Ok(())
    }
}

/// Whether the story was removed and has not been imported again.
pub(super) fn is_removed(connection: &Connection, id: &str) -> Result<bool> {
    let select = "SELECT 1 FROM removals WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM articles WHERE id = ?1)";
    Ok(connection.prepare_cached(select)?.exists([id])?)
}

fn remove(connection: &Connection, id: &str) -> Result<()> {
    connection.prepare_cached("DELETE FROM articles WHERE id = ?")?.execute([id])?;
    let mut delete = connection.prepare_cached("DELETE FROM revisions WHERE id = ? RETURNING url")?;
    let urls = delete.query_map([id], |row| row.get::<_, String>(0))?.collect::<rusqlite::Result<Vec<_>>>()?;
    // A crawl knows the story by its address, whatever id it was imported with.
    for key in urls.iter().filter_map(|url| story_key::from_url(url)).filter(|key| key != id).chain([id.to_owned()]) {
        connection.prepare_cached("DELETE FROM addresses WHERE key = ? AND id = ?")?.execute([&key, id])?;
        let sequence: i64 = connection
            .prepare_cached("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'revisions' RETURNING seq")?
            .query_row([], |row| row.get(0))?;
        let values = (sequence, key, Date::now().to_string());
        connection.prepare_cached("INSERT OR REPLACE INTO removals VALUES (?, ?, ?)")?.execute(values)?;
    }
    Ok(())
}
