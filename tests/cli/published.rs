//! Published models as readers, rerankers and bases to fine-tune.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Porsa, words};
use crate::train::write_squad;

const READER: &str = "distilbert/distilbert-base-cased-distilled-squad";
const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";

fn english() -> Porsa {
    let bodies = [
        "The bridge over the Zarin river was designed by Leila Karimi in 1962.",
        "The river floods, and the bridge closes.",
    ];
    let mut porsa = Porsa::with_articles(&bodies.map(|body| json!({"body": body})));
    porsa.set("PORSA_CACHE", "cache");
    porsa
}

fn write_tiny_bert(porsa: &Porsa) {
    porsa.write(
        "base/pytorch_model.bin",
        zstd::decode_all(&include_bytes!("../fixtures/tiny-bert.bin.zst")[..]).unwrap(),
    );
    porsa.write("base/config.json", include_str!("../fixtures/tiny-bert.json"));
}

#[test]
fn each_half_can_be_replaced_and_until_calibrated_gives_only_a_score() {
    let porsa = english();
    let ask = |options: &str| porsa.run(&[&["ask", "Who designed the bridge?"][..], &words(options)].concat());
    for options in [
        format!("--reader {READER}"),
        format!("--reranker {RERANKER}"),
        format!("--reader {READER} --reranker {RERANKER}"),
    ] {
        let best = ask(&format!("{options} --json")).says("not calibrated").json()["answers"][0].clone();
        assert_eq!((&best["text"], &best["confidence"]), (&json!("Leila Karimi"), &Value::Null), "{options}");
        assert!(!ask(&options).prints("Score: ").out.contains("Confidence"));
    }
    ask(&format!("--reader {RERANKER}")).exits(2).says("no span head");
    ask(&format!("--reranker {READER}")).exits(2).says("cannot rerank");

    write_squad(&porsa, 2);
    porsa.run(&words(&format!("model calibrate --reader {READER} --squad squad.json"))).exits(0);
    porsa.run(&["read", "Where?", "--context", "It rained in Rasht.", "--reader", READER]).prints("Confidence");
}

#[test]
fn a_pytorch_file_with_only_a_word_list_is_fine_tuned_into_a_reader() {
    let porsa = english();
    write_tiny_bert(&porsa);
    porsa.write("base/vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\nکجا\nدر\nباران\nبارید\nدیشب\nکیش\n##ی\n");
    let read = |reader| {
        porsa.run(&["read", "کجا", "--context", "باران در \u{0643}\u{064A}شی بارید", "--json", "--reader", reader])
    };
    read("base").exits(2).says("no span head");
    let paragraphs = ["دیشب در کیش باران بارید", "باران دیشب در کیش", "در کیش باران"]
        .map(|context| json!({"context": context, "qas": [{"question": "کجا", "answers": [{"text": "کیش", "answer_start": 0}]}]}));
    porsa.write("squad.json", json!({"data": [{"paragraphs": paragraphs}]}).to_string());
    porsa.run(&words("train --base base --squad squad.json --out tuned --epochs 60 --learning-rate 0.01")).exits(0);
    assert_eq!(read("tuned").exits(0).json()["answers"][0]["text"], "\u{0643}\u{064A}شی");
    let config: Value = fs::read_to_string(porsa.path("tuned/config.json")).unwrap().parse().unwrap();
    assert_eq!(config["architectures"], json!(["BertForQuestionAnswering"]));
    porsa.run(&words("train --base base --squad squad.json --out base")).exits(2).says("already holds a model");
    porsa.run(&words("read کجا --context رشت --model tuned")).exits(2).says("--reader");
}

#[test]
fn anything_else_is_refused_by_name() {
    let porsa = english();
    let read = |reader| porsa.run(&["read", "Where?", "--context", "Here.", "--reader", reader]).exits(2);
    read("./absent").says("neither a folder nor a Hub id");
    porsa.write("other/config.json", r#"{"model_type": "gpt2"}"#);
    read("other").says("its model type is \"gpt2\"");
    porsa.write("other/config.json", r#"{"model_type": "bert"}"#);
    read("other").says("neither model.safetensors nor pytorch_model.bin");
    porsa.write("other/pytorch_model.bin", "an old pickle");
    read("other").says("not a zip checkpoint");
}

#[test]
fn a_damaged_tokenizer_is_an_error_and_no_panic() {
    let porsa = english();
    write_tiny_bert(&porsa);
    let normalizer = json!({"type": "Precompiled", "precompiled_charsmap": "!"});
    porsa.write("base/tokenizer.json", json!({"normalizer": normalizer}).to_string());
    write_squad(&porsa, 1);
    let run = porsa.run(&words("train --base base --squad squad.json --out tuned")).exits(2).says("damaged");
    assert!(!run.err.contains("panicked"), "{}", run.err);
}
