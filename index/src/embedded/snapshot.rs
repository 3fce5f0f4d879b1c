use std::collections::HashMap;
use std::fs;
use std::path::Path;

use porsa_text::Period;
use rayon::prelude::*;
use tantivy::collector::{Collector, TopDocs};
use tantivy::query::{EnableScoring, Query};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocAddress, Index, ReloadPolicy, Searcher, TantivyError, Term};

use super::fields::{END, FIELDS, SEQUENCE, START};
use super::generations::{COMMIT_FILE, Stamp};
use super::periods::best_of_each;
use super::query;
use super::update::Payload;
use crate::passages::{self, Place, TIES};
use crate::{Archive, Counts, Filter, Hit, Request, Result, Tally};

/// One commit of the index, open for searching.
pub struct Snapshot {
    searcher: Searcher,
    pub stamp: Stamp,
    /// The archive's last change that it holds.
    pub sequence: u64,
}

impl Snapshot {
    /// Fails unless this version of porsa built the index from this archive, and it looks whole.
    pub fn open(stamp: Stamp, archive: &Archive) -> Result<Self> {
        let index = stamp.open()?;
        let payload = Payload::of(&index)?.ok_or_else(mismatch)?;
        let sequence = payload.sequence;
        if payload != Payload::new(archive, sequence)?
            || sequence > archive.last_sequence()?
            || index.schema() != FIELDS.schema
            || has_changed_file(&index, &stamp.folder)?
        {
            return Err(mismatch());
        }
        let reader: tantivy::IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { searcher: reader.searcher(), stamp, sequence })
    }

    pub fn index(&self) -> &Index {
        self.searcher.index()
    }

    pub fn count(&self, terms: &[String]) -> Result<Counts> {
        let with_term = terms.iter().map(|term| self.searcher.doc_freq(&Term::from_field_text(FIELDS.terms, term)));
        Ok(Counts { passages: self.searcher.num_docs(), with_term: with_term.collect::<tantivy::Result<_>>()? })
    }

    pub fn find(&self, archive: &Archive, request: &Request) -> Result<Vec<Hit>> {
        let weight = query::whole(request).weight(EnableScoring::enabled_from_searcher(&self.searcher))?;
        let top = TopDocs::with_limit(request.limit.saturating_add(TIES)).order_by_score();
        let segments = self.searcher.segment_readers().par_iter().enumerate();
        let fruits = segments.map(|(number, segment)| top.collect_segment(&*weight, number as u32, segment));
        self.hits(archive, top.merge_fruits(fruits.collect::<tantivy::Result<_>>()?)?, request.limit)
    }

    pub fn find_in_each(&self, archive: &Archive, request: &Request, periods: &[Period]) -> Result<Vec<Vec<Hit>>> {
        let filter = &Filter { from: None, to: None, ..request.filter.clone() };
        let query = query::whole(&Request { filter, ..request.clone() });
        let (weight, limit) =
            (query.weight(EnableScoring::enabled_from_searcher(&self.searcher))?, request.limit + TIES);
        let segments = self.searcher.segment_readers().par_iter();
        let segments = segments.map(|segment| best_of_each(&*weight, segment, periods, limit));
        let segments = segments.collect::<tantivy::Result<Vec<_>>>()?;
        let of_period = |period: usize| {
            let mut found = Vec::new();
            for (number, best) in (0..).zip(&segments) {
                found.extend(best[period].iter().map(|(score, passage)| (*score, DocAddress::new(number, *passage))));
            }
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            found.truncate(limit);
            self.hits(archive, found, request.limit)
        };
        (0..periods.len()).into_par_iter().map(of_period).collect()
    }

    pub fn tallies(&self) -> Result<Vec<Tally>> {
        let mut shelves = HashMap::<String, u64>::new();
        for segment in self.searcher.segment_readers() {
            let index = segment.inverted_index(FIELDS.shelf)?;
            let mut terms = index.terms().stream().map_err(TantivyError::from)?;
            while let Some((shelf, place)) = terms.next() {
                let count = match segment.alive_bitset() {
                    None => place.doc_freq,
                    Some(alive) => index
                        .read_postings_from_terminfo(place, IndexRecordOption::Basic)
                        .map(|mut postings| tantivy::DocSet::count(&mut postings, alive))
                        .map_err(TantivyError::from)?,
                };
                *shelves.entry(String::from_utf8_lossy(shelf).into()).or_default() += u64::from(count);
            }
        }
        Ok(passages::tallies(shelves.into_iter().filter(|(_, count)| *count > 0)))
    }

    fn hits(&self, archive: &Archive, found: Vec<(f32, DocAddress)>, limit: usize) -> Result<Vec<Hit>> {
        let mut places = self.places(found)?;
        passages::keep_best(&mut places, limit);
        let articles = archive.articles_at(places.iter().map(|place| place.sequence))?;
        Ok(passages::hits(places, &articles))
    }

    fn places(&self, mut found: Vec<(f32, DocAddress)>) -> Result<Vec<Place>> {
        found.sort_by_key(|(_, address)| *address);
        let mut places = Vec::new();
        for in_segment in found.chunk_by(|a, b| a.1.segment_ord == b.1.segment_ord) {
            let columns = self.searcher.segment_reader(in_segment[0].1.segment_ord).fast_fields();
            let columns = [columns.u64(SEQUENCE)?, columns.u64(START)?, columns.u64(END)?];
            for (score, address) in in_segment {
                let value = |column: usize| columns[column].first(address.doc_id).ok_or_else(mismatch);
                places.push(Place {
                    score: *score,
                    sequence: value(0)?,
                    range: value(1)? as usize..value(2)? as usize,
                });
            }
        }
        Ok(places)
    }
}

/// No file is written after the commit that names it, so only one that seems to be is checked.
fn has_changed_file(index: &Index, folder: &Path) -> Result<bool> {
    let written = |file: &Path| fs::metadata(folder.join(file)).and_then(|file| file.modified()).ok();
    let committed = written(Path::new(COMMIT_FILE));
    let files = index.load_metas()?.list_segment_files().into_iter();
    let mut later = files.filter(|file| written(file).is_some_and(|written| Some(written) >= committed));
    Ok(later.any(|file| !index.directory().validate_checksum(&file).unwrap_or(false)))
}

fn mismatch() -> crate::Error {
    TantivyError::InvalidArgument("it does not match the archive".into()).into()
}
