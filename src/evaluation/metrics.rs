use std::collections::HashMap;

use porsa_text::fold;

/// An answer with this F1 or more is right.
pub const RIGHT_F1: f64 = 0.5;
pub const CALIBRATION_BINS: usize = 10;

/// How an answer compares with the best of the gold answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    pub f1: f64,
    pub exact: bool,
}

impl Match {
    /// On words after porsa's folding.
    pub fn folded(answer: &str, gold: &[impl AsRef<str>]) -> Self {
        Self::after(fold::words, answer, gold)
    }

    /// As the official SQuAD 2.0 script scores it. With no gold answer, the empty answer is right.
    pub fn official(answer: &str, gold: &[impl AsRef<str>]) -> Self {
        Self::after(official_words, answer, gold)
    }

    pub fn is_right(self) -> bool {
        self.f1 >= RIGHT_F1
    }

    fn after(words: fn(&str) -> String, answer: &str, gold: &[impl AsRef<str>]) -> Self {
        let mut gold: Vec<_> = gold.iter().map(|gold| words(gold.as_ref())).filter(|gold| !gold.is_empty()).collect();
        if gold.is_empty() {
            gold.push(String::new());
        }
        let answer = words(answer);
        Self { f1: gold.iter().map(|gold| f1(&answer, gold)).fold(0.0, f64::max), exact: gold.contains(&answer) }
    }
}

/// The F1 of two texts' words.
pub fn f1(a: &str, b: &str) -> f64 {
    let mut counts = HashMap::<&str, [usize; 2]>::new();
    for (side, text) in [a, b].into_iter().enumerate() {
        text.split_whitespace().for_each(|word| counts.entry(word).or_default()[side] += 1);
    }
    let (shared, all) = counts.values().fold((0, 0), |(shared, all), [a, b]| (shared + a.min(b), all + a + b));
    if all == 0 { 1.0 } else { 2.0 * shared as f64 / all as f64 }
}

/// Whether `text` has the words of any of `answers`, in order.
pub fn holds_answer(text: &str, answers: &[String]) -> bool {
    let text = format!(" {} ", fold::words(text));
    answers.iter().any(|answer| text.contains(&format!(" {} ", fold::words(answer))))
}

/// The mean gap between confidence and the share right, over bins of equal width weighted by size.
pub fn calibration_error(judged: &[(f32, bool)]) -> f64 {
    let mut gaps = [0.0; CALIBRATION_BINS];
    for &(confidence, is_right) in judged {
        gaps[calibration_bin(confidence)] += f64::from(confidence) - f64::from(is_right);
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f64>() / judged.len().max(1) as f64
}

pub fn calibration_bin(confidence: f32) -> usize {
    ((confidence * CALIBRATION_BINS as f32) as usize).min(CALIBRATION_BINS - 1)
}

/// The mean as a percentage, to two places; 0 if there are no values.
pub fn percent<T: Into<f64>>(values: impl Iterator<Item = T>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    (1e4 * sum / f64::max(count, 1.0)).round() / 100.0
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}

/// Lower case, with no ASCII punctuation and no English articles.
fn official_words(text: &str) -> String {
    let text: String = text.to_lowercase().chars().filter(|c| !c.is_ascii_punctuation()).collect();
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric()).map(|piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if ["a", "an", "the"].contains(&word) { format!(" {}", &piece[word.len()..]) } else { piece.to_owned() }
    });
    pieces.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folded_scores_ignore_spelling_and_take_the_best_gold() {
        assert!(Match::folded("«\u{0643}\u{064A}ش»، ۱۲ نامه\u{200C}ها", &["x", "کیش 12 نامه ها"]).exact);
        assert_eq!(Match::folded("دانشگاه بزرگ رشت", &["رشت", "تهران"]), Match { f1: 0.5, exact: false });
    }

    #[test]
    fn official_scores_fold_only_what_squad_does() {
        assert!(Match::official("The cat's hat.", &["cats hat"]).exact);
        assert_eq!(Match::official("رشت،", &["رشت"]).f1, 0.0);
        assert_eq!([Match::official("", &[""; 0]).f1, Match::official("x", &[""; 0]).f1], [1.0, 0.0]);
    }

    #[test]
    fn calibration_error_weighs_bins_by_size() {
        assert!((calibration_error(&[(0.95, true), (0.95, false), (0.1, false), (1.0, true)]) - 0.25).abs() < 1e-6);
    }
}
