//! Dates as pages and feeds write them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::calendar::Calendar;
use crate::{Date, fold};

/// In characters. A longer text is no date line.
const LONGEST: usize = 200;

static DAYS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let (day, year, name, gap) =
        ("(?<day>[0-9]{1,2})", "(?<year>[0-9]{4})", "(?<month>[a-z\u{0621}-\u{06CC}]+)", "[ /.,،-]*");
    [
        format!("(?:^|[^0-9]){year}[-/.](?<month>[0-9]{{1,2}})[-/.]{day}"),
        format!("(?:^|[^0-9:]){day}(?:st|nd|rd|th)?{gap}{name}(?: ماه)?{gap}{year}"),
        format!("{name}{gap}{day}(?:st|nd|rd|th)?[ ,،]+{year}"),
    ]
    .map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
});

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:\.[0-9]+)?)?";
    let half = r"(?<half>[ap]m|[قب]\.? ?ظ)?";
    let zone = "(?<utc>z|gmt|utc?)? ?(?:(?<sign>[+-])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2}))?";
    Regex::new(&format!("{clock} ?{half} ?{zone}")).expect("a valid pattern")
});

impl Date {
    /// The day in a date line such as «جمعه ۲۱ تیر ۱۳۹۸ - ۱۸:۰۰» or `Mon, 19 Oct 2026 19:30:00 GMT`,
    /// with its time if it has one, at Tehran's offset for that moment.
    pub fn from_written(text: &str) -> Option<Self> {
        let letters = text.trim().chars().take(LONGEST).filter_map(fold::letter).flat_map(char::to_lowercase);
        let text: String = letters.map(|c| if c.is_whitespace() || c == fold::ZWNJ { ' ' } else { c }).collect();
        let (day, place) = DAYS.iter().flat_map(|pattern| pattern.captures_iter(&text)).find_map(|found| {
            let digits = [found.name("day")?, found.name("year")?];
            Some((day_of(&found)?, digits[0].start().min(digits[1].start())..found.get_match().end()))
        })?;
        let Some(time) = TIME.captures(&text[place.end..]).or_else(|| TIME.captures(&text[..place.start])) else {
            return day.parse().ok();
        };
        let (clock, offset) = clock_of(&time)?;
        // Many sites say +03:30 all year, though their clocks followed summer time.
        let offset = if offset == "+03:30" { "" } else { &offset };
        format!("{day}T{clock}{offset}").parse().ok().map(Self::in_tehran)
    }
}

fn day_of(found: &Captures) -> Option<String> {
    let calendar = Calendar::of_year(found["year"].parse().ok()?)?;
    let month = found["month"].parse().ok().or_else(|| calendar.month_named(&found["month"]))?;
    Some(format!("{}-{month}-{}", &found["year"], &found["day"]))
}

fn clock_of(time: &Captures) -> Option<(String, String)> {
    let part = |name| time.name(name).map(|part| part.as_str());
    let hour: u8 = time["hour"].parse().ok()?;
    let hour = part("half").map_or(hour, |half| hour % 12 + if half.starts_with(['p', 'ب']) { 12 } else { 0 });
    let offset = match (part("sign"), part("utc")) {
        (Some(sign), _) => format!("{sign}{:0>2}:{}", &time["hours"], &time["minutes"]),
        (None, Some(_)) => "Z".into(),
        (None, None) => String::new(),
    };
    Some((format!("{hour:02}:{}:{}", &time["minute"], part("second").unwrap_or("00")), offset))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_dates() {
        for line in include_str!("../tests/written-dates.tsv").lines() {
            let (expected, text) = line.split_once('\t').unwrap();
            assert_eq!(Date::from_written(text).map_or("none".into(), |date| date.to_string()), expected, "{text}");
        }
    }
}
