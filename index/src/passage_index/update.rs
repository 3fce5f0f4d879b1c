use porsa_text::{cut_passages, publisher, terms};
use serde::{Deserialize, Serialize};
use tantivy::indexer::UserOperation;
use tantivy::{Index, IndexWriter, TantivyDocument, Term, doc};

use super::analyzer::{self, PersianAnalyzer};
use super::fields::FIELDS;
use crate::archive::Entry;
use crate::{Archive, Result};

const BATCH_BYTES: usize = 2 << 20;
const MEMORY_PER_THREAD: usize = 64 << 20;
const MOST_THREADS: usize = 8;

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
}

/// Indexes the articles that changed after the sequence number `since`, in one commit.
pub fn index_changes(index: &Index, archive: &Archive, since: u64, progress: &dyn Fn(u64, u64)) -> Result<()> {
    index.tokenizers().register(analyzer::NAME, PersianAnalyzer::default());
    let threads = rayon::current_num_threads().min(MOST_THREADS);
    let mut writer: IndexWriter = index.writer_with_num_threads(threads, threads * MEMORY_PER_THREAD)?;
    // A killed commit leaves files whose names this one would want.
    writer.garbage_collect_files().wait()?;
    let (mut done, goal) = (since, archive.last_sequence()?);
    while done < goal {
        let entries = archive.changed_after(done, BATCH_BYTES)?;
        done = entries.last().map_or(goal, |entry| entry.sequence);
        for entry in &entries {
            // An article that changes during this run comes twice, even to a new index.
            let may_be_indexed = since > 0 || entry.sequence > goal;
            let delete =
                may_be_indexed.then(|| UserOperation::Delete(Term::from_field_u64(FIELDS.article, entry.number)));
            writer.run(delete.into_iter().chain(documents(entry).map(UserOperation::Add)).collect::<Vec<_>>())?;
        }
        progress(done.min(goal) - since, goal - since);
    }
    let mut commit = writer.prepare_commit()?;
    commit.set_payload(&serde_json::json!(Payload::new(archive, done)?).to_string());
    commit.commit()?;
    Ok(writer.wait_merging_threads()?)
}

fn documents(Entry { number, sequence, article }: &Entry) -> impl Iterator<Item = TantivyDocument> {
    let heading = article.heading();
    let (publisher, days) = (publisher(&article.source), article.published.map(|date| date.days()));
    cut_passages(&article.body).into_iter().map(move |range| {
        let mut document = doc!(
            FIELDS.article => *number,
            FIELDS.sequence => *sequence,
            FIELDS.start => range.start as u64,
            FIELDS.end => range.end as u64,
        );
        // As two values, so that no phrase runs from the heading into the text.
        document.add_text(FIELDS.terms, &heading);
        document.add_text(FIELDS.terms, &article.body[range]);
        if let Some(publisher) = &publisher {
            document.add_text(FIELDS.publisher, publisher);
        }
        if let Some(days) = &days {
            document.add_i64(FIELDS.first_day, *days.start());
            document.add_i64(FIELDS.last_day, *days.end());
        }
        document
    })
}
