use std::ops::Range;

use porsa_text::{fold, span};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{
    Model, NormalizedString, Normalizer, NormalizerWrapper, OffsetType, PreTokenizedString, PreTokenizer,
    PreTokenizerWrapper,
};

use super::damage::without_panic;
use super::pieces::{Pieces, Unknown};
use super::{Form, Style};
use crate::{Error, Result};

/// The checkpoint's tokenizer, after porsa's folding of letters.
pub struct Tokenizer {
    rules: Rules,
    vocabulary: Vocabulary,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub id: u32,
    /// Bytes of the text as it was given.
    pub range: Range<usize>,
    pub may_start: bool,
    pub may_end: bool,
}

/// What `tokenizer_config.json` says of a WordPiece tokenizer. transformers heeds it over `tokenizer.json`.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Casing {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
}

enum Vocabulary {
    Unigram(Pieces),
    WordPiece(WordPiece),
}

#[derive(Deserialize, Serialize)]
struct Rules {
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: PreTokenizerWrapper,
    unknown: Option<Unknown>,
    form: Form,
}

/// The parts of `tokenizer.json` that are used.
#[derive(Deserialize)]
struct Published<'a> {
    added_tokens: Vec<AddedToken>,
    normalizer: Option<NormalizerWrapper>,
    pre_tokenizer: PreTokenizerWrapper,
    #[serde(borrow)]
    model: &'a RawValue,
}

#[derive(Deserialize)]
struct AddedToken {
    id: u32,
    content: String,
}

#[derive(Deserialize)]
struct Unigram {
    unk_id: u32,
    vocab: Vec<(String, f64)>,
}

impl Tokenizer {
    pub fn from_json(json: &[u8], style: Style, casing: Option<Casing>) -> tokenizers::Result<Self> {
        let Published { added_tokens, mut normalizer, pre_tokenizer, model } =
            without_panic(|| Ok(serde_json::from_slice(json)?))?;
        let (vocabulary, unknown) = match serde_json::from_str::<Unigram>(model.get()) {
            Ok(Unigram { unk_id, vocab }) => {
                let special: Vec<_> = added_tokens.iter().map(|token| token.id).collect();
                let (pieces, unknown) = Pieces::compile(&vocab, unk_id, &special)?;
                (Vocabulary::Unigram(Pieces::new(pieces, unknown)?), Some(unknown))
            }
            Err(_) => {
                let pieces = serde_json::from_str(model.get()).map_err(|_| "it is neither WordPiece nor Unigram")?;
                normalizer =
                    casing.filter(|casing| casing.do_lower_case.is_some()).map(Casing::normalizer).or(normalizer);
                (Vocabulary::WordPiece(pieces), None)
            }
        };
        let form =
            Form::new(style, |name| added_tokens.iter().find(|token| token.content == name).map(|token| token.id))?;
        Ok(Self { rules: Rules { normalizer, pre_tokenizer, unknown, form }, vocabulary })
    }

    /// From a `vocab.txt`.
    pub fn from_word_list(list: &[u8], style: Style, casing: Casing) -> tokenizers::Result<Self> {
        let pieces = WordPiece::builder().vocab(WordPiece::read_bytes(list)?).build()?;
        let form = Form::new(style, |name| pieces.token_to_id(name))?;
        let rules = Rules {
            normalizer: Some(casing.normalizer()),
            pre_tokenizer: BertPreTokenizer.into(),
            unknown: None,
            form,
        };
        Ok(Self { rules, vocabulary: Vocabulary::WordPiece(pieces) })
    }

    pub fn from_compiled(rules_json: &[u8], pieces: Vec<u8>) -> tokenizers::Result<Self> {
        let rules: Rules = without_panic(|| Ok(serde_json::from_slice(rules_json)?))?;
        let pieces = Pieces::new(pieces, rules.unknown.ok_or("it has no unknown token")?)?;
        Ok(Self { rules, vocabulary: Vocabulary::Unigram(pieces) })
    }

    pub fn form(&self) -> Form {
        self.rules.form
    }

    pub fn compiled(&self) -> Result<(Vec<u8>, &[u8])> {
        let rules = serde_json::to_vec(&self.rules).map_err(|cause| Error::Tokenizer(cause.into()))?;
        match &self.vocabulary {
            Vocabulary::Unigram(pieces) => Ok((rules, pieces.compiled())),
            Vocabulary::WordPiece(_) => Err(Error::Tokenizer("only Unigram is compiled".into())),
        }
    }

    pub fn tokenize(&self, text: &str) -> Result<Vec<Token>> {
        // Offsets are mapped back here, since folding first is much quicker than the library's tracking.
        let (mut folded, mut origins) = (String::with_capacity(text.len()), Vec::with_capacity(text.len() + 1));
        // A published model learnt from digits and marks as they are, so only its yeh and kaf are folded.
        let is_porsas = self.form().style == Style::Porsa;
        let fold =
            |c| if is_porsas { fold::letter(c) } else { fold::letter(c).filter(|c| c.is_alphabetic()).or(Some(c)) };
        for (at, letter) in text.char_indices().filter_map(|(at, c)| Some((at, fold(c)?))) {
            folded.push(letter);
            origins.resize(folded.len(), at);
        }
        origins.push(text.len());
        let encoding = without_panic(|| self.encode(&folded)).map_err(Error::Tokenizer)?;
        let offsets = encoding.get_offsets();
        let tokens = encoding.get_ids().iter().zip(offsets).enumerate().map(|(index, (&id, &(start, end)))| {
            // A lone word marker has the offsets of the letter after it.
            let is_marker = offsets.get(index + 1).is_some_and(|next| next.0 == start);
            let range = origins[start]..origins[end];
            let is_edge = |at| !is_porsas || !is_marker && span::is_word_edge(text, at);
            Token { id, may_start: is_edge(range.start), may_end: is_edge(range.end), range }
        });
        Ok(tokens.collect())
    }

    fn encode(&self, text: &str) -> tokenizers::Result<tokenizers::Encoding> {
        let mut normalized = NormalizedString::from(text);
        self.rules.normalizer.as_ref().map_or(Ok(()), |normalizer| normalizer.normalize(&mut normalized))?;
        let mut words = PreTokenizedString::from(normalized);
        self.rules.pre_tokenizer.pre_tokenize(&mut words)?;
        words.tokenize(|word| match &self.vocabulary {
            Vocabulary::Unigram(pieces) => Ok(pieces.split(word.get())),
            Vocabulary::WordPiece(pieces) => pieces.tokenize(word.get()),
        })?;
        words.into_encoding(None, 0, OffsetType::Byte)
    }
}

impl Casing {
    fn normalizer(self) -> NormalizerWrapper {
        BertNormalizer::new(true, true, self.strip_accents, self.do_lower_case.unwrap_or(true)).into()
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
