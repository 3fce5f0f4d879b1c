//! The answer to one question, period by period.

use std::cell::Cell;
use std::time::Instant;

use porsa_index::{Filter, Found, Hit, Search};
use porsa_text::mention::mentions;
use porsa_text::{Period, Unit};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::answerer::milliseconds;
use super::retrieve::choose;
use super::{Answer, AskedTime, Effort, Query, Reply, Retrieved, series};
use crate::{Engine, Error, Result};

/// The cap on work. A longer range is searched in this many stretches, and each gives its best period.
const MOST_SEARCHES: usize = 366;
const MOST_READ: usize = 60;
/// A period whose best passage matches less well than this share of a good match is off the topic.
const ON_TOPIC: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Day,
    Month,
    Year,
}

#[derive(Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Timeline {
    pub question: String,
    /// Jalali days, months or years.
    pub by: Step,
    /// `None` if no dated article matches.
    #[schema(value_type = Option<crate::schemas::Period>)]
    pub range: Option<Period>,
    /// Whether some periods on the topic were not read, to keep within the cap on work.
    pub capped: bool,
    pub took_ms: f64,
    /// Whether some of the archive could not be searched.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// Oldest first.
    pub points: Vec<Point>,
    /// Sure answers whose figure is so far from a steady run round it that it is probably of something else.
    pub left_out: Vec<Point>,
}

#[derive(Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Point {
    #[serde(flatten)]
    #[schema(value_type = crate::schemas::Period)]
    pub period: Period,
    /// If not, it is kept because its figure goes with those of its neighbours.
    pub sure: bool,
    #[serde(flatten)]
    pub answer: Answer,
}

/// Searches for one topic in one period after another.
struct Finder<'a> {
    search: Search<'a>,
    filter: &'a Filter,
    is_partial: Cell<bool>,
}

impl Engine {
    /// Answers the question for each period of the range that its filters or its own date give, or
    /// else of all the time in which the archive speaks of it. With no step, the range decides.
    pub fn timeline(&self, query: &Query, step: Option<Step>) -> Result<Timeline> {
        query.check()?;
        let (start, time) = (Instant::now(), AskedTime::of(&query.question, query.filter.today));
        let topic = Query {
            question: time.as_ref().map_or(&query.question, |time| &time.topic).clone(),
            k: Some(1),
            ..query.clone()
        };
        topic.check().map_err(|_| Error::Invalid("the question is only a date; say what to follow".into()))?;
        self.check_not_empty()?;
        let finder =
            Finder { search: self.search_for(&topic.question)?, filter: &query.filter, is_partial: Cell::new(false) };
        let range = finder.range(time.and_then(|time| time.period))?;
        let by = step.unwrap_or(match range.map_or(0, Period::days) {
            ..=731 => Step::Day,
            732..=3660 => Step::Month,
            _ => Step::Year,
        });
        let (periods, capped) = range.map_or(Ok(Default::default()), |range| finder.periods_on_topic(range, by))?;
        let effort = query.effort.unwrap_or(Effort::Fast);
        let count = effort.for_each_period();
        let retrieved = finder.published_in_each(&periods, 2 * count)?.into_iter().map(|hits| {
            let mut passages = choose(hits, None, count);
            // They were not ranked, so none is preferred.
            passages.iter_mut().for_each(|passage| passage.hit.score = 0.0);
            Retrieved::given(&topic, Some(effort), passages)
        });
        let replies = self.answerer()?.reply(&mut retrieved.collect::<Vec<_>>())?;
        let point = |(period, reply): (Period, Reply)| {
            Some(Point { period, sure: reply.answered, answer: reply.answers.into_iter().next()? })
        };
        let mut points: Vec<_> = periods
            .into_iter()
            .zip(replies)
            .filter_map(point)
            .filter(|point| !looks_elsewhere(&point.answer, point.period))
            .collect();
        let mut kept =
            series::kept(&points.iter().map(|point| (&point.answer, point.sure)).collect::<Vec<_>>()).into_iter();
        let left_out = points.extract_if(.., |_| kept.next() == Some(false)).filter(|point| point.sure).collect();
        Ok(Timeline {
            question: query.question.clone(),
            by,
            range,
            capped,
            partial: finder.is_partial.get(),
            took_ms: milliseconds(start.elapsed()),
            points,
            left_out,
        })
    }
}

impl Finder<'_> {
    fn published_in_each(&self, periods: &[Period], limit: usize) -> Result<Vec<Vec<Hit>>> {
        Ok(self
            .search
            .published_in_each(self.filter, periods, limit)?
            .into_iter()
            .map(|found| self.hits(found))
            .collect())
    }

    fn hits(&self, found: Found) -> Vec<Hit> {
        self.is_partial.update(|so_far| so_far || found.is_partial);
        found.hits
    }

    /// From the first to the last of the best matches.
    fn range(&self, asked: Option<Period>) -> Result<Option<Period>> {
        let period = asked.unwrap_or(Period { first: -60_000, last: 80_000 });
        let hits = self.hits(self.search.published_in(self.filter, period, 1000)?);
        let least = least_on_topic(hits.iter().map(|hit| hit.score));
        let on_topic =
            hits.iter().filter(|hit| hit.score >= least).filter_map(|hit| hit.article.published.map(Period::from));
        Ok(on_topic.reduce(|all, one| Period { first: all.first.min(one.first), last: all.last.max(one.last) }))
    }

    fn periods_on_topic(&self, range: Period, by: Step) -> Result<(Vec<Period>, bool)> {
        let unit = match by {
            Step::Day => Unit::Day,
            Step::Month => Unit::Month,
            Step::Year => Unit::Year,
        };
        let next = |period: &Period| Period::around(period.last + 1, unit, 0).filter(|next| next.first <= range.last);
        let all: Vec<_> = std::iter::successors(Period::around(range.first, unit, 0), next).collect();
        let stretch = all.len().div_ceil(MOST_SEARCHES).max(1);
        let stretches = all.chunks(stretch).map(|periods| Period {
            first: periods[0].first.max(range.first),
            last: periods[periods.len() - 1].last.min(range.last),
        });
        let best = self.published_in_each(&stretches.collect::<Vec<_>>(), 1)?;
        let with_period =
            |hit: &Hit| Some((Period::around(*hit.article.published?.days().start(), unit, 0)?, hit.score));
        let mut found: Vec<_> = best.iter().flatten().filter_map(with_period).collect();
        let least = least_on_topic(found.iter().map(|(_, score)| *score));
        found.retain(|(_, score)| *score >= least);
        // Over the cap, neighbours compete, so that the points still span the range.
        let count = found.len().min(MOST_READ);
        let neighbours = (0..count).map(|index| &found[index * found.len() / count..(index + 1) * found.len() / count]);
        let periods = neighbours.filter_map(|found| Some(found.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0));
        Ok((periods.collect(), found.len() > count || stretch > 1))
    }
}

/// Whether the last date before the answer, in its sentence, is of another time: a report that
/// recalls last year's price is no point of this year. A day back is the usual comparison.
fn looks_elsewhere(answer: &Answer, period: Period) -> bool {
    let evidence = &answer.evidence[0];
    let published = evidence.published.map_or(period.last, |date| *date.days().end());
    mentions(evidence.sentence()[0], published).last().is_some_and(|mention| mention.period.gap_to(period).abs() > 1)
}

/// A good match is the tenth best: a few that share a rare word with the question may far outscore
/// all the others that answer it.
fn least_on_topic(scores: impl Iterator<Item = f32>) -> f32 {
    let mut scores: Vec<_> = scores.collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    ON_TOPIC * scores.iter().take(10).next_back().unwrap_or(&0.0)
}
