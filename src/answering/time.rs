//! The time that a question asks about, and how well a passage fits it.

use std::ops::Range;

use porsa_index::Hit;
use porsa_text::mention::{Form, Mention, mentions};
use porsa_text::question::asking_part;
use porsa_text::{Date, Period, fold, sentence};
use serde::Serialize;
use utoipa::ToSchema;

const LATEST: [&str; 8] = ["الان", "الآن", "فعلی", "کنونی", "اکنون", "حال حاضر", "جدیدترین", "تازه ترین"];
/// «آخرین» asks for the latest only before these: a team's last match may be years old.
const CHANGING: [&str; 12] =
    ["قیمت", "نرخ", "بهای", "ارزش", "آمار", "رقم", "تعداد", "میزان", "وضعیت", "خبر", "شاخص", "نتیجه"];
/// After these, «سال قبل» is counted from the event and not from today.
const COMPARING: [&str; 3] = ["نسبت به", "مقایسه با", "مشابه"];

/// Penalties on span scores, which are logits, tuned on dev questions. Those for age and for another
/// time also grow with the logarithm of the distance.
const MENTIONS: f32 = 2.5;
const NEAR: f32 = 3.0;
const OTHER: f32 = 6.0;
const UNDATED: f32 = 7.0;
const PER_AGE: f32 = 3.0;
/// They count for more when one day is asked for, and for less when the date only tips the choice.
const FOR_A_DAY: f32 = 1.6;
const TIPPING: f32 = 0.4;

/// How the question's date was understood.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct AskedTime {
    /// The question's own words.
    pub phrase: String,
    /// `None` for "the latest".
    #[serde(flatten)]
    #[schema(value_type = Object)]
    pub period: Option<Period>,
    #[schema(value_type = String)]
    pub today: Date,
    /// If not, the date only tips the choice: its year is a guess, or it may be part of a name.
    #[serde(skip)]
    pub(crate) is_firm: bool,
    #[serde(skip)]
    is_only_date: bool,
    /// The question with its date taken out, and with its date as headings write it.
    #[serde(skip)]
    pub(crate) topic: String,
    #[serde(skip)]
    pub(crate) reworded: String,
}

/// How a passage stands to the time asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fit {
    /// It was published then.
    Within,
    /// It was published at another time, or has no date, but speaks of that one.
    Mentions,
    /// It was published shortly before or after.
    Near,
    Undated,
    /// It was published at another time.
    Other,
}

impl AskedTime {
    pub(crate) fn of(question: &str, today: Option<Date>) -> Option<Self> {
        let day = *today.unwrap_or_else(Date::now).days().end();
        let mut asked = Self {
            phrase: String::new(),
            period: None,
            today: Date::of_day(day),
            is_firm: true,
            is_only_date: false,
            topic: question.into(),
            reworded: question.into(),
        };
        let (asking, mut all) = (asking_part(question), mentions(question, day));
        // A date in a long question's background may be of anything.
        all.retain(|found| asking.contains(&found.range.start));
        all.retain(|found| found.form == Form::Full || !is_compared(question, found));
        asked.is_only_date = all.len() == 1;
        // A stated date goes before a relative one, and an exact one before a vague one.
        let best = all.iter().min_by_key(|found| (found.form != Form::Full, found.period.days()));
        let Some(Mention { range, period, form }) = best.cloned() else {
            (asked.phrase, asked.is_firm) = latest(&question[asking])?;
            return Some(asked);
        };
        let with = |text: &str| format!("{}{text}{}", &question[..range.start], &question[range.end..]);
        let is_ahead = period.first > day;
        let is_jalali_unit = !period.jalali().contains(" تا ") && period.days() <= 31;
        if !is_ahead && form != Form::Yearless && (is_jalali_unit || form == Form::Relative && period.days() > 300) {
            asked.reworded = with(&period.jalali());
        }
        let is_only_a_number = !question[range.clone()].contains(char::is_alphabetic) && period.days() > 1;
        asked.is_firm = form != Form::Yearless
            && !is_only_a_number
            && all.iter().all(|other| other.form != Form::Full || other.period.gap_to(period) == 0);
        Some(Self {
            phrase: question[range.clone()].into(),
            period: Some(period),
            topic: if is_ahead { question.into() } else { with(" ") },
            ..asked
        })
    }

    pub(crate) fn day(&self) -> i64 {
        *self.today.days().end()
    }

    /// The days between `hit` and the time asked for, where the nearest report is wanted: for the
    /// latest, and for a passage of another time.
    pub(crate) fn distance(&self, hit: &Hit, fit: Fit) -> Option<i64> {
        let published =
            hit.article.published.filter(|_| self.is_firm && (self.period.is_none() || fit == Fit::Other))?;
        Some(self.period.unwrap_or(Period::day(self.day())).gap_to(published.into()).abs())
    }

    /// When reports of the period are published: in it, or for what is yet to come, just now.
    pub(crate) fn reported(&self) -> Option<Period> {
        let today = self.day();
        self.period.map(|period| {
            if period.first > today {
                Period { first: today - (period.first - today - 1).min(90), last: today }
            } else {
                period
            }
        })
    }

    /// The days before and after a period in which it is still news.
    pub(crate) fn margins(period: Period) -> Range<i64> {
        match period.days() {
            1 => -1..2,
            2..=14 => -3..7,
            15..=100 => -15..35,
            _ => -45..120,
        }
    }

    /// The fit, and what it takes off the scores of the passage's spans.
    pub(crate) fn judge(&self, hit: &Hit) -> (Fit, f32) {
        let published = hit.article.published.map(Period::from);
        let (fit, penalty) = match (self.period.zip(self.reported()), published) {
            (Some((asked, reported)), _) => self.judge_period(hit, asked, reported, published),
            (None, Some(published)) => (Fit::Within, PER_AGE * ((self.day() - published.last).max(0) as f32).ln_1p()),
            (None, None) => (Fit::Undated, PER_AGE * 3650f32.ln()),
        };
        (
            fit,
            if self.is_firm { penalty } else { penalty * if self.period.is_some() { TIPPING } else { TIPPING / 4.0 } },
        )
    }

    /// Whether the span's sentence leads up to it with another time, and never names the one asked for.
    /// A report of this spring may give last spring's figure. A day back is the usual comparison.
    pub(crate) fn is_belied(&self, hit: &Hit, span: &Range<usize>) -> bool {
        let asked = self.period.filter(|_| self.is_firm && self.is_only_date);
        let Some((asked, published)) = asked.zip(hit.article.published) else { return false };
        let around = sentence::around(hit.text(), span.clone());
        let (text, start) = (&hit.text()[around.clone()], span.start - around.start);
        let dates = mentions(text, *published.days().end());
        dates.iter().all(|date| date.period.gap_to(asked).abs() > 1)
            && dates.iter().any(|date| date.range.end <= start && !is_compared(text, date))
    }

    fn judge_period(&self, hit: &Hit, asked: Period, reported: Period, published: Option<Period>) -> (Fit, f32) {
        // An article dated only by its year says nothing of one day in it.
        let gap = published
            .filter(|published| published.days() <= asked.days().max(3))
            .map(|published| reported.gap_to(published));
        let weight = if asked.days() == 1 { FOR_A_DAY } else { 1.0 };
        let margins = Self::margins(reported);
        let (fit, penalty) = match gap {
            Some(0) => (Fit::Within, 0.0),
            _ if self.is_mentioned(hit, asked, published) => (Fit::Mentions, MENTIONS),
            Some(gap) if (margins.start..=margins.end).contains(&gap) => {
                (Fit::Near, NEAR + if gap < 0 { 1.0 } else { 0.0 })
            }
            None if published.is_none_or(|published| published.gap_to(asked) == 0) => (Fit::Undated, UNDATED),
            _ => (Fit::Other, OTHER + (gap.unwrap_or(365).abs() as f32 / asked.days() as f32).ln_1p()),
        };
        (fit, penalty * weight)
    }

    /// «دیروز» does not count: every market report compares with yesterday.
    fn is_mentioned(&self, hit: &Hit, asked: Period, published: Option<Period>) -> bool {
        let day = published.map_or(asked.last, |published| published.last);
        let is_about = |found: &Mention| {
            let is_sure = found.form == Form::Full
                || published.is_some() && (found.form == Form::Yearless || found.period.days() > 1);
            let is_as_exact = found.period.days() <= asked.days() * 3 + 1;
            is_sure && is_as_exact && found.period.gap_to(asked) == 0
        };
        let title = &hit.article.title;
        [&title[..title.floor_char_boundary(800)], hit.text()]
            .iter()
            .any(|text| mentions(text, day).iter().any(is_about))
    }
}

fn is_compared(text: &str, date: &Mention) -> bool {
    let before = fold::words(&text[..date.range.start]);
    COMPARING.iter().any(|words| before.ends_with(words))
}

/// The words that ask for the latest, and whether they surely do.
fn latest(question: &str) -> Option<(String, bool)> {
    let words = format!(" {} ", fold::words(question));
    let has = |phrase: &str| words.contains(&format!(" {phrase} "));
    let firm = LATEST.iter().find(|phrase| has(phrase)).map(|phrase| ((*phrase).to_owned(), true));
    firm.or_else(|| has("آخرین").then(|| ("آخرین".into(), CHANGING.iter().any(|word| has(&format!("آخرین {word}"))))))
}
