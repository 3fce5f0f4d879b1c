//! Every architecture against the logits that transformers gave for a tiny seeded model. Both
//! sides make the weights from the tensors' names; `bench/reference.py` is the other side.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::TensorWriter;
use crate::testing::{assert_close, runtimes};
use crate::{Published, Role};

fn reference() -> Value {
    serde_json::from_str(include_str!("../../tests/transformers-logits.json")).unwrap()
}

pub fn write_checkpoint(model_type: &str, role: &str, folder: &Path) {
    let (case, mut file) = (&reference()[model_type][role], TensorWriter::default());
    for (name, shape) in case["shapes"].as_object().unwrap() {
        let shape: Vec<usize> = serde_json::from_value(shape.clone()).unwrap();
        let mut state = name.bytes().fold(0u32, |state, byte| state.wrapping_mul(31).wrapping_add(byte.into()));
        let is_gain = name.to_lowercase().ends_with("norm.weight");
        let values = (0..shape.iter().product()).map(|_: usize| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            ((state >> 16) as f32 / 32_768.0 - 1.0) * 0.2 + f32::from(is_gain)
        });
        file.add(name, &shape, &values.collect::<Vec<_>>());
    }
    file.save(&folder.join("model.safetensors")).unwrap();
    fs::write(folder.join("config.json"), case["config"].to_string()).unwrap();
    fs::write(folder.join("vocab.txt"), "[CLS]\n[PAD]\n[SEP]\n[UNK]\n").unwrap();
}

#[test]
fn every_architecture_matches_transformers_in_both_roles_on_every_runtime() {
    let reference = reference();
    let ids: Vec<u32> = serde_json::from_value(reference["ids"].clone()).unwrap();
    for model_type in ["bert", "albert", "distilbert", "xlm-roberta", "deberta-v2"] {
        for (name, role, other) in
            [("reader", Role::Reader, Role::Reranker), ("reranker", Role::Reranker, Role::Reader)]
        {
            let folder = tempfile::tempdir().unwrap();
            write_checkpoint(model_type, name, folder.path());
            let published = Published::open(folder.path().to_str().unwrap()).unwrap();
            let expected: Vec<f32> = serde_json::from_value(reference[model_type][name]["logits"].clone()).unwrap();
            for (runtime, tolerance) in runtimes() {
                println!("{model_type} {name} {runtime}");
                let logits = published.encoder(role, &runtime).unwrap().0.encode(&[&ids]).unwrap().remove(0);
                assert_close(
                    if role == Role::Reader {
                        logits.edges.as_flattened()
                    } else {
                        std::slice::from_ref(&logits.relevance)
                    },
                    &expected,
                    tolerance,
                );
                assert!(published.load(other, &runtime).err().unwrap().to_string().contains("head"));
            }
        }
    }
}
