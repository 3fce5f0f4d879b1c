//! Model files: downloading, checking, preparing and exporting them.

mod base;
mod download;
mod hub;
mod model_files;
mod prepared;
mod published;
#[cfg(test)]
pub mod reference;
mod tensor_file;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use model_files::{ADAPTER_FILE, CALIBRATION_FILE, ModelFiles};
pub use published::{Published, Role};
pub use tensor_file::{TensorFile, TensorWriter};

use crate::{Error, Result};

/// Writes a file so that a crash leaves either all of it or what was there before.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let write = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, path)
    };
    write().map_err(Error::file(path))
}

/// Where porsa keeps what it has worked out from model files.
pub fn cache_folder() -> PathBuf {
    setting("PORSA_CACHE").map_or_else(|| dirs::cache_dir().unwrap_or_default().join("porsa"), PathBuf::from)
}

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Makes `folder`, and waits until no other process holds its lock.
fn lock_folder(folder: &Path) -> Result<File> {
    let lock = || -> io::Result<File> {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join(".lock"))?;
        file.lock()?;
        Ok(file)
    };
    lock().map_err(Error::file(folder))
}
