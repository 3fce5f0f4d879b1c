use candle_core::{DType, Device, Result, Tensor};

use super::reorder::{NOWHERE, reorder};

/// Low enough to mask a score, and far from overflowing in half precision.
const MASKED: f32 = -10_000.0;

/// Where the windows of a batch lie among its packed tokens. Only attention pads them.
pub struct Packing {
    /// `[windows, heads, longest]`.
    shape: [usize; 3],
    /// For each `[window, head, position]` its `[token, head]`, and the reverse.
    to_padded: Tensor,
    to_packed: Tensor,
    /// To add to attention scores.
    pub mask: Tensor,
    pub first_tokens: Tensor,
}

impl Packing {
    pub fn new(windows: &[&[u32]], heads: usize, dtype: DType, device: &Device) -> Result<Self> {
        let longest = windows.iter().map(|ids| ids.len()).max().unwrap_or(0);
        let (mut to_padded, mut to_packed) = (vec![NOWHERE; windows.len() * heads * longest], Vec::new());
        let (mut mask, mut first_tokens) = (vec![MASKED; windows.len() * longest], Vec::new());
        for (window, ids) in windows.iter().enumerate() {
            first_tokens.push((to_packed.len() / heads) as u32);
            mask[window * longest..][..ids.len()].fill(0.0);
            for position in 0..ids.len() {
                for head in 0..heads {
                    let padded = (window * heads + head) * longest + position;
                    to_padded[padded] = to_packed.len() as u32;
                    to_packed.push(padded as u32);
                }
            }
        }
        Ok(Self {
            shape: [windows.len(), heads, longest],
            to_padded: Tensor::new(to_padded, device)?,
            to_packed: Tensor::new(to_packed, device)?,
            mask: Tensor::from_vec(mask, (windows.len(), 1, 1, longest), device)?.to_dtype(dtype)?,
            first_tokens: Tensor::new(first_tokens, device)?,
        })
    }

    /// From a row for each token to `[window, head, position, the head's columns]`.
    pub fn pad(&self, rows: &Tensor) -> Result<Tensor> {
        let [windows, heads, longest] = self.shape;
        let by_head = rows.reshape((self.to_packed.elem_count(), ()))?;
        reorder(&by_head, &self.to_padded, &self.to_packed)?.reshape((windows, heads, longest, ()))
    }

    /// The reverse of [`pad`](Self::pad).
    pub fn pack(&self, padded: &Tensor) -> Result<Tensor> {
        let by_head = padded.reshape((self.to_padded.elem_count(), ()))?;
        reorder(&by_head, &self.to_packed, &self.to_padded)?.reshape((self.to_packed.elem_count() / self.shape[1], ()))
    }
}
