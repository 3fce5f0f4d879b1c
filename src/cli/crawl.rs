//! `crawl` and `extract`.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use indicatif::{MultiProgress, ProgressBar};
use porsa::crawling::{self, Crawl, Event, Listener, Page, Plan, Profiles, Report, Site, Stop};
use porsa::{Date, Engine};
use serde_json::json;

use super::terminal::{Output, Plain, follow, note, progress_bar, time_left};
use super::{Exit, render};

/// How often progress is written where no bar can be drawn, as in a log.
const LOGGED_EVERY: Duration = Duration::from_secs(60);
/// More than any page may be.
const LARGEST_FILE: u64 = 32 << 20;

#[derive(Args)]
pub struct CrawlArguments {
    /// Known sites, such as hamshahri and yjc, or URLs of sites, feeds, sitemaps or articles [default: hamshahri yjc]
    #[arg(value_name = "SITE|URL")]
    targets: Vec<String>,
    /// Fill in the past from this day, month or year on [default: take the recent stories]
    #[arg(long, value_name = "DATE")]
    from: Option<Date>,
    /// Up to the end of this day, month or year [default: today]
    #[arg(long, value_name = "DATE", requires = "from")]
    to: Option<Date>,
    /// Crawl again this often, such as 15m or 2h, until stopped
    #[arg(long, value_name = "PERIOD", value_parser = humantime::parse_duration)]
    every: Option<Duration>,
    /// Fetch at most this many stories from each site in a run
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// The pause between requests to a site; its robots.txt may ask for more [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    delay: Option<Duration>,
    /// How long a server may be silent [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Fetch a few pages, store nothing, and show what each step found
    #[arg(long, conflicts_with = "every")]
    check: bool,
}

#[derive(Args)]
pub struct ExtractArguments {
    /// Saved pages
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where each page came from
    #[arg(long, required = true)]
    url: Vec<String>,
    /// Use only the general extractor
    #[arg(long)]
    no_profiles: bool,
}

struct Screen {
    out: Output,
    is_check: bool,
    stop: Stop,
    bars: MultiProgress,
    /// Each running site's bar, and when its progress was last logged.
    running: Mutex<HashMap<String, (ProgressBar, Instant)>>,
}

pub fn crawl(engine: &Engine, arguments: CrawlArguments, out: Output) -> Result<Exit> {
    let CrawlArguments { targets, from, to, every, limit, delay, timeout, check: is_check } = arguments;
    let (profiles, stop, usual) = (engine.profiles()?, Stop::default(), Plan::default());
    let sites = profiles.sites(&if targets.is_empty() { vec!["hamshahri".into(), "yjc".into()] } else { targets })?;
    let plan = Plan {
        from,
        to,
        limit,
        delay: delay.unwrap_or(usual.delay),
        timeout: timeout.unwrap_or(usual.timeout),
        is_check,
    };
    let screen = Screen { out, is_check, stop: stop.clone(), bars: MultiProgress::new(), running: Mutex::default() };
    let on_signal = stop.clone();
    ctrlc::set_handler(move || on_signal.request())?;
    let reports = engine.crawl(&Crawl { profiles: &profiles, sites: &sites, plan, every, stop }, &screen)?;
    Ok(if every.is_none() && reports.iter().any(|report| report.error.is_some()) { Exit::Failed } else { Exit::Done })
}

pub fn extract(engine: &Engine, arguments: &ExtractArguments, out: Output) -> Result<Exit> {
    anyhow::ensure!(arguments.files.len() == arguments.url.len(), "give one --url for each file");
    let profiles = if arguments.no_profiles { Profiles::none() } else { engine.profiles()? };
    for (path, url) in arguments.files.iter().zip(&arguments.url) {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(LARGEST_FILE).read_to_end(&mut bytes));
        let page = read.map_err(|cause| anyhow!(cause)).and_then(|_| Ok(crawling::extract(&profiles, &bytes, url)?));
        out.print(&page.with_context(|| path.display().to_string())?.article, render::article)?;
    }
    Ok(Exit::Done)
}

impl Listener for Screen {
    fn event(&self, site: &Site, event: Event) {
        match event {
            Event::Progress { done, left } if !self.is_check => self.progress(site, done, left),
            Event::Problem { url, reason } if self.is_check => self
                .print(json!({"url": url, "problem": reason}), format!("failed   {}: {}", Plain(url), Plain(reason))),
            Event::Problem { url, reason } => self.bars.suspend(|| note(format_args!("{url}: {reason}"))),
            Event::Listed { url, stories, listings } if self.is_check => {
                let text = format!("listing  {}: {stories} stories, {listings} further listings", Plain(url));
                self.print(json!({"url": url, "stories": stories, "listings": listings}), text);
            }
            Event::Extracted { page } if self.is_check => {
                self.print(json!({"profile": page.profile, "article": page.article}), describe(page))
            }
            _ => {}
        }
    }

    fn report(&self, site: &Site, report: &Report) {
        self.running.lock().unwrap_or_else(PoisonError::into_inner).remove(&site.name);
        let Report { new, updated, unchanged, skipped, blocked, failed, pending, .. } = report;
        let counts = match self.is_check {
            true => format!("{new} articles found and none stored, {blocked} blocked, {failed} failed"),
            false => format!(
                "{new} new, {updated} updated, {unchanged} unchanged, {skipped} skipped, {blocked} blocked, {failed} failed, {pending} pending"
            ),
        };
        self.print(json!(report), format!("{}: {counts}", Plain(&site.name)));
        if let Some(error) = &report.error {
            self.bars.suspend(|| note(format_args!("porsa: {}: {error}", site.name)));
        }
    }
}

impl Screen {
    fn progress(&self, site: &Site, done: u64, left: u64) {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let start = || (self.bars.add(progress_bar("").with_message(site.name.clone())), Instant::now());
        let (bar, logged) = running.entry(site.name.clone()).or_insert_with(start);
        follow(bar)(done, done + left);
        if bar.is_hidden() && logged.elapsed() >= LOGGED_EVERY {
            note(format_args!(
                "{}: {done} of about {} pages, {} left",
                site.name,
                done + left,
                time_left(bar.elapsed(), done, done + left)
            ));
            *logged = Instant::now();
        }
    }

    /// With no one left to read the reports, the crawl ends.
    fn print(&self, json: serde_json::Value, text: String) {
        if self.bars.suspend(|| self.out.print(&json, |_| text)).is_err() {
            self.stop.request();
        }
    }
}

fn describe(Page { article, profile, .. }: &Page) -> String {
    let (published, paragraphs) =
        (article.published.map(|date| date.to_string()).unwrap_or_default(), article.body.lines().count());
    let body = format!("{paragraphs} paragraphs, by {}", profile.as_deref().unwrap_or("the general extractor"));
    let opening: String = article.body.chars().take(80).collect();
    let parts = [
        ("title", &article.title),
        ("date", &published),
        ("category", &article.category),
        ("body", &body),
        ("opening", &opening),
    ];
    let lines =
        parts.map(|(name, value)| format!("  {name:9}{}", Plain(if value.is_empty() { "not found" } else { value })));
    format!("story    {}\n{}", Plain(&article.url), lines.join("\n"))
}

pub fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}
