//! Chooses the passages to read for a question.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use porsa_index::{Filter, Found, Hit, Search};
use porsa_models::Reading;
use porsa_text::{Article, Period};

use super::context::worth_reading;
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
#[derive(Clone)]
pub(crate) struct Retrieved<'a> {
    pub query: &'a Query,
    /// `None` if the passage was given and not searched for.
    pub effort: Option<Effort>,
    pub time: Option<AskedTime>,
    pub passages: Vec<Chosen>,
    /// Whether they are in the ranker's order, so that reading may stop early.
    pub is_ranked: bool,
    /// What was searched for.
    pub terms: Vec<String>,
    pub is_partial: bool,
    pub took: Duration,
}

#[derive(Clone)]
pub(crate) struct Chosen {
    pub hit: Hit,
    /// Near-identical passages, which are not read.
    pub copies: Vec<Hit>,
    pub fit: Option<Fit>,
    /// How far the ranker put it behind the first passage, as a logit.
    pub behind: f32,
    /// What its date takes off the scores of its spans.
    pub penalty: f32,
    /// In days from the time asked for, if nearer passages should win.
    pub distance: Option<i64>,
    /// Clones share it, so that calibrating reads a passage once for all efforts.
    pub reading: Arc<OnceLock<Reading>>,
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
            behind: 0.0,
            penalty,
            reading: Arc::default(),
        }
    }
}

impl<'a> Retrieved<'a> {
    pub fn from_context(query: &'a Query, context: &str) -> Self {
        let start = Instant::now();
        let article = Arc::new(Article { body: context.to_owned(), ..Article::default() });
        let chosen = |range| Chosen::new(Hit { article: article.clone(), range, score: 0.0 }, None);
        let passages = worth_reading(&query.question, context).into_iter().map(chosen).collect();
        Self { took: start.elapsed(), ..Self::given(query, None, passages) }
    }

    pub fn given(query: &'a Query, effort: Option<Effort>, passages: Vec<Chosen>) -> Self {
        Self {
            query,
            effort,
            time: None,
            passages,
            is_ranked: false,
            terms: Vec::new(),
            is_partial: false,
            took: Duration::ZERO,
        }
    }

    pub fn from_archive(engine: &Engine, query: &'a Query, effort: Effort) -> Result<Self> {
        let (start, count) = (Instant::now(), effort.passages());
        query.check()?;
        let time = AskedTime::of(&query.question, query.filter.today);
        let search = engine.search_for(time.as_ref().map_or(&query.question, |time| &time.reworded))?;
        let (mut passages, mut is_partial) = (Vec::new(), false);
        for limit in DEPTHS.map(|depth| depth * count) {
            let found = candidates(engine, &search, query, time.as_ref(), limit)?;
            let has_more = found.hits.len() >= limit;
            (passages, is_partial) = (choose(found.hits, time.as_ref(), count), found.is_partial);
            if passages.len() == count || !has_more {
                break;
            }
        }
        let mut retrieved = Self {
            query,
            effort: Some(effort),
            time,
            passages,
            is_ranked: true,
            terms: search.terms(),
            is_partial,
            took: start.elapsed(),
        };
        retrieved.measure_ranks();
        Ok(retrieved)
    }

    pub fn measure_ranks(&mut self) {
        let first = self.passages.first().map_or(0.0, |first| first.hit.score);
        self.passages.iter_mut().for_each(|passage| passage.behind = (first - passage.hit.score).max(0.0));
    }

    /// What the model is asked.
    pub fn question(&self) -> &str {
        self.time.as_ref().map_or(&self.query.question, |time| &time.reworded)
    }
}

/// A date in the question is a preference: two places in three go to passages of that time, and
/// the rest to those of any, which may be looking back on it.
fn candidates(
    engine: &Engine,
    search: &Search,
    query: &Query,
    time: Option<&AskedTime>,
    limit: usize,
) -> Result<Found> {
    let Found { hits, mut is_partial } = search.ranked(&query.filter, limit)?;
    let (mut any_time, mut hits) = (hits.into_iter().peekable(), Vec::new());
    if let Some(time) = time.filter(|time| time.topic.contains(char::is_alphanumeric)) {
        let (timely, mut score) = (timely(&engine.search_for(&time.topic)?, &query.filter, time, limit)?, 0.0);
        is_partial |= timely.is_partial;
        for timely in timely.hits.chunks(if time.is_firm { 2 } else { 1 }) {
            // They were scored on another scale, and take that of the passage whose place they share.
            score = any_time.peek().map_or(score, |next| next.score);
            hits.extend(timely.iter().map(|hit| Hit { score, ..hit.clone() }).chain(any_time.next()));
        }
    }
    hits.extend(any_time);
    Ok(Found { hits, is_partial })
}

/// Passages from about the time asked for, by their words and their nearness to it.
fn timely(topic: &Search, filter: &Filter, time: &AskedTime, limit: usize) -> Result<Found> {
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
    let (mut hits, mut is_partial) = (Vec::new(), false);
    for period in periods {
        let found = topic.published_in(filter, period, 2 * limit)?;
        is_partial |= found.is_partial;
        hits.extend(found.hits);
    }
    let best = hits.iter().map(|hit| hit.score).fold(f32::MIN_POSITIVE, f32::max);
    let promise = |hit: &Hit| {
        let gap =
            hit.article.published.map_or(0, |date| reported.unwrap_or(Period::day(today)).gap_to(date.into()).abs());
        let distance = (gap as f32 / reported.map_or(1, Period::days) as f32).ln_1p();
        hit.score / best - PER_DISTANCE * distance - if reported.is_some() && gap > 0 { OUTSIDE } else { 0.0 }
    };
    hits.sort_by(|a, b| promise(b).total_cmp(&promise(a)));
    Ok(Found { hits, is_partial })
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
