use std::ops::Bound::{Excluded, Included, Unbounded};

use tantivy::Term;
use tantivy::query::{BooleanQuery, BoostQuery, ConstScoreQuery, Occur, PhraseQuery, Query, RangeQuery, TermQuery};
use tantivy::schema::{Field, IndexRecordOption};

use super::fields::FIELDS;
use crate::{Filter, Request};

/// What scores a passage. tantivy skips hopeless passages only in such a plain union of terms.
pub fn scoring(request: &Request) -> BooleanQuery {
    let boosted = |(text, factor): &(String, f32)| Box::new(BoostQuery::new(term(FIELDS.terms, text), *factor)) as _;
    BooleanQuery::union(request.terms.iter().map(boosted).collect())
}

pub fn whole(request: &Request) -> BooleanQuery {
    let mut conditions = conditions(request.filter);
    conditions.extend(request.phrases.iter().map(|words| (Occur::Must, phrase(words))));
    if conditions.is_empty() {
        return scoring(request);
    }
    let conditions =
        conditions.into_iter().map(|(occur, query)| (occur, Box::new(ConstScoreQuery::new(query, 0.0)) as _));
    BooleanQuery::new(conditions.chain([(Occur::Must, Box::new(scoring(request)) as _)]).collect())
}

fn phrase(words: &[String]) -> Box<dyn Query> {
    match words {
        [word] => term(FIELDS.terms, word),
        _ => Box::new(PhraseQuery::new(words.iter().map(|word| Term::from_field_text(FIELDS.terms, word)).collect())),
    }
}

fn conditions(filter: &Filter) -> Vec<(Occur, Box<dyn Query>)> {
    let range = |lower, upper| Box::new(RangeQuery::new(lower, upper)) as Box<dyn Query>;
    let day = Term::from_field_i64;
    let from = filter.first_day().map(|first| range(Included(day(FIELDS.first_day, first)), Unbounded));
    let to = filter.last_day().map(|last| range(Unbounded, Included(day(FIELDS.last_day, last))));
    let later = filter.today().map(|today| range(Excluded(day(FIELDS.first_day, today)), Unbounded));
    let sources = filter.publishers().map(|names| {
        Box::new(BooleanQuery::union(names.iter().map(|name| term(FIELDS.publisher, name)).collect())) as _
    });
    let required = [from, to, sources].into_iter().flatten().map(|query| (Occur::Must, query));
    required.chain(later.map(|query| (Occur::MustNot, query))).collect()
}

fn term(field: Field, text: &str) -> Box<dyn Query> {
    Box::new(TermQuery::new(Term::from_field_text(field, text), IndexRecordOption::WithFreqs))
}
