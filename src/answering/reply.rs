use std::ops::Range;

use porsa_index::Hit;
use porsa_text::{Date, sentence};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reply {
    pub question: String,
    /// Whether the first answer is sure enough to stand behind. If not, `answers` are only guesses.
    pub answered: bool,
    pub took_ms: f64,
    /// Best first.
    pub answers: Vec<Answer>,
    #[serde(skip)]
    pub explanation: Explanation,
}

/// The spans that say the same thing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// As the first evidence has it.
    pub text: String,
    /// The probability that it is right.
    pub confidence: f32,
    /// Best first.
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The article's id.
    pub article: String,
    pub title: String,
    pub url: String,
    pub source: String,
    pub published: Option<Date>,
    pub passage: String,
    /// Where the span is in `passage`, in Unicode code points.
    pub start: usize,
    pub end: usize,
}

/// What each stage found, and how long it took.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The terms that were searched for.
    pub terms: Vec<String>,
    pub retrieve_ms: f64,
    pub read_ms: f64,
    pub merge_ms: f64,
    pub tokens: usize,
    /// In the order of retrieval.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    pub article: String,
    pub title: String,
    pub retrieval_score: f32,
    pub relevance: f32,
    /// The passage's best span, and its score.
    pub span: Option<String>,
    pub span_score: Option<f32>,
}

impl Evidence {
    pub(crate) fn new(hit: &Hit, span: Range<usize>) -> Self {
        let (article, passage) = (&hit.article, hit.text());
        Self {
            article: article.id.clone(),
            title: article.title.clone(),
            url: article.url.clone(),
            source: article.source.clone(),
            published: article.published,
            passage: passage.to_owned(),
            start: passage[..span.start].chars().count(),
            end: passage[..span.end].chars().count(),
        }
    }

    /// The sentence that holds the span: what comes before it, the span, and what comes after.
    pub fn sentence(&self) -> [&str; 3] {
        let text = &self.passage;
        let [start, end] =
            [self.start, self.end].map(|chars| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at));
        let sentence = sentence::around(text, start..end);
        [&text[sentence.start..start], &text[start..end], &text[end..sentence.end]]
    }
}
