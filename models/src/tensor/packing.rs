use candle_core::{DType, Device, Result, Tensor};

/// Low enough to mask a score, and far from overflowing in half precision.
const MASKED: f32 = -10_000.0;

/// Where the windows of a batch lie among its packed tokens. Only attention pads them, and these
/// indices pad and reorder in one gather each way.
pub struct Packing {
    /// `[windows, heads, longest]`.
    pub shape: [usize; 3],
    /// From `[token, part, head]` to `[part, window, head, position]`; a part is query, key or value.
    pub to_padded: Tensor,
    /// From `[window, head, position]` to `[token, head]`.
    pub to_packed: Tensor,
    pub mask: Tensor,
    pub first_tokens: Tensor,
}

impl Packing {
    pub fn new(windows: &[&[u32]], heads: usize, dtype: DType, device: &Device) -> Result<Self> {
        let longest = windows.iter().map(|ids| ids.len()).max().unwrap_or(0);
        let part_size = windows.len() * heads * longest;
        let (mut to_padded, mut to_packed) = (vec![0; 3 * part_size], Vec::new());
        let (mut mask, mut first_tokens) = (vec![MASKED; windows.len() * longest], Vec::new());
        let mut token = 0;
        for (window, ids) in windows.iter().enumerate() {
            first_tokens.push(token as u32);
            mask[window * longest..][..ids.len()].fill(0.0);
            for position in 0..ids.len() {
                for head in 0..heads {
                    let padded = (window * heads + head) * longest + position;
                    to_packed.push(padded as u32);
                    for part in 0..3 {
                        to_padded[part * part_size + padded] = ((token * 3 + part) * heads + head) as u32;
                    }
                }
                token += 1;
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
}
