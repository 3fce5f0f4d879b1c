//! Numbers in digits, words or both: «۱۰ میلیون و ۷۸۰ هزار», «بیست و پنجم».

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::word::{Word, after, first};

const THOUSAND: f64 = 1e3;
/// In bytes.
const LONGEST_NAME: usize = 16;
/// With these a scale is "thousands of", "millennium", "millionaire" or "thousandth".
const NO_NUMBER_ENDINGS: [&str; 6] = ["ان", "ها", "ه", "ر", "م", "مین"];

static VALUES: LazyLock<HashMap<&str, f64>> = LazyLock::new(|| {
    let lines = include_str!("../data/numbers.txt").lines().filter_map(|line| line.split_once(' '));
    lines
        .filter_map(|(value, names)| Some((value.parse::<f64>().ok()?, names)))
        .flat_map(|(value, names)| names.split(' ').map(move |name| (name, value)))
        .collect()
});

#[derive(Clone, Copy)]
pub(crate) struct Number<'a> {
    pub value: f64,
    pub is_ordinal: bool,
    pub rest: &'a [Word],
}

/// The number that `words` begin with.
pub(crate) fn number(words: &[Word]) -> Option<Number<'_>> {
    let (mut found, mut last_scale, mut next) = (None::<Number>, f64::INFINITY, words);
    loop {
        let group = group(next);
        let (mut scale, mut rest) = (1.0, group.map_or(next, |group| group.rest));
        while let Some(factor) = VALUES.get(first(rest)).filter(|factor| **factor >= THOUSAND && **factor > scale) {
            (scale, rest) = (scale * factor, &rest[1..]);
        }
        if group.is_none() && scale == 1.0 {
            return found;
        }
        let (part, so_far) = (group.map_or(1.0, |group| group.value), found.map_or(0.0, |found| found.value));
        let value = match found {
            Some(_) if part == 0.5 && scale == 1.0 => so_far + last_scale / 2.0,
            // «۲ هزار و ۵۰۰ میلیارد» is 2,500 billions.
            Some(_) if scale > last_scale && part < last_scale => (so_far + part) * scale,
            _ if part * scale < last_scale => so_far + part * scale,
            _ => return found,
        };
        found = Some(Number { value, is_ordinal: group.is_some_and(|group| group.is_ordinal), rest });
        match after(rest, &["و"]) {
            Some(more) if scale > 1.0 => (last_scale, next) = (scale, more),
            _ => return found,
        }
    }
}

/// `words`, with a scale parted from what is written onto it: «سیصدهزارتومان» is three words.
pub(crate) fn parted(words: Vec<Word>) -> Vec<Word> {
    let part = |word: Word| match parts(&word.text) {
        Some(parts) => parts.into_iter().map(|text| Word { text: text.into(), range: word.range.clone() }).collect(),
        None => vec![word],
    };
    words.into_iter().flat_map(part).collect()
}

fn parts(mut word: &str) -> Option<Vec<&str>> {
    let (mut parts, mut has_scale) = (Vec::new(), false);
    loop {
        let rest = word.strip_prefix('و').unwrap_or(word);
        let mut names = (1..=LONGEST_NAME.min(rest.len())).rev().filter_map(|length| rest.get(..length));
        let Some(name) = names.find(|name| VALUES.contains_key(name)) else { break };
        parts.extend([&word[..word.len() - rest.len()], name]);
        (word, has_scale) = (&rest[name.len()..], has_scale || VALUES[name] >= THOUSAND);
    }
    // «ده میلیونی» is ten million.
    parts.extend((word != "ی").then_some(word));
    parts.retain(|part| !part.is_empty());
    (has_scale && !NO_NUMBER_ENDINGS.contains(&word)).then_some(parts)
}

/// The single words for `value`.
pub(crate) fn names_of(value: f64) -> impl Iterator<Item = &'static str> {
    let mut names: Vec<_> = VALUES.iter().filter(|(_, other)| **other == value).map(|(name, _)| *name).collect();
    names.sort_unstable();
    names.into_iter()
}

/// Digits, or words for less than a thousand.
fn group(words: &[Word]) -> Option<Number<'_>> {
    let in_digits = digits(first(words));
    let (value, is_ordinal) = in_digits.map(|value| (value, false)).or_else(|| small_word(first(words)))?;
    let mut found = Number { value, is_ordinal, rest: &words[1..] };
    // Each further word must fit in the zeros of the one before.
    let room =
        |value: f64| [100.0, 10.0].into_iter().find(|place| value >= *place && value % place == 0.0).unwrap_or(1.0);
    let mut limit = if in_digits.is_some() { 1.0 } else { room(value) };
    while let Some(more) = after(found.rest, &["و"]).filter(|_| !found.is_ordinal) {
        let Some((part, is_ordinal)) = small_word(first(more)).filter(|(part, _)| *part > 0.0 && *part < limit) else {
            break;
        };
        (found, limit) = (
            Number { value: found.value + part, is_ordinal, rest: &more[1..] },
            if part < 1.0 { 0.0 } else { room(part) },
        );
    }
    Some(after(found.rest, &["ام", "امین", "مین"]).map_or(found, |rest| Number { is_ordinal: true, rest, ..found }))
}

fn small_word(word: &str) -> Option<(f64, bool)> {
    let small = |word: &str| VALUES.get(word).copied().filter(|value| *value < THOUSAND);
    let ordinal = || match word.strip_suffix("ین").unwrap_or(word) {
        "اول" | "نخست" => Some(1.0),
        "سوم" => Some(3.0),
        word => small(word.strip_suffix('م')?),
    };
    small(word).map(|value| (value, false)).or_else(|| Some((ordinal()?, true)))
}

/// `None` for `1.500`, which is one and a half to some writers and fifteen hundred to others.
fn digits(word: &str) -> Option<f64> {
    let marks: Vec<_> = word.matches(|c: char| !c.is_ascii_digit()).collect();
    let parts: Vec<_> = word.split(|c: char| !c.is_ascii_digit()).collect();
    if parts.iter().any(|part| part.is_empty()) || marks.contains(&"-") {
        return None;
    }
    let is_grouped = |parts: &[&str]| {
        parts.len() == 1 || parts[0].len() <= 3 && parts[0] != "0" && parts[1..].iter().all(|part| part.len() == 3)
    };
    let (last, whole) = parts.split_last()?;
    let has_one_mark = marks.iter().all(|mark| Some(mark) == marks.first());
    match marks.last().copied() {
        Some("." | "/") if is_grouped(&parts) && marks.len() == 1 => None,
        mark if is_grouped(&parts) && has_one_mark && mark != Some("٫") => parts.concat().parse().ok(),
        _ if is_grouped(whole) && (marks.len() == 1 || !has_one_mark) => {
            format!("{}.{last}", whole.concat()).parse().ok()
        }
        _ => None,
    }
}
