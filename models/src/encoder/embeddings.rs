use super::Config;
use crate::Result;
use crate::kernels::Rows;
use crate::store::TensorFile;

/// The embedding tables. They are never trained, and up to four fifths of the checkpoint, so rows
/// are read from its file as they are needed.
pub struct Embeddings {
    pub checkpoint: TensorFile,
    /// The names of the tables of words, positions and, if there is one, token types.
    pub tables: Vec<String>,
    pub width: usize,
    first_position: usize,
    /// The token after whose first appearance tokens are of the second type.
    separator: Option<u32>,
}

impl Embeddings {
    pub fn new(checkpoint: TensorFile, config: &Config, separator: u32) -> Self {
        let kinds = ["word", "position", "token_type"].into_iter().take(2 + usize::from(config.type_vocab_size > 0));
        Self {
            checkpoint,
            tables: kinds
                .map(|kind| format!("{}.embeddings.{kind}_embeddings.weight", config.family.prefix()))
                .collect(),
            width: config.embedding_size(),
            first_position: config.first_position(),
            separator: (config.type_vocab_size > 1 && config.family != super::Family::XlmRoberta).then_some(separator),
        }
    }

    /// The sum of word, position and token-type embeddings for each token of a window.
    pub fn look_up(&self, ids: &[u32]) -> Result<Rows> {
        let rows = |table: usize, first: usize, count: usize| match self.tables.get(table) {
            Some(name) => self.checkpoint.floats(name, first * self.width..(first + count) * self.width),
            None => Ok(vec![0.0; self.width]),
        };
        let mut sums = Rows::from_slice(&rows(1, self.first_position, ids.len())?, self.width);
        let (mut token_type, mut separator) = (rows(2, 0, 1)?, self.separator);
        for (sum, id) in sums.rows_mut().zip(ids) {
            for ((sum, word), token_type) in sum.iter_mut().zip(rows(0, *id as usize, 1)?).zip(&token_type) {
                *sum += word + token_type;
            }
            if separator.take_if(|separator| separator == id).is_some() {
                token_type = rows(2, 1, 1)?;
            }
        }
        Ok(sums)
    }
}
