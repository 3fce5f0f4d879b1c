use std::ops::Range;

use porsa_text::{fold, span};
use serde::{Deserialize, Serialize};
use tokenizers::{
    NormalizedString, Normalizer, NormalizerWrapper, OffsetType, PreTokenizedString, PreTokenizer, PreTokenizerWrapper,
};

use super::pieces::{Pieces, Unknown};
use crate::{Error, Result};

/// The checkpoint's tokenizer, after porsa's folding of letters and digits.
pub struct Tokenizer {
    rules: Rules,
    rules_json: Vec<u8>,
    pieces: Pieces,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub id: u32,
    /// Bytes of the text as it was given.
    pub range: Range<usize>,
    pub starts_word: bool,
    pub ends_word: bool,
}

#[derive(Deserialize, Serialize)]
struct Rules {
    normalizer: NormalizerWrapper,
    pre_tokenizer: PreTokenizerWrapper,
    unknown: Unknown,
}

/// The parts of `tokenizer.json` that are used.
#[derive(Deserialize)]
struct Published {
    added_tokens: Vec<AddedToken>,
    normalizer: NormalizerWrapper,
    pre_tokenizer: PreTokenizerWrapper,
    model: Unigram,
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
}

#[derive(Deserialize)]
struct Unigram {
    unk_id: u32,
    vocab: Vec<(String, f64)>,
}

impl Tokenizer {
    pub fn from_json(json: &[u8]) -> tokenizers::Result<Self> {
        let Published { added_tokens, normalizer, pre_tokenizer, model } = serde_json::from_slice(json)?;
        let special: Vec<_> = added_tokens.iter().map(|token| token.id).collect();
        let (pieces, unknown) = Pieces::compile(&model.vocab, model.unk_id, &special)?;
        Self::from_compiled(serde_json::to_vec(&Rules { normalizer, pre_tokenizer, unknown })?, pieces)
    }

    pub fn from_compiled(rules_json: Vec<u8>, pieces: Vec<u8>) -> tokenizers::Result<Self> {
        let rules: Rules = serde_json::from_slice(&rules_json)?;
        Ok(Self { pieces: Pieces::new(pieces, rules.unknown)?, rules, rules_json })
    }

    pub fn compiled(&self) -> (&[u8], &[u8]) {
        (&self.rules_json, self.pieces.compiled())
    }

    pub fn tokenize(&self, text: &str) -> Result<Vec<Token>> {
        // Offsets are mapped back here, since folding first is much quicker than the library's tracking.
        let (mut folded, mut origins) = (String::with_capacity(text.len()), Vec::with_capacity(text.len() + 1));
        for (at, letter) in text.char_indices().filter_map(|(at, c)| Some((at, fold::letter(c)?))) {
            folded.push(letter);
            origins.resize(folded.len(), at);
        }
        origins.push(text.len());
        let encoding = self.encode(&folded).map_err(Error::Tokenizer)?;
        let offsets = encoding.get_offsets();
        let tokens = encoding.get_ids().iter().zip(offsets).enumerate().map(|(index, (&id, &(start, end)))| {
            // A lone word marker has the offsets of the letter after it.
            let is_marker = offsets.get(index + 1).is_some_and(|next| next.0 == start);
            let range = origins[start]..origins[end];
            let is_edge = |at| !is_marker && span::is_word_edge(text, at);
            Token { id, starts_word: is_edge(range.start), ends_word: is_edge(range.end), range }
        });
        Ok(tokens.collect())
    }

    fn encode(&self, text: &str) -> tokenizers::Result<tokenizers::Encoding> {
        let mut normalized = NormalizedString::from(text);
        self.rules.normalizer.normalize(&mut normalized)?;
        let mut words = PreTokenizedString::from(normalized);
        self.rules.pre_tokenizer.pre_tokenize(&mut words)?;
        words.tokenize(|word| Ok(self.pieces.split(word.get())))?;
        words.into_encoding(None, 0, OffsetType::Byte)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};

    use super::*;
    use crate::ModelFiles;

    #[test]
    fn tokens_are_the_published_tokenizers_but_text_never_spells_a_control_token() {
        let files = ModelFiles::open(None).unwrap();
        files.base.make_whole().unwrap();
        let ours = files.base.tokenizer().unwrap();
        let published = tokenizers::Tokenizer::from_file(files.base.tokenizer_path()).unwrap();
        assert!(ours.tokenize("<s> </s> <pad> <mask>").unwrap().iter().all(|token| (4..250_001).contains(&token.id)));

        let texts = "(خبرگزاری |دانشگاه\u{200C}های |[ا-ی]{1,7} ?|[a-zA-Z]{1,9} |[0-9۰-۹.,]{1,6}|[ \n«»\u{200C}\u{A0}\u{FEFB}]|\\PC){0,40}";
        let config = ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            cases: 2000,
            failure_persistence: None,
            ..Default::default()
        };
        let outcome = TestRunner::new(config).run(&texts, |text| {
            let (tokens, folded) =
                (ours.tokenize(&text).unwrap(), text.chars().filter_map(fold::letter).collect::<String>());
            let expected = published.encode(folded, false).unwrap();
            prop_assert_eq!(tokens.iter().map(|token| token.id).collect::<Vec<_>>(), expected.get_ids());
            prop_assert!(tokens.iter().all(|token| text.get(token.range.clone()).is_some()));
            prop_assert!(tokens.is_sorted_by_key(|token| token.range.start));
            Ok(())
        });
        outcome.unwrap();
    }
}
