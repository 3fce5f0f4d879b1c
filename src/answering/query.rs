use porsa_text::publisher;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Filter, Result};

/// In characters.
const LONGEST_QUESTION: usize = 4000;
const LONGEST_CONTEXT: usize = 2_000_000;
const LARGEST_K: usize = 1000;
const MOST_SOURCES: usize = 200;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    pub question: String,
    pub filter: Filter,
    /// The most answers (3 if `None`) or hits (10) to give.
    pub k: Option<usize>,
    /// If `None`: balanced on the CPU, and best on a GPU.
    pub effort: Option<Effort>,
}

/// The trade between time and accuracy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, clap::ValueEnum, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Fast,
    Balanced,
    Best,
}

impl Query {
    pub fn new(question: impl Into<String>) -> Self {
        Self { question: question.into(), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let problem = if !self.question.contains(char::is_alphanumeric) {
            "the question is empty; write it in words, such as \"قیمت سکه چقدر شد؟\"".into()
        } else if self.question.chars().count() > LONGEST_QUESTION {
            format!("the question is over {LONGEST_QUESTION} characters")
        } else if self.k.is_some_and(|k| !(1..=LARGEST_K).contains(&k)) {
            format!("k must be from 1 to {LARGEST_K}")
        } else {
            return check_filter(&self.filter);
        };
        Err(Error::Invalid(problem))
    }
}

pub(crate) fn check_filter(Filter { from, to, sources, .. }: &Filter) -> Result<()> {
    let problem = if let Some((from, to)) = from.zip(*to).filter(|(from, to)| from.days().start() > to.days().end()) {
        format!("`from` ({from}) is after `to` ({to})")
    } else if sources.len() > MOST_SOURCES {
        format!("there are over {MOST_SOURCES} sources")
    } else if let Some(source) = sources.iter().find(|source| publisher(source).is_none()) {
        format!("the source {source:?} names no publisher")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem))
}

impl Effort {
    pub(crate) const ALL: [Self; 3] = [Self::Fast, Self::Balanced, Self::Best];

    /// The fewest passages that are read for «الان» and its like.
    pub(crate) const FOR_THE_LATEST: usize = 12;

    /// How many passages have been read after each round.
    pub(crate) fn rounds(self) -> &'static [usize] {
        match self {
            Self::Fast => &[2, 4, 6],
            Self::Balanced => &[4, 6, 8, 12, 16],
            Self::Best => &[16, 32],
        }
    }

    /// Reading stops once the odds on the unread passages are below this.
    pub(crate) fn doubt(self) -> f64 {
        [0.3, 0.05, 0.003][self as usize]
    }

    /// The most passages that are read.
    pub(crate) fn passages(self) -> usize {
        self.rounds()[self.rounds().len() - 1]
    }

    /// How many passages a timeline reads for each period.
    pub(crate) fn for_each_period(self) -> usize {
        [4, 12, 32][self as usize]
    }
}

pub(crate) fn check_context(context: &str) -> Result<()> {
    if context.trim().is_empty() {
        return Err(Error::Invalid("the context is missing or empty; give the text to read".into()));
    }
    if context.chars().count() > LONGEST_CONTEXT {
        return Err(Error::Invalid(format!(
            "the context is over {LONGEST_CONTEXT} characters; import it and use `ask`"
        )));
    }
    Ok(())
}
