use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use porsa_text::{Article, Passage};
use tantivy::collector::TopDocs;
use tantivy::{DocAddress, Index, ReloadPolicy, Searcher, TantivyError};

use super::Search;
use super::fields::{END, FIELDS, SEQUENCE, START};
use super::update::Payload;
use crate::{Archive, Result};

/// How many more passages are fetched than asked for, in case they tie with the last.
const TIES: usize = 16;

/// One commit of the index, open for searching.
pub struct Snapshot {
    searcher: Searcher,
    /// The archive's last change that it holds.
    pub sequence: u64,
}

/// A passage that a search found.
#[derive(Clone, Debug)]
pub struct Hit {
    pub article: Arc<Article>,
    /// Bytes of the article's body.
    pub range: Range<usize>,
    pub score: f32,
}

impl Hit {
    pub fn text(&self) -> &str {
        &self.article.body[self.range.clone()]
    }

    pub fn passage(&self) -> Passage {
        Passage { heading: self.article.heading(), text: self.text().to_owned() }
    }
}

impl Snapshot {
    /// Fails unless this version of porsa built `index` from this archive.
    pub fn new(index: Index, archive: &Archive) -> Result<Self> {
        let payload: Payload =
            serde_json::from_str(&index.load_metas()?.payload.unwrap_or_default()).map_err(|_| mismatch())?;
        let sequence = payload.sequence;
        if payload != Payload::new(archive, sequence)?
            || sequence > archive.last_sequence()?
            || index.schema() != FIELDS.schema
        {
            return Err(mismatch());
        }
        let reader: tantivy::IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { searcher: reader.searcher(), sequence })
    }

    pub fn index(&self) -> &Index {
        self.searcher.index()
    }

    pub fn passage_count(&self) -> u64 {
        self.searcher.num_docs()
    }

    pub fn search(&self, archive: &Archive, search: &Search) -> Result<Vec<Hit>> {
        let found = self
            .searcher
            .search(&search.query(), &TopDocs::with_limit(search.limit.saturating_add(TIES)).order_by_score())?;
        let mut places =
            found.into_iter().map(|(score, address)| Ok((score, self.place(address)?))).collect::<Result<Vec<_>>>()?;
        // The order of documents differs from build to build, so ties go to the earlier passage.
        places.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut articles = HashMap::new();
        let hits = places.into_iter().take(search.limit).map(|(score, [sequence, start, end])| {
            let article: Arc<Article> = match articles.entry(sequence) {
                Entry::Occupied(known) => Arc::clone(known.get()),
                Entry::Vacant(unknown) => unknown.insert(Arc::new(archive.article_at(sequence)?)).clone(),
            };
            let range = start as usize..end as usize;
            article.body.get(range.clone()).ok_or_else(mismatch)?;
            Ok(Hit { article, range, score })
        });
        hits.collect()
    }

    fn place(&self, address: DocAddress) -> Result<[u64; 3]> {
        let columns = self.searcher.segment_reader(address.segment_ord).fast_fields();
        let value = |name| columns.u64(name)?.first(address.doc_id).ok_or_else(mismatch);
        Ok([value(SEQUENCE)?, value(START)?, value(END)?])
    }
}

fn mismatch() -> crate::Error {
    TantivyError::InvalidArgument("it does not match the archive".into()).into()
}
