use porsa_text::terms;
use tantivy::tokenizer::{Tokenizer, WhitespaceTokenizer};

pub const NAME: &str = "persian";

/// porsa's [terms](porsa_text::terms) as a tantivy tokenizer. Its offsets are not the text's, and are not stored.
#[derive(Clone, Default)]
pub struct PersianAnalyzer {
    terms: String,
    splitter: WhitespaceTokenizer,
}

impl Tokenizer for PersianAnalyzer {
    type TokenStream<'a> = <WhitespaceTokenizer as Tokenizer>::TokenStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Self::TokenStream<'a> {
        self.terms = terms::of_text(text);
        self.splitter.token_stream(&self.terms)
    }
}
