//! The part of a run that fetches stories and stores their articles.

use porsa_text::{Article, Date};
use url::Url;

use super::frontier::Ticket;
use super::run::Run;
use super::task::{Hints, Kind, Task, Visit, WATCHED_FOR, key_of};
use super::{Event, now};
use crate::extract::{from_document, parse};
use crate::fetch::{Failure, Fetched, LARGEST_PAGE, Validators};
use crate::{Error, Page, Result};

/// A story that keeps turning up under new addresses is not fetched for more than these.
const MOST_ADDRESSES: usize = 8;

/// An article whose task is done only once the archive has it.
pub struct Unstored {
    pub article: Article,
    ticket: Ticket,
    visit: Visit,
}

impl Run<'_> {
    /// Queues a listed story, unless it has been dealt with and nothing says that it changed.
    pub(super) fn offer(&mut self, url: Url, hints: Hints, modified: Option<Date>) -> Result<()> {
        let is_wanted = self.frontier.visit(&key_of(&url))?.is_none_or(|visit| match visit.left_out {
            Some(date) => self.context.plan.covers(Some(date)),
            None => {
                let has_moved = hints.is_fresh && !visit.urls.contains(&url) && visit.urls.len() < MOST_ADDRESSES;
                has_moved
                    || modified
                        .and_then(Date::seconds)
                        .is_some_and(|modified| (visit.last + 1..=now()).contains(&modified))
            }
        });
        *if is_wanted { &mut self.tally.stories_listed } else { &mut self.tally.known } += 1;
        if is_wanted { self.frontier.push(&Task::new(url, Kind::Story(hints))) } else { Ok(()) }
    }

    /// Queues those of the `watched` stories that are due, and that this run has not fetched.
    pub(super) fn queue_revisits(&mut self, watched: &[String], started: i64) -> Result<()> {
        if self.context.plan.from.is_some() || self.tally.known + self.tally.stories_listed == 0 {
            return Ok(());
        }
        for story in watched.iter().filter(|story| !self.tally.fetched.contains(*story)).collect::<Vec<_>>() {
            let visit = self.frontier.visit(story)?.filter(|visit| visit.is_due(started));
            if let Some((url, hints)) = visit.and_then(|mut visit| Some((visit.urls.pop()?, visit.hints))) {
                self.frontier.push(&Task::new(url, Kind::Story(hints)))?;
            }
        }
        Ok(())
    }

    pub(super) fn story(&mut self, ticket: Ticket) -> Result<()> {
        let earlier = self
            .frontier
            .visit(&ticket.task.key())?
            .filter(|visit| visit.left_out.is_none() && visit.urls.last() == Some(&ticket.task.url));
        let validators = earlier.map(|visit| visit.validators).unwrap_or_default();
        match self.fetcher.get(&ticket.task.url, &validators, LARGEST_PAGE) {
            Ok(Fetched { url, text, validators }) => {
                let page =
                    parse(&text).and_then(|page| from_document(self.context.profiles, self.context.site, page, &url));
                self.accept(ticket, page, validators)
            }
            Err(Failure::NotModified) => {
                self.report.unchanged += 1;
                self.tally.failures_in_a_row = 0;
                self.remember(&ticket, &self.next_visit(&ticket.task, validators)?)
            }
            // A feed may list a story a moment before its page is there.
            Err(Failure::Lasting(reason))
                if matches!(&ticket.task.kind, Kind::Story(hints) if hints.is_fresh) && ticket.task.failures == 0 =>
            {
                self.report.failed += 1;
                self.problem(&ticket.task, &reason);
                self.frontier.settle(&ticket, ticket.task.postponed(now()))
            }
            Err(failure @ Failure::Lasting(_)) => {
                let visit = Visit { hints: Hints::default(), ..self.next_visit(&ticket.task, Validators::default())? };
                self.frontier.set_visit(&ticket.task.key(), &visit, false)?;
                self.fail(&ticket, failure)
            }
            Err(failure) => self.fail(&ticket, failure),
        }
    }

    /// Deals with what a story's page gave.
    pub(super) fn accept(&mut self, ticket: Ticket, page: Result<Page>, validators: Validators) -> Result<()> {
        self.tally.failures_in_a_row = 0;
        let mut visit = self.next_visit(&ticket.task, validators)?;
        let mut page = match page {
            Ok(page) if page.is_index && (!visit.hints.is_fresh || page.is_home) => {
                self.report.skipped += 1;
                return self.remember(&ticket, &Visit { hints: Hints::default(), ..visit });
            }
            Ok(page) if page.is_doubtful => {
                return self.found_nothing(&ticket, "the page holds too little text to be an article");
            }
            Ok(page) => page,
            Err(Error::NoArticle(reason)) => return self.found_nothing(&ticket, &reason),
            Err(other) => return Err(other),
        };
        self.tally.empty_in_a_row = 0;
        let article = &mut page.article;
        article.published = article.published.or(visit.hints.published);
        if article.title.is_empty() {
            article.title.clone_from(&visit.hints.title);
        }
        if !self.context.plan.covers(article.published) {
            self.report.skipped += 1;
            return self.remember(&ticket, &Visit { left_out: article.published, ..visit });
        }
        visit.hints.is_fresh |=
            article.published.is_some_and(|date| (date.days().end() + 1) * 86_400 > now() - WATCHED_FOR);
        (self.context.listener)(Event::Extracted { page: &page });
        self.unstored.push(Unstored { article: page.article, ticket, visit });
        Ok(())
    }

    pub(super) fn store(&mut self) -> Result<()> {
        if self.unstored.is_empty() {
            return Ok(());
        }
        let unstored = std::mem::take(&mut self.unstored);
        let stored = self.context.sink.store(unstored.iter().map(|unstored| unstored.article.clone()).collect())?;
        self.report.new += stored.new;
        self.report.updated += stored.updated;
        self.report.unchanged += stored.unchanged;
        self.frontier.set_note("archive", &self.context.sink.mark()?)?;
        unstored.iter().try_for_each(|Unstored { ticket, visit, .. }| self.remember(ticket, visit))?;
        self.frontier.flush()
    }

    /// The page stays in the queue: once its profile is mended, it will give its article.
    fn found_nothing(&mut self, ticket: &Ticket, reason: &str) -> Result<()> {
        self.report.failed += 1;
        self.tally.empty += 1;
        self.tally.empty_in_a_row += u32::from(ticket.task.failures == 0);
        self.problem(&ticket.task, reason);
        self.frontier.settle(ticket, ticket.task.postponed(now()))
    }

    fn next_visit(&self, task: &Task, validators: Validators) -> Result<Visit> {
        let mut visit = self.frontier.visit(&key_of(&task.url))?.unwrap_or(Visit { first: now(), ..Visit::default() });
        visit.urls.retain(|url| *url != task.url);
        visit.urls.push(task.url.clone());
        let hints = if let Kind::Story(hints) = &task.kind { hints.clone() } else { visit.hints };
        Ok(Visit { validators, last: now(), left_out: None, hints, ..visit })
    }

    fn remember(&mut self, ticket: &Ticket, visit: &Visit) -> Result<()> {
        let (story, is_watched) = (
            key_of(&ticket.task.url),
            visit.hints.is_fresh && visit.left_out.is_none() && visit.last - visit.first < WATCHED_FOR,
        );
        self.frontier.set_visit(&story, visit, is_watched)?;
        self.tally.fetched.extend(is_watched.then_some(story));
        self.frontier.settle(ticket, None)
    }
}
