//! Dates that name their day, month, season or year.

use super::relative::relative;
use super::{Form, Found};
use crate::calendar::Calendar::{self, Gregorian, Jalali};
use crate::date::{civil_day, day_number};
use crate::number::number;
use crate::word::{Word, after, first};
use crate::{Period, Unit};

const SEASONS: [&str; 4] = ["بهار", "تابستان", "پاییز", "زمستان"];
/// Month names that are everyday words too, and count only with a year in full.
const DOUBTFUL_MONTHS: [&str; 8] = ["می", "جون", "میزان", "حمل", "جدی", "سرطان", "اسد", "قوس"];
/// After a number, these show that it counts something.
const COUNTED: [&str; 16] = [
    "درصد",
    "درصدی",
    "%",
    "٪",
    "نفر",
    "نفره",
    "ساله",
    "تن",
    "کیلو",
    "کیلومتر",
    "کیلوگرم",
    "متر",
    "متری",
    "روزه",
    "هکتار",
    "واحد",
];
/// These often begin the subject after a date, so they count only after a lone number.
const CURRENCIES: [&str; 5] = ["تومان", "تومانی", "ریال", "دلار", "یورو"];
/// A date with no year may lie this many days ahead, as announcements do.
const AHEAD: i64 = 45;

/// A month or a season, perhaps with a day.
#[derive(Clone, Copy)]
struct PartOfYear<'a> {
    calendar: Calendar,
    month: i64,
    months: i64,
    day: Option<i64>,
    /// It is surely a date, even with no year.
    is_clear: bool,
    is_doubtful: bool,
    rest: &'a [Word],
}

pub(super) fn named(words: &[Word], today: i64) -> Option<Found<'_>> {
    in_numbers(words, today).or_else(|| in_year(part_of_year(words)?, today)).or_else(|| whole_year(words, today))
}

/// The first day of a range that leaves its year, or its month too, to its `end`.
pub(super) fn range_start(words: &[Word], end: Period) -> Option<i64> {
    if let Some(part) = part_of_year(words).filter(|part| part.rest.is_empty()) {
        return Some(part.latest_by(end.first)?.first);
    }
    let value = number(words).filter(|found| found.rest.is_empty())?.value as i64;
    let (year, month, day) = Jalali.numbers(civil_day(end.first));
    match end.days() {
        1 => (1..i64::from(day)).contains(&value).then(|| end.first - i64::from(day) + value),
        _ if (month, day) == (1, 1) && (10..100).contains(&value) => {
            Some(Period::months(Jalali, full_year(value, year.into()), 1, 12)?.first)
        }
        _ => None,
    }
}

/// `99/4/19`, `2020-07-13`, `19/4/1399`.
fn in_numbers(words: &[Word], today: i64) -> Option<Found<'_>> {
    let parts = first(words).split(['/', '-', '.']).map(|part| part.parse::<i16>().ok()).collect::<Option<Vec<_>>>()?;
    let (year, month, day) = match parts[..] {
        [day, month, year @ 1200..1500] => (year, month, day),
        // `12/4/19` may begin with its day or its year.
        [year @ (0..=9 | 32..100), month, day @ 1..32] if first(words).find(['/', '-']) == Some(2) => {
            (full_year(year.into(), year_of(Jalali, today)) as i16, month, day)
        }
        [year, month, day] => (year, month, day),
        _ => return None,
    };
    let day = Calendar::of_year(year)?.day(year, month.try_into().ok()?, day.try_into().ok()?)?;
    Some(Found { period: Period::day(day_number(day)), form: Form::Full, rest: &words[1..] })
}

fn part_of_year(words: &[Word]) -> Option<PartOfYear<'_>> {
    let day = number(words).filter(|day| (1.0..=31.0).contains(&day.value) && day.value.fract() == 0.0);
    let before = day.map_or(words, |day| day.rest);
    let named = after(before, &["ماه", "فصل"]).unwrap_or(before);
    let name = first(named).strip_suffix("ماه").unwrap_or(first(named));
    let season = SEASONS.iter().position(|season| *season == name.replace('ئ', "ی")).filter(|_| day.is_none());
    let month = || {
        [Jalali, Gregorian].into_iter().find_map(|calendar| Some((calendar, i64::from(calendar.month_named(name)?), 1)))
    };
    let (calendar, month, months) = season.map(|index| (Jalali, 3 * index as i64 + 1, 3)).or_else(month)?;
    let rest = after(&named[1..], &["ماه"]).unwrap_or(&named[1..]);
    let says_month = months == 1 && (words.len() - rest.len() > 1 || name != first(named));
    let is_doubtful = DOUBTFUL_MONTHS.contains(&name);
    Some(PartOfYear {
        calendar,
        month,
        months,
        day: day.map(|day| day.value as i64),
        is_clear: says_month && !is_doubtful,
        is_doubtful,
        rest,
    })
}

fn in_year(part: PartOfYear<'_>, today: i64) -> Option<Found<'_>> {
    let rest = after(part.rest, &["،", ","]).filter(|rest| first(rest).len() == 4).unwrap_or(part.rest);
    if let Some((year, is_short, rest)) =
        year(after(rest, &["سال"]).unwrap_or(rest)).filter(|(_, is_short, _)| !(*is_short && part.is_doubtful))
    {
        let year = if is_short { full_year(year, year_of(part.calendar, today)) } else { year };
        return Some(Found { period: part.of(year)?, form: Form::Full, rest });
    }
    if part.is_doubtful {
        return None;
    }
    let is_year = |found: &Found| Period::around(found.period.first, Unit::Year, 0) == Some(found.period);
    if let Some(year) = relative(part.rest, today).filter(is_year) {
        return Some(Found { period: part.latest_by(year.period.last)?, ..year });
    }
    if let Some(rest) = after(part.rest, &["گذشته"]) {
        return Some(Found { period: part.latest_by(today - 31 * part.months)?, form: Form::Relative, rest });
    }
    part.is_clear.then_some(Found { period: part.latest_by(today + AHEAD)?, form: Form::Yearless, rest: part.rest })
}

fn whole_year(words: &[Word], today: i64) -> Option<Found<'_>> {
    let said = after(words, &["سال"]).map(|rest| after(rest, &["های"]).unwrap_or(rest));
    let (year, is_short, rest) = year(said.unwrap_or(words))?;
    let is_likely = !is_short
        && !CURRENCIES.contains(&first(rest))
        && (matches!(year, 1300..1430 | 1900..2050))
        && first(words).len() == 4;
    let year = if is_short { full_year(year, year_of(Jalali, today)) } else { year };
    let period = Period::months(Calendar::of_year(year.try_into().ok()?)?, year, 1, 12)?;
    let rest = after(rest, &["میلادی", "شمسی", "خورشیدی"]).unwrap_or(rest);
    let is_lunar = matches!(first(rest), "قمری" | "هجری");
    ((said.is_some() || is_likely) && !is_lunar).then_some(Found { period, form: Form::Full, rest })
}

/// A year's number, whether it has only two digits, and what follows.
fn year(words: &[Word]) -> Option<(i64, bool, &[Word])> {
    let found = number(words)
        .filter(|found| !found.is_ordinal && found.value.fract() == 0.0 && !COUNTED.contains(&first(found.rest)))?;
    let is_short = found.value < 100.0 && (found.value >= 40.0 || first(words).len() == 2 && first(words).is_ascii());
    (is_short || (1200.0..2200.0).contains(&found.value)).then_some((found.value as i64, is_short, found.rest))
}

/// The latest year with these two digits that is at most a few years ahead.
fn full_year(digits: i64, this_year: i64) -> i64 {
    this_year + 5 - (this_year + 5 - digits).rem_euclid(100)
}

fn year_of(calendar: Calendar, day: i64) -> i64 {
    calendar.numbers(civil_day(day)).0.into()
}

impl PartOfYear<'_> {
    fn of(self, year: i64) -> Option<Period> {
        let whole = Period::months(self.calendar, year, self.month, self.months)?;
        self.day.map_or(Some(whole), |day| (day <= whole.days()).then(|| Period::day(whole.first + day - 1)))
    }

    fn latest_by(self, day: i64) -> Option<Period> {
        let year = year_of(self.calendar, day);
        (year - 4..=year).rev().filter_map(|year| self.of(year)).find(|period| period.first <= day)
    }
}
