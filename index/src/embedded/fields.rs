use std::sync::LazyLock;

use tantivy::schema::{FAST, Field, IndexRecordOption, STRING, Schema, TextFieldIndexing, TextOptions};

pub const FIRST_DAY: &str = "first_day";
pub const LAST_DAY: &str = "last_day";
pub const SEQUENCE: &str = "sequence";
pub const START: &str = "start";
pub const END: &str = "end";

pub static FIELDS: LazyLock<Fields> = LazyLock::new(Fields::new);

/// A document is one passage.
pub struct Fields {
    pub schema: Schema,
    /// The terms of the heading and of the passage.
    pub terms: Field,
    pub publisher: Field,
    /// The days that the article's date covers; absent if it has none.
    pub first_day: Field,
    pub last_day: Field,
    /// On an article's first passage only, so that its terms count articles.
    pub shelf: Field,
    /// The article's [key](crate::archive::key_of).
    pub article: Field,
    /// The revision, and the passage's bytes in its body.
    pub sequence: Field,
    pub start: Field,
    pub end: Field,
}

impl Fields {
    fn new() -> Self {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let mut schema = Schema::builder();
        Self {
            terms: schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing)),
            publisher: schema.add_text_field("publisher", STRING),
            first_day: schema.add_i64_field(FIRST_DAY, FAST),
            last_day: schema.add_i64_field(LAST_DAY, FAST),
            shelf: schema.add_text_field("shelf", STRING),
            article: schema.add_text_field("article", STRING),
            sequence: schema.add_u64_field(SEQUENCE, FAST),
            start: schema.add_u64_field(START, FAST),
            end: schema.add_u64_field(END, FAST),
            schema: schema.build(),
        }
    }
}
