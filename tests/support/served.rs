//! A porsa server on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::harness::Porsa;

pub struct Served {
    pub url: String,
    pub child: Child,
    pub log: Arc<Mutex<Vec<String>>>,
    client: Client,
}

impl Served {
    pub fn start(porsa: &Porsa, arguments: &[&str]) -> Self {
        let mut child = porsa.command(arguments).args(["--listen", "127.0.0.1:0"]).spawn().unwrap();
        let (mut lines, mut said) =
            (BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap), String::new());
        let url = lines
            .by_ref()
            .inspect(|line| said += line)
            .find_map(|line| Some(line.parse::<Value>().ok()?["url"].as_str()?.to_owned()));
        let log = Arc::<Mutex<Vec<_>>>::default();
        let kept = log.clone();
        std::thread::spawn(move || lines.for_each(|line| kept.lock().unwrap().push(line)));
        Self { url: url.expect(&said), child, log, client: Client::builder().no_proxy().timeout(None).build().unwrap() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn get(&self, path: &str) -> (u16, Value) {
        outcome(self.request(Method::GET, path))
    }

    pub fn post(&self, path: &str, body: Value) -> (u16, Value) {
        outcome(self.request(Method::POST, path).body(body.to_string()))
    }

    pub fn terminate(&self) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status().unwrap().success()
        );
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// The status, and the body, which must be JSON.
pub fn outcome(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().unwrap();
    (response.status().as_u16(), response.text().unwrap().parse().unwrap())
}
