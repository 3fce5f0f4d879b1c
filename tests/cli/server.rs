//! The server's guards, and its manners under load.

use std::io::Write;
use std::net::TcpStream;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Porsa, eventually};
use crate::served::{Served, outcome};

/// It takes the model a second or so.
fn slow_row() -> Value {
    json!({"question": "کجا باران بارید؟", "context": "دیشب در رشت باران بارید. ".repeat(1000)})
}

fn metrics(served: &Served) -> String {
    served.request(Method::GET, "metrics").send().unwrap().text().unwrap()
}

#[test]
fn errors_are_json_with_the_right_status() {
    let served = Served::start(&Porsa::new(), &["serve"]);
    let ask = |body: String| outcome(served.request(Method::POST, "v1/ask").body(body));
    for ((status, reply), expected, message) in [
        (ask(json!({"question": "کجا"}).to_string()), 409, "the archive is empty"),
        (ask("[1".into()), 400, "must be an object"),
        (ask("{}".into()), 400, "`question`"),
        (ask(json!({"question": "کجا", "k": 5000}).to_string()), 400, "k must be"),
        (ask(json!({"question": "کجا", "from": "دیروز"}).to_string()), 400, "not a date"),
        (ask(json!({"question": "ب".repeat(4001)}).to_string()), 400, "4000 characters"),
        (ask(" ".repeat((1 << 20) + 1)), 413, "limit"),
        (served.post("v1/read", json!({"question": "کجا"})), 400, "context"),
        (served.get("v1/ask"), 405, "method"),
        (served.get("v1/article"), 400, "`id`"),
        (served.get("absent"), 404, "nothing"),
    ] {
        assert!(status == expected && reply["error"].as_str().unwrap().contains(message), "{status} {reply}");
    }
    assert!(metrics(&served).contains(r#"porsa_requests_total{route="/v1/ask",status="400"} 5"#));
    eventually(|| served.log.lock().unwrap().len() >= 12);
    let log = served.log.lock().unwrap();
    assert_eq!(log[0].parse::<Value>().unwrap()["route"], "/v1/ask");
    assert!(!log.concat().contains("کجا"), "questions are private");
}

#[test]
fn other_hosts_and_other_sites_pages_are_refused() {
    let served = Served::start(&Porsa::new(), &["serve", "--allow-host", "porsa.example"]);
    let status = |name, value| outcome(served.request(Method::GET, "v1/status").header(name, value)).0;
    assert_eq!(["localhost:1", "[::1]", "PORSA.example"].map(|host| status("host", host)), [200; 3]);
    assert_eq!(["evil.example", "127.0.0.1.evil.example", "evil@localhost"].map(|host| status("host", host)), [403; 3]);
    assert_eq!(
        [served.url.trim_end_matches('/'), "http://evil.example", "null"].map(|origin| status("origin", origin)),
        [200, 403, 403]
    );
    let page = served.request(Method::GET, "").send().unwrap();
    assert!(page.headers()["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    Porsa::new().run(&["serve", "--listen", "0.0.0.0:0"]).exits(2).says("needs a key");
}

#[test]
fn a_key_guards_all_but_the_page_and_health() {
    let mut porsa = Porsa::new();
    porsa.set("PORSA_API_KEY", "secret");
    let served = Served::start(&porsa, &["serve"]);
    let status = |path, key| served.request(Method::GET, path).bearer_auth(key).send().unwrap().status().as_u16();
    assert_eq!(["v1/status", "metrics", "health", ""].map(|path| status(path, "wrong")), [401, 401, 200, 200]);
    assert_eq!(["v1/status", "metrics"].map(|path| status(path, "secret")), [200, 200]);
}

#[test]
fn overload_is_refused_health_answers_and_a_signal_lets_the_rest_finish() {
    let mut served = Served::start(&Porsa::new(), &["serve", "--queue", "1", "--threads", "1"]);
    std::thread::scope(|scope| {
        let taken = [(); 3].map(|()| scope.spawn(|| served.post("v1/read", slow_row())));
        eventually(|| metrics(&served).contains("porsa_queue_length 3"));
        let refused = served.request(Method::POST, "v1/read").body(slow_row().to_string()).send().unwrap();
        assert_eq!((refused.status().as_u16(), refused.headers()["retry-after"].as_bytes()), (503, &b"1"[..]));
        assert_eq!(served.get("health").1["status"], "ok");
        served.terminate();
        for (status, reply) in taken.map(|request| request.join().unwrap()) {
            assert!(status == 200 && reply["answers"][0]["text"].as_str().unwrap().ends_with("رشت"), "{reply}");
        }
    });
    assert!(served.child.wait().unwrap().success());
}

#[test]
fn abandoned_requests_leave_the_queue() {
    let (served, body) = (Served::start(&Porsa::new(), &["serve", "--threads", "1"]), slow_row().to_string());
    let clients = [(); 40].map(|()| {
        let mut stream = TcpStream::connect(served.url.trim_start_matches("http://").trim_end_matches('/')).unwrap();
        write!(stream, "POST /v1/read HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        stream
    });
    let queued = || metrics(&served).split("\nporsa_queue_length ").nth(1)?.lines().next()?.parse::<u32>().ok();
    eventually(|| queued() > Some(30));
    drop(clients);
    eventually(|| queued() == Some(0));
    assert!(metrics(&served).contains(r#"route="/v1/read",status="499""#));
}
