use std::io::{self, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use porsa_text::Date;
use reqwest::blocking::{Client, RequestBuilder};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Failure, Outcome};
use crate::Stop;
use crate::stop::TICK;

/// A whole request may take this many times the time-out for silence.
const PATIENCE: u32 = 10;

/// What makes a later request conditional.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Validators {
    etag: Option<String>,
    last_modified: Option<String>,
}

pub struct Reply {
    pub status: u16,
    pub location: Option<String>,
    pub retry_after: Duration,
    pub content_type: String,
    pub validators: Validators,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn is_worth_retrying(&self) -> bool {
        matches!(self.status, 408 | 429 | 500..)
    }
}

/// One request. It runs on a thread of its own, so that a stop need not wait for a stalled server.
pub fn request(
    client: &Client,
    url: &Url,
    validators: &Validators,
    limit: usize,
    timeout: Duration,
    stop: &Stop,
) -> Outcome<Reply> {
    let mut builder = client.get(url.clone()).header("Accept-Encoding", "gzip");
    for (name, value) in [("If-None-Match", &validators.etag), ("If-Modified-Since", &validators.last_modified)] {
        builder = value.iter().fold(builder, |builder, value| builder.header(name, value));
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(send(builder, limit, timeout * PATIENCE)).ok());
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) if !stop.is_requested() => {}
            Err(RecvTimeoutError::Timeout) => return Err(Failure::Stopped),
            Err(RecvTimeoutError::Disconnected) => return Err(Failure::Lasting("the request broke off".into())),
        }
    }
}

fn send(builder: RequestBuilder, limit: usize, patience: Duration) -> Outcome<Reply> {
    let deadline = Instant::now() + patience;
    let response = builder.send().map_err(|cause| passing(&cause))?;
    let header =
        |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let validator = |name| header(name).filter(|value| value.len() <= 256);
    let mut reply = Reply {
        status: response.status().as_u16(),
        location: header("location"),
        retry_after: header("retry-after").and_then(|text| pause(&text)).unwrap_or_default(),
        content_type: header("content-type").unwrap_or_default(),
        validators: Validators { etag: validator("etag"), last_modified: validator("last-modified") },
        body: Vec::new(),
    };
    reply.body = read_within(response, limit, deadline)?;
    // A sitemap.xml.gz may be packed again for the transfer.
    for _ in 0..2 {
        if reply.body.starts_with(&[0x1F, 0x8B]) {
            reply.body = read_within(MultiGzDecoder::new(&reply.body[..]), limit, deadline)?;
        }
    }
    Ok(reply)
}

fn read_within(mut source: impl Read, limit: usize, deadline: Instant) -> Outcome<Vec<u8>> {
    let (mut bytes, mut buffer) = (Vec::new(), [0; 1 << 15]);
    loop {
        match source.read(&mut buffer) {
            Ok(0) => return Ok(bytes),
            Ok(count) if bytes.len() + count > limit => {
                return Err(Failure::Lasting(format!("it is over {} MiB", limit >> 20)));
            }
            Ok(_) if Instant::now() > deadline => return Err(Failure::Passing("it arrives too slowly".into())),
            Ok(count) => bytes.extend(&buffer[..count]),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(passing(&cause)),
        }
    }
}

/// `Retry-After` is a number of seconds or a date.
fn pause(text: &str) -> Option<Duration> {
    let until = || u64::try_from(Date::from_written(text)?.seconds()? - Date::now().seconds()?).ok();
    text.trim().parse().ok().or_else(until).map(Duration::from_secs)
}

fn passing(error: &dyn std::error::Error) -> Failure {
    let causes = std::iter::successors(Some(error), |cause| cause.source());
    Failure::Passing(causes.last().unwrap_or(error).to_string())
}
