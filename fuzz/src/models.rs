//! A tiny published reader with one file replaced. The input's first line names the two.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use porsa_models::{Device, Published, Role, Runtime, Task};
use porsa_text::Passage;
use serde_json::{Map, Value, json};

const WEIGHTS: &str = "model.safetensors";

/// Each architecture's files, with only the header of its weights, and how many bytes follow that.
type Files = (BTreeMap<&'static str, String>, usize);

static MODELS: LazyLock<BTreeMap<&str, Files>> = LazyLock::new(|| {
    let reference: Value = serde_json::from_str(include_str!("../../models/tests/transformers-logits.json")).unwrap();
    let names = ["bert", "albert", "distilbert", "xlm-roberta", "deberta-v2"];
    names.map(|name| (name, files(name, &reference[name]["reader"]))).into()
});

pub fn seeds() -> Vec<Vec<u8>> {
    let of_model = |(model, (files, _)): (&'static &str, &'static Files)| {
        files.iter().map(move |(name, text)| format!("{model} {name}\n{text}").into())
    };
    MODELS.iter().flat_map(of_model).collect()
}

pub fn check(input: &[u8]) {
    let Some((names, content)) = super::first_line(input) else { return };
    let Some((model, replaced)) = names.split_once(' ') else { return };
    let Some((files, data)) = MODELS.get(model) else { return };
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let mut bytes = if *name == replaced { content } else { text.as_bytes() }.to_vec();
        if *name == WEIGHTS {
            // Small numbers of both signs, in half precision.
            let weights: Vec<_> =
                [0x11, 0x2C, 0x77, 0xAD, 0x40, 0x29, 0xE0, 0x30, 0x05, 0xB1].into_iter().cycle().take(*data).collect();
            bytes = [&(bytes.len() as u64).to_le_bytes()[..], &bytes, &weights].concat();
        }
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let passages = [Passage { heading: "a".into(), text: "b, \u{0643}اب abc".into() }];
    let outcome = Published::open(folder.path().to_str().unwrap())
        .and_then(|published| published.load(Role::Reader, &Runtime::new(Device::Cpu, None)?))
        .and_then(|model| model.read(&[Task { question: "a b?", passages: &passages }]));
    match outcome {
        Ok(readings) => assert!(
            readings[0][0]
                .spans
                .iter()
                .all(|span| span.score.is_finite() && passages[0].text.get(span.range.clone()).is_some())
        ),
        Err(error) => assert!(files.get(replaced).is_some_and(|text| text.as_bytes() != content), "{error}"),
    }
}

fn files(name: &str, case: &Value) -> Files {
    let (mut header, mut end) = (Map::new(), 0);
    for (name, shape) in case["shapes"].as_object().unwrap() {
        let start = end;
        end += 2 * shape.as_array().unwrap().iter().map(|size| size.as_u64().unwrap() as usize).product::<usize>();
        header.insert(name.clone(), json!({"dtype": "F16", "shape": shape, "data_offsets": [start, end]}));
    }
    let added_tokens = json!([{"id": 0, "content": "[CLS]"}, {"id": 2, "content": "[SEP]"}]);
    let tokenizer = match name {
        "bert" => ("vocab.txt", "[CLS]\n[PAD]\n[SEP]\n[UNK]\na\n##b\n".into()),
        "distilbert" => {
            let model = json!({"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100, "vocab": {"[UNK]": 3, "a": 4, "##b": 5}});
            let words = json!({"type": "BertPreTokenizer"});
            (
                "tokenizer.json",
                json!({"added_tokens": added_tokens, "pre_tokenizer": words, "model": model}).to_string(),
            )
        }
        _ => {
            let model = json!({"unk_id": 1, "vocab": [["[CLS]", 0], ["?", 0], ["[SEP]", 0], ["_a", -1.5], ["b", -2]]});
            let (words, normalizer) = (json!({"type": "Metaspace", "replacement": "_"}), json!({"type": "NFKC"}));
            let whole =
                json!({"added_tokens": added_tokens, "normalizer": normalizer, "pre_tokenizer": words, "model": model});
            ("tokenizer.json", whole.to_string())
        }
    };
    let casing = ("tokenizer_config.json", json!({"do_lower_case": true, "strip_accents": null}).to_string());
    ([("config.json", case["config"].to_string()), (WEIGHTS, json!(header).to_string()), tokenizer, casing].into(), end)
}
