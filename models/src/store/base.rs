//! The published checkpoint that porsa's adapters are trained on.

use std::fs;
use std::path::{Path, PathBuf};

use super::download::PinnedFile;
use super::{TensorFile, hub};
use crate::encoder::{Config, Heads, Layout, Weights};
use crate::reading::{Style, Tokenizer};
use crate::{Error, Result};

const REPOSITORY: &str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1";
const REVISION: &str = "1427fd652930e4ba29e8149678df786c240d8825";
const CONFIG: PinnedFile = PinnedFile {
    name: "config.json",
    size: 891,
    sha256: Some("cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77"),
};
const TOKENIZER: PinnedFile = PinnedFile {
    name: "tokenizer.json",
    size: 17_082_660,
    sha256: Some("62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626"),
};
const CHECKPOINT: PinnedFile = PinnedFile {
    name: "model.safetensors",
    size: 470_592_698,
    sha256: Some("5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"),
};
const FILES: [PinnedFile; 3] = [CONFIG, TOKENIZER, CHECKPOINT];
/// With this file, a model folder vouches for other weights of the same shapes, such as the rounded
/// ones that the GPU check carries.
const OWN_CHECKSUM: &str = "model.safetensors.sha256";

/// The id of `</s>`.
pub const SEPARATOR: u32 = 2;

pub struct Base {
    folder: PathBuf,
    may_download: bool,
}

impl Base {
    /// The copy in `model_folder` if it has one, else the one in the Hugging Face cache.
    pub fn locate(model_folder: Option<&Path>) -> Self {
        if let Some(folder) = model_folder.filter(|folder| FILES.iter().any(|file| folder.join(file.name).exists())) {
            return Self { folder: folder.to_owned(), may_download: false };
        }
        Self { folder: hub::cache_of(REPOSITORY).join("snapshots").join(REVISION), may_download: true }
    }

    /// Checks every file's checksum, and downloads those that are missing or damaged.
    pub fn make_whole(&self) -> Result<()> {
        let stated = fs::read_to_string(self.folder.join(OWN_CHECKSUM)).unwrap_or_default();
        let checkpoint = PinnedFile { sha256: stated.split_whitespace().next().or(CHECKPOINT.sha256), ..CHECKPOINT };
        for file in [CONFIG, TOKENIZER, checkpoint].iter().filter(|file| !file.is_at(&self.folder.join(file.name))) {
            let path = self.folder.join(file.name);
            if !self.may_download {
                return Err(Error::bad_model(
                    &path,
                    "it is missing, or its checksum is wrong; copy the model folder again",
                ));
            }
            let _lock = super::lock_folder(&self.folder)?;
            if !file.is_at(&path) {
                file.download(&hub::url_of(REPOSITORY, REVISION, file.name), &path)?;
            }
        }
        Ok(())
    }

    /// Changes when a file does, which is much quicker to see than its checksum.
    pub fn stamp(&self) -> String {
        let stamp = |path: PathBuf| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
        format!("{:?}", self.paths().map(stamp))
    }

    pub fn paths(&self) -> [PathBuf; 3] {
        FILES.map(|file| self.folder.join(file.name))
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.folder.join(CHECKPOINT.name)
    }

    pub fn tokenizer_path(&self) -> PathBuf {
        self.folder.join(TOKENIZER.name)
    }

    pub fn layout(&self) -> Result<Layout> {
        let path = self.folder.join(CONFIG.name);
        let config = Config::parse(&fs::read(&path).map_err(Error::file(&path))?);
        Ok(Layout::new(config.map_err(|cause| Error::bad_model(&path, cause))?, Heads { relevance: true, span: false }))
    }

    pub fn weights(&self) -> Result<Weights> {
        Weights::load(TensorFile::open(&self.checkpoint())?, self.layout()?, SEPARATOR)
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        let path = self.tokenizer_path();
        Tokenizer::from_json(&fs::read(&path).map_err(Error::file(&path))?, Style::Porsa, None)
            .map_err(|cause| Error::bad_model(&path, cause))
    }
}
