//! SentencePiece's unigram model over a finite-state transducer. The `tokenizers` crate needs over
//! a second and 300 MB to load this vocabulary; as a transducer it is 3 MB and ready at once.

use fst::raw::{Fst, Output};
use serde::{Deserialize, Serialize};
use tokenizers::{Result, Token};

/// How much less likely than the rarest piece an unknown character is, as in SentencePiece.
const UNKNOWN_PENALTY: f64 = 10.0;

/// Maps each piece to its id, in the high half, and the bits of its log probability.
pub struct Pieces {
    transducer: Fst<Vec<u8>>,
    unknown: Unknown,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Unknown {
    id: u32,
    score: f64,
}

/// The best way found to spell the text up to some byte.
#[derive(Clone, Copy)]
struct Path {
    score: f64,
    last_start: usize,
    last_id: u32,
}

impl Pieces {
    /// Leaves out the `special` ids, so that no text can spell a control token.
    pub fn compile(vocabulary: &[(String, f64)], unknown_id: u32, special: &[u32]) -> Result<(Vec<u8>, Unknown)> {
        let ordinary = (0u32..).zip(vocabulary).filter(|(id, _)| !special.contains(id));
        let mut entries: Vec<_> = ordinary
            .map(|(id, (piece, score))| (piece, u64::from(id) << 32 | u64::from((*score as f32).to_bits())))
            .collect();
        entries.sort_unstable();
        let rarest = vocabulary.iter().map(|(_, score)| *score).fold(0.0, f64::min);
        Ok((Fst::from_iter_map(entries)?.into_inner(), Unknown { id: unknown_id, score: rarest - UNKNOWN_PENALTY }))
    }

    pub fn new(compiled: Vec<u8>, unknown: Unknown) -> Result<Self> {
        let transducer = Fst::new(compiled)?;
        transducer.verify()?;
        Ok(Self { transducer, unknown })
    }

    pub fn compiled(&self) -> &[u8] {
        self.transducer.as_bytes()
    }

    /// The likeliest pieces that spell `word`.
    pub fn split(&self, word: &str) -> Vec<Token> {
        let mut paths = vec![Path { score: f64::NEG_INFINITY, last_start: 0, last_id: 0 }; word.len() + 1];
        paths[0].score = 0.0;
        for (start, first) in word.char_indices() {
            let so_far = paths[start].score;
            let mut offer = |length: usize, id: u32, score: f64| {
                if so_far + score > paths[start + length].score {
                    paths[start + length] = Path { score: so_far + score, last_start: start, last_id: id };
                }
            };
            let (mut node, mut output, mut is_known) = (self.transducer.root(), Output::zero(), false);
            for (length, byte) in (1..).zip(word[start..].bytes()) {
                let Some(step) = node.find_input(byte).map(|index| node.transition(index)) else { break };
                (node, output) = (self.transducer.node(step.addr), output.cat(step.out));
                if node.is_final() {
                    let entry = output.cat(node.final_output()).value();
                    offer(length, (entry >> 32) as u32, f32::from_bits(entry as u32).into());
                    is_known |= length == first.len_utf8();
                }
            }
            if !is_known {
                offer(first.len_utf8(), self.unknown.id, self.unknown.score);
            }
        }
        let (mut tokens, mut end) = (Vec::<Token>::new(), word.len());
        while end > 0 {
            let Path { last_start, last_id, .. } = paths[end];
            match tokens.last_mut() {
                Some(next) if next.id == last_id && last_id == self.unknown.id => next.offsets.0 = last_start,
                _ => tokens.push(Token::new(last_id, String::new(), (last_start, end))),
            }
            end = last_start;
        }
        tokens.reverse();
        tokens
    }
}
