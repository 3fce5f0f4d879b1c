//! Finds passages with tantivy. It holds no text, and can always be rebuilt from the archive.

mod directory;
mod fields;
mod generations;
mod periods;
mod query;
mod snapshot;
mod update;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use generations::Generations;
use porsa_text::Period;
use snapshot::Snapshot;

use crate::{Archive, Census, Counts, Found, History, Index, Progress, Request, Result, lock};

/// tantivy allows one writer, so writers take turns.
const WRITING: &str = "lock";
/// A build has its own lock, so that the live index can be kept up meanwhile.
const BUILDING: &str = "build.lock";

pub struct EmbeddedIndex {
    generations: Generations,
    snapshot: Mutex<Option<Arc<Snapshot>>>,
}

impl EmbeddedIndex {
    /// The index of the archive in `folder`. It is opened when first used.
    pub fn new(folder: &Path) -> Self {
        Self { generations: Generations::new(folder.join("index")), snapshot: Mutex::default() }
    }

    /// The last commit, and whether it lacks changes that nobody is about to index.
    fn snapshot(&self, archive: &Archive) -> Result<(Arc<Snapshot>, bool)> {
        // Another process may replace files between their being named and opened.
        let Ok(snapshot) = self.latest(archive).or_else(|_| self.latest(archive)) else {
            self.catch_up(archive, &|_, _| {})?;
            return Ok((self.latest(archive)?, false));
        };
        if snapshot.sequence >= archive.last_sequence()? {
            return Ok((snapshot, false));
        }
        let caught_up = || -> Result<Arc<Snapshot>> {
            if !archive.is_being_written()?
                && let Some(_lock) = lock::if_free(self.generations.folder(), WRITING)?
            {
                update::index_changes(self.latest(archive)?.index(), archive, &|_, _| {})?;
            }
            self.latest(archive)
        };
        // On a full or read-only disk, what is indexed is still worth searching.
        Ok(caught_up().map_or((snapshot, true), |snapshot| (snapshot, false)))
    }

    fn latest(&self, archive: &Archive) -> Result<Arc<Snapshot>> {
        let mut held = self.snapshot.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = self.generations.stamp()?;
        match held.as_ref().filter(|snapshot| snapshot.stamp == stamp) {
            Some(snapshot) => Ok(snapshot.clone()),
            None => Ok(held.insert(Arc::new(Snapshot::open(stamp, archive)?)).clone()),
        }
    }

    /// The caller holds the lock for building.
    fn build(&self, archive: &Archive, progress: Progress) -> Result<()> {
        let outcome = self.generations.draft().and_then(|draft| {
            update::index_changes(&draft.index, archive, progress)?;
            let _lock = lock::exclusive(self.generations.folder(), WRITING)?;
            update::index_changes(&draft.index, archive, &|_, _| {})?;
            self.generations.make_live(draft)
        });
        self.generations.remove_unused();
        outcome
    }

    /// `None` if there is no index that can be brought up.
    fn update(&self, archive: &Archive, progress: Progress) -> Option<Result<()>> {
        let updated = lock::exclusive(self.generations.folder(), WRITING).map(|_lock| {
            self.latest(archive).ok().map(|snapshot| update::index_changes(snapshot.index(), archive, progress))
        });
        updated.unwrap_or_else(|error| Some(Err(error)))
    }
}

impl Index for EmbeddedIndex {
    fn catch_up(&self, archive: &Archive, progress: Progress) -> Result<()> {
        let last = archive.last_sequence()?;
        if self.latest(archive).is_ok_and(|snapshot| snapshot.sequence >= last) {
            return Ok(());
        }
        self.update(archive, progress).unwrap_or_else(|| {
            let _lock = lock::exclusive(self.generations.folder(), BUILDING)?;
            // Another process may have built it meanwhile.
            self.update(archive, progress).unwrap_or_else(|| self.build(archive, progress))
        })
    }

    fn rebuild(&self, archive: &Archive, progress: Progress) -> Result<()> {
        let _lock = lock::exclusive(self.generations.folder(), BUILDING)?;
        self.build(archive, progress)
    }

    fn is_sound(&self) -> bool {
        let damaged = self.generations.stamp().and_then(|stamp| Ok(stamp.open()?.validate_checksum()?));
        damaged.is_ok_and(|files| files.is_empty())
    }

    fn find(&self, archive: Option<&Archive>, request: &Request) -> Result<Found> {
        let Some(archive) = archive else { return Ok(Found::default()) };
        let (snapshot, is_partial) = self.snapshot(archive)?;
        Ok(Found { hits: snapshot.find(archive, request)?, is_partial })
    }

    fn find_in_each(&self, archive: Option<&Archive>, request: &Request, periods: &[Period]) -> Result<Vec<Found>> {
        let Some(archive) = archive else { return Ok(vec![Found::default(); periods.len()]) };
        let (snapshot, is_partial) = self.snapshot(archive)?;
        Ok(snapshot
            .find_in_each(archive, request, periods)?
            .into_iter()
            .map(|hits| Found { hits, is_partial })
            .collect())
    }

    fn count(&self, archive: Option<&Archive>, terms: &[String]) -> Result<Counts> {
        archive.map_or(Ok(Counts::default()), |archive| self.snapshot(archive)?.0.count(terms))
    }

    fn history(&self, archive: Option<&Archive>, id: &str) -> Result<Option<History>> {
        archive.map_or(Ok(None), |archive| archive.history(id))
    }

    fn undated_count(&self, archive: Option<&Archive>) -> Result<u64> {
        archive.map_or(Ok(0), Archive::undated_count)
    }

    fn census(&self, archive: Option<&Archive>) -> Result<Census> {
        let Some(archive) = archive else { return Ok(Census::default()) };
        let (snapshot, _) = self.snapshot(archive)?;
        Ok(Census {
            passages: snapshot.count(&[])?.passages,
            tallies: snapshot.tallies()?,
            crawls: archive.last_crawls()?,
        })
    }
}
