use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Date, story_key};

/// In bytes. Every passage repeats the heading, so it must be bounded.
const LONGEST_TITLE_IN_HEADING: usize = 800;

/// One news story, with its text exactly as the publisher wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Article {
    /// Empty until an archive gives the article its [key](Self::key).
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<Date>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub category: String,
    /// Paragraphs, one to a line.
    pub body: String,
}

impl Article {
    /// What names this story in an archive: the given id, else the site's story id or canonical
    /// URL, else a hash of the content.
    pub fn key(&self) -> String {
        if !self.id.is_empty() {
            return self.id.clone();
        }
        story_key::from_url(&self.url).unwrap_or_else(|| self.digest()[..20].to_owned())
    }

    /// A hash of everything but the id: equal for two articles that are the same revision.
    pub fn digest(&self) -> String {
        let published = self.published.map(|date| date.to_string()).unwrap_or_default();
        let mut hash = Sha256::new();
        for part in [&self.url, &self.title, &published, &self.source, &self.category, &self.body] {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        format!("{:x}", hash.finalize())[..32].to_owned()
    }

    /// The Jalali date and the title, which every passage of the article carries with it.
    pub fn heading(&self) -> String {
        let title = &self.title[..self.title.floor_char_boundary(LONGEST_TITLE_IN_HEADING)];
        self.published.map_or_else(|| title.to_owned(), |date| format!("{} | {title}", date.jalali()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_the_id_then_the_url_then_the_content() {
        let bare = Article { body: "a".into(), ..Article::default() };
        let linked = Article { url: "https://example.ir/news/123/a".into(), ..bare.clone() };
        assert_eq!(Article { id: "x".into(), ..linked.clone() }.key(), "x");
        assert_eq!(linked.key(), "example.ir/123");
        assert_ne!(bare.key(), Article { body: "b".into(), ..bare.clone() }.key());
    }
}
