use super::{Layout, LinearId, NormId};
use crate::Result;

#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    Gelu,
    /// GELU as approximated with tanh.
    #[serde(rename = "gelu_new", alias = "gelu_fast", alias = "gelu_pytorch_tanh")]
    RoughGelu,
    Relu,
    Tanh,
}

/// What a device does for the encoder. `Rows` has a row for each token of the windows in hand,
/// with no padding.
pub trait Operations {
    type Rows;

    fn project(&mut self, rows: &Self::Rows, linear: LinearId) -> Result<Self::Rows>;
    fn activate(&mut self, rows: Self::Rows, activation: Activation) -> Result<Self::Rows>;
    /// Each token attends to the tokens of its own window.
    fn attend(&mut self, qkv: Self::Rows) -> Result<Self::Rows>;
    /// The layer norm of `rows + residual`.
    fn normalize(&mut self, rows: Self::Rows, residual: Option<&Self::Rows>, norm: NormId) -> Result<Self::Rows>;
    /// The first row of each window.
    fn first_tokens(&mut self, rows: &Self::Rows) -> Result<Self::Rows>;
}

/// From summed embeddings to the relevance of each window and the start and end logits of each token.
pub fn forward<O: Operations>(device: &mut O, layout: &Layout, embedded: O::Rows) -> Result<(O::Rows, O::Rows)> {
    let mut hidden = device.normalize(embedded, None, layout.embedding_norm)?;
    if let Some(widening) = layout.widening {
        hidden = device.project(&hidden, widening)?;
    }
    for layer in &layout.layers {
        let qkv = device.project(&hidden, layer.qkv)?;
        let context = device.attend(qkv)?;
        let attended = device.project(&context, layer.attention_output)?;
        hidden = device.normalize(attended, Some(&hidden), layer.attention_norm)?;

        let wide = device.project(&hidden, layer.intermediate)?;
        let wide = device.activate(wide, layout.config.hidden_act)?;
        let output = device.project(&wide, layer.output)?;
        hidden = device.normalize(output, Some(&hidden), layer.output_norm)?;
    }
    let first = device.first_tokens(&hidden)?;
    let pooled = device.project(&first, layout.pooler)?;
    let pooled = device.activate(pooled, layout.pooling)?;
    Ok((device.project(&pooled, layout.relevance)?, device.project(&hidden, layout.span)?))
}
