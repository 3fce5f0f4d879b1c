use serde_json::json;

use crate::driver::{Browser, ENTER};
use crate::harness::{Porsa, words};
use crate::served::Served;

const ANSWER: &str = "سیل\u{200C}زدگان رشت";

#[test]
fn from_annotating_through_export_and_training_to_a_report() {
    let opening = "😀👩\u{200D}👩\u{200D}👧 <b>نامه\u{200C}ها رسید.\nکمک\u{200C}ها به ";
    let body = format!("{opening}{ANSWER} داده شد. {}", "هوا آفتابی بود. ".repeat(30).trim());
    let mut porsa = Porsa::with_articles(&[json!({"id": "a", "title": "<img src=x>", "body": body})]);
    porsa.set("PORSA_CACHE", "cache");
    let served = Served::start(&porsa, &["dataset", "annotate"]);
    let browser = Browser::open(&served.url, &porsa.path(""));
    browser.sees("#guide", "سه تا پنج پرسش");
    browser.type_in("#name", &format!("مینا{ENTER}"));
    browser.sees("#passage", ANSWER);
    browser.drag(&browser.evaluate(&format!(
        "(() => {{ const text = $('#passage').firstChild, at = text.data.indexOf('{ANSWER}'), range = new Range();
           range.setStart(text, at); range.setEnd(text, at + '{ANSWER}'.length);
           const box = range.getBoundingClientRect(), y = Math.round(box.top + box.height / 2);
           return [[Math.round(box.right - 1), y], [Math.round(box.left + 1), y]]; }})()"
    )));
    browser.type_in("#question", &format!("کمک‌ها به چه کسانی داده شد؟{ENTER}"));
    browser.sees(".written mark", ANSWER);
    browser.click("#none");
    browser.type_in("#question", &format!("مربی تیم کیست؟{ENTER}"));
    browser.sees(".written", "بی‌پاسخ");
    browser.click("#none");
    browser.type_in("#question", &format!("بد چه{ENTER}"));
    browser.sees(".written", "بد چه");
    browser.go(&served.url);
    browser.sees(".written", "مربی");
    browser.click("#next");

    browser.click("#leave");
    browser.type_in("#name", &format!("کاوه{ENTER}"));
    browser.click("[href='#validate']");
    for checked in ["۱", "۲", "۳"] {
        browser.sees("#asked", "");
        if browser.evaluate("$('#asked').textContent") == "بد چه" {
            browser.click("[name=is_fluent]");
        }
        browser.click("#verdict");
        browser.sees("td:nth-child(3)", checked);
    }
    browser.sees("td", "۶۷");
    assert_eq!(browser.errors(), json!([]));

    let exported = porsa.run(&words("dataset export")).exits(0);
    let paragraph = &exported.json()["data"][0]["paragraphs"][0];
    assert_eq!(paragraph["context"], body);
    assert_eq!(paragraph["qas"][0]["answers"], json!([{"text": ANSWER, "answer_start": opening.chars().count()}]));
    assert_eq!((&paragraph["qas"][1]["is_impossible"], paragraph["qas"].get(2)), (&json!(true), None));
    porsa.write("ours.json", &exported.out);
    porsa.run(&words("train --squad ours.json --out model --epochs 30 --learning-rate 0.002")).exits(0);
    porsa.run(&words("eval --model model --squad ours.json --out results")).exits(0);
    browser.go(&format!("file://{}", porsa.path("results/report.html").display()));
    browser.sees("td", "100.0");
    browser.sees("svg", "no answer (1)");
}
