//! The part of a checkpoint's `config.json` that the encoder needs, under each family's names for it.

use serde::Deserialize;

use super::Activation;

/// Far above any published encoder. A damaged file must not size the memory that is asked for.
const WIDEST: usize = 16_384;
const DEEPEST: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Bert,
    Albert,
    Distilbert,
    #[serde(rename = "xlm-roberta")]
    XlmRoberta,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    #[serde(rename = "model_type")]
    pub family: Family,
    #[serde(alias = "dim")]
    pub hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    pub intermediate_size: usize,
    #[serde(alias = "n_heads")]
    pub num_attention_heads: usize,
    #[serde(alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "activation")]
    pub hidden_act: Activation,
    #[serde(default = "usual_epsilon")]
    pub layer_norm_eps: f32,
    max_position_embeddings: usize,
    pad_token_id: Option<usize>,
    #[serde(default)]
    pub type_vocab_size: usize,
    embedding_size: Option<usize>,
    position_embedding_type: Option<String>,
    num_hidden_groups: Option<usize>,
    inner_group_num: Option<usize>,
}

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        let config: Self = serde_json::from_slice(json).map_err(|cause| cause.to_string())?;
        let sizes = [config.hidden_size, config.intermediate_size, config.embedding_size(), config.num_attention_heads];
        let rules = [
            (sizes.iter().all(|size| (1..=WIDEST).contains(size)), "its widths are out of range"),
            ((1..=DEEPEST).contains(&config.num_hidden_layers), "its number of layers is out of range"),
            (config.hidden_size.is_multiple_of(config.num_attention_heads), "its heads do not divide its width"),
            (
                config.position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute"),
                "its position embeddings are not absolute",
            ),
            (
                [config.num_hidden_groups, config.inner_group_num].iter().all(|groups| groups.unwrap_or(1) == 1),
                "it has several groups of layers",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(config), |(_, fault)| Err(fault.into()))
    }

    pub fn embedding_size(&self) -> usize {
        self.embedding_size.filter(|_| self.family == Family::Albert).unwrap_or(self.hidden_size)
    }

    pub fn first_position(&self) -> usize {
        if self.family == Family::XlmRoberta { self.pad_token_id.unwrap_or(1).min(WIDEST) + 1 } else { 0 }
    }

    pub fn longest_window(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }

    /// porsa's CPU kernels work on whole vectors of sixteen.
    pub fn suits_kernels(&self) -> bool {
        [self.hidden_size, self.intermediate_size, self.embedding_size()].iter().all(|size| size.is_multiple_of(16))
    }
}

impl Family {
    /// What the names of its encoder's tensors begin with.
    pub fn prefix(self) -> &'static str {
        ["bert", "albert", "distilbert", "roberta"][self as usize]
    }

    /// Its class in transformers.
    pub fn reader_class(self) -> String {
        format!("{}ForQuestionAnswering", ["Bert", "Albert", "DistilBert", "XLMRoberta"][self as usize])
    }
}

fn usual_epsilon() -> f32 {
    1e-12
}
