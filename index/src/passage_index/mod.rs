//! Finds passages with tantivy. It holds no text, and can always be rebuilt from the archive.

mod analyzer;
mod fields;
mod generations;
mod query;
mod snapshot;
mod update;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use generations::Generations;
pub use query::{Filter, Search};
pub use snapshot::Hit;
use snapshot::Snapshot;

use crate::{Archive, Result};

pub struct PassageIndex {
    generations: Generations,
    snapshot: Mutex<Option<Arc<Snapshot>>>,
}

impl PassageIndex {
    /// The index of the archive in `folder`. It is opened when first used.
    pub fn new(folder: &Path) -> Self {
        Self { generations: Generations::new(folder.join("index")), snapshot: Mutex::default() }
    }

    /// Indexes what the archive has gained. `progress` hears how many changes are done, of how many.
    pub fn catch_up(&self, archive: &Archive, progress: &dyn Fn(u64, u64)) -> Result<()> {
        let _lock = self.generations.lock()?;
        self.catch_up_locked(archive, progress)
    }

    /// Builds the index anew beside the live one, and swaps it in.
    pub fn rebuild(&self, archive: &Archive, progress: &dyn Fn(u64, u64)) -> Result<()> {
        let _lock = self.generations.lock()?;
        self.generations.replace(|index| update::index_changes(index, archive, 0, progress))
    }

    pub fn passage_count(&self, archive: &Archive) -> Result<u64> {
        Ok(self.snapshot(archive)?.passage_count())
    }

    /// Best first.
    pub fn search(&self, archive: &Archive, search: &Search) -> Result<Vec<Hit>> {
        self.snapshot(archive)?.search(archive, search)
    }

    fn catch_up_locked(&self, archive: &Archive, progress: &dyn Fn(u64, u64)) -> Result<()> {
        match self.open(archive) {
            Ok(snapshot) if snapshot.sequence == archive.last_sequence()? => Ok(()),
            Ok(snapshot) => update::index_changes(snapshot.index(), archive, snapshot.sequence, progress),
            Err(_) => self.generations.replace(|index| update::index_changes(index, archive, 0, progress)),
        }
    }

    /// The index as of the archive's last change, or as far as another process has yet brought it.
    fn snapshot(&self, archive: &Archive) -> Result<Arc<Snapshot>> {
        let mut held = self.snapshot.lock().unwrap_or_else(PoisonError::into_inner);
        let last = archive.last_sequence()?;
        if let Some(snapshot) = held.as_ref().filter(|snapshot| snapshot.sequence == last) {
            return Ok(snapshot.clone());
        }
        let found = self.open(archive);
        let lock = match &found {
            Ok(snapshot) if snapshot.sequence >= last => None,
            Ok(_) => self.generations.try_lock()?,
            Err(_) => Some(self.generations.lock()?),
        };
        let snapshot = match lock {
            Some(_lock) => self.catch_up_locked(archive, &|_, _| {}).and_then(|()| self.open(archive))?,
            None => found?,
        };
        Ok(held.insert(Arc::new(snapshot)).clone())
    }

    fn open(&self, archive: &Archive) -> Result<Snapshot> {
        Snapshot::new(self.generations.open()?, archive)
    }
}
