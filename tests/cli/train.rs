use std::fs;

use serde_json::{Value, json};

use crate::harness::{NEWS, Porsa, QUESTIONS, lines, parse_lines, words};

/// The sample questions as SQuAD 2.0.
pub fn write_squad(porsa: &Porsa, copies: usize) {
    let [news, questions] = [NEWS, QUESTIONS].map(|path| parse_lines(&fs::read_to_string(path).unwrap()));
    let paragraphs = questions.iter().map(|question| {
        let context = &news.iter().find(|article| article["id"] == question["article"]).unwrap_or(&news[0])["body"];
        let answers: Vec<_> = question["answers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| json!({"text": text, "answer_start": 0}))
            .collect();
        json!({"context": context, "qas": vec![json!({"question": question["question"], "answers": answers}); copies]})
    });
    porsa.write("squad.json", json!({"data": [{"paragraphs": paragraphs.collect::<Vec<Value>>()}]}).to_string());
}

#[test]
fn training_from_the_base_learns_and_keeps_its_best_checkpoint() {
    let mut porsa = Porsa::new();
    porsa.set("PORSA_CACHE", "cache");
    write_squad(&porsa, 1);
    let train = "train --squad squad.json --dev-squad squad.json --out model --epochs 42 --batch-size 4 --learning-rate 0.002 --checkpoint-every 18";
    let log = porsa.run(&words(train)).exits(0).err;
    let scores: Vec<f64> =
        log.split("dev F1 [").skip(1).map(|rest| rest.split(']').next().unwrap().parse().unwrap()).collect();
    let best = scores.iter().copied().fold(0.0, f64::max);
    assert!(scores[0] < 60.0 && best > 75.0, "{log}");
    let kept = porsa.run(&words("eval --model model --squad squad.json --json")).json();
    assert!((kept["folded_f1"].as_f64().unwrap() - best).abs() < 0.1, "{kept} {log}");
    porsa.run(&words(train)).exits(2).says("--resume");

    let read = words("read کجا --context رشت --model model");
    porsa.run(&read).says("not calibrated");
    porsa.run(&words("model calibrate --model model --squad squad.json")).exits(2).says("needs 20");
}

#[test]
fn a_resumed_run_over_an_archive_ends_with_the_same_adapter() {
    let porsa = Porsa::with_news();
    let train = |more: &str| {
        let command = format!("train --device cpu --epochs 2 --batch-size 4 --decay cosine {more}");
        porsa.run(&[&words(&command)[..], &["--questions", QUESTIONS]].concat())
    };
    train("--out whole").exits(0);
    train("--out parts --stop-after 2").exits(0).says("Step 2:");
    train("--out parts --resume --seed 7").exits(2).says("other settings");
    train("--out parts --resume").exits(0).says("from step 2");
    let [whole, parts] = ["whole", "parts"].map(|out| fs::read(porsa.path(out).join("adapter.safetensors")).unwrap());
    assert!(whole == parts);
}

#[test]
fn calibrating_fits_read_and_every_effort() {
    // Enough articles for twenty to be set aside.
    let articles: Vec<_> =
        (0..260).map(|n| json!({"id": format!("a{n}"), "body": format!("شهر x{n} {n} پل دارد.")})).collect();
    let questions = (0..260).map(
        |n| json!({"question": format!("x{n} چند پل"), "answers": [format!("{n} پل")], "article": format!("a{n}")}),
    );
    let mut porsa = Porsa::with_articles(&articles);
    porsa.set("PORSA_CACHE", "cache");
    porsa.write("questions.jsonl", lines(&questions.collect::<Vec<_>>()));
    porsa.write("model/adapter.safetensors", include_bytes!("../../models/adapter/adapter.safetensors"));
    write_squad(&porsa, 2);
    porsa.run(&words("model calibrate --model model --squad squad.json --questions questions.jsonl")).exits(0);
    let calibration: Value = serde_json::from_slice(&fs::read(porsa.path("model/calibration.json")).unwrap()).unwrap();
    let curves = [
        &calibration["read"],
        &calibration["ask"]["fast"],
        &calibration["ask"]["balanced"],
        &calibration["ask"]["best"],
    ];
    assert!(curves.iter().all(|curve| (0.5..0.91).contains(&curve["threshold"].as_f64().unwrap())), "{calibration}");
    let run = porsa.run(&["ask", "x7 چند پل دارد؟", "--model", "model"]).prints("Confidence");
    assert!(!run.err.contains("not calibrated"), "{}", run.err);
}

#[test]
fn bad_settings_and_files_are_named() {
    let porsa = Porsa::new();
    write_squad(&porsa, 1);
    porsa.run(&words("train --squad squad.json --out model --batch-size 0")).exits(2).says("batch");
    porsa.run(&["train", "--squad", NEWS, "--out", "model"]).exits(2).says("not a SQuAD file");
    porsa.run(&["train", "--questions", QUESTIONS, "--out", "model"]).exits(2).says("porsa import");
    assert!(!porsa.path("model").exists());
}

#[test]
fn a_trained_ranker_and_classifier_replace_the_shipped_ones() {
    let porsa = Porsa::with_news();
    let score =
        |more: &[&str]| porsa.run(&[&["search", "نان", "--json"], more].concat()).json()["hits"][0]["score"].clone();
    porsa.run(&["train", "--part", "ranker", "--questions", QUESTIONS, "--out", "parts"]).exits(0);
    assert_ne!(score(&["--model", "parts"]), score(&[]));

    let rows = ["باران", "برف", "باد", "مه"].map(|weather| {
        [("کدام شهر", "شهر", "JA:shahr"), ("کدام رود", "رود", "JA:rud"), ("چه روزی", "روزی", "ZAMAN:ruz")]
            .map(|(asking, informer, class)| json!({"question": format!("{weather} در {asking} بود"), "informer": informer, "class": class}))
    });
    porsa.write("classes.jsonl", lines(&rows.concat()).repeat(5));
    porsa.write("speech.conllu", "# a comment\n1\tباران\t_\tNOUN\t_\n2\tبود\t_\tVERB\t_\n\n".repeat(5));
    let train = "train --part classifier --questions classes.jsonl --dev-questions classes.jsonl --out parts --json";
    porsa.run(&words(train)).exits(2).says("--treebank");
    let trials = porsa.run(&words(&format!("{train} --treebank speech.conllu --ablations"))).exits(0).rows();
    assert_eq!((trials.len(), &trials[6]["fine"]), (7, &json!(100.0)));
    let found = porsa.run(&["classify", "سیل در کدام رود بود؟", "--model", "parts", "--json"]).json();
    assert_eq!((&found["type"], &found["class"]), (&json!("which"), &json!("JA:rud")));
    porsa.run(&["ask", "طول راه‌آهن سپیدکنار به بندرگل چقدر است؟", "--model", "parts"]).exits(0);
}
