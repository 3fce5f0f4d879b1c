use serde::Deserialize;

/// The part of a checkpoint's `config.json` that the encoder needs.
#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
    pub pad_token_id: usize,
}

#[derive(Clone, Copy)]
pub struct LinearId(pub usize);

#[derive(Clone, Copy)]
pub struct NormId(pub usize);

/// Every linear map and norm of the encoder, and where each is used. Weights, adapters and
/// devices all keep theirs in this order.
pub struct Layout {
    pub config: Config,
    pub linears: Vec<LinearShape>,
    /// Names in the checkpoint.
    pub norms: Vec<String>,
    pub embedding_norm: NormId,
    pub layers: Vec<Layer>,
    pub pooler: LinearId,
    pub relevance: LinearId,
    pub span: LinearId,
}

pub struct LinearShape {
    pub name: String,
    /// The checkpoint's maps that are stacked to make this one. With none, it starts at zero.
    pub parts: Vec<String>,
    pub inputs: usize,
    pub outputs: usize,
    /// Heads are cheap and their errors count in full, so they stay in f32.
    pub is_head: bool,
}

pub struct Layer {
    pub qkv: LinearId,
    pub attention_output: LinearId,
    pub attention_norm: NormId,
    pub intermediate: LinearId,
    pub output: LinearId,
    pub output_norm: NormId,
}

impl Layout {
    pub fn new(config: Config) -> Self {
        let (hidden, wide) = (config.hidden_size, config.intermediate_size);
        let (mut linears, mut norms) = (Vec::new(), Vec::new());
        let mut linear = |name: String, parts: &[&str], inputs, outputs| {
            let parts = parts.iter().map(|part| format!("{name}{part}")).collect();
            let is_head = !name.starts_with("roberta.");
            linears.push(LinearShape { name, parts, inputs, outputs, is_head });
            LinearId(linears.len() - 1)
        };
        let mut norm = |name: String| {
            norms.push(name + ".LayerNorm");
            NormId(norms.len() - 1)
        };
        let embedding_norm = norm("roberta.embeddings".into());
        let layers = (0..config.num_hidden_layers).map(|index| {
            let name = |part| format!("roberta.encoder.layer.{index}.{part}");
            Layer {
                qkv: linear(name("attention.self"), &[".query", ".key", ".value"], hidden, 3 * hidden),
                attention_output: linear(name("attention.output"), &[".dense"], hidden, hidden),
                attention_norm: norm(name("attention.output")),
                intermediate: linear(name("intermediate"), &[".dense"], hidden, wide),
                output: linear(name("output"), &[".dense"], wide, hidden),
                output_norm: norm(name("output")),
            }
        });
        let layers = layers.collect();
        let pooler = linear("classifier.dense".into(), &[""], hidden, hidden);
        let relevance = linear("classifier.out_proj".into(), &[""], hidden, 1);
        let span = linear("qa_outputs".into(), &[], hidden, 2);
        Self { config, linears, norms, embedding_norm, layers, pooler, relevance, span }
    }
}
