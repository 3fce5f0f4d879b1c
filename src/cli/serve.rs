use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use porsa::Engine;
use porsa::crawling::{Crawl, Event, Listener, Plan, Report, Site, Stop};
use porsa::server::{Server, Settings};

use super::Exit;

/// Lines that may wait for a slow reader of the log, which must not hold up the server.
const LOG_BACKLOG: usize = 4096;

#[derive(Args)]
pub struct ServeArguments {
    #[command(flatten)]
    listening: ListenArguments,
    /// How many requests may wait; further ones are refused
    #[arg(long, value_name = "N", default_value_t = Settings::default().queue)]
    queue: usize,
    /// Crawl these sites or URLs too
    #[arg(long, value_name = "SITES", num_args = 1.., value_delimiter = ',')]
    crawl: Vec<String>,
    /// How often to crawl
    #[arg(long, value_name = "PERIOD", default_value = "15m", requires = "crawl", value_parser = humantime::parse_duration)]
    every: Duration,
    /// The pause between requests to a site [default: 1]
    #[arg(long, value_name = "SECONDS", requires = "crawl", value_parser = super::crawl::seconds)]
    delay: Option<Duration>,
}

#[derive(Args)]
pub struct ListenArguments {
    /// The address and port, or only a port; any address but loopback needs an API key
    #[arg(long, value_name = "ADDR", default_value_t = Settings::default().listen, value_parser = address)]
    listen: SocketAddr,
    /// The key that clients must send. The environment keeps it from other users of the machine
    #[arg(long, value_name = "KEY", env = "PORSA_API_KEY", hide_env_values = true)]
    api_key: Option<String>,
    /// A host name under which a reverse proxy passes requests on; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

struct Log;

impl ListenArguments {
    pub fn settings(self) -> Settings {
        let mut settings = Settings::default();
        (settings.listen, settings.allowed_hosts) = (self.listen, self.allow_host);
        settings.api_key = self.api_key.filter(|key| !key.is_empty());
        settings
    }
}

pub fn serve(engine: Engine, arguments: ServeArguments) -> Result<Exit> {
    let (engine, mut settings) = (Arc::new(engine), arguments.listening.settings());
    settings.queue = arguments.queue;
    let (profiles, usual) = (engine.profiles()?, Plan::default());
    let (sites, plan) =
        (profiles.sites(&arguments.crawl)?, Plan { delay: arguments.delay.unwrap_or(usual.delay), ..usual });
    let crawl = Crawl { profiles: &profiles, sites: &sites, plan, every: Some(arguments.every), stop: Stop::default() };
    crawl.check()?;
    let server = Server::new(engine.clone(), &settings)?;
    run(server, &crawl.stop, || {
        engine.crawl(&crawl, &Log).inspect_err(|cause| tracing::error!(%cause, "the crawl failed")).ok();
    })
}

/// Runs `server`, and `beside` on another thread, until a signal. A second one does not wait.
pub fn run(server: Server, stop: &Stop, beside: impl FnOnce() + Send) -> Result<Exit> {
    let backlog = tracing_appender::non_blocking::NonBlockingBuilder::default().buffered_lines_limit(LOG_BACKLOG);
    let (log, _flushed_when_dropped) = backlog.finish(std::io::stderr());
    tracing_subscriber::fmt().json().flatten_event(true).with_target(false).with_writer(log).init();
    let on_signal = stop.clone();
    ctrlc::set_handler(move || if on_signal.is_requested() { std::process::exit(2) } else { on_signal.request() })?;
    tracing::info!(url = format!("http://{}/", server.address()), "listening");
    std::thread::scope(|scope| {
        scope.spawn(beside);
        server.run(stop).inspect_err(|_| stop.request())
    })?;
    tracing::info!("stopped");
    Ok(Exit::Done)
}

impl Listener for Log {
    fn event(&self, site: &Site, event: Event) {
        if let Event::Problem { url, reason } = event {
            tracing::warn!(site = site.name, url, reason, "a page failed");
        }
    }

    fn report(&self, _: &Site, Report { site, new, updated, failed, blocked, error, .. }: &Report) {
        tracing::info!(site, new, updated, failed, blocked, error, "crawled");
    }
}

fn address(text: &str) -> Result<SocketAddr> {
    let text = if text.parse::<u16>().is_ok() {
        format!("127.0.0.1:{text}")
    } else {
        text.replacen("localhost:", "127.0.0.1:", 1)
    };
    text.to_socket_addrs().ok().and_then(|mut found| found.next()).context("write it as 127.0.0.1:8410")
}
