//! What a question asks for, by its question word.

use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{fold, sentence, terms};

/// In words.
const LONG: usize = 30;
const FEWEST_TO_STAND_ALONE: usize = 3;
const REFERRING: [&str; 7] = ["او", "وی", "ایشان", "این", "آن", "آنها", "همین"];

const AUXILIARIES: [&str; 14] =
    ["است", "هست", "نیست", "هستند", "نیستند", "اند", "داره", "نداره", "میشه", "درسته", "راسته", "کرده", "شده", "بوده"];
const REPORTS: [&str; 7] = ["خبر", "مقاله", "گزارش", "مطلب", "خبرگزاری", "منبع", "تیتر"];
const LISTING: [&str; 5] = ["فهرست کن", "لیست کن", "فهرست کنید", "لیست کنید", "بشمار"];
const ALL: [&str; 4] = ["همه", "تمام", "تمامی", "کلیه"];

static PHRASES: LazyLock<Vec<(Type, Vec<&str>)>> = LazyLock::new(|| {
    let lines = include_str!("../data/question-words.txt").lines().filter_map(|line| line.split_once(": "));
    let typed =
        lines.filter_map(|(name, phrases)| Some((Type::ALL.into_iter().find(|kind| kind.name() == name)?, phrases)));
    typed
        .flat_map(|(kind, phrases)| phrases.split(", ").map(move |phrase| (kind, phrase.split(' ').collect())))
        .collect()
});

/// The seven types of the FarsNewsQA paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    What,
    How,
    When,
    Where,
    Who,
    Which,
    Why,
}

/// A question whose answer is no quotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unquotable {
    YesOrNo,
    /// It wants articles counted, or a list gathered from them.
    AcrossArticles,
}

impl Type {
    pub const ALL: [Self; 7] = [Self::What, Self::How, Self::When, Self::Where, Self::Who, Self::Which, Self::Why];

    pub fn name(self) -> &'static str {
        ["what", "how", "when", "where", "who", "which", "why"][self as usize]
    }
}

/// The question word among [folded](fold::words) `words`, and its type. «کی» is taken as "who".
/// Of several the last counts, since background comes first.
pub fn question_word(words: &[&str]) -> Option<(Type, Range<usize>)> {
    let fits =
        |word: &str, pattern: &str| pattern.strip_suffix('*').map_or(word == pattern, |stem| word.starts_with(stem));
    let found = (0..words.len()).flat_map(|start| {
        let matching = PHRASES.iter().filter(move |(_, phrase)| {
            words.len() - start >= phrase.len()
                && words[start..].iter().zip(phrase).all(|(word, pattern)| fits(word, pattern))
        });
        matching.map(move |(kind, phrase)| (*kind, start..start + phrase.len()))
    });
    let spoken = found.filter(|(_, range)| !is_in_name(words, range)).max_by_key(|(_, range)| (range.end, range.len()));
    // «که» is "who" only just before the last verb: «وزیر که بود؟».
    let relative =
        || words.iter().rposition(|word| *word == "که").filter(|at| words.len() - at <= 3 && at + 1 < words.len());
    spoken.or_else(|| {
        relative()
            .filter(|at| words[at + 1..] == ["بود"] || words[..*at].ends_with(&["به"]))
            .map(|at| (Type::Who, at..at + 1))
    })
}

/// The sentence of a long question that asks, with the one before if it leans on that. The rest is
/// background. A short question is all asking.
pub fn asking_part(question: &str) -> Range<usize> {
    if question.split_whitespace().count() <= LONG {
        return 0..question.len();
    }
    let sentences = sentence::split(question);
    let has_mark = |range: &Range<usize>| question[range.clone()].ends_with(['?', '؟']);
    let has_word = |range: &Range<usize>| {
        question_word(&fold::words(&question[range.clone()]).split(' ').collect::<Vec<_>>()).is_some()
    };
    let Some(at) = sentences.iter().rposition(has_mark).or_else(|| sentences.iter().rposition(has_word)) else {
        return 0..question.len();
    };
    let asking = &question[sentences[at].clone()];
    let leans = terms::of_question(asking).len() < FEWEST_TO_STAND_ALONE
        || fold::words(asking).split(' ').any(|word| REFERRING.contains(&word));
    sentences[at.saturating_sub(leans.into())].start..sentences[at].end
}

pub fn unquotable(question: &str) -> Option<Unquotable> {
    let question = &question[asking_part(question)];
    let folded = fold::words(question);
    let words: Vec<_> = folded.split(' ').collect();
    let has = |phrase: &str| format!(" {folded} ").contains(&format!(" {phrase} "));
    let counts_reports = ["چند", "چند تا", "چندتا", "چه تعداد"].iter().any(|many| {
        REPORTS.iter().any(|report| {
            ["درباره", "در مورد", "راجع", "از", "در آرشیو", "در بایگانی"]
                .iter()
                .any(|about| has(&format!("{many} {report} {about}")))
        })
    });
    let counts_mentions = ["چند بار", "چندبار"].iter().any(|many| has(many))
        && ["در اخبار", "در خبرها", "در خبر ها", "تو خبرا", "در آرشیو", "در بایگانی"].iter().any(|place| has(place));
    let opens_with_all = ALL.contains(&words[0])
        || ["فهرست", "لیست", "اسامی", "نام"].contains(&words[0]) && words.get(1).is_some_and(|word| ALL.contains(word));
    let asked = question_word(&words);
    let wants_all = opens_with_all && (asked.is_none() || has("کدامند") || has("کدام اند") || has("چه کسانی"));
    if counts_reports || counts_mentions || wants_all || LISTING.iter().any(|verb| has(verb)) {
        return Some(Unquotable::AcrossArticles);
    }
    let has_tag = ["یا نه", "یا خیر", "مگه نه", "درسته", "درست است"].iter().any(|tag| folded.ends_with(tag));
    let last = words[words.len() - 1];
    let ends_in_verb = AUXILIARIES.contains(&last)
        || question.trim_end().ends_with(['?', '؟'])
            && ["", "ن", "می", "نمی"].iter().filter_map(|prefix| last.strip_prefix(prefix)).any(terms::is_verb);
    let is_polar = ["آیا", "ایا", "مگر", "مگه"].iter().any(|word| has(word));
    // A choice between two is answered by one of them.
    let is_choice = has("یا") && !has_tag;
    let is_mere_count = asked.as_ref().is_some_and(|(_, range)| words[range.clone()] == ["چند"]) && is_polar;
    ((asked.is_none() || is_mere_count) && !is_choice && (is_polar || has_tag || ends_in_verb))
        .then_some(Unquotable::YesOrNo)
}

/// «کی روش» is a name, and «هر چه» asks nothing.
fn is_in_name(words: &[&str], range: &Range<usize>) -> bool {
    let (before, after) = (range.start.checked_sub(1).map(|at| words[at]), words.get(range.end).copied());
    matches!(before, Some("هر" | "اگر" | "آن" | "هیچ")) || words[range.clone()] == ["کی"] && after == Some("روش")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_question_asks_in_one_sentence_wherever_that_stands() {
        let background = "باران تندی بارید. ".repeat(10);
        for asking in ["شهردار تازه رشت کیست؟", "شهردار رشت رفت. جانشین تازه او در شهرداری کیست؟", "شهردار رفت. چرا؟"]
        {
            for question in [format!("{background}{asking}"), format!("{asking} {background}"), asking.into()] {
                assert_eq!(&question[asking_part(&question)], asking);
            }
        }
    }

    #[test]
    fn types_and_unquotable_questions() {
        for line in include_str!("../tests/questions.tsv").lines() {
            let (expected, question) = line.split_once('\t').unwrap();
            let kind = question_word(&fold::words(question).split(' ').collect::<Vec<_>>())
                .map_or("none", |(kind, _)| kind.name());
            assert_eq!(unquotable(question).map_or(kind.into(), |why| format!("{why:?}")), expected, "{question}");
        }
    }
}
