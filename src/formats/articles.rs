use porsa_index::{History, Revision};
use porsa_text::{Article, Date, DateError};
use serde::Deserialize;
use serde_json::Value;

/// An article as a line of JSON. Any key but `body` may be absent or null.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ArticleRow {
    id: Value,
    url: Value,
    title: Value,
    published: Value,
    source: Value,
    category: Value,
    body: Value,
    fetched: Value,
    revisions: Value,
}

impl ArticleRow {
    /// Also gives the error of a date that could not be read, which is no reason to lose the article.
    pub fn into_history(mut self, now: Date) -> Result<(History, Option<DateError>), String> {
        // Other tools use this key too, so only a list is taken for porsa's own.
        let rows = if let Value::Array(rows) = self.revisions.take() { rows } else { Vec::new() };
        let earlier = rows.into_iter().map(|row| {
            let row = serde_json::from_value::<Self>(row).map_err(|cause| cause.to_string());
            row.and_then(|row| row.into_revision(now)).map_err(|reason| format!("in \"revisions\", {reason}"))
        });
        let (earlier, unread): (Vec<_>, Vec<_>) = earlier.collect::<Result<_, _>>()?;
        let (current, unread_date) = self.into_revision(now)?;
        Ok((History { current, earlier }, unread_date.or(unread.into_iter().flatten().next())))
    }

    fn into_revision(self, now: Date) -> Result<(Revision, Option<DateError>), String> {
        let published = text("published", self.published).unwrap_or_else(|_| "a list or an object".into());
        let published = (!published.trim().is_empty()).then(|| published.parse::<Date>()).transpose();
        let article = Article {
            id: text("id", self.id)?,
            url: text("url", self.url)?,
            title: text("title", self.title)?,
            published: published.as_ref().ok().copied().flatten(),
            source: text("source", self.source)?,
            category: text("category", self.category)?,
            body: text("body", self.body)?,
        };
        if article.body.trim().is_empty() {
            return Err("\"body\" is missing or empty".into());
        }
        let fetched = self.fetched.as_str().and_then(|text| text.parse().ok()).unwrap_or(now);
        Ok((Revision { article, fetched }, published.err()))
    }
}

fn text(key: &str, value: Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        Value::Null => Ok(String::new()),
        _ => Err(format!("\"{key}\" must be text")),
    }
}
