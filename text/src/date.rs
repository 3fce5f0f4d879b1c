use std::fmt;
use std::str::FromStr;

use jiff::civil;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{self, Offset, TimeZone};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::calendar::Calendar;
use crate::fold;

const EPOCH: civil::Date = civil::date(1970, 1, 1);
static TEHRAN: TimeZone = tz::get!("Asia/Tehran");

/// A year, a month, a day or a moment: a date keeps the precision that it came with.
///
/// It is read from year-first numbers in any digits, Jalali or Gregorian: `1399`, `1399/04`,
/// `۱۳۹۹/۰۴/۲۳`, `2020-07-13T09:30:00+04:30`. A time with no offset is Tehran's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    first_day: civil::Date,
    precision: Precision,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a date; write the year first, as in 1399/04/23, 2020-07-13 or 2020-07-13T09:30:00+04:30")]
pub struct DateError(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Precision {
    Year(Calendar),
    Month(Calendar),
    Day,
    Time(jiff::Timestamp, Offset),
}

impl Date {
    /// The present moment, to the second.
    pub fn now() -> Self {
        let now = jiff::Timestamp::now();
        let now = jiff::Timestamp::from_second(now.as_second()).unwrap_or(now);
        Self::at(now, TEHRAN.to_offset(now))
    }

    /// The moment so many seconds after 1970 began.
    pub fn of_seconds(seconds: i64) -> Option<Self> {
        let moment = jiff::Timestamp::from_second(seconds).ok()?;
        Some(Self::at(moment, TEHRAN.to_offset(moment)))
    }

    /// One of [`days`](Self::days).
    pub fn of_day(day: i64) -> Self {
        Self { first_day: civil_day(day), precision: Precision::Day }
    }

    /// The first and last day in Tehran that the date covers, counted from 1970-01-01.
    pub fn days(self) -> std::ops::RangeInclusive<i64> {
        let next_period = match self.precision {
            Precision::Year(calendar) => calendar.day(calendar.numbers(self.first_day).0 + 1, 1, 1),
            Precision::Month(calendar) => {
                let (year, month, _) = calendar.numbers(self.first_day);
                calendar.day(year + i16::from(month / 12), month % 12 + 1, 1)
            }
            Precision::Day | Precision::Time(..) => None,
        };
        let first = day_number(self.first_day);
        first..=next_period.map_or(first, |next| day_number(next) - 1)
    }

    /// As a Persian reader writes it: «۲۳ تیر ۱۳۹۹». A Gregorian month or year stays Gregorian,
    /// since it is no one Jalali month or year.
    pub fn jalali(self) -> String {
        let calendar = match self.precision {
            Precision::Year(calendar) | Precision::Month(calendar) => calendar,
            Precision::Day | Precision::Time(..) => Calendar::Jalali,
        };
        let (year, month, day) = calendar.numbers(self.first_day);
        let month = calendar.month_name(month);
        let text = match self.precision {
            Precision::Year(_) => year.to_string(),
            Precision::Month(_) => format!("{month} {year}"),
            Precision::Day | Precision::Time(..) => format!("{day} {month} {year}"),
        };
        text.chars().map(fold::persian_digit).collect()
    }

    /// Seconds since 1970, if the date has a time.
    pub fn seconds(self) -> Option<i64> {
        if let Precision::Time(moment, _) = self.precision { Some(moment.as_second()) } else { None }
    }

    /// The same moment, at Tehran's offset.
    pub(crate) fn in_tehran(self) -> Self {
        if let Precision::Time(moment, _) = self.precision { Self::at(moment, TEHRAN.to_offset(moment)) } else { self }
    }

    fn at(moment: jiff::Timestamp, offset: Offset) -> Self {
        // RFC 3339 has no seconds in an offset, which Tehran's had until 1935.
        let offset = Offset::from_seconds(offset.seconds() / 60 * 60).unwrap_or(offset);
        Self { first_day: TEHRAN.to_datetime(moment).date(), precision: Precision::Time(moment, offset) }
    }

    fn parse(text: &str) -> Option<Self> {
        let text: String = text.chars().filter_map(fold::letter).collect();
        let text = text.trim();
        let (day, time) = text.split_once(['T', 't', ' ']).map_or((text, None), |(d, t)| (d, Some(t)));
        let mut numbers = day.split(['-', '/']);
        let year = numbers.next()?.parse().ok()?;
        let calendar = Calendar::of_year(year)?;
        let rest: Vec<i8> = numbers.map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let (month, day, precision) = match (&rest[..], time) {
            ([], None) => (1, 1, Precision::Year(calendar)),
            (&[month], None) => (month, 1, Precision::Month(calendar)),
            (&[month, day], _) => (month, day, Precision::Day),
            _ => return None,
        };
        let first_day = calendar.day(year, month, day)?;
        let Some(time) = time else { return Some(Self { first_day, precision }) };
        let iso = format!("{first_day}T{}", time.trim_start());
        let pieces = Pieces::parse(&iso).ok()?;
        let local = first_day.to_datetime(pieces.time()?);
        let zone = pieces.to_numeric_offset().map_or_else(|| TEHRAN.clone(), TimeZone::fixed);
        let moment = zone.to_timestamp(local).ok()?;
        Some(Self::at(moment, zone.to_offset(moment)))
    }
}

/// The Jalali year, month and day of one of [`Date::days`].
pub fn jalali_numbers(day: i64) -> (i16, i8, i8) {
    Calendar::Jalali.numbers(civil_day(day))
}

pub(crate) fn civil_day(day: i64) -> civil::Date {
    EPOCH.saturating_add(jiff::SignedDuration::from_secs(day.saturating_mul(86_400)))
}

pub(crate) fn day_number(day: civil::Date) -> i64 {
    day.duration_since(EPOCH).as_hours() / 24
}

impl FromStr for Date {
    type Err = DateError;

    fn from_str(text: &str) -> Result<Self, DateError> {
        // The Gregorian form is what gets stored, so it too must be a year that `parse` takes.
        let date = Self::parse(text).filter(|date| (1801..2199).contains(&date.first_day.year()));
        date.ok_or_else(|| DateError(text.chars().take(60).collect()))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.precision {
            Precision::Year(calendar) => write!(out, "{}", calendar.numbers(self.first_day).0),
            Precision::Month(calendar) => {
                let (year, month, _) = calendar.numbers(self.first_day);
                write!(out, "{year}-{month:02}")
            }
            Precision::Day => self.first_day.fmt(out),
            Precision::Time(moment, offset) => moment.display_with_offset(offset).fmt(out),
        }
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn date(text: &str) -> Date {
        text.parse().unwrap()
    }

    #[test]
    fn keeps_precision_and_converts_jalali() {
        for (text, stored) in [
            ("1402/02/29", "2023-05-19"),
            ("1403/12/30", "2025-03-20"),
            ("۱۴۰۴/۰۷/۰۵", "2025-09-27"),
            ("1399/4", "1399-04"),
            ("2020", "2020"),
            ("2019-09-01T18:25:00", "2019-09-01T18:25:00+04:30"),
            ("2023-09-01 18:25", "2023-09-01T18:25:00+03:30"),
            ("1399/01/28 09:30", "2020-04-16T09:30:00+04:30"),
            ("2020-04-16T22:00:00Z", "2020-04-16T22:00:00+00:00"),
        ] {
            assert_eq!(date(text).to_string(), stored);
            assert_eq!(date(stored), date(text));
        }
    }

    #[test]
    fn refuses_to_guess() {
        for text in ["", "1402/12/30", "2023-02-29", "01/02/2024", "99/04/23", "1399/04 10:00", "دیروز"] {
            assert!(text.parse::<Date>().is_err(), "{text}");
        }
    }

    #[test]
    fn covers_its_days_in_tehran() {
        assert_eq!(date("1403").days().count(), 366);
        assert_eq!(date("1402/12").days().count(), 29);
        assert_eq!(date("2020-04-16T22:00:00Z").days(), date("2020-04-17").days());
        assert_eq!(date("2020-07-13").jalali(), "۲۳ تیر ۱۳۹۹");
    }
}
