use serde_json::json;

use crate::harness::{Porsa, lines};

fn dated() -> Porsa {
    let article =
        |id, published, source| json!({"id": id, "published": published, "source": source, "body": "قیمت نفت"});
    Porsa::with_articles(&[
        article("spring", Some("1399/01/31 23:50"), "yjc"),
        article("summer", Some("2020-07-13"), "www.yjc.ir"),
        article("year", Some("1399"), "isna"),
        article("undated", None, "mixed"),
    ])
}

#[test]
fn spellings_match_both_ways_and_hits_keep_the_publishers_text() {
    let (arabic, persian) = ("\u{0643}\u{064A}ش", "کیش");
    let porsa = Porsa::with_articles(&[json!({"id": "a", "body": arabic}), json!({"id": "p", "body": persian})]);
    for query in [arabic, persian] {
        assert_eq!(porsa.found(&[query]), ["a", "p"]);
    }
    assert_eq!(porsa.run(&["search", persian, "-k", "1", "--json"]).json()["hits"][0]["text"], arabic);
    porsa.run(&["search", "نفت"]).exits(1);
}

#[test]
fn a_phrase_stands_together_and_not_across_title_and_body() {
    let porsa = Porsa::with_articles(&[
        json!({"id": "together", "body": "سیل\u{200C}زدگان رسیدند"}),
        json!({"id": "apart", "body": "زدگان از سیل"}),
        json!({"id": "across", "title": "سیل", "body": "زدگان"}),
    ]);
    assert_eq!(porsa.found(&["سیل زدگان"]).len(), 3);
    assert_eq!(porsa.found(&["\"سیل زدگان\""]), ["together"]);
    assert_eq!(porsa.found(&["«سیل زدگان» کجا"]), ["together"]);
    assert_eq!(porsa.found(&["سیل AND (title:\"زدگان"]).len(), 3, "there is no query syntax to get wrong");
}

#[test]
fn filters() {
    let porsa = dated();
    for (filter, expected) in [
        (&["--from", "1399/02"][..], &["summer"][..]),
        (&["--to", "۱۳۹۹/۰۱/۳۱"], &["spring"]),
        (&["--from", "1399", "--to", "1399"], &["spring", "summer", "year"]),
        (&["--today", "2020-07-12"], &["spring", "undated", "year"]),
        (&["--source", "YJC"], &["spring", "summer"]),
        (&["--source", "ایسنا", "--source", "other"], &["year"]),
    ] {
        let mut found = porsa.found(&[&["نفت"], filter].concat());
        found.sort();
        assert_eq!(found, expected, "{filter:?}");
    }
    porsa.run(&["search", "نفت", "--from", "1400", "--to", "1399"]).exits(2).says("is after");
    porsa.run(&["search", "نفت", "--from", "1402/12/30"]).exits(2).says("not a date");
}

#[test]
fn a_batch_gives_a_line_for_each_row_in_order() {
    let rows = [
        json!({"id": 1, "question": "نفت", "k": 1, "extra": []}),
        json!({"id": "2", "question": ""}),
        json!({"id": "3", "question": "نفت", "source": "isna"}),
    ];
    let run = dated()
        .pipe(&["search", "--batch", "-", "--source", "yjc"], &(lines(&rows) + "not json\n"))
        .exits(0)
        .says("-:2: the question is empty");
    let results = run.rows();
    assert_eq!(
        results.iter().map(|row| row["id"].clone()).collect::<Vec<_>>(),
        [json!(1), json!("2"), json!("3"), json!(null)]
    );
    assert_eq!(results[0]["hits"].as_array().unwrap().len(), 1);
    assert_eq!(results[2]["hits"][0]["article"], "year");
    assert!(results[1]["error"].is_string() && results[3]["error"].is_string());
    dated().pipe(&["search", "--batch", "-"], "not json\n").exits(2);
}

#[test]
fn an_articles_text_cannot_drive_the_terminal() {
    let hostile = "نفت \u{1B}]0;x\u{7}\u{9B}2J\u{202E}\r";
    let porsa = Porsa::with_articles(&[
        json!({"id": "a", "title": hostile, "url": hostile, "source": hostile, "body": hostile}),
    ]);
    for arguments in [&["search", "نفت"][..], &["show", "a"], &["ask", "نفت چیست", "--explain"]] {
        let run = porsa.run(arguments).prints("]0;x");
        assert!(!run.out.contains(['\u{1B}', '\u{7}', '\u{9B}', '\u{202E}', '\r']), "{:?}", run.out);
    }
}

#[test]
fn other_spellings_of_the_words_are_found() {
    let bodies = ["اصفهان", "کتابخانه", "نیم سکه", "۲۵", "دوازده", "تهران"];
    let porsa = Porsa::with_articles(&bodies.map(|body| json!({"id": body, "body": body})));
    for (query, body) in ["اسفهان", "کتاب خانه", "نیمسکه", "بیست و پنج", "12", "تهرونو"].into_iter().zip(bodies)
    {
        assert_eq!(porsa.found(&[query]), [body], "{query}");
    }
}

#[test]
fn a_passage_gains_from_the_subject_that_only_its_lead_names() {
    let filler = "هوا خوب بود و مردم آمده بودند. ".repeat(12);
    let article = |id, subject| json!({"id": id, "body": format!("{subject} گشوده شد. {filler}\nهزینه ساخت آن ده میلیارد بود. {filler}")});
    let porsa = Porsa::with_articles(&[article("park", "بوستان لاله"), article("bridge", "پل سپیدرود")]);
    let hits = porsa.run(&["search", "هزینه ساخت پل سپیدرود", "--json"]).json();
    let cost = hits["hits"].as_array().unwrap().iter().find(|hit| hit["text"].as_str().unwrap().starts_with("هزینه"));
    assert_eq!(cost.unwrap()["article"], "bridge");
}
