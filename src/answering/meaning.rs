//! What a span says, apart from how it is spelt.

use std::ops::Range;

use porsa_index::Hit;
use porsa_text::mention::{Form, mentions};
use porsa_text::{Amount, Date, Period, fold};

use crate::evaluation::metrics::{RIGHT_F1, f1};

#[derive(Clone)]
pub(crate) struct Meaning {
    /// Equal for spans that say the same thing.
    pub key: String,
    pub amount: Option<Amount>,
    /// The calendar date, if the span is a date and its article's date settles it.
    pub date: Option<Period>,
    words: String,
}

impl Meaning {
    pub fn of(hit: &Hit, span: &Range<usize>) -> Self {
        let (quote, following) = (&hit.text()[span.clone()], &hit.text()[span.end..]);
        let day = hit
            .article
            .published
            .map(Period::from)
            .filter(|published| published.days() == 1)
            .map(|published| published.first);
        let dates = mentions(quote, day.unwrap_or_else(|| *Date::now().days().end()));
        let date = match &dates[..] {
            // A weekday or «تا» may stand beside it, but it must not be a detail of a longer answer.
            [only]
                if (only.form == Form::Full || day.is_some())
                    && quote.split_whitespace().count() <= quote[only.range.clone()].split_whitespace().count() + 2 =>
            {
                Some(only)
            }
            _ => None,
        };
        let amount = Amount::of(quote, following)
            .filter(|amount| dates.is_empty() || !quote.contains(char::is_alphabetic) && amount.unit.is_some());
        let date = date.filter(|_| amount.is_none());
        let key = match (&amount, date) {
            (Some(amount), _) => format!("{amount:?}"),
            // «دیروز» is another day in each article.
            (_, Some(date)) => format!(
                "{}{:?}{}",
                spelling(&quote[..date.range.start]),
                date.period,
                spelling(&quote[date.range.end..])
            ),
            _ => spelling(quote),
        };
        Self { key, amount, date: date.map(|date| date.period), words: fold::words(quote) }
    }

    /// Whether both can be the right answer. Different prices share most of their words.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (&self.amount, &other.amount, self.date.zip(other.date)) {
            (Some(a), Some(b), _) => a.agrees_with(b),
            (_, _, Some((a, b))) => a.gap_to(b) == 0,
            _ => self.key == other.key || f1(&self.words, &other.words) >= RIGHT_F1,
        }
    }
}

/// Equal for spellings of one answer. Signs and the marks within numbers stay: `2.5` is not `25`.
fn spelling(text: &str) -> String {
    let folded: Vec<_> = text.chars().filter_map(fold::letter).flat_map(char::to_lowercase).collect();
    let is_digit = |at: usize| folded.get(at).is_some_and(char::is_ascii_digit);
    let kept = folded.iter().enumerate().filter_map(|(at, &c)| match c {
        _ if c.is_alphanumeric() => Some(c),
        '%' | '٪' => Some('%'),
        '$' | '€' => Some(c),
        '.' | '/' | '٫' if is_digit(at + 1) => Some('.'),
        '-' | '\u{2212}' if is_digit(at + 1) => Some('-'),
        _ => (is_digit(at.wrapping_sub(1)) && is_digit(at + 1) && ![',', '٬'].contains(&c)).then_some(c),
    });
    kept.collect()
}

#[cfg(test)]
mod tests {
    use super::spelling;

    #[test]
    fn spellings_merge_and_different_values_do_not() {
        for (a, b) in
            [("\u{0643}\u{064A}ش", "کیش"), ("سیل\u{200C}زدگان", "سیل زدگان"), ("۱۰٬۷۸۰", "10780"), ("۲/۵٪", "2.5%")]
        {
            assert_eq!(spelling(a), spelling(b));
        }
        for (a, b) in [("2.5", "25"), ("-5", "5"), ("5%", "5"), ("2-1", "21"), ("1:30", "130")] {
            assert_ne!(spelling(a), spelling(b));
        }
    }
}
