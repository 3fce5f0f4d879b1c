use porsa_index::Found;
use porsa_text::{Article, Date};
use serde::Serialize;
use utoipa::ToSchema;

/// The result of a search, as JSON gives it.
#[derive(Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Hits {
    /// Best first.
    hits: Vec<Hit>,
    /// Whether some of the archive could not be searched.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
}

#[derive(Debug, Serialize, ToSchema)]
struct Hit {
    article: String,
    title: String,
    url: String,
    source: String,
    #[schema(value_type = Option<String>)]
    published: Option<Date>,
    text: String,
    /// It compares only with the other hits of this search.
    score: f32,
}

impl From<&Found> for Hits {
    fn from(found: &Found) -> Self {
        let hits = found.hits.iter().map(|hit| {
            let Article { id, title, url, source, published, .. } = &*hit.article;
            let [article, title, url, source] = [id, title, url, source].map(String::clone);
            Hit { article, title, url, source, published: *published, text: hit.text().into(), score: hit.score }
        });
        Self { hits: hits.collect(), partial: found.is_partial }
    }
}
