use serde::Serialize;

use crate::number::{number, parted};
use crate::word::{Word, after, first, words};

/// A unit's name, then its other spellings.
const UNITS: [&[&str]; 5] = [
    &["تومان", "تومن", "تومانی"],
    &["ریال", "ریالی"],
    &["دلار", "دلاری", "$"],
    &["یورو", "یورویی", "€"],
    &["درصد", "درصدی", "%", "٪"],
];
const QUALIFIERS: [&str; 14] =
    ["بیش", "بیشتر", "کمتر", "از", "حدود", "نزدیک", "به", "قریب", "بالغ", "بر", "حداقل", "حداکثر", "تقریبا", "معادل"];

/// A quantity, as a number and the word that follows it. Nothing is converted: rials stay rials.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Amount {
    pub value: f64,
    pub unit: Option<String>,
    /// Such as «بیش از».
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qualifier: Option<String>,
}

impl Amount {
    /// The amount that `quote` is, if it is exactly one. A currency or percent sign that it stops
    /// short of is taken from the text `following` it.
    pub fn of(quote: &str, following: &str) -> Option<Self> {
        let [all, following] = [quote, &following[..following.floor_char_boundary(60)]].map(words).map(parted);
        let (qualifiers, rest) = all.split_at(all.iter().take_while(|word| QUALIFIERS.contains(&&*word.text)).count());
        let unsigned = after(rest, &["-", "\u{2212}", "منفی"]);
        let found = number(unsigned.unwrap_or(rest)).filter(|found| !found.is_ordinal && found.value.is_finite())?;
        let has_more_numbers = (0..found.rest.len()).any(|at| starts_number(&found.rest[at..]));
        let is_cut_short = found.rest.is_empty() && starts_number(after(&following, &["و"]).unwrap_or(&following));
        // «میلیون‌ها» is no figure.
        if has_more_numbers || is_cut_short || first(found.rest) == "ها" || found.rest.len() > 3 {
            return None;
        }
        let known = |word: &str| UNITS.iter().find(|names| names.contains(&word)).map(|names| names[0]);
        let unit = match first(found.rest) {
            "" => known(first(&following)),
            word => known(word).or(Some(word)),
        };
        let qualifier = qualifiers.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
        // Scaling a decimal leaves binary dust.
        let value = format!("{:.14e}", found.value).parse::<f64>().ok()? * if unsigned.is_some() { -1.0 } else { 1.0 };
        Some(Self { value, unit: unit.map(str::to_owned), qualifier: (!qualifier.is_empty()).then_some(qualifier) })
    }

    /// Whether both can be true at once: the same value, and not in different currencies.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let is_measure = |amount: &Self| UNITS.iter().any(|names| Some(names[0]) == amount.unit.as_deref());
        self.value == other.value && (self.unit == other.unit || !(is_measure(self) && is_measure(other)))
    }
}

fn starts_number(words: &[Word]) -> bool {
    first(words).starts_with(|c: char| c.is_ascii_digit()) || number(words).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts() {
        for line in include_str!("../tests/amounts.tsv").lines().skip(1) {
            let (expected, text) = line.split_once('\t').unwrap();
            let (quote, following) = text.split_once('|').unwrap_or((text, ""));
            let found = Amount::of(quote, following)
                .map(|amount| format!("{} {}", amount.value, amount.unit.unwrap_or_default()));
            assert_eq!(found.as_deref().map_or("none", str::trim), expected, "{text}");
        }
    }
}
