//! Dates as archives store them.

use std::sync::LazyLock;

use porsa_text::{Date, fold};
use regex::Regex;

static YEAR_LAST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^((?:.*[^0-9/.-])?)([0-9]{1,2})([/.-])([0-9]{1,2})[/.-]([0-9]{4})((?:[^0-9].*)?)$")
        .expect("a valid pattern")
});

/// How to read a Gregorian date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// With the order that it shows its file to have.
    Sure(Date, Option<DateOrder>),
    Either {
        day_first: Date,
        month_first: Date,
        /// With slashes and AM or PM, as US software writes it.
        is_american: bool,
    },
    Unreadable,
}

pub fn read(text: &str) -> Reading {
    if let Ok(date) = text.parse() {
        return Reading::Sure(date, None);
    }
    let text: String = text.trim().chars().take(200).filter_map(fold::letter).collect();
    let sure = |date: Option<Date>| date.map_or(Reading::Unreadable, |date| Reading::Sure(date, None));
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return sure(match text.len() {
            8 => format!("{}-{}-{}", &text[..4], &text[4..6], &text[6..]).parse().ok(),
            10 | 13 => {
                text[..10].parse().ok().and_then(Date::of_seconds).filter(|date| date.seconds() < Date::now().seconds())
            }
            _ => None,
        });
    }
    let Some(parts) = YEAR_LAST.captures(&text) else { return sure(Date::from_written(&text)) };
    let [before, first, mark, second, year, after] = parts.extract().1;
    // That is how .NET writes a day that has no time.
    let time = if after.trim().eq_ignore_ascii_case("12:00:00 AM") { "" } else { after };
    let with = |month, day| Date::from_written(&format!("{before}{year}-{month}-{day}{time}"));
    match (with(second, first), with(first, second).filter(|_| year > "1700")) {
        (Some(day_first), Some(month_first)) if day_first != month_first => {
            let is_american = mark == "/" && ["am", "pm"].iter().any(|half| after.to_lowercase().contains(half));
            Reading::Either { day_first, month_first, is_american }
        }
        (Some(date), None) => Reading::Sure(date, (year > "1700").then_some(DateOrder::DayFirst)),
        (None, Some(date)) => Reading::Sure(date, Some(DateOrder::MonthFirst)),
        (date, _) => sure(date),
    }
}

impl Reading {
    pub fn date(self, order: Option<DateOrder>) -> Option<Date> {
        match (self, order) {
            (Self::Sure(date, _), _) | (Self::Either { day_first: date, .. }, Some(DateOrder::DayFirst)) => Some(date),
            (Self::Either { month_first, is_american, .. }, _) => {
                (is_american || order.is_some()).then_some(month_first)
            }
            (Self::Unreadable, _) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn spellings() {
        for (text, expected) in [
            ("۲۲:۴۰ - ۰۲ فروردين ۱۳۹۹", "2020-03-21T22:40:00+04:30"),
            ("تاریخ انتشار:  ۲۱:۰۲ - ۲۷ تير ۱۳۹۷ - 18 July 2018", "2018-07-18T21:02:00+04:30"),
            ("September 1st 2019, 18:25:00.000", "2019-09-01T18:25:00+04:30"),
            ("6/11/2021 12:00:00 AM", "2021-06-11"),
            ("25.06.2020 14:30", "2020-06-25T14:30:00+04:30"),
            ("03/04/1399", "2020-06-23"),
            ("13990403", "2020-06-23"),
            ("1592900000000", "2020-06-23T12:43:20+04:30"),
            ("01/02/2024", "none"),
            ("99/04/03", "none"),
            ("44005", "none"),
            ("2 ساعت پیش", "none"),
        ] {
            assert_eq!(super::read(text).date(None).map_or("none".into(), |date| date.to_string()), expected, "{text}");
        }
    }
}
