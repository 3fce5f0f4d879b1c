//! `classify`, `dataset` and `eval`. The annotation page itself is tested in a browser.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Porsa, QUESTIONS, lines, words};
use crate::served::Served;

fn squad(entries: &[(&str, &str, Option<&str>)]) -> String {
    let paragraphs = entries.iter().enumerate().map(|(id, (context, question, answer))| {
        let answers = Vec::from_iter(answer.map(|text| json!({"text": text, "answer_start": 0})));
        json!({"context": context, "qas": [{"id": id, "question": question, "answers": answers}]})
    });
    json!({"data": [{"paragraphs": paragraphs.collect::<Vec<_>>()}]}).to_string()
}

#[test]
fn questions_get_a_type_and_a_class() {
    let cases = [
        ("جشنواره در کدام شهر برگزار شد؟", "which", "LOC:city"),
        ("سرمربی تیم کیه", "who", "HUM:person"),
        ("مدرسه‌ها کی باز میشه", "when", "NUM:date"),
        ("چرا نان گران شد؟", "why", "DESC:reason"),
        ("قیمت سکه چقدر شد؟", "how", "NUM:money"),
    ];
    let rows = lines(&cases.map(|(question, ..)| json!({"question": question})));
    let found = Porsa::new().pipe(&words("classify --batch -"), &rows).exits(0).rows();
    assert_eq!(
        found.iter().map(|row| json!([row["type"], row["class"]])).collect::<Vec<_>>(),
        cases.map(|(_, kind, class)| json!([kind, class]))
    );
    Porsa::new().run(&["classify", "؟"]).exits(2).says("empty");
}

#[test]
fn stats_give_both_jaccard_formulas() {
    let porsa = Porsa::new();
    porsa.write(
        "a.json",
        squad(&[("هوا سرد شد. دیشب در رشت باران بارید.", "کجا باران بارید؟", Some("رشت")), ("برف", "چرا؟", None)]),
    );
    let stats = porsa.run(&words("dataset stats a.json --json")).json();
    assert_eq!(
        (&stats["jaccard_over_union"]["mean"], &stats["jaccard_over_sum"]["mean"]),
        (&json!(0.333), &json!(0.25))
    );
    assert_eq!(
        (&stats["types"]["where"], &stats["unanswerable"], &stats["question_words"]["mean"]),
        (&json!(50.0), &json!(1), &json!(2.0))
    );
    porsa.run(&words("dataset stats a.json")).prints("the paper's");
}

#[test]
fn eval_writes_scores_predictions_and_a_report_for_each_reader() {
    let (porsa, rain) = (Porsa::with_news(), "دیشب در رشت باران بارید.");
    let entries = [
        (rain, "کجا باران بارید؟", Some("رشت")),
        (rain, "کجا باران بارید؟ <script>", Some("در شهر تهران")),
        (rain, "مربی تیم کیست؟", None),
    ];
    porsa.write("a.json", squad(&entries));
    porsa.write("copy/adapter.safetensors", include_bytes!("../../models/adapter/adapter.safetensors"));
    porsa
        .run(&[&words("eval --squad a.json --compare copy --out results --questions")[..], &[QUESTIONS]].concat())
        .exits(0)
        .prints("a.json, copy");
    let read = |name: &str| fs::read_to_string(porsa.path("results").join(name)).unwrap();
    let scores: Value = read("scores.json").parse().unwrap();
    assert_eq!(
        read(scores[0]["predictions"].as_str().unwrap()).parse::<Value>().unwrap(),
        json!({"0": "رشت", "1": "رشت", "2": ""})
    );
    assert_eq!(scores[0]["f1"], 66.67);
    let f1s = |key: &str| {
        scores[0][key].as_array().unwrap().iter().map(|group| json!([group["name"], group["f1"]])).collect::<Value>()
    };
    assert_eq!(f1s("by_type"), json!([["where", 50.0], ["who", 100.0]]));
    assert_eq!(f1s("by_answer"), json!([["has answer", 50.0], ["no answer", 100.0]]));
    assert_eq!(f1s("by_length"), json!([["shorter", 100.0], ["longer", 0.0]]));
    assert_eq!(
        (&scores[1]["recall_read"], &scores[3]["reader"], &scores[3]["calibration_error"]),
        (&json!(100.0), &json!("copy"), &Value::Null)
    );
    assert!(read("report.html").contains("&lt;script&gt;") && !read("report.html").contains("<script"));
}

#[test]
fn a_team_writes_at_once_and_a_trial_of_twenty_needs_eighteen() {
    let porsa =
        Porsa::with_articles(&[json!({"body": "کوتاه"}), json!({"id": "long", "body": "باران آمد. ".repeat(50)})]);
    let mut served = Served::start(&porsa, &["dataset", "annotate"]);
    let write = |name: &str, question: &str, answer: Value| {
        let passage = served.post("v1/desk", json!({"name": name})).1["passage"]["number"].clone();
        served
            .post(
                "v1/question",
                json!({"participant": name, "passage": passage, "question": question, "answer": answer}),
            )
            .0
    };
    std::thread::scope(|scope| {
        for name in ["good", "poor"] {
            scope.spawn(|| {
                (0..21).for_each(|number| assert_eq!(write(name, &format!("چه {number}"), json!([0, 6])), 200))
            });
        }
    });
    assert_eq!(
        [write("good", "چه", json!([5, 6])), write("good", "چه", json!([0, 9999])), write("good", "؟", Value::Null)],
        [400; 3]
    );
    let mut to_reject = json!({"good": 2, "poor": 3});
    for _ in 0..40 {
        let question = served.post("v1/review", json!({"name": "judge"})).1["question"].clone();
        let left = &mut to_reject[question["participant"].as_str().unwrap()];
        let mut verdict = json!({"validator": question["participant"], "number": question["number"], "is_fluent": true, "is_in_text": true, "is_right": *left == 0});
        *left = left.as_u64().unwrap().saturating_sub(1).into();
        assert_eq!(served.post("v1/verdict", verdict.clone()).0, 400, "no one checks their own");
        verdict["validator"] = "judge".into();
        assert_eq!(served.post("v1/verdict", verdict).0, 200);
    }
    assert_eq!(
        served.post("v1/standings", json!({"name": "judge"})).1,
        json!([
            {"name": "good", "written": 21, "checked": 20, "accepted": 18, "trial": "passed"},
            {"name": "poor", "written": 21, "checked": 20, "accepted": 17, "trial": "failed"},
        ])
    );
    served.child.kill().unwrap();
    porsa.run(&["remove", "long"]).exits(0);
    let exported =
        |command| porsa.run(&words(command)).json()["data"][0]["paragraphs"][0]["qas"].as_array().unwrap().clone();
    assert_eq!((exported("dataset export").len(), exported("dataset export --accepted-only").len()), (36, 35));
    assert_eq!(exported("dataset export")[0]["answers"], json!([{"text": "باران", "answer_start": 0}]));
    porsa.run(&words("dataset annotate")).exits(2).says("500 characters");
}
