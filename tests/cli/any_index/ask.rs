use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::harness::{NEWS, Porsa, QUESTIONS};

const DIRECTOR: &str = "مدیر کتابخانه مرکزی سپیدکنار کیست؟";

fn quote(evidence: &Value) -> String {
    let [start, end] = ["start", "end"].map(|key| evidence[key].as_u64().unwrap() as usize);
    evidence["passage"].as_str().unwrap().chars().take(end).skip(start).collect()
}

#[test]
fn the_readmes_first_command_answers_and_keeps_no_archive() {
    let command = include_str!("../../../README.md").lines().find(|line| line.starts_with("cargo run")).unwrap();
    let porsa = Porsa::new();
    let run = porsa.run(&["ask", "--over", NEWS, command.split('"').nth(1).unwrap()]).exits(0);
    assert!(run.out.starts_with("۸۶ کیلومتر\nConfidence: "), "{}", run.out);
    run.prints("طول این خط [۸۶ کیلومتر] است")
        .prints("invented-daily · ۲۲ بهمن ۱۴۰۲")
        .prints("https://invented-daily.example/railway");
    assert!(!porsa.path("data").exists());
}

#[test]
fn copies_give_one_answer_with_all_its_evidence() {
    let reply = Porsa::with_news().run(&["ask", DIRECTOR, "--json"]).exits(0).json();
    let answers = reply["answers"].as_array().unwrap();
    assert_eq!(answers.iter().filter(|answer| answer["text"] == "مینا دادگر").count(), 1);
    assert_eq!(answers[0]["evidence"].as_array().unwrap().iter().map(quote).collect::<Vec<_>>(), ["مینا دادگر"; 2]);
    assert!(answers.is_sorted_by(|a, b| a["confidence"].as_f64() >= b["confidence"].as_f64()));
}

#[test]
fn the_sample_questions_are_answered_or_declined_in_every_precision() {
    let porsa = Porsa::with_news();
    for precision in ["int8", "f32", "f16"] {
        let scores = porsa
            .run(&["eval", "--questions", QUESTIONS, "--effort", "fast", "--precision", precision, "--json"])
            .exits(0)
            .json();
        assert_eq!((&scores["precision"], &scores["recall_at"]["5"]), (&json!(100.0), &json!(100.0)), "{scores}");
        assert!(scores["f1"].as_f64().unwrap() > 85.0 && scores["yield"].as_f64().unwrap() > 85.0, "{scores}");
    }
}

#[test]
fn it_abstains_when_the_archive_has_no_answer() {
    let porsa = Porsa::with_news();
    porsa.run(&["ask", "پایتخت کشور پرو کدام شهر است؟"]).exits(1).prints("No sure answer");
    assert_eq!(porsa.run(&["ask", "xyzzy", "--json"]).exits(1).json()["answers"], json!([]));
}

#[test]
fn filters_choose_the_period() {
    let porsa = Porsa::with_news();
    for (filter, expected) in [(["--to", "1402"], "۴ هزار تومان"), (["--from", "1403"], "۷ هزار تومان")]
    {
        let reply =
            porsa.run(&[&["ask", "بهای نان سنگک در سپیدکنار چقدر است؟", "--json"][..], &filter].concat()).json();
        assert_eq!(reply["answers"][0]["text"], expected);
    }
}

#[test]
fn spans_are_whole_words_of_the_body() {
    let replies = Porsa::with_news().run(&["ask", "--batch", QUESTIONS, "-k", "20"]).exits(0).rows();
    assert_eq!(replies.len(), 10);
    let news = std::fs::read_to_string(NEWS).unwrap();
    for answer in replies.iter().flat_map(|reply| reply["answers"].as_array().unwrap()) {
        let evidence = &answer["evidence"][0];
        assert_eq!(answer["text"], quote(evidence));
        let passage: Vec<_> = format!(" {} ", evidence["passage"].as_str().unwrap()).chars().collect();
        let (start, end) = (evidence["start"].as_u64().unwrap() as usize, evidence["end"].as_u64().unwrap() as usize);
        let is_in_word = |at: usize| passage[at].is_alphanumeric() || passage[at] == '\u{200C}';
        assert!(!(is_in_word(start) && is_in_word(start + 1) || is_in_word(end) && is_in_word(end + 1)), "{answer}");
        assert!(news.contains(evidence["passage"].to_string().trim_matches('"')));
    }
}

#[test]
fn read_finds_an_answer_deep_in_a_long_text_as_it_was_written() {
    let filler = "😀 هوا امروز آفتابی بود و مردم در پارک قدم زدند. ".repeat(120);
    let name = "\u{0643}اوه \u{0643}ر\u{064A}م\u{064A}";
    let context = format!("{filler}سرمربی تیم شاهین {name} است. {filler}");
    let reply = Porsa::new().run(&["read", "سرمربی تیم شاهین کیست؟", "--context", &context, "--json"]).exits(0).json();
    assert_eq!(reply["answers"][0]["evidence"].as_array().unwrap().iter().map(quote).collect::<Vec<_>>(), [name]);
    Porsa::new().run(&["read", "سرمربی تیم شاهین کیست؟", "--context", &filler]).exits(1);
}

#[test]
fn explain_shows_each_stage() {
    let porsa = Porsa::with_news();
    porsa.run(&["ask", DIRECTOR, "--explain"]).prints("Retrieve").prints("Read").prints(", مینا دادگر");
    let reply = porsa.run(&["ask", DIRECTOR, "--explain", "--json", "--effort", "fast"]).json();
    assert_eq!(reply["explanation"]["candidates"][0]["span"], "مینا دادگر");
}

#[test]
fn the_prompt_and_a_batch_answer_each_line_as_it_comes_and_see_new_articles() {
    for (arguments, line) in [
        (&["ask", "--json"][..], DIRECTOR.to_owned()),
        (&["ask", "--batch", "-"], json!({"question": DIRECTOR}).to_string()),
    ] {
        let porsa = Porsa::with_articles(&[json!({"body": "هوا آفتابی است."})]);
        let mut child = porsa.command(arguments).spawn().unwrap();
        let (mut input, mut output) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        for is_answered in [false, true] {
            writeln!(input, "{line}").unwrap();
            assert_eq!(output.next().unwrap().unwrap().parse::<Value>().unwrap()["answered"], is_answered);
            porsa.run(&["import", NEWS]).exits(0);
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn mistakes_get_a_message_that_says_what_to_do() {
    let empty = Porsa::new();
    empty.run(&["ask", DIRECTOR]).exits(2).says("porsa import");
    empty.run(&["read", DIRECTOR, "--context", " "]).exits(2).says("give the text");
    assert!(!empty.path("data").exists());
    let porsa = Porsa::with_news();
    porsa.run(&["ask", " ؟"]).exits(2).says("the question is empty");
    porsa.run(&["ask"]).exits(2).says("there is no question");
    porsa.run(&["ask", &"نان ".repeat(2000)]).exits(2).says("4000 characters");
}

#[test]
fn an_easy_question_is_read_less_than_a_hard_one() {
    let porsa = Porsa::with_news();
    let read = |question| porsa.run(&["ask", question, "--explain", "--json"]).json()["explanation"]["tokens"].as_u64();
    assert!(read(DIRECTOR) < read("شهردار سپیدکنار و بندرگل و مهرآب کیست؟"));
}

#[test]
fn a_question_that_no_quotation_answers_gets_only_evidence() {
    let porsa = Porsa::with_news();
    for (question, why) in
        [("آیا مدرسه‌های بندرگل تعطیل است؟", "yes_or_no"), ("چند خبر درباره نان سنگک هست؟", "across_articles")]
    {
        let reply = porsa.run(&["ask", question, "--json"]).exits(1).json();
        assert_eq!((&reply["unquotable"], &reply["answers"][0]["confidence"]), (&json!(why), &json!(0.0)));
    }
    porsa.run(&["ask", "آیا مدرسه‌های بندرگل تعطیل است؟"]).prints("does not say yes or no").prints("invented-schools");
}

#[test]
fn read_finds_an_answer_in_a_text_too_long_to_read_whole() {
    let filler = "هوا امروز آفتابی بود و مردم در پارک قدم زدند. ".repeat(10_000);
    let row = json!({"question": DIRECTOR, "context": format!("{filler}مدیر کتابخانه مرکزی سپیدکنار مینا دادگر است. {filler}")});
    let reply = Porsa::new().pipe(&["read", "--batch", "-"], &row.to_string()).exits(0).json();
    assert_eq!((&reply["answered"], quote(&reply["answers"][0]["evidence"][0])), (&json!(true), "مینا دادگر".into()));
}

#[test]
fn a_long_question_is_answered_whether_its_background_comes_first_or_last() {
    let (porsa, background) = (Porsa::with_news(), "دیروز بهای نان سنگک در شهر بالا رفت و مردم گله داشتند. ".repeat(17));
    for question in [format!("{background}{DIRECTOR}"), format!("{DIRECTOR} {background}")] {
        assert_eq!(porsa.run(&["ask", &question, "--json"]).json()["answers"][0]["text"], "مینا دادگر");
    }
}
