use candle_core::{Device, Tensor, Var};
use candle_nn::Optimizer;

use super::optimizer::AdamW;
use super::{Decay, Example, Settings};
use crate::adapter::Adapter;
use crate::encoder::Weights;
use crate::reading::Style;
use crate::testing::{assert_close, form, random_adapter, random_values, runtimes, tiny_weights, tokens};

fn examples(style: Style) -> Vec<Example> {
    let window = |length| form(style).prompt(&tokens(4), &tokens(2)).window(&tokens(length));
    vec![
        Example { windows: vec![window(20), window(7)], answer: Some([12, 14]) },
        Example { windows: vec![window(9)], answer: None },
    ]
}

/// The loss of the merged model, by the code that answers questions and not that which trains.
fn loss(base: &Weights, adapter: &Adapter, style: Style) -> f32 {
    let encoder = runtimes()[0].0.encoder(&adapter.merge(base.clone())).unwrap();
    let loss = |example: &Example| {
        let windows: Vec<_> = example.windows.iter().map(|window| &window.ids[..]).collect();
        example.loss(&encoder.encode(&windows).unwrap()).0
    };
    examples(style).iter().map(loss).sum()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn every_trained_tensor_has_its_numerical_gradient_on_every_runtime() {
    let folder = tempfile::tempdir().unwrap();
    let base = tiny_weights(&folder.path().join("model.safetensors"));
    check_gradients(&base, &random_adapter(&base.layout), Style::Porsa);
}

#[test]
fn so_has_a_full_rank_albert_whose_layers_share_their_weights() {
    let folder = tempfile::tempdir().unwrap();
    crate::store::reference::write_checkpoint("albert", "reader", folder.path());
    let (base, tokenizer) = crate::Published::open(folder.path().to_str().unwrap()).unwrap().for_training().unwrap();
    let mut adapter = Adapter::of_full_rank(&base.layout);
    adapter.values = random_values(1, adapter.values.len()).iter().map(|value| value * 0.02).collect();
    // A reader has no relevance, and adding one number to every logit changes nothing.
    let is_idle = |name: &str| ["pooler", "classifier", "qa_outputs.bias"].iter().any(|idle| name.contains(idle));
    let trained: Vec<_> = adapter.tensors.iter().map(|(name, ..)| name.clone()).filter(|name| !is_idle(name)).collect();
    check_gradients_of(&base, &adapter, tokenizer.form().style, &trained);
}

fn check_gradients(base: &Weights, adapter: &Adapter, style: Style) {
    check_gradients_of(
        base,
        adapter,
        style,
        &adapter.tensors.iter().map(|(name, ..)| name.clone()).collect::<Vec<_>>(),
    );
}

fn check_gradients_of(base: &Weights, adapter: &Adapter, style: Style, names: &[String]) {
    for (runtime, logit_tolerance) in runtimes() {
        let gradient = runtime.learner(base).unwrap().gradient(adapter, &examples(style)).unwrap();
        assert_close(&[gradient.loss], &[loss(base, adapter, style)], 2.0 * logit_tolerance);
        for (seed, (name, _, place)) in (0..).zip(&adapter.tensors).filter(|(_, (name, ..))| names.contains(name)) {
            let part = &gradient.values[place.clone()];
            let length = dot(part, part).sqrt();
            assert!(length > 0.0, "{name} has no gradient on {runtime}");
            // Along the gradient its length is tested, and along a random line its direction.
            for direction in [part.to_vec(), random_values(seed, part.len())] {
                let step = 0.01 / dot(&direction, &direction).sqrt();
                let loss_at = |step: f32| {
                    let mut moved = adapter.clone();
                    moved.values[place.clone()].iter_mut().zip(&direction).for_each(|(value, d)| *value += step * d);
                    loss(base, &moved, style)
                };
                let (numerical, claimed) =
                    ((loss_at(step) - loss_at(-step)) / 0.02, dot(part, &direction) * step / 0.01);
                let tolerance = (0.002 + logit_tolerance / 2.0) * length + 5e-4;
                assert!((numerical - claimed).abs() < tolerance, "{name} on {runtime}: {claimed}, not {numerical}");
            }
        }
    }
}

#[test]
fn adamw_matches_candles() {
    let folder = tempfile::tempdir().unwrap();
    let mut adapter = random_adapter(&tiny_weights(&folder.path().join("model.safetensors")).layout);
    let (matrix, size) = (adapter.linears[0].down.clone(), adapter.values.len());
    let variable = Var::new(&adapter.values[matrix.clone()], &Device::Cpu).unwrap();
    let parameters = candle_nn::ParamsAdamW { lr: 0.01, beta2: 0.99, weight_decay: 0.1, ..Default::default() };
    let (mut ours, mut reference) =
        (AdamW::new(size), candle_nn::AdamW::new(vec![variable.clone()], parameters).unwrap());
    for seed in 0..5 {
        let gradient: Vec<_> = random_values(seed, size).iter().map(|value| value * 1e-3).collect();
        ours.step(&mut adapter, &gradient, 1, 0.01, 0.1);
        let slope = Tensor::new(&gradient[matrix.clone()], &Device::Cpu).unwrap();
        reference.backward_step(&(variable.as_tensor() * slope).unwrap().sum_all().unwrap()).unwrap();
    }
    assert_close(&adapter.values[matrix], &variable.to_vec1().unwrap(), 1e-5);
}

#[test]
fn the_learning_rate_warms_up_and_decays() {
    for (decay, expected) in [(Decay::Linear, [0.5, 1.0, 0.75, 0.0]), (Decay::Cosine, [0.5, 1.0, 0.854, 0.0])] {
        let settings = Settings {
            epochs: 1,
            batch: 1,
            negatives: 0,
            learning_rate: 1.0,
            weight_decay: 0.0,
            warm_up: 0.2,
            decay,
            rank: 1,
            seed: 0,
        };
        assert_close(&[100, 200, 400, 999].map(|step| settings.learning_rate_at(step, 1000)), &expected, 0.01);
    }
}
