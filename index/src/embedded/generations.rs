use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tantivy::Index;
use tantivy::directory::MmapDirectory;

use super::directory::MaybeReadOnly;
use super::fields::FIELDS;
use crate::{Error, Result};

/// Names the live generation.
const POINTER: &str = "current";
const PREFIX: &str = "generation-";
pub const COMMIT_FILE: &str = "meta.json";

/// Each build of the index has its own folder, and one file says which is live.
pub struct Generations {
    folder: PathBuf,
}

/// Tells one commit of one generation from any other.
#[derive(PartialEq)]
pub struct Stamp {
    pub folder: PathBuf,
    commit: Vec<u8>,
}

/// A generation that is not live yet.
pub struct Draft {
    pub index: Index,
    number: u64,
}

impl Generations {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn stamp(&self) -> Result<Stamp> {
        let stamp = || {
            let folder = self.path(self.live()?);
            Ok(Stamp { commit: fs::read(folder.join(COMMIT_FILE))?, folder })
        };
        stamp().map_err(Error::file(&self.folder))
    }

    /// One process at a time may have a draft.
    pub fn draft(&self) -> Result<Draft> {
        let live = self.live().unwrap_or(0);
        let number = live.wrapping_add(1);
        self.remove_all_but(live)
            .and_then(|()| fs::create_dir(self.path(number)))
            .map_err(Error::file(&self.folder))?;
        Ok(Draft { index: Index::create_in_dir(self.path(number), FIELDS.schema.clone())?, number })
    }

    pub fn make_live(&self, draft: Draft) -> Result<()> {
        let (partial, pointer) = (self.folder.join("current.partial"), self.folder.join(POINTER));
        let point = || {
            let mut file = File::create(&partial)?;
            file.write_all(draft.number.to_string().as_bytes())?;
            file.sync_all()?;
            fs::rename(&partial, &pointer)
        };
        point().map_err(Error::file(&pointer))
    }

    /// A failed build may have filled the disk. On Windows a reader can keep an old generation
    /// from going, and the next build removes it.
    pub fn remove_unused(&self) {
        self.remove_all_but(self.live().unwrap_or(0)).ok();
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

impl Stamp {
    pub fn open(&self) -> Result<Index> {
        let directory = MmapDirectory::open(&self.folder).map_err(tantivy::TantivyError::from)?;
        Ok(Index::open(MaybeReadOnly(directory))?)
    }
}
