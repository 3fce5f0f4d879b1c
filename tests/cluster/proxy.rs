//! Stands between porsa and a node, and makes the faults that a real cluster will not make on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::served::outcome;

pub enum Verdict {
    Pass,
    /// The node gets the request, and porsa never hears back.
    PassAndStall,
    Refuse(u16),
    /// The later half of a bulk request's documents are refused as too many.
    TakeHalf,
}

pub fn node(method: Method, path: &str, body: Value) -> Value {
    outcome(request(method, path).body(if body.is_null() { String::new() } else { body.to_string() })).1
}

/// Its URL. `judge` gets each request's path and head.
pub fn proxy(judge: impl Fn(&str, &str) -> Verdict + Send + Sync + 'static) -> String {
    let (listener, judge) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(judge));
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (stream, judge) in listener.incoming().flatten().map(|stream| (stream, judge.clone())) {
            std::thread::spawn(move || relay(&stream, &*judge));
        }
    });
    url
}

fn relay(mut stream: &TcpStream, judge: &dyn Fn(&str, &str) -> Verdict) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(|line| line.ok().filter(|line| !line.is_empty())).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
    let body = std::io::read_to_string(reader.by_ref().take(length)).ok()?;
    let [method, path, _] = head.first()?.split(' ').collect::<Vec<_>>()[..] else { return None };
    let pass = |body: String| outcome(request(method.parse().unwrap(), &path[1..]).body(body));
    let (status, reply) = match judge(path, &head.concat()) {
        Verdict::Pass => pass(body),
        Verdict::PassAndStall => return (pass(body), reader.read_to_end(&mut Vec::new())).1.ok().map(drop),
        Verdict::Refuse(status) => (status, json!({})),
        Verdict::TakeHalf => {
            let documents = body.lines().count() / 2;
            let (status, mut reply) = pass(body.split_inclusive('\n').take(documents / 2 * 2).collect());
            reply["items"].as_array_mut()?.resize(documents, json!({"index": {"status": 429}}));
            (status, reply)
        }
    };
    let reply = reply.to_string();
    write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{reply}", reply.len()).ok()
}

fn request(method: Method, path: &str) -> RequestBuilder {
    let nodes = std::env::var("PORSA_TEST_OPENSEARCH").expect("PORSA_TEST_OPENSEARCH");
    let client = Client::builder().no_proxy().timeout(None).build().unwrap();
    client
        .request(method, format!("{}/{path}", nodes.split(',').next_back().unwrap()))
        .header("content-type", "application/json")
}
