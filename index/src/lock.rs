//! Locks between processes. Each lasts until its file is dropped or its process ends.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use crate::{Error, Result};

pub fn exclusive(folder: &Path, name: &str) -> Result<File> {
    let file = open(folder, name)?;
    file.lock().map_err(Error::file(folder))?;
    Ok(file)
}

pub fn shared(folder: &Path, name: &str) -> Result<File> {
    let file = open(folder, name)?;
    file.lock_shared().map_err(Error::file(folder))?;
    Ok(file)
}

/// `None` if someone holds it.
pub fn if_free(folder: &Path, name: &str) -> Result<Option<File>> {
    let file = open(folder, name)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(Error::file(folder)(cause)),
    }
}

fn open(folder: &Path, name: &str) -> Result<File> {
    fs::create_dir_all(folder).and_then(|()| File::create(folder.join(name))).map_err(Error::file(folder))
}
