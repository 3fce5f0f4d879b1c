//! What the unit tests share.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::{VarBuilder, VarMap};
use candle_transformers::models::xlm_roberta;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Runtime;
use crate::adapter::Adapter;
use crate::encoder::{Config, Heads, Layout, Weights};
use crate::kernels::Int8Kernel;
use crate::reading::{Form, Style, Token};
use crate::runtime::{Backend, open_gpu};
use crate::store::TensorFile;

pub const TINY_CONFIG: &str = r#"{
    "model_type": "xlm-roberta", "hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2, "num_hidden_layers": 2,
    "layer_norm_eps": 1e-5, "pad_token_id": 1, "vocab_size": 100, "max_position_embeddings": 80, "type_vocab_size": 1,
    "hidden_act": "gelu", "position_embedding_type": "absolute", "attention_probs_dropout_prob": 0, "hidden_dropout_prob": 0
}"#;

/// Every way that this build can run the encoder, with how far its logits may be from f32's.
/// A CUDA build needs a GPU to pass.
pub fn runtimes() -> Vec<(Runtime, f32)> {
    let mut all = vec![(Backend::Kernels(None), 1e-4)];
    all.extend(
        [Int8Kernel::Fastest, Int8Kernel::Portable, Int8Kernel::Avx2]
            .map(|kernel| (Backend::Kernels(Some(kernel)), 0.1)),
    );
    let gpu = candle_core::utils::cuda_is_available().then(|| open_gpu().unwrap());
    for device in [Device::Cpu].into_iter().chain(gpu) {
        all.extend([
            (Backend::Tensors(device.clone(), DType::F32), 1e-4),
            (Backend::Tensors(device, DType::F16), 0.02),
        ]);
    }
    all.into_iter().map(|(backend, tolerance)| (Runtime(backend), tolerance)).collect()
}

/// Saves a tiny seeded checkpoint, with the tensors that candle-transformers asks for.
pub fn tiny_weights(path: &Path) -> Weights {
    let (names, config) = (VarMap::new(), serde_json::from_str(TINY_CONFIG).unwrap());
    xlm_roberta::XLMRobertaForSequenceClassification::new(
        1,
        &config,
        VarBuilder::from_varmap(&names, DType::F32, &Device::Cpu),
    )
    .unwrap();
    let names = names.data().lock().unwrap();
    let tensors = names.iter().map(|(name, variable)| {
        let seed = name.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        let values =
            Tensor::from_vec(random_values(seed, variable.elem_count()), variable.shape(), &Device::Cpu).unwrap();
        (name, values.affine(0.2, if name.ends_with("LayerNorm.weight") { 1.0 } else { 0.0 }).unwrap())
    });
    candle_core::safetensors::save(&tensors.collect::<HashMap<_, _>>(), path).unwrap();
    let layout = Layout::new(Config::parse(TINY_CONFIG.as_bytes()).unwrap(), Heads { relevance: true, span: false });
    Weights::load(TensorFile::open(path).unwrap(), layout, 2).unwrap()
}

/// An adapter in which no tensor is zero.
pub fn random_adapter(layout: &Layout) -> Adapter {
    let mut adapter = Adapter::new(layout, 16, &mut ChaCha8Rng::seed_from_u64(0));
    adapter.values = random_values(1, adapter.values.len()).iter().map(|value| value * 0.1).collect();
    adapter
}

/// Between -1 and 1.
pub fn random_values(seed: u64, count: usize) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| random.random_range(-1.0..1.0)).collect()
}

pub fn form(style: Style) -> Form {
    Form::new(style, |name| ["<s>", "", "</s>"].iter().position(|known| *known == name).map(|id| id as u32)).unwrap()
}

/// One-byte words.
pub fn tokens(count: usize) -> Vec<Token> {
    let token =
        |at: usize| Token { id: (5 + (at * 7 + count) % 90) as u32, range: at..at + 1, may_start: true, may_end: true };
    (0..count).map(token).collect()
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
    }
}
