use super::Config;
use crate::Result;
use crate::kernels::Rows;
use crate::store::TensorFile;

const WORDS: &str = "roberta.embeddings.word_embeddings.weight";
const POSITIONS: &str = "roberta.embeddings.position_embeddings.weight";
const TOKEN_TYPES: &str = "roberta.embeddings.token_type_embeddings.weight";

/// The embedding tables. They are never trained, and four fifths of the checkpoint, so rows are
/// read from its file as they are needed.
pub struct Embeddings {
    checkpoint: TensorFile,
    width: usize,
    first_position: usize,
}

impl Embeddings {
    pub fn new(checkpoint: TensorFile, config: &Config) -> Self {
        Self { checkpoint, width: config.hidden_size, first_position: config.pad_token_id + 1 }
    }

    /// The sum of word, position and token-type embeddings for each token of a window.
    pub fn look_up(&self, ids: &[u32]) -> Result<Rows> {
        let row = |table, index: usize, rows: usize| {
            self.checkpoint.part::<f32>(table, index * self.width, rows * self.width)
        };
        let mut rows = Rows::from_slice(&row(POSITIONS, self.first_position, ids.len())?, self.width);
        let token_type = row(TOKEN_TYPES, 0, 1)?;
        for (sum, id) in rows.rows_mut().zip(ids) {
            for ((sum, word), token_type) in sum.iter_mut().zip(row(WORDS, *id as usize, 1)?).zip(&token_type) {
                *sum += word + token_type;
            }
        }
        Ok(rows)
    }
}
