//! DeBERTa-v3, whose attention is not BERT's, through candle-transformers. It runs in f32.

use candle_core::{DType, Device, IndexOp, Module, Tensor, bail};
use candle_nn::{Linear, VarBuilder};
use candle_transformers::models::debertav2::{Config, DebertaV2ContextPooler, DebertaV2Model};
use serde_json::{Value, json};

use crate::encoder::{Encoder, Logits, SPAN_HEAD};
use crate::store::TensorFile;
use crate::{Result, Role};

/// candle makes a list of them all, so a damaged file must not set their number.
const MOST_POSITIONS: usize = 1 << 20;

pub struct Deberta {
    model: DebertaV2Model,
    /// Only a reranker has one.
    pooler: Option<DebertaV2ContextPooler>,
    head: Linear,
    device: Device,
}

impl Deberta {
    pub fn load(file: &TensorFile, config: &Value, role: Role, device: Device) -> candle_core::Result<Self> {
        let mut whole = json!({"pooler_hidden_size": config["hidden_size"], "pooler_hidden_act": "gelu"});
        config.as_object().into_iter().flatten().for_each(|(key, value)| whole[key] = value.clone());
        // candle's dropout is never off.
        ["hidden_dropout_prob", "attention_probs_dropout_prob", "pooler_dropout"]
            .iter()
            .for_each(|key| whole[key] = 0.0.into());
        let config: Config = serde_json::from_value(whole).map_err(candle_core::Error::wrap)?;
        if config.conv_kernel_size.unwrap_or(0) > 0 || config.type_vocab_size > 0 || config.num_attention_heads == 0 {
            bail!("it has convolutions or token types, so it is not DeBERTa-v3");
        }
        if config.max_position_embeddings > MOST_POSITIONS {
            bail!("its number of positions is out of range");
        }
        let tensors = VarBuilder::from_slice_safetensors(file.bytes(), DType::F32, &device)?;
        let (name, pooler) = match role {
            Role::Reader => (SPAN_HEAD, None),
            Role::Reranker => ("classifier", Some(DebertaV2ContextPooler::load(tensors.clone(), &config)?)),
        };
        let outputs = if pooler.is_some() { file.length("classifier.bias").unwrap_or(1) } else { 2 };
        let head = candle_nn::linear(config.hidden_size, outputs, tensors.pp(name))?;
        Ok(Self { model: DebertaV2Model::load(tensors.pp("deberta"), &config)?, pooler, head, device })
    }

    fn encode_one(&self, ids: &[u32]) -> Result<Logits> {
        let hidden = self.model.forward(&Tensor::new(ids, &self.device)?.unsqueeze(0)?, None, None)?;
        Ok(match &self.pooler {
            Some(pooler) => {
                let labels = self.head.forward(&pooler.forward(&hidden)?)?.i(0)?.to_vec1::<f32>()?;
                let relevance = if let [no, yes] = labels[..] { yes - no } else { labels[0] };
                Logits { relevance, edges: vec![[0.0; 2]; ids.len()] }
            }
            None => Logits {
                relevance: 0.0,
                edges: self.head.forward(&hidden)?.flatten_all()?.to_vec1()?.as_chunks().0.to_vec(),
            },
        })
    }
}

impl Encoder for Deberta {
    fn encode(&self, windows: &[&[u32]]) -> Result<Vec<Logits>> {
        windows.iter().map(|ids| self.encode_one(ids)).collect()
    }
}
