use super::{Activation, Config, Family};

#[derive(Clone, Copy)]
pub struct LinearId(pub usize);

#[derive(Clone, Copy)]
pub struct NormId(pub usize);

/// Every linear map and norm of the encoder, and where each is used. Weights, adapters and
/// devices all keep theirs in this order.
pub struct Layout {
    pub config: Config,
    pub linears: Vec<LinearShape>,
    /// Each one's name in the checkpoint, and its width.
    pub norms: Vec<(String, usize)>,
    pub embedding_norm: NormId,
    /// From the embeddings' width to the layers', if they differ.
    pub widening: Option<LinearId>,
    pub layers: Vec<Layer>,
    pub pooler: LinearId,
    pub pooling: Activation,
    pub relevance: LinearId,
    pub span: LinearId,
}

/// Which heads are read from the checkpoint. The others start at zero.
#[derive(Clone, Copy)]
pub struct Heads {
    pub relevance: bool,
    pub span: bool,
}

pub struct LinearShape {
    pub name: String,
    /// The checkpoint's maps that are stacked to make this one. With none, it starts at zero.
    pub parts: Vec<String>,
    pub inputs: usize,
    pub outputs: usize,
    /// Heads and the widening are cheap and their errors count in full, so they stay in f32.
    pub is_head: bool,
}

#[derive(Clone)]
pub struct Layer {
    pub qkv: LinearId,
    pub attention_output: LinearId,
    pub attention_norm: NormId,
    pub intermediate: LinearId,
    pub output: LinearId,
    pub output_norm: NormId,
}

/// A family's names for the parts of a layer, after the layer's own.
struct Names {
    attention: &'static str,
    query_key_value: [&'static str; 3],
    attention_output: &'static str,
    attention_norm: &'static str,
    intermediate: &'static str,
    output: &'static str,
    output_norm: &'static str,
}

const BERT: Names = Names {
    attention: "attention.self",
    query_key_value: [".query", ".key", ".value"],
    attention_output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    intermediate: "intermediate.dense",
    output: "output.dense",
    output_norm: "output.LayerNorm",
};
const ALBERT: Names = Names {
    attention: "attention",
    attention_output: "attention.dense",
    attention_norm: "attention.LayerNorm",
    intermediate: "ffn",
    output: "ffn_output",
    output_norm: "full_layer_layer_norm",
    ..BERT
};
const DISTILBERT: Names = Names {
    attention: "attention",
    query_key_value: [".q_lin", ".k_lin", ".v_lin"],
    attention_output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    intermediate: "ffn.lin1",
    output: "ffn.lin2",
    output_norm: "output_layer_norm",
};

pub const SPAN_HEAD: &str = "qa_outputs";

impl Layout {
    pub fn new(config: Config, heads: Heads) -> Self {
        let (hidden, wide, family, prefix) =
            (config.hidden_size, config.intermediate_size, config.family, config.family.prefix());
        let (mut linears, mut norms) = (Vec::new(), Vec::new());
        let mut linear = |name: String, parts: &[&str], [inputs, outputs]: [usize; 2], is_head| {
            let parts = parts.iter().map(|part| format!("{name}{part}")).collect();
            linears.push(LinearShape { name, parts, inputs, outputs, is_head });
            LinearId(linears.len() - 1)
        };
        let mut norm = |name: String, width| {
            norms.push((name, width));
            NormId(norms.len() - 1)
        };
        let embedding_norm = norm(format!("{prefix}.embeddings.LayerNorm"), config.embedding_size());
        let (names, stack, distinct) = match family {
            Family::Bert | Family::XlmRoberta => (BERT, "encoder.layer", config.num_hidden_layers),
            Family::Distilbert => (DISTILBERT, "transformer.layer", config.num_hidden_layers),
            Family::Albert => (ALBERT, "encoder.albert_layer_groups.0.albert_layers", 1),
        };
        let layers = (0..distinct).map(|index| {
            let name = |part| format!("{prefix}.{stack}.{index}.{part}");
            Layer {
                qkv: linear(name(names.attention), &names.query_key_value, [hidden, 3 * hidden], false),
                attention_output: linear(name(names.attention_output), &[""], [hidden, hidden], false),
                attention_norm: norm(name(names.attention_norm), hidden),
                intermediate: linear(name(names.intermediate), &[""], [hidden, wide], false),
                output: linear(name(names.output), &[""], [wide, hidden], false),
                output_norm: norm(name(names.output_norm), hidden),
            }
        });
        // ALBERT runs its one layer again and again.
        let layers = layers.collect::<Vec<_>>().into_iter().cycle().take(config.num_hidden_layers).collect();
        let widening = (family == Family::Albert).then(|| {
            linear("albert.encoder.embedding_hidden_mapping_in".into(), &[""], [config.embedding_size(), hidden], true)
        });
        let ([pooler, relevance], pooling) = (
            Self::relevance_head(family),
            if family == Family::Distilbert { Activation::Relu } else { Activation::Tanh },
        );
        let stored = |is_stored: bool| if is_stored { &[""][..] } else { &[] };
        let pooler = linear(pooler.into(), stored(heads.relevance), [hidden, hidden], true);
        let relevance = linear(relevance.into(), stored(heads.relevance), [hidden, 1], true);
        let span = linear(SPAN_HEAD.into(), stored(heads.span), [hidden, 2], true);
        Self { config, linears, norms, embedding_norm, widening, layers, pooler, pooling, relevance, span }
    }

    /// The names of its two maps.
    pub fn relevance_head(family: Family) -> [&'static str; 2] {
        match family {
            Family::Bert => ["bert.pooler.dense", "classifier"],
            Family::Albert => ["albert.pooler", "classifier"],
            Family::Distilbert => ["pre_classifier", "classifier"],
            Family::XlmRoberta => ["classifier.dense", "classifier.out_proj"],
        }
    }
}
