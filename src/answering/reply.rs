use porsa_text::question::Unquotable;
use porsa_text::{Amount, Period};
use serde::Serialize;
use utoipa::ToSchema;

use super::{AskedTime, Evidence};

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Reply {
    pub question: String,
    /// Whether the first answer is sure enough to stand behind. If not, `answers` are only guesses.
    pub answered: bool,
    pub took_ms: f64,
    /// Whether some of the archive could not be searched.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// `yes_or_no` or `across_articles` if no quotation can be the answer. `answers` then only lead to evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub unquotable: Option<Unquotable>,
    /// How a date in the question was understood.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<AskedTime>,
    /// False if the best evidence is undated or of another time, and then `answered` is false too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_covered: Option<bool>,
    /// How many articles a date filter left out for having no date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undated_left_out: Option<u64>,
    /// Best first.
    pub answers: Vec<Answer>,
    #[serde(skip)]
    pub explanation: Explanation,
}

/// The spans that say the same thing.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Answer {
    /// As the best evidence has it.
    pub text: String,
    /// The probability that it is right; null until the model has been calibrated.
    pub confidence: Option<f32>,
    /// From 0 to 1: the confidence if there is one, and else the model's own score, which is no probability.
    pub score: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<crate::schemas::Amount>)]
    pub amount: Option<Amount>,
    /// If it is a date such as «دیروز»: that date, worked out from its article's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<crate::schemas::Period>)]
    pub date: Option<Period>,
    /// If the question asks for the latest: how many days old its article is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub age_days: Option<i64>,
    /// How many articles say it, with copies counted once.
    pub sources: usize,
    /// Whether it contradicts the first answer about the same time.
    pub conflicts: bool,
    /// Best first.
    pub evidence: Vec<Evidence>,
}

/// What each stage found, and how long it took.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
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

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Candidate {
    pub article: String,
    pub title: String,
    pub copies: usize,
    pub retrieval_score: f32,
    pub time_penalty: f32,
    pub relevance: f32,
    /// The passage's best span, and its score.
    pub span: Option<String>,
    pub span_score: Option<f32>,
}
