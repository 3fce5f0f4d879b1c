use std::ops::Bound::{Excluded, Included, Unbounded};

use porsa_text::{Date, publisher, terms};
use tantivy::Term;
use tantivy::query::{BooleanQuery, ConstScoreQuery, Occur, PhraseQuery, Query, RangeQuery, TermQuery};
use tantivy::schema::{Field, IndexRecordOption};

use super::fields::FIELDS;

const QUOTES: [char; 5] = ['"', '«', '»', '“', '”'];

pub struct Search<'a> {
    pub text: &'a str,
    /// Whether words in quotes must stand together in a hit. In a question they only mark a name.
    pub has_phrases: bool,
    pub filter: &'a Filter,
    pub limit: usize,
}

/// Which articles may be used.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// With `from` or `to`, an article's date must lie wholly within them, so undated ones are left out.
    pub from: Option<Date>,
    pub to: Option<Date>,
    /// Articles dated later are left out, and undated ones stay.
    pub today: Option<Date>,
    /// Publishers, by any of their names. None means all.
    pub sources: Vec<String>,
}

impl Search<'_> {
    pub(super) fn query(&self) -> BooleanQuery {
        let scored =
            BooleanQuery::union(terms::of_question(self.text).iter().map(|word| term(FIELDS.terms, word)).collect());
        let mut conditions = self.filter.conditions();
        conditions.extend(self.phrases().map(|phrase| (Occur::Must, phrase)));
        // tantivy skips hopeless passages only in a plain union of terms.
        if conditions.is_empty() {
            return scored;
        }
        let conditions =
            conditions.into_iter().map(|(occur, query)| (occur, Box::new(ConstScoreQuery::new(query, 0.0)) as _));
        BooleanQuery::new(conditions.chain([(Occur::Must, Box::new(scored) as _)]).collect())
    }

    fn phrases(&self) -> impl Iterator<Item = Box<dyn Query>> {
        let closed = if self.has_phrases { self.text.matches(QUOTES).count() / 2 } else { 0 };
        self.text.split(QUOTES).skip(1).step_by(2).take(closed).filter_map(|quoted| {
            match terms::of_text(quoted).split_whitespace().collect::<Vec<_>>()[..] {
                [] => None,
                [word] => Some(term(FIELDS.terms, word)),
                ref words => Some(Box::new(PhraseQuery::new(
                    words.iter().map(|word| Term::from_field_text(FIELDS.terms, word)).collect(),
                ))),
            }
        })
    }
}

impl Filter {
    fn conditions(&self) -> Vec<(Occur, Box<dyn Query>)> {
        let range = |lower, upper| Box::new(RangeQuery::new(lower, upper)) as Box<dyn Query>;
        let day = Term::from_field_i64;
        let from = self.from.map(|from| range(Included(day(FIELDS.first_day, *from.days().start())), Unbounded));
        let to = self.to.map(|to| range(Unbounded, Included(day(FIELDS.last_day, *to.days().end()))));
        let later = self.today.map(|today| range(Excluded(day(FIELDS.first_day, *today.days().end())), Unbounded));
        let publishers =
            self.sources.iter().filter_map(|source| publisher(source)).map(|name| term(FIELDS.publisher, &name));
        let sources = (!self.sources.is_empty()).then(|| Box::new(BooleanQuery::union(publishers.collect())) as _);
        let required = [from, to, sources].into_iter().flatten().map(|query| (Occur::Must, query));
        required.chain(later.map(|query| (Occur::MustNot, query))).collect()
    }
}

fn term(field: Field, text: &str) -> Box<dyn Query> {
    Box::new(TermQuery::new(Term::from_field_text(field, text), IndexRecordOption::WithFreqs))
}
