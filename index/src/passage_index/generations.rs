use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use tantivy::Index;

use super::fields::FIELDS;
use crate::{Error, Result};

/// Names the live generation.
const POINTER: &str = "current";
const PREFIX: &str = "generation-";

/// Each build of the index has its own folder, and one file says which is live.
pub struct Generations {
    folder: PathBuf,
}

impl Generations {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn open(&self) -> Result<Index> {
        Ok(Index::open_in_dir(self.path(self.live().map_err(Error::file(&self.folder))?))?)
    }

    /// Makes live a new generation that `build` fills. The caller holds the lock.
    pub fn replace(&self, build: impl FnOnce(&Index) -> Result<()>) -> Result<()> {
        let live = self.live().unwrap_or(0);
        let next = live.wrapping_add(1);
        self.remove_all_but(live).and_then(|()| fs::create_dir(self.path(next))).map_err(Error::file(&self.folder))?;
        build(&Index::create_in_dir(self.path(next), FIELDS.schema.clone())?)?;
        let (partial, pointer) = (self.folder.join("current.partial"), self.folder.join(POINTER));
        fs::write(&partial, next.to_string())
            .and_then(|()| fs::rename(&partial, &pointer))
            .map_err(Error::file(&pointer))?;
        // On Windows a reader can keep the old generation from going; the next build removes it.
        self.remove_all_but(next).ok();
        Ok(())
    }

    /// tantivy allows one writer, so writers take turns.
    pub fn lock(&self) -> Result<File> {
        let file = self.lock_file()?;
        file.lock().map_err(Error::file(&self.folder))?;
        Ok(file)
    }

    pub fn try_lock(&self) -> Result<Option<File>> {
        let file = self.lock_file()?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::file(&self.folder)(cause)),
        }
    }

    fn lock_file(&self) -> Result<File> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| File::create(self.folder.join("lock")))
            .map_err(Error::file(&self.folder))
    }

    fn live(&self) -> io::Result<u64> {
        fs::read_to_string(self.folder.join(POINTER))?.parse().map_err(io::Error::other)
    }

    fn path(&self, generation: u64) -> PathBuf {
        self.folder.join(format!("{PREFIX}{generation}"))
    }

    fn remove_all_but(&self, kept: u64) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.path() != self.path(kept) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }
}
