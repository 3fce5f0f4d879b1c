//! Dates in running text: in a question, a passage or an answer.

mod named;
mod relative;

use std::ops::Range;

use crate::Period;
use crate::word::{Word, after, words};

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// Bytes of the text.
    pub range: Range<usize>,
    pub period: Period,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It states its year.
    Full,
    /// «۲۳ تیر», whose year is a guess.
    Yearless,
    /// «دیروز», «مهر سال گذشته».
    Relative,
}

/// A date that some words begin with.
#[derive(Clone, Copy)]
struct Found<'a> {
    period: Period,
    form: Form,
    rest: &'a [Word],
}

/// The dates in `text`, as meant on the day `today`.
pub fn mentions(text: &str, today: i64) -> Vec<Mention> {
    let (all, mut found) = (words(text), Vec::new());
    let mut rest = &all[..];
    while let [word, others @ ..] = rest {
        rest = match range(rest, today).or_else(|| single(rest, today)) {
            Some(Found { period, form, rest }) => {
                found.push(Mention {
                    range: word.range.start..all[all.len() - rest.len() - 1].range.end,
                    period,
                    form,
                });
                rest
            }
            None => others,
        };
    }
    found
}

fn single(words: &[Word], today: i64) -> Option<Found<'_>> {
    named::named(words, today).or_else(|| relative::relative(words, today))
}

/// «از تیر تا شهریور ۹۹», «بین ۱۰ و ۱۵ مهر ۱۳۹۸». The start takes from the end what it leaves out.
fn range(words: &[Word], today: i64) -> Option<Found<'_>> {
    let (start, joiners) = match after(words, &["بین"]) {
        Some(start) => (start, &["تا", "و"][..]),
        None => (after(words, &["از"]).unwrap_or(words), &["تا", "الی", "لغایت"][..]),
    };
    (1..start.len().min(12)).find_map(|length| {
        let end = single(after(&start[length..], joiners)?, today)?;
        let whole =
            single(&start[..length], today).filter(|found| found.rest.is_empty() && found.form != Form::Yearless);
        let first =
            whole.map(|found| found.period.first).or_else(|| named::range_start(&start[..length], end.period))?;
        (first <= end.period.last).then_some(Found { period: Period { first, ..end.period }, ..end })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Date;

    #[test]
    fn dates_in_text() {
        let today = *"1399/08/15".parse::<Date>().unwrap().days().start();
        for line in include_str!("../../tests/mentions.tsv").lines().skip(1) {
            let (expected, marked) = line.split_once('\t').unwrap();
            let expected = expected.split_once("..").or(Some((expected, expected))).filter(|_| expected != "none").map(
                |(first, last)| {
                    let [first, last] = [first, last].map(|date| Period::from(date.parse::<Date>().unwrap()));
                    (
                        Period { first: first.first, last: last.last },
                        marked.find('[').unwrap()..marked.find(']').unwrap() - 1,
                    )
                },
            );
            let found: Vec<_> = mentions(&marked.replace(['[', ']'], ""), today)
                .into_iter()
                .map(|found| (found.period, found.range))
                .collect();
            assert_eq!(found, Vec::from_iter(expected), "{marked}");
        }
    }
}
