//! HTTP to a cluster: credentials, TLS, and going on to the next node when one fails.

use std::error::Error as _;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use reqwest::blocking::Client as Http;
use reqwest::{Certificate, Method};
use serde_json::Value;
use url::{Host, Url};

use crate::{Error, Result};

const DEFAULT_ALIAS: &str = "porsa";
const CONNECTING: Duration = Duration::from_secs(3);
/// Statuses that say "not now".
pub const BUSY: [u16; 4] = [429, 502, 503, 504];

/// Where an OpenSearch cluster is, and how to be let in.
#[derive(Clone, Default)]
pub struct Cluster {
    /// One or more nodes, parted by commas. The first one's path names the index.
    pub urls: String,
    /// `user:password`, if the URL has none.
    pub credentials: Option<String>,
    /// A PEM file of certificates to trust in place of the system's.
    pub certificates: Option<PathBuf>,
    /// Of a new index; by default one for each data node.
    pub shards: Option<u32>,
}

/// Someone waits for a question, so it fails soon. A sync rides out a restart or a full queue.
#[derive(Clone, Copy)]
pub enum Patience {
    Asking,
    Syncing,
}

pub struct Client {
    http: Http,
    nodes: Vec<Url>,
    /// The node that answered last.
    current: AtomicUsize,
    credentials: Option<(String, String)>,
    pub alias: String,
}

pub enum Body<'a> {
    None,
    Json(&'a Value),
    Lines(&'a str),
}

impl std::fmt::Debug for Cluster {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Cluster").finish_non_exhaustive()
    }
}

impl Patience {
    /// The pause before each round of tries.
    pub fn pauses(self) -> impl Iterator<Item = Duration> {
        let milliseconds: &[u64] = match self {
            Self::Asking => &[0, 100],
            Self::Syncing => &[0, 250, 500, 1000, 2000, 4000, 8000],
        };
        milliseconds.iter().copied().map(Duration::from_millis)
    }

    fn timeout(self) -> Duration {
        Duration::from_secs(match self {
            Self::Asking => 10,
            Self::Syncing => 300,
        })
    }
}

impl Client {
    pub fn new(cluster: &Cluster) -> Result<Self> {
        // The URL may hold a password, so no error repeats it.
        let refuse = |reason: &str| Error::Cluster { cluster: "the given URL".into(), reason: reason.into() };
        let parse = |text: &str| Url::parse(text.trim()).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let nodes: Option<Vec<_>> = cluster.urls.split(',').map(parse).collect();
        let mut nodes =
            nodes.ok_or_else(|| refuse("write it as https://host:9200/index, with commas between nodes"))?;
        let decode = |text: &str| {
            let pairs = format!("={}", text.replace('+', "%2B").replace('&', "%26"));
            url::form_urlencoded::parse(pairs.as_bytes()).map(|(_, value)| value).collect::<String>()
        };
        let in_url = nodes.iter().find_map(|url| Some((decode(url.username()), decode(url.password()?))));
        let given =
            cluster.credentials.as_ref().map(|text| text.split_once(':').ok_or("credentials are user:password"));
        let credentials = in_url.or(given.transpose().map_err(refuse)?.map(|(user, word)| (user.into(), word.into())));
        if credentials.is_some() && nodes.iter().any(|url| url.scheme() == "http" && !is_loopback(url)) {
            return Err(refuse("a password is not sent over plain http; use https"));
        }
        let alias = Some(nodes[0].path().trim_matches('/')).filter(|path| !path.is_empty());
        let alias = alias.unwrap_or(DEFAULT_ALIAS).to_owned();
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        if !alias.chars().all(is_plain) || alias.starts_with(['-', '_']) {
            return Err(refuse("the index's name may have only small letters, digits, - and _"));
        }
        for url in &mut nodes {
            *url = Url::parse(&url.origin().ascii_serialization()).map_err(|cause| refuse(&cause.to_string()))?;
        }
        let mut http = Http::builder().connect_timeout(CONNECTING).redirect(reqwest::redirect::Policy::none());
        if nodes.iter().all(is_loopback) {
            http = http.no_proxy();
        }
        if let Some(path) = &cluster.certificates {
            let trusted = Certificate::from_pem_bundle(&fs::read(path).map_err(Error::file(path))?).ok();
            let trusted = trusted.filter(|trusted| !trusted.is_empty());
            http = http.tls_certs_only(trusted.ok_or_else(|| refuse("the certificate file holds no PEM certificate"))?);
        }
        let http = http.build().map_err(|cause| refuse(&cause.to_string()))?;
        Ok(Self { http, nodes, current: AtomicUsize::new(0), credentials, alias })
    }

    /// `None` if the cluster has no such thing.
    pub fn find(&self, method: Method, path: &str, body: Body, patience: Patience) -> Result<Option<Value>> {
        let (payload, kind) = match body {
            Body::None => (String::new(), "application/json"),
            Body::Json(json) => (json.to_string(), "application/json"),
            Body::Lines(lines) => (lines.to_owned(), "application/x-ndjson"),
        };
        let mut failure = String::new();
        for pause in patience.pauses() {
            std::thread::sleep(pause);
            let first = self.current.load(Ordering::Relaxed);
            for node in (first..first + self.nodes.len()).map(|node| node % self.nodes.len()) {
                let mut request = self.http.request(method.clone(), format!("{}{path}", self.nodes[node]));
                if let Some((user, password)) = &self.credentials {
                    request = request.basic_auth(user, Some(password));
                }
                let request = request.timeout(patience.timeout()).header("Content-Type", kind).body(payload.clone());
                match request.send().and_then(|reply| Ok((reply.status().as_u16(), reply.bytes()?))) {
                    Ok((status, bytes)) if BUSY.contains(&status) => failure = complaint(status, &bytes),
                    Ok((status, bytes)) => {
                        self.current.store(node, Ordering::Relaxed);
                        return self.read(status, &bytes);
                    }
                    Err(cause) => {
                        let root = std::iter::successors(cause.source(), |cause| (*cause).source()).last();
                        failure = format!("it cannot be reached: {}", root.unwrap_or(&cause));
                    }
                }
            }
        }
        Err(self.error(failure))
    }

    pub fn call(&self, method: Method, path: &str, body: Body, patience: Patience) -> Result<Value> {
        self.find(method, path, body, patience)?.ok_or_else(|| self.error("the index is gone; run `porsa index`"))
    }

    pub fn error(&self, reason: impl Into<String>) -> Error {
        Error::Cluster { cluster: format!("{}{}", self.nodes[0], self.alias), reason: reason.into() }
    }

    fn read(&self, status: u16, bytes: &[u8]) -> Result<Option<Value>> {
        match status {
            200..300 => serde_json::from_slice(bytes).map(Some).map_err(|_| self.error("it does not answer in JSON")),
            401 | 403 => Err(self.error(format!("it refused the credentials: {}", complaint(status, bytes)))),
            404 => Ok(None),
            _ => Err(self.error(complaint(status, bytes))),
        }
    }
}

fn complaint(status: u16, bytes: &[u8]) -> String {
    let json: Value = serde_json::from_slice(bytes).unwrap_or_default();
    let reason = json["error"]["root_cause"][0]["reason"].as_str().or(json["error"]["reason"].as_str());
    format!("status {status}{}", reason.map(|reason| format!(", {reason}")).unwrap_or_default())
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
