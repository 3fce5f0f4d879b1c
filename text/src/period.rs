use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::Date;
use crate::calendar::Calendar;
use crate::date::{civil_day, day_number};

/// Whole days, counted as [`Date::days`] counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Period {
    pub first: i64,
    pub last: i64,
}

/// A unit of the Jalali calendar. Its weeks begin on Saturday.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Day,
    Week,
    Month,
    Season,
    Year,
}

impl Period {
    pub fn day(day: i64) -> Self {
        Self { first: day, last: day }
    }

    /// The `unit` that holds `day`, moved by `steps` of them.
    pub fn around(day: i64, unit: Unit, steps: i64) -> Option<Self> {
        let (year, month, _) = Calendar::Jalali.numbers(civil_day(day));
        let months = |count: i64| {
            Self::months(
                Calendar::Jalali,
                year.into(),
                (i64::from(month) - 1) / count * count + 1 + steps * count,
                count,
            )
        };
        // Day 0 was a Thursday.
        let saturday = day - (day - 2).rem_euclid(7) + 7 * steps;
        match unit {
            Unit::Day => Some(Self::day(day + steps)),
            Unit::Week => Some(Self { first: saturday, last: saturday + 6 }),
            Unit::Month => months(1),
            Unit::Season => months(3),
            Unit::Year => months(12),
        }
    }

    /// `count` months from `month`, which may lie outside `year`.
    pub(crate) fn months(calendar: Calendar, year: i64, month: i64, count: i64) -> Option<Self> {
        let start = |month: i64| {
            let year = (year + (month - 1).div_euclid(12))
                .try_into()
                .ok()
                .filter(|year| Calendar::of_year(*year) == Some(calendar))?;
            calendar.day(year, (month - 1).rem_euclid(12) as i8 + 1, 1).map(day_number)
        };
        Some(Self { first: start(month)?, last: start(month + count)? - 1 })
    }

    pub fn days(self) -> i64 {
        self.last - self.first + 1
    }

    /// The days from this to `other`: negative if that is earlier, and 0 if they overlap.
    pub fn gap_to(self, other: Self) -> i64 {
        (other.first - self.last).max(0) + (other.last - self.first).min(0)
    }

    /// «۲۳ تیر ۱۳۹۹», «تیر ۱۳۹۹», «۱۳۹۹», or from one day to another.
    pub fn jalali(self) -> String {
        let day = Date::of_day(self.first).jalali();
        let without = |words: usize| day.splitn(words + 1, ' ').last().unwrap_or_default().to_owned();
        match [Unit::Day, Unit::Month, Unit::Year]
            .into_iter()
            .position(|unit| Self::around(self.first, unit, 0) == Some(self))
        {
            Some(words) => without(words),
            None => format!("{day} تا {}", Date::of_day(self.last).jalali()),
        }
    }
}

impl From<Date> for Period {
    fn from(date: Date) -> Self {
        let (first, last) = date.days().into_inner();
        Self { first, last }
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Period", 3)?;
        fields.serialize_field("from", &Date::of_day(self.first))?;
        fields.serialize_field("to", &Date::of_day(self.last))?;
        fields.serialize_field("jalali", &self.jalali())?;
        fields.end()
    }
}
