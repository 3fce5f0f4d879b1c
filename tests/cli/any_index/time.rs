//! Dates, changing facts, copies and conflicts.

use serde_json::{Value, json};

use crate::harness::Porsa;

const PRICES: [(&str, &str); 4] =
    [("1399/04/21", "۹۰ هزار"), ("1399/04/22", "۹۵ هزار"), ("1399/04/23", "۹۸ هزار"), ("1399/06/10", "۱۲۰ هزار")];

fn report(id: &str, published: Option<&str>, price: &str) -> Value {
    let body = format!("قیمت هر مثقال زعفران در بازار امروز به {price} رسید.");
    json!({"id": id, "published": published, "source": id, "title": "بازار زعفران", "body": body})
}

fn market() -> Porsa {
    let dated = PRICES.iter().map(|(day, price)| report(day, Some(day), &format!("{price} تومان")));
    Porsa::with_articles(&dated.chain([report("undated", None, "۴۰ هزار تومان")]).collect::<Vec<_>>())
}

fn ask(porsa: &Porsa, question: &str, today: &str) -> Value {
    porsa.run(&["ask", question, "--today", today, "--json"]).json()
}

#[test]
fn a_date_in_the_question_chooses_the_report() {
    let porsa = market();
    for (when, today, price) in [
        ("۲۲ تیر ۹۹", "1400", 95_000),
        ("بیست و یکم تیر نود و نه", "1400", 90_000),
        ("۱۳ ژوئیه ۲۰۲۰", "1400", 98_000),
        ("در شهریور ۱۳۹۹", "1400", 120_000),
        ("دیروز", "1399/04/23", 95_000),
        ("الان", "1399/05/01", 98_000),
    ] {
        let reply = ask(&porsa, &format!("قیمت هر مثقال زعفران {when} چقدر بود؟"), today);
        assert_eq!(
            (&reply["answered"], &reply["answers"][0]["amount"]),
            (&json!(true), &json!({"value": f64::from(price), "unit": "تومان"})),
            "{reply}"
        );
    }
    porsa
        .run(&["ask", "قیمت زعفران دیروز چقدر بود؟", "--today", "1399/04/23"])
        .prints("«دیروز» is taken as: ۲۲ تیر ۱۳۹۹");
    porsa
        .run(&["ask", "آخرین قیمت زعفران چقدر است؟", "--today", "1399/06/20"])
        .prints("۱۲۰ هزار")
        .prints("Age: 10 days");
    assert!(ask(&porsa, "زعفران نسبت به سال قبل چقدر گران شد؟", "1400")["time"].is_null());
    porsa.run(&["ask", "قیمت زعفران چقدر است؟", "--from", "1399"]).prints("leaves out 1 undated");
}

#[test]
fn a_time_that_nothing_covers_is_not_answered() {
    let question = "قیمت هر مثقال زعفران در بهمن ۱۳۹۹ چقدر بود؟";
    let reply = ask(&market(), question, "1400");
    assert_eq!(
        (&reply["answered"], &reply["time_covered"], &reply["time"]["from"]),
        (&json!(false), &json!(false), &json!("2021-01-20"))
    );
    market()
        .run(&["ask", question])
        .exits(1)
        .prints("Nothing in the archive covers that time.")
        .prints("The nearest: ۱۲۰ هزار تومان")
        .prints("۱۰ شهریور ۱۳۹۹");
}

#[test]
fn a_later_article_answers_about_the_date_that_it_mentions() {
    let body = "پل بزرگ سپیدکنار در ۱۲ مهر ۱۳۵۴ به دست شرکت آبادگران ساخته شد.";
    let porsa = Porsa::with_articles(&[json!({"published": "1399/01/01", "body": body})]);
    let reply = ask(&porsa, "کدام شرکت در مهر ۵۴ پل سپیدکنار را ساخت؟", "1400");
    assert_eq!((&reply["answered"], &reply["answers"][0]["evidence"][0]["fit"]), (&json!(true), &json!("mentions")));
}

#[test]
fn a_relative_answer_gets_its_date_and_a_pronoun_its_speaker() {
    let named = "مینا دادگر، مدیر کتابخانه، گفت: کتابخانه بزرگ است.";
    let body = format!("{named}\nوی افزود: تالار مطالعه دیروز گشوده شد.");
    let porsa = Porsa::with_articles(&[json!({"published": "1403/02/15", "body": body})]);
    let answer = &ask(&porsa, "تالار مطالعه چه زمانی گشوده شد؟", "1404")["answers"][0];
    assert_eq!(
        [&answer["text"], &answer["date"]["jalali"], &answer["evidence"][0]["context"]],
        ["دیروز", "۱۴ اردیبهشت ۱۴۰۳", named]
    );
}

#[test]
fn copies_are_one_source_with_the_earliest_first_and_crowd_nothing_out() {
    let story =
        "کتابخانه مرکزی شهر سپیدکنار پس از سه سال ساخت در خیابان نارون گشوده شد و مدیر این کتابخانه مینا دادگر است";
    let copy = |day: u32| json!({"id": day, "published": format!("1403/02/{day}"), "body": format!("{story} {}", "ا".repeat(day as usize))});
    let other = json!({"id": "other", "body": "در شهر سپیدکنار هوا آفتابی بود."});
    let porsa = Porsa::with_articles(&(11..31).rev().map(copy).chain([other]).collect::<Vec<_>>());
    let reply = porsa.run(&["ask", "مدیر کتابخانه سپیدکنار کیست؟", "--effort", "fast", "--explain", "--json"]).json();
    let answer = &reply["answers"][0];
    assert_eq!((&answer["sources"], answer["evidence"].as_array().unwrap().len()), (&json!(1), 20));
    assert_eq!(
        [
            &answer["evidence"][0]["article"],
            &answer["evidence"][4]["copy_of"],
            &reply["explanation"]["candidates"][1]["article"]
        ],
        ["11", "11", "other"]
    );
}

#[test]
fn equal_amounts_merge_and_a_different_one_or_another_currency_conflicts() {
    let day = Some("1399/04/23");
    let reports = [
        report("a", day, "۱۰ میلیون و ۷۸۰ هزار تومان"),
        report("b", day, "۱۰٬۷۸۰٬۰۰۰ تومان"),
        report("c", day, "۱۰٬۷۸۰٬۰۰۰ ریال"),
    ];
    let (porsa, question) = (Porsa::with_articles(&reports), "قیمت هر مثقال زعفران چقدر بود؟");
    let reply = ask(&porsa, question, "1400");
    let mut found: Vec<_> = reply["answers"].as_array().unwrap()[..2]
        .iter()
        .map(|answer| (answer["amount"]["unit"].as_str().unwrap(), answer["sources"].as_u64().unwrap()))
        .collect();
    found.sort_unstable();
    assert_eq!((found, &reply["answers"][1]["conflicts"]), (vec![("تومان", 2), ("ریال", 1)], &json!(true)));
    porsa.run(&["ask", question]).prints("Sources disagree").prints("۱۰٬۷۸۰٬۰۰۰ ریال");
}

#[test]
fn a_timeline_gives_each_period_its_answer() {
    let (porsa, question) = (market(), "قیمت هر مثقال زعفران در سال ۱۳۹۹ چقدر بود؟");
    let values = |more: &[&str]| {
        let timeline = porsa.run(&[&["timeline", question, "--json"], more].concat()).exits(0).json();
        timeline["points"]
            .as_array()
            .unwrap()
            .iter()
            .map(|point| point["amount"]["value"].as_f64().unwrap() / 1e3)
            .collect::<Vec<_>>()
    };
    assert_eq!(values(&[]), [90.0, 95.0, 98.0, 120.0]);
    assert_eq!(values(&["--by", "month", "--from", "1399/04/23"]), [98.0, 120.0]);
    porsa.run(&["timeline", question]).prints("1399/06/10  ████████████████");
    porsa.run(&["timeline", question, "--to", "1398"]).exits(1);
}

#[test]
fn a_timelines_csv_opens_in_excel_and_holds_no_formula() {
    let mut hostile = report("@id", Some("1399/04/23"), "۹۸ هزار تومان");
    hostile["title"] = json!("=1+1;=2,\"x\"\nبازار زعفران");
    let csv =
        Porsa::with_articles(&[hostile]).run(&["timeline", "قیمت هر مثقال زعفران چقدر بود؟", "--csv"]).exits(0).out;
    assert!(csv.starts_with("\u{FEFF}\"from\",") && csv.matches("\r\n").count() == 2, "{csv}");
    assert!(
        csv.contains(",98000,") && csv.contains("\"'@id\"") && csv.contains("\"'=1+1;'=2,\"\"x\"\" بازار"),
        "{csv}"
    );
}

#[test]
fn a_copy_that_changes_the_answer_is_not_hidden() {
    let story = |name: &str| {
        let body = format!(
            "کتابخانه مرکزی شهر سپیدکنار پس از سه سال ساخت در خیابان نارون گشوده شد و مدیر این کتابخانه {name} است"
        );
        json!({"published": "1403/02/15", "body": body})
    };
    let porsa = Porsa::with_articles(&[story("مینا دادگر"), story("لیلا فرهمند")]);
    porsa
        .run(&["ask", "مدیر کتابخانه سپیدکنار کیست؟"])
        .prints("Sources disagree")
        .prints("[مینا دادگر]")
        .prints("[لیلا فرهمند]");
}

#[test]
fn a_figure_that_its_sentence_gives_for_another_time_is_no_answer() {
    for (when, is_covered) in [("در بهار پارسال", false), ("در بهار امسال", true), ("نسبت به سال قبل", true)]
    {
        let body = format!("نرخ بیکاری سپیدکنار {when} به ۱۱ درصد رسید.");
        let porsa = Porsa::with_articles(&[json!({"body": body, "published": "1399/03/20"})]);
        let reply = porsa.run(&["ask", "نرخ بیکاری سپیدکنار در بهار ۹۹ چقدر بود؟", "--json"]).json();
        assert_eq!((&reply["answered"], &reply["time_covered"]), (&json!(is_covered), &json!(is_covered)), "{when}");
    }
}
