//! Fetches a site's pages, one at a time and with good manners.

mod request;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use reqwest::blocking::Client;
use texting_robots::Robot;
use url::{Origin, Url};

pub use request::Validators;
use request::{Reply, request};

use crate::extract::is_challenge;
use crate::{Error, Result, Site, Stop, charset};

/// In bytes, after unpacking. The sitemap protocol allows 50 MB.
pub const LARGEST_PAGE: usize = 10 << 20;
pub const LARGEST_LISTING: usize = 64 << 20;
/// RFC 9309 asks that 500 KiB be read.
const ROBOTS_READ: usize = 512 << 10;
const ROBOTS_KEPT: Duration = Duration::from_secs(24 * 3600);
const AGENT: &str = "porsa";
const MOST_REDIRECTS: usize = 8;
const TRIES: u32 = 3;
/// A site that asks for a longer pause is left alone until a later run.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

pub struct Fetcher<'a> {
    client: Client,
    site: &'a Site,
    stop: &'a Stop,
    delay: Duration,
    timeout: Duration,
    robots: HashMap<Origin, (Robot, Instant)>,
    /// When the last request ended, and how long the next must wait from then.
    pause: (Instant, Duration),
}

pub struct Fetched {
    /// Where the redirects ended.
    pub url: Url,
    pub text: String,
    pub validators: Validators,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("not modified")]
    NotModified,
    #[error("robots.txt disallows it")]
    Disallowed,
    #[error("blocked: {0}")]
    Blocked(String),
    /// Trying again would not help.
    #[error("{0}")]
    Lasting(String),
    #[error("{0}")]
    Passing(String),
    #[error("robots.txt cannot be read, so nothing may be fetched: {0}")]
    NoRobots(String),
    #[error("the site asks to be left alone for {} seconds", .0.as_secs())]
    Unwelcome(Duration),
    #[error("stopped")]
    Stopped,
}

type Outcome<T> = std::result::Result<T, Failure>;

impl<'a> Fetcher<'a> {
    pub fn new(site: &'a Site, delay: Duration, timeout: Duration, stop: &'a Stop) -> Result<Self> {
        let agent = format!("{AGENT}/{} (news archive crawler)", env!("CARGO_PKG_VERSION"));
        let client =
            Client::builder().user_agent(agent).redirect(reqwest::redirect::Policy::none()).timeout(timeout).build();
        let client = client.map_err(|cause| Error::Invalid(format!("no HTTP client can be made: {cause}")))?;
        Ok(Self { client, site, stop, delay, timeout, robots: HashMap::new(), pause: (Instant::now(), Duration::ZERO) })
    }

    /// How long the next request will wait.
    pub fn pause(&self) -> Duration {
        self.pause.1
    }

    /// The sitemaps that the robots.txt for `url` names.
    pub fn sitemaps(&mut self, url: &Url) -> Outcome<Vec<String>> {
        Ok(self.robots(url)?.sitemaps.clone())
    }

    pub fn get(&mut self, url: &Url, validators: &Validators, limit: usize) -> Outcome<Fetched> {
        let (url, reply) = self.follow(url, validators, limit, true)?;
        let text = charset::decode(&reply.body, &reply.content_type).into_owned();
        match reply.status {
            304 => Err(Failure::NotModified),
            _ if is_challenge(&text) => Err(Failure::Blocked("the site shows a challenge page".into())),
            200..300 => Ok(Fetched { url, text, validators: reply.validators }),
            status @ (401 | 403 | 451) => Err(Failure::Blocked(format!("status {status}"))),
            status if reply.is_worth_retrying() => Err(Failure::Passing(format!("status {status}"))),
            status => Err(Failure::Lasting(format!("status {status}"))),
        }
    }

    fn follow(
        &mut self,
        url: &Url,
        validators: &Validators,
        limit: usize,
        obeys_robots: bool,
    ) -> Outcome<(Url, Reply)> {
        let mut url = url.clone();
        for _ in 0..=MOST_REDIRECTS {
            if obeys_robots && !self.robots(&url)?.allowed(url.as_str()) {
                return Err(Failure::Disallowed);
            }
            let reply = self.with_retries(&url, validators, limit)?;
            let Some(location) = reply.location.as_ref().filter(|_| matches!(reply.status, 301..=303 | 307 | 308))
            else {
                return Ok((url, reply));
            };
            url = self
                .site
                .link(&url, location)
                .ok_or_else(|| Failure::Lasting(format!("it redirects off the site, to {location}")))?;
        }
        Err(Failure::Lasting(format!("it redirects more than {MOST_REDIRECTS} times")))
    }

    fn with_retries(&mut self, url: &Url, validators: &Validators, limit: usize) -> Outcome<Reply> {
        let mut tried = 0;
        loop {
            if !self.stop.wait(self.pause.0, self.pause.1) {
                return Err(Failure::Stopped);
            }
            let outcome = request(&self.client, url, validators, limit, self.timeout, self.stop);
            self.pause = (Instant::now(), self.delay);
            let asked = match &outcome {
                Ok(reply) if reply.is_worth_retrying() && !is_challenge(&String::from_utf8_lossy(&reply.body)) => {
                    reply.retry_after
                }
                Err(Failure::Passing(_)) => Duration::ZERO,
                _ => return outcome,
            };
            if asked > LONGEST_PAUSE {
                return Err(Failure::Unwelcome(asked));
            }
            tried += 1;
            let back_off =
                if tried < TRIES { self.delay.max(Duration::from_millis(250)) * (1 << tried) } else { self.delay };
            self.pause.1 = asked.max(back_off);
            if tried == TRIES {
                return outcome;
            }
        }
    }

    /// As RFC 9309 has it: a missing file allows everything, and an unreachable one nothing.
    fn robots(&mut self, url: &Url) -> Outcome<&Robot> {
        if self.robots.get(&url.origin()).is_none_or(|(_, read)| read.elapsed() > ROBOTS_KEPT) {
            let address = url.join("/robots.txt").map_err(|cause| Failure::Lasting(cause.to_string()))?;
            let rules = match self.follow(&address, &Validators::default(), LARGEST_PAGE, false) {
                Ok((_, reply)) if reply.is_worth_retrying() => {
                    return Err(Failure::NoRobots(format!("status {}", reply.status)));
                }
                Ok((_, reply)) => Some(reply.body).filter(|_| reply.status < 300).unwrap_or_default(),
                Err(Failure::Passing(reason) | Failure::Lasting(reason)) => return Err(Failure::NoRobots(reason)),
                Err(other) => return Err(other),
            };
            let robot = Robot::new(AGENT, &rules[..rules.len().min(ROBOTS_READ)])
                .map_err(|cause| Failure::NoRobots(cause.to_string()))?;
            let asked = Duration::try_from_secs_f32(robot.delay.unwrap_or(0.0).min(86_400.0)).unwrap_or_default();
            self.delay = self.delay.max(asked);
            self.pause.1 = self.pause.1.max(self.delay);
            self.robots.insert(url.origin(), (robot, Instant::now()));
        }
        Ok(&self.robots[&url.origin()].0)
    }
}
