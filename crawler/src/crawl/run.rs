use std::time::{Duration, Instant};

use super::frontier::{Frontier, Ticket};
use super::stories::Unstored;
use super::task::{Kind, Lane, Task};
use super::{Event, Plan, Report, Sink, now};
use crate::fetch::{Failure, Fetcher};
use crate::{Profiles, Result, Site};

/// Articles are stored at least this often, so that they are searchable as the crawl goes.
const STORED_EVERY: Duration = Duration::from_secs(1);
const MOST_UNSTORED_BYTES: usize = 8 << 20;
/// A site that fails this many new pages in a row is down or refusing, and the run ends.
const FAILURES_IN_A_ROW: u32 = 12;
/// Pages with no article: a few in a row are videos, and these many mean that the layout changed.
const EMPTY_TO_SUSPECT: u32 = 3;
const EMPTY_TO_END: u32 = 100;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub profiles: &'a Profiles,
    pub site: &'a Site,
    pub plan: &'a Plan,
    pub sink: &'a dyn Sink,
    pub listener: &'a dyn Fn(Event),
}

pub struct Run<'a> {
    pub context: Context<'a>,
    pub fetcher: Fetcher<'a>,
    pub frontier: Frontier,
    pub report: &'a mut Report,
    pub unstored: Vec<Unstored>,
    pub tally: Tally,
    last_stored: Instant,
    has_ended: bool,
}

/// What the estimate of time and the verdict on the site go by.
#[derive(Default)]
pub struct Tally {
    pub listings: u64,
    pub stories_listed: u64,
    /// Listed stories that an earlier run dealt with, and listings that have not changed since.
    pub known: u64,
    pub off_site: u64,
    pub failures_in_a_row: u32,
    /// It carries over from run to run, since a scheduled run fetches few pages.
    pub empty_in_a_row: u32,
    pub empty: u64,
    /// The watched stories that this run has fetched.
    pub fetched: std::collections::HashSet<String>,
    stories: u64,
    new_failures: u64,
    last_problem: Option<String>,
}

impl<'a> Run<'a> {
    pub fn new(context: Context<'a>, fetcher: Fetcher<'a>, frontier: Frontier, report: &'a mut Report) -> Self {
        let (tally, last_stored) = (Tally::default(), Instant::now());
        Self { context, fetcher, frontier, report, unstored: Vec::new(), tally, last_stored, has_ended: false }
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(left) =
            self.frontier.note::<i64>("unwelcome until")?.map(|until| until - now()).filter(|left| *left > 0)
        {
            self.end(Failure::Unwelcome(Duration::from_secs(left as u64)));
        }
        self.tally.empty_in_a_row = self.frontier.note("empty in a row")?.unwrap_or(0);
        let watched = self.frontier.watched()?;
        for url in &self.context.site.starts {
            // A resumed run for past dates goes on where it was; recent stories are always looked for.
            if self.context.plan.from.is_none() {
                self.frontier.set_seen(url.as_str(), false)?;
            }
            self.frontier.push(&Task::new(url.clone(), Kind::Start))?;
        }
        let started = now();
        self.work()?;
        self.store()?;
        self.queue_revisits(&watched, started)?;
        self.work()?;
        self.store()?;
        self.frontier.set_note("empty in a row", &self.tally.empty_in_a_row)?;
        self.frontier.flush()?;
        self.report.pending = self.frontier.pending();
        if !self.has_ended {
            self.report.error = self.verdict();
        }
        Ok(())
    }

    fn work(&mut self) -> Result<()> {
        while !self.has_ended && self.context.plan.limit.is_none_or(|limit| self.tally.stories < limit) {
            let Some(ticket) = self.frontier.take()? else { break };
            if ticket.task.not_before > now() {
                continue;
            }
            self.tally.stories += u64::from(ticket.task.lane() == Lane::Stories);
            if ticket.task.lane() == Lane::Stories { self.story(ticket) } else { self.listing(ticket) }?;
            if self.tally.empty_in_a_row >= EMPTY_TO_END && self.tally.empty >= EMPTY_TO_END.into() {
                self.end(layout_changed(self.tally.empty_in_a_row));
            }
            let bytes: usize = self.unstored.iter().map(|unstored| unstored.article.body.len()).sum();
            if self.last_stored.elapsed() + self.fetcher.pause() >= STORED_EVERY || bytes > MOST_UNSTORED_BYTES {
                self.store()?;
                self.last_stored = Instant::now();
            }
            self.report_progress();
        }
        Ok(())
    }

    /// Counts a failure, and keeps the task for a later run if that may help.
    pub fn fail(&mut self, ticket: &Ticket, failure: Failure) -> Result<()> {
        let task = &ticket.task;
        match failure {
            Failure::Stopped => self.has_ended = true,
            Failure::NoRobots(_) if task.url.origin() == self.context.site.url.origin() => self.end(failure),
            Failure::Unwelcome(pause) => {
                self.frontier.set_note("unwelcome until", &(now() + pause.as_secs().min(86_400) as i64))?;
                self.end(failure);
            }
            Failure::NotModified | Failure::Disallowed | Failure::Lasting(_) => {
                *if matches!(failure, Failure::Lasting(_)) {
                    &mut self.report.failed
                } else {
                    &mut self.report.skipped
                } += 1;
                self.problem(task, &failure.to_string());
                self.frontier.settle(ticket, None)?;
            }
            Failure::Blocked(_) | Failure::Passing(_) | Failure::NoRobots(_) => {
                *if matches!(failure, Failure::Blocked(_)) {
                    &mut self.report.blocked
                } else {
                    &mut self.report.failed
                } += 1;
                self.problem(task, &failure.to_string());
                self.frontier.settle(ticket, task.postponed(now()))?;
                // Pages that failed before stand first in the queue, and must not keep the rest waiting.
                self.tally.failures_in_a_row += u32::from(task.failures == 0);
                if self.tally.failures_in_a_row >= FAILURES_IN_A_ROW {
                    self.end(format_args!("{FAILURES_IN_A_ROW} pages in a row failed; the last: {failure}"));
                }
            }
        }
        Ok(())
    }

    pub fn problem(&mut self, task: &Task, reason: &str) {
        (self.context.listener)(Event::Problem { url: task.url.as_str(), reason });
        self.tally.new_failures += u64::from(task.failures == 0);
        self.tally.last_problem = Some(format!("{}: {reason}", task.url));
    }

    fn end(&mut self, error: impl ToString) {
        (self.report.error, self.has_ended) = (Some(error.to_string()), true);
    }

    /// Why a run that stored nothing is a failure, if it is one and not just a quiet hour.
    fn verdict(&self) -> Option<String> {
        let (report, tally) = (&self.report, &self.tally);
        let has_lost_its_layout = tally.empty_in_a_row >= EMPTY_TO_SUSPECT || tally.known + report.unchanged == 0;
        if report.new + report.updated == 0 && tally.empty > 0 && has_lost_its_layout {
            return Some(layout_changed(tally.empty_in_a_row));
        }
        if report.new + report.updated + report.unchanged > 0 {
            return None;
        }
        let is_quiet =
            tally.known > 0 && report.blocked == 0 && report.failed.min(tally.new_failures) < EMPTY_TO_SUSPECT.into();
        let cause = match &tally.last_problem {
            Some(problem) => problem.clone(),
            None if tally.off_site > 0 => {
                format!("{} links lead to other hosts, which a profile can name", tally.off_site)
            }
            None if self.context.plan.from.is_some() => "nothing is listed for these dates".into(),
            None => "no feed or sitemap lists any".into(),
        };
        (!is_quiet).then(|| format!("it gave no article; {cause}"))
    }

    fn report_progress(&self) {
        let ([stories, listings, _], tally) = (self.frontier.waiting, &self.tally);
        let stories = stories + listings * tally.stories_listed / tally.listings.max(1);
        let allowed = self.context.plan.limit.map_or(u64::MAX, |limit| limit.saturating_sub(tally.stories));
        let left = if stories >= allowed { allowed } else { stories + listings };
        (self.context.listener)(Event::Progress { done: tally.stories + tally.listings, left });
    }
}

fn layout_changed(pages: u32) -> String {
    format!("its last {pages} pages gave no article, so its layout has probably changed; see `porsa crawl --check`")
}
