use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{NEWS, Porsa, eventually};
use crate::news_site::NewsSite;
use crate::served::Served;

const DIRECTOR: &str = "مدیر کتابخانه مرکزی سپیدکنار کیست؟";

#[test]
fn each_path_gives_what_its_command_does_and_what_its_schema_says() {
    let porsa = Porsa::with_news();
    let served = Served::start(&porsa, &["serve"]);
    let document = served.get("openapi.json").1;
    let row =
        json!({"id": 7, "question": DIRECTOR, "context": "مدیر کتابخانه مینا دادگر است.", "from": "1403", "k": 2});

    for command in ["ask", "search", "read", "classify"] {
        let (status, result) = served.post(&format!("v1/{command}"), row.clone());
        check_schema(&document, &format!("/v1/{command}"), "post", &result);
        assert_eq!(
            (status, comparable(result)),
            (200, comparable(porsa.pipe(&[command, "--batch", "-"], &row.to_string()).json()))
        );
    }
    let bread = json!({"question": "بهای نان سنگک در سپیدکنار چقدر است؟", "by": "year"});
    let timeline = served.post("v1/timeline", bread.clone()).1;
    assert_eq!(timeline["points"].as_array().unwrap().len(), 2);
    check_schema(&document, "/v1/timeline", "post", &timeline);
    let csv =
        served.request(Method::POST, "v1/timeline?format=csv").body(bread.to_string()).send().unwrap().bytes().unwrap();
    assert_eq!(csv, porsa.run(&["timeline", bread["question"].as_str().unwrap(), "--by", "year", "--csv"]).out);

    let (article, status) = (served.get("v1/article?id=invented-flood").1, served.get("v1/status").1);
    assert_eq!(article, porsa.run(&["show", "invented-flood", "--json"]).json());
    assert_eq!((&status["articles"], &status["folder"]), (&json!(10), &Value::Null));
    check_schema(&document, "/v1/article", "get", &article);
    check_schema(&document, "/v1/status", "get", &status);
    assert_eq!(served.get("v1/article?id=absent").0, 404);
}

#[test]
fn what_another_process_imports_or_removes_shows_at_once() {
    let porsa = Porsa::with_articles(&[json!({"body": "هوا آفتابی است."})]);
    let served = Served::start(&porsa, &["serve"]);
    let answer = || served.post("v1/ask", json!({"question": DIRECTOR})).1["answers"][0]["text"].clone();
    assert_ne!(answer(), "مینا دادگر");
    porsa.run(&["import", NEWS]).exits(0);
    assert_eq!(answer(), "مینا دادگر");
    porsa.run(&["index", "--rebuild"]).exits(0);
    assert_eq!(answer(), "مینا دادگر");
    porsa.run(&["remove", "invented-library", "invented-library-copy"]).exits(0);
    assert_ne!(answer(), "مینا دادگر");
}

#[test]
fn it_crawls_while_it_serves() {
    let (porsa, site) = (Porsa::new(), NewsSite::with_feed(10_001..10_003));
    let mut served = Served::start(&porsa, &["serve", "--crawl", &site.url, "--every", "1s", "--delay", "0"]);
    eventually(|| served.get("v1/status").1["crawls"][0]["site"].is_string());
    assert_eq!(served.post("v1/search", json!({"question": "10002"})).1["hits"][0]["title"], "خبر 10002");
    site.wait_for("/rss", 2);
    served.terminate();
    assert!(served.child.wait().unwrap().success());
}

/// Without the time, and with fractions as the f32 that they were, however many digits were printed.
fn comparable(value: Value) -> Value {
    match value {
        Value::Object(keys) => {
            keys.into_iter().filter(|(key, _)| key != "took_ms").map(|(key, value)| (key, comparable(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(comparable).collect(),
        Value::Number(number) if number.is_f64() => json!(number.as_f64().unwrap() as f32),
        other => other,
    }
}

/// Every key of `value` must be described, and every required one there.
fn check_schema(document: &Value, path: &str, method: &str, value: &Value) {
    fn flatten<'a>(document: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
        if let Some(reference) = schema["$ref"].as_str() {
            return flatten(document, document.pointer(&reference[1..]).expect(reference));
        }
        let parts = ["allOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
        parts.flat_map(|part| flatten(document, part)).chain([schema]).collect()
    }
    fn check(document: &Value, schema: &Value, value: &Value) {
        let parts = flatten(document, schema);
        value.as_array().into_iter().flatten().for_each(|item| check(document, &schema["items"], item));
        for (key, member) in value.as_object().into_iter().flatten() {
            check(document, parts.iter().find_map(|part| part["properties"].get(key)).expect(key), member);
        }
        let required = parts.iter().filter_map(|part| part["required"].as_array()).flatten();
        required.for_each(|key| {
            assert!(value.is_null() || value.get(key.as_str().unwrap()).is_some(), "{key} is not in {value}")
        });
    }
    check(
        document,
        &document["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"],
        value,
    );
}
