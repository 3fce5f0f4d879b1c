use serde_json::{Value, json};

use crate::driver::{Browser, ENTER, ESCAPE, TAB};
use crate::harness::{NEWS, Porsa, eventually};
use crate::served::Served;

const HOSTILE: &str = "<img src=x onerror=\"window.owned=1\"><script>window.owned=1</script>";
const BREAD: &str = "بهای نان سنگک در سپیدکنار چقدر است؟";

fn open(porsa: &Porsa, query: &str) -> (Served, Browser) {
    let served = Served::start(porsa, &["serve"]);
    let browser = Browser::open(&format!("{}{query}", served.url), &porsa.path(""));
    (served, browser)
}

fn saffron(id: &str, published: &str, price: &str) -> Value {
    let body = format!("قیمت هر مثقال زعفران در بازار امروز به {price} هزار تومان رسید.");
    json!({"id": id, "published": published, "source": id, "title": "بازار زعفران", "body": body})
}

#[test]
fn from_the_keyboard_a_question_leads_to_its_article_and_hostile_text_stays_text() {
    let body =
        format!("😀 {HOSTILE} نامه\u{200C}ها رسید. سرمربی تیم شاهین کاوه کریمی است.\n{}", "پایان خبر. ".repeat(70));
    let article = json!({"id": "a/b?c#d", "title": HOSTILE, "source": HOSTILE, "url": "javascript:window.owned=1", "published": "2020-07-13", "body": body});
    let porsa = Porsa::with_articles(&[article]);
    let (_served, browser) = open(&porsa, "");
    browser.sees("#result", "با سند و تاریخ");
    assert_eq!(browser.evaluate("[document.dir, document.activeElement.id]"), json!(["rtl", "question"]));
    browser.press(&format!("سرمربی تیم شاهین کیست؟{ENTER}"));
    browser.sees("#answer .said", "کاوه کریمی");
    browser.sees("#answer .badge", "مطمئن");
    browser.sees(".evidence", "۲۳ تیر ۱۳۹۹");
    browser.sees(".evidence .title", HOSTILE);
    assert_eq!(browser.evaluate("$('.evidence mark').textContent"), "کاوه کریمی");
    while browser.evaluate("document.activeElement.matches('.title')") == false {
        browser.press(TAB);
    }
    browser.press(ENTER);
    browser.sees("#article mark", "کاوه کریمی");
    assert_eq!(browser.evaluate("$('#article .text').textContent"), body);
    assert_eq!(
        browser.evaluate("[window.owned, $('body :is(main, dialog) :is(img, script, a)')]"),
        json!([null, null])
    );
    browser.press(ESCAPE);
    browser.click("[data-view=status]");
    browser.sees("td", "تیر ۱۳۹۹");
    assert_eq!((browser.evaluate("window.owned"), browser.errors()), (Value::Null, json!([])));
}

#[test]
fn filters_and_the_language_are_in_a_link_that_reproduces_the_query() {
    let porsa = Porsa::with_news();
    let (served, browser) = open(&porsa, "");
    browser.click("#filters summary");
    browser.type_in("[name=to]", "۱۴۰۲/۱۲");
    browser.type_in("#question", &format!("{BREAD}{ENTER}"));
    browser.sees("#answer", "۴ هزار تومان");
    browser.click("#language");
    browser.sees("#answer", "1 undated articles were left out");
    let link = browser.evaluate("location.href");
    browser.evaluate("localStorage.clear()");
    browser.go(&served.url);
    browser.go(link.as_str().unwrap());
    browser.sees(".evidence", "3 Mehr 1402");
    assert_eq!(
        browser.evaluate("[document.dir, $('#question').value, $('.evidence blockquote').dir, $('.evidence a').href]"),
        json!(["ltr", BREAD, "rtl", "https://invented-weekly.example/bread-1402"])
    );
    browser.type_in("[name=to]", &format!("دیروز{ENTER}"));
    browser.sees("[role=alert]", "Write the year first");
    browser.evaluate("history.back()");
    browser.sees("#answer", "۴ هزار تومان");
}

#[test]
fn the_states_for_an_empty_archive_no_answer_and_a_lost_server_behind_a_key() {
    let mut porsa = Porsa::new();
    porsa.set("PORSA_API_KEY", "secret");
    let (served, browser) = open(&porsa, "");
    browser.type_in("#key", &format!("wrong{ENTER}"));
    browser.sees("dialog", "پذیرفته نشد");
    browser.type_in("#key", &format!("secret{ENTER}"));
    browser.sees("#result", "بایگانی خالی است");
    porsa.run(&["import", NEWS]).exits(0);
    for (question, state) in
        [("پایتخت کشور پرو کدام شهر است؟", "پاسخ مطمئنی"), ("آیا نان گران شد؟", "«بله» یا «نه»"), ("xyzzy", "هیچ خبری")]
    {
        browser.type_in("#question", &format!("{question}{ENTER}"));
        browser.sees("#result", state);
    }
    assert!(!browser.evaluate("location.href").to_string().contains("secret"));
    drop(served);
    browser.type_in("#question", &format!("نان{ENTER}"));
    browser.sees("#result", "سرور در دسترس نیست");
}

#[test]
fn a_timeline_is_charted_and_downloaded_and_fits_a_phone_in_the_dark() {
    let porsa = Porsa::with_articles(&[
        saffron("a", "1399/04/21", "۹۰"),
        saffron("b", "1399/04/22", "۹۵"),
        saffron("c", "1399/04/25", "۹۸"),
    ]);
    let (served, browser) = open(&porsa, "");
    browser.devtools(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 340, "height": 700, "deviceScaleFactor": 2, "mobile": false}),
    );
    browser.devtools(
        "Emulation.setEmulatedMedia",
        json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]}),
    );
    browser.go(&format!("{}?view=timeline&q=قیمت هر مثقال زعفران چقدر است؟", served.url));
    browser.sees("td", "۹۸ هزار");
    let heights = browser.evaluate("[...document.querySelectorAll('circle')].map(dot => dot.cy.baseVal.value)");
    assert!(heights[0].as_f64() > heights[1].as_f64() && heights[1].as_f64() > heights[2].as_f64(), "{heights}");
    assert_eq!(
        browser
            .evaluate("[document.documentElement.scrollWidth <= 340, getComputedStyle(document.body).backgroundColor]"),
        json!([true, "rgb(18, 23, 24)"])
    );
    browser.click("#download");
    eventually(|| std::fs::read_to_string(porsa.path("timeline.csv")).is_ok_and(|csv| csv.contains("95000")));
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn sources_that_agree_and_that_conflict_are_both_shown() {
    let mut agreeing = saffron("b", "1399/04/21", "۹۰");
    agreeing["body"] = "فروشندگان گفتند قیمت هر مثقال زعفران امروز ۹۰ هزار تومان است.".into();
    let porsa = Porsa::with_articles(&[saffron("a", "1399/04/21", "۹۰"), agreeing, saffron("c", "1399/04/21", "۹۹")]);
    let (_served, browser) = open(&porsa, "?lang=en&q=قیمت هر مثقال زعفران چقدر است؟");
    browser.sees("#result", "Sources disagree");
    browser.sees(".evidence", "۹۹ هزار");
    browser.sees(".evidence", "فروشندگان");
}
