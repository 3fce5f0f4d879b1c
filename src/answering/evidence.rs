use std::ops::Range;

use porsa_index::Hit;
use porsa_text::{Date, fold, sentence, span, speaker};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Chosen, Fit};

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The article's id.
    pub article: String,
    pub title: String,
    pub url: String,
    pub source: String,
    #[schema(value_type = Option<String>)]
    pub published: Option<Date>,
    pub passage: String,
    /// Where the span is in `passage`, in Unicode code points.
    pub start: usize,
    pub end: usize,
    /// How it stands to the time that the question asks about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// The earliest article with nearly the same passage, which is the evidence before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<String>,
    /// If the passage says «وی» or «او», the earlier sentence that names the speaker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
}

impl Evidence {
    /// The span in `passage` and in each of its copies that has the same words, the earliest first.
    pub(crate) fn with_copies(passage: &Chosen, span: Range<usize>) -> Vec<Self> {
        let quote = &passage.hit.text()[span.clone()];
        let copies = passage.copies.iter().filter_map(|copy| Some(Self::new(copy, find(copy.text(), quote)?, None)));
        let mut all: Vec<_> = [Self::new(&passage.hit, span, passage.fit)].into_iter().chain(copies).collect();
        all.sort_by_key(|evidence| {
            evidence.published.map_or((i64::MAX, None), |date| (*date.days().start(), date.seconds()))
        });
        let original = all[0].article.clone();
        all[1..].iter_mut().for_each(|copy| copy.copy_of = Some(original.clone()));
        all
    }

    /// The sentence that holds the span: what comes before it, the span, and what comes after.
    pub fn sentence(&self) -> [&str; 3] {
        let text = &self.passage;
        let [start, end] =
            [self.start, self.end].map(|chars| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at));
        let sentence = sentence::around(text, start..end);
        [&text[sentence.start..start], &text[start..end], &text[end..sentence.end]]
    }

    fn new(hit: &Hit, span: Range<usize>, fit: Option<Fit>) -> Self {
        let (article, passage) = (&hit.article, hit.text());
        Self {
            article: article.id.clone(),
            title: article.title.clone(),
            url: article.url.clone(),
            source: article.source.clone(),
            published: article.published,
            passage: passage.to_owned(),
            start: passage[..span.start].chars().count(),
            end: passage[..span.end].chars().count(),
            fit,
            copy_of: None,
            context: speaker::antecedent(&article.body, hit.range.start + span.start)
                .map(|range| article.body[range].to_owned()),
        }
    }
}

/// Where `quote` stands in `text` as whole words, in any spelling of its letters and spaces.
pub(super) fn find(text: &str, quote: &str) -> Option<Range<usize>> {
    let letter = |c: char| fold::letter(c).filter(|c| !c.is_whitespace() && *c != fold::ZWNJ);
    let wanted: Vec<_> = quote.chars().filter_map(letter).collect();
    let letters: Vec<_> = text.char_indices().filter_map(|(at, c)| Some((at..at + c.len_utf8(), letter(c)?))).collect();
    let same = letters.windows(wanted.len().max(1)).filter(|window| window.iter().map(|(_, c)| c).eq(&wanted));
    let mut places = same.map(|window| window[0].0.start..window[window.len() - 1].0.end);
    places.find(|place| span::is_word_edge(text, place.start) && span::is_word_edge(text, place.end))
}
