use porsa_text::terms;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tantivy::indexer::UserOperation;
use tantivy::{Index, IndexWriter, TantivyDocument, Term, doc};

use super::fields::FIELDS;
use crate::archive::Change;
use crate::passages::Analysed;
use crate::{Archive, Progress, Result};

const BATCH_BYTES: usize = 2 << 20;
const MEMORY_PER_THREAD: usize = 96 << 20;
const MOST_THREADS: usize = 4;

/// What each commit says of itself, so that after a crash or an upgrade the index knows what to redo.
#[derive(Deserialize, PartialEq, Serialize)]
pub struct Payload {
    archive: String,
    analyzer: u32,
    pub sequence: u64,
}

impl Payload {
    pub fn new(archive: &Archive, sequence: u64) -> Result<Self> {
        Ok(Self { archive: archive.identity()?, analyzer: terms::VERSION, sequence })
    }

    pub fn of(index: &Index) -> Result<Option<Self>> {
        Ok(index.load_metas()?.payload.and_then(|json| serde_json::from_str(&json).ok()))
    }
}

/// Indexes what has changed since the last commit, in one commit.
pub fn index_changes(index: &Index, archive: &Archive, progress: Progress) -> Result<()> {
    let (committed, goal) = (Payload::of(index)?.map(|payload| payload.sequence), archive.last_sequence()?);
    if committed == Some(goal) {
        return Ok(());
    }
    let (since, threads) = (committed.unwrap_or(0), rayon::current_num_threads().min(MOST_THREADS));
    let mut writer: IndexWriter = index.writer_with_num_threads(threads, threads * MEMORY_PER_THREAD)?;
    // A killed commit leaves files whose names this one would want.
    writer.garbage_collect_files().wait()?;
    let fed = archive.changes(since, goal, BATCH_BYTES).try_for_each(|batch| {
        let batch = batch?;
        let operations = batch.par_iter().map(|change| operations(change, since > 0));
        for operations in operations.collect::<Vec<_>>() {
            writer.run(operations)?;
        }
        batch.last().inspect(|last| progress(last.sequence - since, goal - since));
        Ok(())
    });
    // If a worker failed, only this tells why.
    let mut commit = writer.prepare_commit()?;
    (fed as Result<()>)?;
    commit.set_payload(&serde_json::json!(Payload::new(archive, goal)?).to_string());
    commit.commit()?;
    Ok(writer.wait_merging_threads()?)
}

fn operations(change: &Change, may_be_indexed: bool) -> Vec<UserOperation> {
    let key = change.key();
    let delete = may_be_indexed && !change.is_first;
    let mut operations =
        Vec::from_iter(delete.then(|| UserOperation::Delete(Term::from_field_text(FIELDS.article, &key))));
    let Some(analysed) = change.article.as_ref().map(Analysed::of) else { return operations };
    for (place, (range, terms)) in analysed.passages.iter().enumerate() {
        let mut document: TantivyDocument = doc!(
            FIELDS.article => key.as_str(),
            FIELDS.sequence => change.sequence,
            FIELDS.start => range.start as u64,
            FIELDS.end => range.end as u64,
        );
        // As two values, so that no phrase runs from the heading into the text.
        document.add_text(FIELDS.terms, &analysed.heading_terms);
        document.add_text(FIELDS.terms, terms);
        if place == 0 {
            document.add_text(FIELDS.shelf, &analysed.shelf);
        }
        if let Some(publisher) = &analysed.publisher {
            document.add_text(FIELDS.publisher, publisher);
        }
        if let Some(days) = &analysed.days {
            document.add_i64(FIELDS.first_day, *days.start());
            document.add_i64(FIELDS.last_day, *days.end());
        }
        operations.push(UserOperation::Add(document));
    }
    operations
}
