use std::collections::HashMap;
use std::sync::LazyLock;

use icu_calendar::{Iso, cal::Persian};
use jiff::civil;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Calendar {
    Jalali,
    Gregorian,
}

impl Calendar {
    /// The calendar in which newspapers have existed in `year`.
    pub fn of_year(year: i16) -> Option<Self> {
        match year {
            1200..1500 => Some(Self::Jalali),
            1800..2200 => Some(Self::Gregorian),
            _ => None,
        }
    }

    /// The day with these numbers, if this calendar has it.
    pub fn day(self, year: i16, month: i8, day: i8) -> Option<civil::Date> {
        if self == Self::Gregorian {
            return civil::Date::new(year, month, day).ok();
        }
        let (month, day) = (month.try_into().ok()?, day.try_into().ok()?);
        let iso = icu_calendar::Date::try_new_persian(year.into(), month, day).ok()?.to_calendar(Iso);
        let (year, month, day) = numbers_of(&iso);
        civil::Date::new(year, month, day).ok()
    }

    /// The year, month and day of `date` in this calendar.
    pub fn numbers(self, date: civil::Date) -> (i16, i8, i8) {
        if self == Self::Gregorian {
            return (date.year(), date.month(), date.day());
        }
        let iso = icu_calendar::Date::try_new_iso(date.year().into(), date.month() as u8, date.day() as u8);
        numbers_of(&iso.expect("a civil date is an ISO date").to_calendar(Persian))
    }

    pub fn month_name(self, month: i8) -> &'static str {
        self.month_names().nth(month as usize - 1).and_then(|mut names| names.next()).unwrap_or_default()
    }

    pub fn month_named(self, name: &str) -> Option<i8> {
        static NUMBERS: LazyLock<[HashMap<&str, i8>; 2]> = LazyLock::new(|| {
            let numbered =
                |(names, month): (std::str::SplitWhitespace<'static>, i8)| names.map(move |name| (name, month));
            [Calendar::Jalali, Calendar::Gregorian]
                .map(|calendar| calendar.month_names().zip(1..).flat_map(numbered).collect())
        });
        NUMBERS[self as usize].get(name).copied()
    }

    fn month_names(self) -> impl Iterator<Item = std::str::SplitWhitespace<'static>> {
        let months = include_str!("../data/months.txt").lines().filter(|line| !line.starts_with('#'));
        months.filter_map(move |line| line.split('|').nth(self as usize)).map(str::split_whitespace)
    }
}

fn numbers_of<C: icu_calendar::Calendar>(date: &icu_calendar::Date<C>) -> (i16, i8, i8) {
    (date.year().extended_year() as i16, date.month().ordinal as i8, date.day_of_month().0 as i8)
}
