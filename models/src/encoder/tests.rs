//! The encoder against candle-transformers.

use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::xlm_roberta::{Config, XLMRobertaForSequenceClassification, XLMRobertaModel};

use super::Weights;
use crate::kernels::Rows;
use crate::reading::Style;
use crate::testing::{TINY_CONFIG, assert_close, form, random_values, runtimes, tiny_weights, tokens};
use crate::{ModelFiles, Runtime};

#[test]
fn a_tiny_model_matches_the_reference_on_every_runtime() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.safetensors");
    check(tiny_weights(&path), &path, TINY_CONFIG, runtimes());
}

#[test]
fn the_real_base_matches_the_reference_in_f32() {
    let base = ModelFiles::open(None).unwrap().base;
    base.make_whole().unwrap();
    let exact = runtimes().into_iter().filter(|(_, tolerance)| *tolerance <= 1e-4).collect();
    check(base.weights().unwrap(), &base.checkpoint(), &std::fs::read_to_string(&base.paths()[0]).unwrap(), exact);
}

fn check(mut weights: Weights, checkpoint: &Path, config: &str, runtimes: Vec<(Runtime, f32)>) {
    let config: Config = serde_json::from_str(config).unwrap();
    let tensors = VarBuilder::from_tensors(
        candle_core::safetensors::load(checkpoint, &Device::Cpu).unwrap(),
        DType::F32,
        &Device::Cpu,
    );
    let ranker = XLMRobertaForSequenceClassification::new(1, &config, tensors.clone()).unwrap();
    let encoder = XLMRobertaModel::new(&config, tensors.pp("roberta")).unwrap();
    // The reference has no span head, so a random one is applied to its hidden states.
    let span_head: Vec<_> = random_values(9, 2 * config.hidden_size).iter().map(|value| value * 0.1).collect();
    weights.linears[weights.layout.span.0].matrix = Rows::from_slice(&span_head, config.hidden_size);
    let span_head = Tensor::from_vec(span_head, (2, config.hidden_size), &Device::Cpu).unwrap();

    let windows = [37, 1, 66, 12].map(|length| form(Style::Porsa).prompt(&tokens(4), &[]).window(&tokens(length)).ids);
    let expected = windows.each_ref().map(|ids| -> candle_core::Result<_> {
        let ids = Tensor::new(&ids[..], &Device::Cpu)?.unsqueeze(0)?;
        let (mask, types) = (ids.ones_like()?, ids.zeros_like()?);
        let hidden = encoder.forward(&ids, &mask, &types, None, None, None)?.squeeze(0)?;
        let relevance = ranker.forward(&ids, &mask, &types)?.flatten_all()?.to_vec1::<f32>()?;
        Ok((relevance, hidden.matmul(&span_head.t()?)?.flatten_all()?.to_vec1::<f32>()?))
    });
    for (runtime, tolerance) in runtimes {
        println!("{runtime}");
        let found = runtime.encoder(&weights).unwrap().encode(&windows.each_ref().map(Vec::as_slice)).unwrap();
        for (found, expected) in found.iter().zip(&expected) {
            let (relevance, edges) = expected.as_ref().unwrap();
            assert_close(&[found.relevance], relevance, tolerance);
            assert_close(found.edges.as_flattened(), edges, tolerance);
        }
    }
}
