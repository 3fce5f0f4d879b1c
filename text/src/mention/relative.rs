//! Dates that are counted from today.

use super::{Form, Found};
use crate::number::number;
use crate::word::{Word, after, first};
use crate::{Period, Unit};

pub(super) fn relative(words: &[Word], today: i64) -> Option<Found<'_>> {
    let found =
        |unit, steps, rest| Some(Found { period: Period::around(today, unit, steps)?, form: Form::Relative, rest });
    if let Some((unit, steps)) = in_one_word(first(words)) {
        return found(unit, steps, &words[1..]);
    }
    if let Some(rest) = after(words, &["پس"]).and_then(|rest| after(rest, &["فردا"])) {
        return found(Unit::Day, 2, rest);
    }
    if let Some(rest) = after(words, &["این", "همین"]) {
        return found(unit(first(rest)).filter(|unit| *unit != Unit::Day)?, 0, &rest[1..]);
    }
    let count = number(words).filter(|count| !count.is_ordinal && count.value.fract() == 0.0 && count.value <= 1000.0);
    let rest = count.map_or(words, |count| count.rest);
    let (unit, rest) = (unit(first(rest))?, &rest[1..]);
    let (direction, is_stretch) = match first(rest) {
        "گذشته" | "اخیر" => (-1, true),
        "پیش" | "قبل" => (-1, false),
        "آینده" => (1, true),
        "بعد" | "دیگر" if count.is_some() || first(rest) == "بعد" => (1, false),
        "جاری" if count.is_none() => (0, false),
        _ => return None,
    };
    // «سال قبل از انقلاب» counts from something else.
    let rest = Some(&rest[1..]).filter(|rest| is_stretch || first(rest) != "از")?;
    let found = found(unit, direction * count.map_or(1, |count| count.value as i64), rest)?;
    let is_stretch = is_stretch && count.is_some();
    let stretch = Period { first: found.period.first.min(today), last: found.period.last.max(today) };
    Some(if is_stretch { Found { period: stretch, ..found } } else { found })
}

fn in_one_word(word: &str) -> Option<(Unit, i64)> {
    Some(match word {
        "امروز" | "امشب" => (Unit::Day, 0),
        "دیروز" | "دیشب" => (Unit::Day, -1),
        "پریروز" | "پریشب" => (Unit::Day, -2),
        "فردا" => (Unit::Day, 1),
        "امسال" | "سالجاری" => (Unit::Year, 0),
        "پارسال" => (Unit::Year, -1),
        "پیارسال" | "پیرارسال" => (Unit::Year, -2),
        _ => return None,
    })
}

fn unit(word: &str) -> Option<Unit> {
    Some(match word {
        "روز" | "شب" => Unit::Day,
        "هفته" => Unit::Week,
        "ماه" => Unit::Month,
        "سال" => Unit::Year,
        _ => return None,
    })
}
