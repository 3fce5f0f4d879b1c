//! The part of a run that reads feeds, sitemaps and pages of links.

use std::collections::BTreeSet;

use dom_query::Document;
use porsa_text::{Date, story_key};
use sha2::{Digest, Sha256};
use url::Url;

use super::Event;
use super::frontier::Ticket;
use super::run::Run;
use super::task::{Hints, Kind, Links, Task};
use crate::discover::{Entry, Listing, feed_links, fill, period_in, selected_links, story_links};
use crate::extract::{from_document, parse};
use crate::fetch::{Failure, Fetched, LARGEST_LISTING};
use crate::profile::Layout;
use crate::site::is_home;
use crate::{Error, Result};

const DEEPEST_SITEMAP: u32 = 5;
const MOST_PAGES_A_DAY: u32 = 200;
/// Set once a feed or a news sitemap has listed a story, after which reserves are not read.
const HAS_RECENT: &str = "recent stories";

/// What one listing leads to.
#[derive(Default)]
struct Found {
    stories: Vec<(Url, Hints, Option<Date>)>,
    listings: Vec<Task>,
}

impl Run<'_> {
    pub(super) fn listing(&mut self, ticket: Ticket) -> Result<()> {
        let task = &ticket.task;
        if matches!(task.kind, Kind::Listing { is_reserve: true, .. })
            && self.frontier.has_seen(HAS_RECENT)?
            && !self.context.plan.is_check
        {
            return self.frontier.settle(&ticket, None);
        }
        self.tally.listings += 1;
        let validators_note = self.frontier.own(task.url.as_str());
        let validators = self.frontier.note(&validators_note)?.unwrap_or_default();
        let Fetched { url, text, validators } = match self.fetcher.get(&task.url, &validators, LARGEST_LISTING) {
            Ok(fetched) => fetched,
            Err(failure) => return self.listing_failed(&ticket, failure),
        };
        self.tally.failures_in_a_row = 0;
        if let Some(listing) = Listing::parse(&text) {
            let (is_leaf, is_cut_short) = (listing.sitemaps.is_empty(), listing.is_cut_short);
            if !listing.stories.is_empty() {
                self.note_recent(task)?;
            }
            let found = self.in_listing(task, &url, listing);
            let is_useful = !found.stories.is_empty();
            self.queue(&url, found)?;
            if is_cut_short {
                return self.fail(&ticket, Failure::Passing("it breaks off, or is not well-formed".into()));
            }
            // An index may stay the same while the sitemaps in it change.
            if is_leaf && is_useful {
                self.frontier.set_note(&validators_note, &validators)?;
            }
            return self.frontier.settle(&ticket, None);
        }
        let page = match parse(&text) {
            Ok(page) if !matches!(task.kind, Kind::Listing { .. }) => page,
            Ok(_) => {
                return self.listing_failed(&ticket, Failure::Lasting("it is neither a feed nor a sitemap".into()));
            }
            Err(error) => return self.listing_failed(&ticket, Failure::Lasting(error.to_string())),
        };
        let found = match task.kind {
            Kind::Day { .. } => self.in_day(task, &url, &page),
            _ => match from_document(self.context.profiles, self.context.site, page.clone(), &url) {
                Ok(article) if !article.is_index => return self.accept(ticket, Ok(article), validators),
                Err(error @ Error::NoArticle(_)) if story_key::has_story_id(&url) => {
                    return self.accept(ticket, Err(error), validators);
                }
                _ => self.in_front_page(&url, Some(&page)),
            },
        };
        self.queue(&url, found)?;
        self.frontier.settle(&ticket, None)
    }

    fn listing_failed(&mut self, ticket: &Ticket, failure: Failure) -> Result<()> {
        let task = &ticket.task;
        let is_guess = matches!(task.kind, Kind::Listing { is_guess: true, .. } | Kind::Day { .. });
        match failure {
            Failure::NotModified => {
                self.tally.known += 1;
                self.note_recent(task)?;
                self.frontier.settle(ticket, None)
            }
            Failure::Lasting(_) | Failure::Disallowed if is_guess && !self.context.plan.is_check => {
                self.frontier.settle(ticket, None)
            }
            // Feeds often answer where the front page does not.
            Failure::Lasting(_) | Failure::Passing(_) | Failure::Blocked(_) | Failure::Disallowed
                if is_home(&task.url) =>
            {
                let found = self.in_front_page(&task.url, None);
                found.listings.iter().try_for_each(|task| self.frontier.push(task))?;
                self.fail(ticket, failure)
            }
            _ => self.fail(ticket, failure),
        }
    }

    fn note_recent(&self, task: &Task) -> Result<()> {
        if matches!(task.kind, Kind::Listing { is_reserve: false, .. }) {
            self.frontier.set_seen(HAS_RECENT, true)
        } else {
            Ok(())
        }
    }

    fn queue(&mut self, url: &Url, mut found: Found) -> Result<()> {
        (self.context.listener)(Event::Listed {
            url: url.as_str(),
            stories: found.stories.len(),
            listings: found.listings.len(),
        });
        if self.context.plan.is_check {
            found.stories.truncate(1);
            found.listings.truncate(if is_home(url) { 12 } else { 1 });
            found.listings.retain(|task| !matches!(task.kind, Kind::Day { page: 2.., .. }));
        }
        found.stories.into_iter().try_for_each(|(url, hints, modified)| self.offer(url, hints, modified))?;
        found.listings.iter().try_for_each(|task| self.frontier.push(task))
    }

    fn in_listing(&mut self, task: &Task, url: &Url, listing: Listing) -> Found {
        let (site, plan, mut found) = (self.context.site, self.context.plan, Found::default());
        let (depth, is_reserve) =
            if let Kind::Listing { depth, is_reserve, .. } = task.kind { (depth, is_reserve) } else { (0, false) };
        if depth == DEEPEST_SITEMAP && !listing.sitemaps.is_empty() {
            self.report.failed += 1;
            self.problem(task, &format!("sitemaps nest over {DEEPEST_SITEMAP} deep"));
        }
        // What was last changed before the first day was not published after it.
        let is_wanted = |entry: &Entry| {
            let is_stale = entry
                .modified
                .zip(plan.from)
                .is_some_and(|(modified, from)| modified.days().end() + 1 < *from.days().start());
            plan.covers(entry.published) && !is_stale
        };
        let mut link = |entry: &Entry| {
            site.link(url, &entry.link).or_else(|| {
                self.tally.off_site += 1;
                None
            })
        };
        for entry in listing.stories.into_iter().filter(is_wanted) {
            let Some(url) = link(&entry) else { continue };
            let hints = Hints { title: entry.title, published: entry.published, is_fresh: listing.is_feed };
            found.stories.push((url, hints, entry.modified));
        }
        let mut sitemaps: Vec<_> =
            listing.sitemaps.into_iter().filter(|entry| depth < DEEPEST_SITEMAP && is_wanted(entry)).collect();
        sitemaps.sort_by_key(|entry| std::cmp::Reverse(entry.modified.map(|date| *date.days().end())));
        let wanted = sitemaps.iter().filter_map(link).filter(|url| plan.covers(period_in(url)));
        found
            .listings
            .extend(wanted.map(|url| Task::new(url, Kind::Listing { depth: depth + 1, is_guess: false, is_reserve })));
        found
    }

    /// The feeds, sitemaps and listings that a front page announces or its profile names, and its
    /// own links. A section's page leads only to what it shows.
    fn in_front_page(&mut self, url: &Url, page: Option<&Document>) -> Found {
        let (site, plan) = (self.context.site, self.context.plan);
        let listing = |url, is_guess, is_reserve| Task::new(url, Kind::Listing { depth: 1, is_guess, is_reserve });
        let mut found = Found::default();
        found.listings.extend(
            page.into_iter().flat_map(|page| feed_links(site, page, url)).map(|url| listing(url, false, false)),
        );
        let shown = page
            .filter(|_| plan.from.is_none() || !is_home(url))
            .into_iter()
            .flat_map(|page| story_links(site, page, url));
        found.stories.extend(shown.map(|url| (url, Hints::default(), None)));
        if !is_home(url) {
            return found;
        }
        let layouts = self.context.profiles.layouts(site, page);
        let today = *Date::now().days().end();
        let days = plan.days().unwrap_or(today - 1..=today - 1);
        let guesses = |part: fn(&Layout) -> &Vec<String>| {
            let templates = layouts.iter().flat_map(|(_, layout)| part(layout));
            let paths: BTreeSet<_> =
                templates.flat_map(|template| days.clone().map(|day| fill(template, day, 1))).collect();
            paths.into_iter().filter_map(|path| site.link(url, &path)).collect::<Vec<_>>()
        };
        let (mut recent, mut whole) = (
            [guesses(|layout| &layout.feeds), guesses(|layout| &layout.news_sitemaps)].concat(),
            guesses(|layout| &layout.sitemaps),
        );
        if recent.is_empty() && found.listings.is_empty() {
            recent.extend(["/rss", "/feed"].into_iter().filter_map(|path| site.link(url, path)));
        }
        let announced =
            self.fetcher.sitemaps(url).unwrap_or_default().into_iter().filter_map(|link| site.link(url, &link));
        for sitemap in announced.filter(|sitemap| plan.covers(period_in(sitemap))) {
            let is_news = sitemap.path().contains("news") && !sitemap.path().contains("archive");
            found.listings.push(listing(sitemap, false, !is_news && plan.from.is_none()));
        }
        whole.extend(site.link(url, "/sitemap.xml"));
        found.listings.extend(recent.into_iter().map(|url| listing(url, true, false)));
        // A site that has a profile and a broken feed must not be crawled whole by surprise.
        if plan.from.is_some() || plan.is_check || layouts.iter().all(|(_, layout)| layout.sitemaps.is_empty()) {
            found.listings.extend(whole.into_iter().map(|url| listing(url, true, plan.from.is_none())));
        } else {
            found.listings.retain(|task| !matches!(task.kind, Kind::Listing { is_reserve: true, .. }));
        }
        let template = layouts
            .iter()
            .find_map(|(_, layout)| layout.listing.clone())
            .filter(|_| plan.from.is_some() || plan.is_check);
        let cms = layouts.get(1).map(|(name, _)| (*name).to_owned());
        found.listings.extend(
            template.iter().flat_map(|template| days.clone().rev().map(move |day| (template, day))).filter_map(
                |(template, day)| {
                    let kind = Kind::Day { template: template.clone(), cms: cms.clone(), day, page: 1, previous: None };
                    Some(Task::new(site.link(url, &fill(template, day, 1))?, kind))
                },
            ),
        );
        found
    }

    /// Paging ends at a page with no stories, or with those of the page before.
    fn in_day(&self, task: &Task, url: &Url, page: &Document) -> Found {
        let (site, Kind::Day { template, cms, day, page: number, previous }) = (self.context.site, task.kind.clone())
        else {
            return Found::default();
        };
        let layouts =
            [&*site.layout].into_iter().chain(cms.as_ref().and_then(|name| self.context.profiles.system(name)));
        let mut urls = selected_links(site, page, url, layouts.flat_map(|layout| &layout.listing_links));
        let by_selector = !urls.is_empty();
        if !by_selector && !previous.as_ref().is_some_and(|previous| previous.by_selector) {
            urls = story_links(site, page, url);
        }
        let digest = urls.iter().fold(Sha256::new(), |hash, url| hash.chain_update(url.as_str())).finalize();
        let links = Some(Links { digest: format!("{digest:.16x}"), by_selector });
        let has_more = !urls.is_empty() && links != previous && number < MOST_PAGES_A_DAY;
        let next = site.link(url, &fill(&template, day, number + 1)).filter(|_| has_more);
        Found {
            stories: urls.into_iter().map(|url| (url, Hints::default(), None)).collect(),
            listings: Vec::from_iter(
                next.map(|url| Task::new(url, Kind::Day { template, cms, day, page: number + 1, previous: links })),
            ),
        }
    }
}
