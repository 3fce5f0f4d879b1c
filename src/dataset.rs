//! What a SQuAD file's questions are like, as the FarsNewsQA paper describes its own.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use porsa_text::question::Type;
use porsa_text::{fold, sentence};
use serde::Serialize;

use crate::evaluation::metrics::{median, percent};
use crate::formats::{SquadQuestion, read_squad};
use crate::{Engine, Result};

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    pub questions: usize,
    pub unanswerable: usize,
    pub passages: usize,
    /// Percentages.
    pub types: BTreeMap<Type, f64>,
    pub question_words: Spread,
    pub answer_words: Spread,
    pub passage_words: Spread,
    /// Between a question and its answer's sentence: the words in both, over the words in either.
    pub jaccard_over_union: Similarity,
    /// The paper's formula: over the sum of their lengths, so it is at most a half.
    pub jaccard_over_sum: Similarity,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Spread {
    pub mean: f64,
    pub median: f64,
    pub most: f64,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Similarity {
    pub mean: f64,
    /// The percentage of questions in each tenth, from 0–0.1 up.
    pub tenths: [f64; 10],
}

pub fn statistics(engine: &Engine, path: &Path) -> Result<Statistics> {
    let (questions, classifier) = (read_squad(path)?, engine.classifier()?);
    let kinds = questions.iter().map(|one| Ok(classifier.classify(&one.question)?.kind)).collect::<Result<Vec<_>>>()?;
    let passages: HashSet<_> = questions.iter().map(|one| &*one.context).collect();
    let (over_union, over_sum): (Vec<_>, Vec<_>) = questions.iter().filter_map(jaccard).unzip();
    Ok(Statistics {
        questions: questions.len(),
        unanswerable: questions.iter().filter(|one| one.answers.is_empty()).count(),
        passages: passages.len(),
        types: Type::ALL.map(|kind| (kind, percent(kinds.iter().map(|other| *other == kind)))).into(),
        question_words: Spread::of(questions.iter().map(|one| one.question.as_str())),
        answer_words: Spread::of(questions.iter().filter_map(|one| Some(one.answers.first()?.text.as_str()))),
        passage_words: Spread::of(passages.into_iter()),
        jaccard_over_union: Similarity::of(&over_union),
        jaccard_over_sum: Similarity::of(&over_sum),
    })
}

fn jaccard(SquadQuestion { question, context, answers, .. }: &SquadQuestion) -> Option<(f64, f64)> {
    let texts = [question, &context[sentence::around(context, answers.first()?.find(context)?)]].map(words);
    let [asked, answering] = texts.each_ref().map(|words| words.iter().collect::<HashSet<_>>());
    let (shared, sum) = (asked.intersection(&answering).count() as f64, texts[0].len() + texts[1].len());
    Some((shared / asked.union(&answering).count().max(1) as f64, shared / sum.max(1) as f64))
}

/// Folded. A half-space does not end a word here.
fn words(text: &str) -> Vec<String> {
    fold::words(&text.replace(fold::ZWNJ, "")).split_whitespace().map(str::to_owned).collect()
}

impl Spread {
    fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let lengths: Vec<_> = texts.map(|text| words(text).len() as f64).collect();
        Self { mean: mean(&lengths), most: lengths.iter().copied().fold(0.0, f64::max), median: median(lengths) }
    }
}

impl Similarity {
    fn of(values: &[f64]) -> Self {
        let tenth = |value: &f64| ((value * 10.0 + 1e-9) as usize).min(9);
        Self {
            mean: mean(values),
            tenths: std::array::from_fn(|at| percent(values.iter().map(|value| tenth(value) == at))),
        }
    }
}

fn mean(values: &[f64]) -> f64 {
    (values.iter().sum::<f64>() / values.len().max(1) as f64 * 1e3).round() / 1e3
}
