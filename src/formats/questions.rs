use std::path::Path;

use porsa_text::Date;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::JsonLines;
use crate::evaluation::metrics::holds_answer;
use crate::{Effort, Filter, Hit, Query, Result};

/// A row of a batch. Other keys are ignored.
#[derive(Clone, Deserialize, ToSchema)]
pub struct QueryRow {
    #[schema(min_length = 1, max_length = 4000)]
    pub question: String,
    /// The text to read, for `read`.
    pub context: Option<String>,
    /// The day that «دیروز» counts from; later articles are left out.
    #[schema(value_type = Option<String>)]
    today: Option<Date>,
    /// A day, month or year, Jalali or Gregorian, such as `1399/04`.
    #[schema(value_type = Option<String>)]
    from: Option<Date>,
    #[schema(value_type = Option<String>)]
    to: Option<Date>,
    source: Option<Sources>,
    /// The most results to give.
    #[schema(minimum = 1, maximum = 1000)]
    k: Option<usize>,
    effort: Option<Effort>,
}

#[derive(Clone, Deserialize, ToSchema)]
#[serde(untagged, expecting = "\"source\" must be a name or a list of names")]
enum Sources {
    One(String),
    Many(Vec<String>),
}

/// A question over an archive, with its right answers. One with none cannot be answered from it.
#[derive(Clone, Deserialize)]
pub(crate) struct LabelledQuestion {
    #[serde(flatten)]
    pub row: QueryRow,
    #[serde(default)]
    pub id: serde_json::Value,
    pub answers: Vec<String>,
    /// The id of the article that answers it.
    pub article: Option<String>,
    pub class: Option<String>,
}

impl QueryRow {
    /// The row's query, with `defaults` for what it leaves out.
    pub fn query(&self, defaults: &Query) -> Query {
        let sources = match self.source.clone() {
            Some(Sources::One(source)) if !source.is_empty() => vec![source],
            Some(Sources::Many(sources)) => sources,
            _ => defaults.filter.sources.clone(),
        };
        let Filter { from, to, today, .. } = defaults.filter;
        Query {
            question: self.question.clone(),
            filter: Filter { from: self.from.or(from), to: self.to.or(to), today: self.today.or(today), sources },
            k: self.k.or(defaults.k),
            effort: self.effort.or(defaults.effort),
        }
    }
}

impl LabelledQuestion {
    /// A tenth of all articles, fixed by their ids, are never trained on: confidence is fitted on
    /// the questions about them.
    pub fn is_set_aside(&self) -> bool {
        self.article.as_ref().is_some_and(|id| Sha256::digest(id)[0] < 26)
    }

    pub fn is_answered_by(&self, hit: &Hit) -> bool {
        Some(&hit.article.id) == self.article.as_ref() && holds_answer(hit.text(), &self.answers)
    }

    pub fn query(&self) -> Query {
        self.row.query(&Query::default())
    }
}

pub(crate) fn read_questions(paths: &[impl AsRef<Path>]) -> Result<Vec<LabelledQuestion>> {
    Ok(paths.iter().map(|path| JsonLines::read_all(path.as_ref())).collect::<Result<Vec<_>>>()?.concat())
}
