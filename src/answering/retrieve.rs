//! Chooses the passages to read for a question.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use porsa_index::Hit;
use porsa_text::{Article, Date, Period};

use super::copies::Fingerprint;
use super::{AskedTime, Effort, Fit, Query};
use crate::{Engine, Result};

/// How many hits are fetched for each passage to read. The next is tried while copies fill the places.
const DEPTHS: [usize; 3] = [2, 10, 50];
/// "The latest" is looked for within each of these many days before today, and at any time.
const RECENT: [i64; 4] = [3, 30, 365, 100_000];
/// What a passage's distance from the time, and its lying outside it, take off its share of the best score.
const PER_DISTANCE: f32 = 0.07;
const OUTSIDE: f32 = 0.25;

/// A question with the passages to read for it.
pub(crate) struct Retrieved<'a> {
    pub query: &'a Query,
    /// `None` if the passage was given and not searched for.
    pub effort: Option<Effort>,
    pub time: Option<AskedTime>,
    pub passages: Vec<Chosen>,
    pub took: Duration,
}

#[derive(Clone)]
pub(crate) struct Chosen {
    pub hit: Hit,
    /// Near-identical passages, which are not read.
    pub copies: Vec<Hit>,
    pub fit: Option<Fit>,
    /// What its date takes off the scores of its spans.
    pub penalty: f32,
    /// In days from the time asked for, if nearer passages should win.
    pub distance: Option<i64>,
}

impl Chosen {
    pub fn new(hit: Hit, time: Option<&AskedTime>) -> Self {
        let (fit, penalty) =
            time.map(|time| time.judge(&hit)).map_or((None, 0.0), |(fit, penalty)| (Some(fit), penalty));
        Self {
            distance: time.zip(fit).and_then(|(time, fit)| time.distance(&hit, fit)),
            hit,
            copies: Vec::new(),
            fit,
            penalty,
        }
    }
}

impl<'a> Retrieved<'a> {
    pub fn from_context(query: &'a Query, context: &str) -> Self {
        let article = Arc::new(Article { body: context.to_owned(), ..Article::default() });
        let hit = Hit { article, range: 0..context.len(), score: 0.0 };
        let passages = vec![Chosen::new(hit, None)];
        Self { query, effort: None, time: None, passages, took: Duration::ZERO }
    }

    pub fn from_archive(engine: &Engine, query: &'a Query, effort: Effort) -> Result<Self> {
        let (start, count) = (Instant::now(), effort.passages());
        query.check()?;
        let time = AskedTime::of(&query.question, query.filter.today);
        let mut passages = Vec::new();
        for limit in DEPTHS.map(|depth| depth * count) {
            let hits = candidates(engine, query, time.as_ref(), limit)?;
            let has_more = hits.len() >= limit;
            passages = choose(hits, time.as_ref(), count);
            if passages.len() == count || !has_more {
                break;
            }
        }
        Ok(Self { query, effort: Some(effort), time, passages, took: start.elapsed() })
    }

    /// What the model is asked.
    pub fn question(&self) -> &str {
        self.time.as_ref().map_or(&self.query.question, |time| &time.reworded)
    }
}

/// A date in the question is a preference: two places in three go to passages of that time, and
/// the rest to those of any, which may be looking back on it.
fn candidates(engine: &Engine, query: &Query, time: Option<&AskedTime>, limit: usize) -> Result<Vec<Hit>> {
    let question = time.map_or(&query.question, |time| &time.reworded).clone();
    let mut any_time = engine.find(&Query { question, ..query.clone() }, limit, false)?.into_iter();
    let mut hits = Vec::new();
    if let Some(time) = time.filter(|time| time.topic.contains(char::is_alphanumeric)) {
        for timely in timely(engine, query, time, limit)?.chunks(if time.is_firm { 2 } else { 1 }) {
            hits.extend(timely.iter().cloned().chain(any_time.next()));
        }
    }
    hits.extend(any_time);
    Ok(hits)
}

/// The passages on the question's topic that were published within `period`, and within its filters.
pub(crate) fn published_in(
    engine: &Engine,
    query: &Query,
    topic: &str,
    period: Period,
    limit: usize,
) -> Result<Vec<Hit>> {
    let first = query.filter.from.map_or(period.first, |from| period.first.max(*from.days().start()));
    let last = query.filter.to.map_or(period.last, |to| period.last.min(*to.days().end()));
    let mut query = Query { question: topic.into(), ..query.clone() };
    (query.filter.from, query.filter.to) = (Some(Date::of_day(first)), Some(Date::of_day(last)));
    if first <= last { engine.find(&query, limit, false) } else { Ok(Vec::new()) }
}

/// Passages from about the time asked for, by their words and their nearness to it.
fn timely(engine: &Engine, query: &Query, time: &AskedTime, limit: usize) -> Result<Vec<Hit>> {
    let (today, reported) = (time.day(), time.reported());
    let periods: Vec<_> = match reported {
        Some(period) => {
            let margins = AskedTime::margins(period);
            // The wider one finds the nearest report when the period has none.
            let wide = (period.days() * 4).max(180);
            [margins, -wide..wide]
                .map(|margins| Period { first: period.first + margins.start, last: period.last + margins.end })
                .into()
        }
        None => RECENT.iter().map(|days| Period { first: today - days, last: today }).collect(),
    };
    let mut hits = Vec::new();
    for period in periods {
        hits.extend(published_in(engine, query, &time.topic, period, 2 * limit)?);
    }
    let best = hits.iter().map(|hit| hit.score).fold(f32::MIN_POSITIVE, f32::max);
    let promise = |hit: &Hit| {
        let gap =
            hit.article.published.map_or(0, |date| reported.unwrap_or(Period::day(today)).gap_to(date.into()).abs());
        let distance = (gap as f32 / reported.map_or(1, Period::days) as f32).ln_1p();
        hit.score / best - PER_DISTANCE * distance - if reported.is_some() && gap > 0 { OUTSIDE } else { 0.0 }
    };
    hits.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    Ok(hits)
}

/// The first `count` passages that are not copies of one another.
pub(crate) fn choose(hits: Vec<Hit>, time: Option<&AskedTime>, count: usize) -> Vec<Chosen> {
    let (mut chosen, mut seen) = (Vec::<(Chosen, Fingerprint)>::new(), HashSet::new());
    for (rank, hit) in hits.into_iter().filter(|hit| seen.insert((hit.article.id.clone(), hit.range.start))).enumerate()
    {
        // Copies rank close to their original.
        if chosen.len() == count && rank >= 4 * count {
            break;
        }
        let (fingerprint, is_full) = (Fingerprint::of(hit.text()), chosen.len() == count);
        let original = chosen.iter_mut().find(|(_, other)| fingerprint.is_copy_of(other));
        if original.is_none() && is_full {
            continue;
        }
        let passage = Chosen::new(hit, time);
        match original {
            // The copy that fits the time best is the one read.
            Some((original, _)) if passage.penalty < original.penalty => {
                let Chosen { hit, copies, .. } = std::mem::replace(original, passage);
                original.copies = copies.into_iter().chain([hit]).collect();
            }
            Some((original, _)) => original.copies.push(passage.hit),
            None => chosen.push((passage, fingerprint)),
        }
    }
    chosen.into_iter().map(|(chosen, _)| chosen).collect()
}
