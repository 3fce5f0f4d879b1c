//! Model files: downloading, checking, preparing and exporting them.

mod base;
mod download;
mod model_files;
mod prepared;
mod tensor_file;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

pub use model_files::{ADAPTER_FILE, CALIBRATION_FILE, ModelFiles};
pub use tensor_file::{TensorFile, TensorWriter};

use crate::{Error, Result};

/// Writes a file so that a crash leaves either all of it or what was there before.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension("partial");
    let write = || -> io::Result<()> {
        let mut file = File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, path)
    };
    write().map_err(Error::file(path))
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
