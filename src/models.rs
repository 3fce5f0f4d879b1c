//! Which models rerank and read: one that does both, or one for each half.

use std::path::{Path, PathBuf};

use porsa_index::Ranker;
use porsa_models::{ADAPTER_FILE, CALIBRATION_FILE, Model, ModelFiles, Published, Role, Runtime, cache_folder};
use sha2::{Digest, Sha256};

use crate::answering::{Answerer, Calibration};
use crate::{Error, Options, Result, classifying};

pub(crate) struct Models {
    reader: Model,
    /// `None` if the reader does both.
    reranker: Option<Model>,
    pub calibration: Calibration,
    /// `None` for the shipped model, whose calibration is built in.
    pub calibration_path: Option<PathBuf>,
}

enum Half {
    Own(ModelFiles),
    Published(Published),
}

impl Models {
    pub fn load(options: &Options, runtime: &Runtime) -> Result<Self> {
        let open = |name: &Option<String>| match name {
            Some(name) if Path::new(name).join(ADAPTER_FILE).exists() => {
                Ok(Half::Own(ModelFiles::open(Some(Path::new(name)))?))
            }
            Some(name) => Ok(Half::Published(Published::open(name)?)),
            None => own_files(options).map(Half::Own),
        };
        let reader = open(&options.reader)?;
        let own = match &reader {
            Half::Own(files) => Calibration::parse(files.calibration(), files.digest())?,
            Half::Published(_) => Calibration::default(),
        };
        if options.reader.is_none() && options.reranker.is_none() {
            let calibration_path = options.model.as_ref().map(|folder| folder.join(CALIBRATION_FILE));
            return Ok(Self {
                reader: reader.load(Role::Reader, runtime)?,
                reranker: None,
                calibration: own,
                calibration_path,
            });
        }
        // A pair has no folder of its own, and a published model's may be read-only.
        let reranker = open(&options.reranker)?;
        let pair = format!("{:.24x}", Sha256::digest(format!("{} {}", reranker.digest(), reader.digest())));
        let path = cache_folder().join(format!("calibration-{pair}.json"));
        let mut calibration = Calibration::parse(std::fs::read_to_string(&path).ok().as_deref(), &pair)?;
        calibration.read = calibration.read.or(own.read);
        Ok(Self {
            reader: reader.load(Role::Reader, runtime)?,
            reranker: Some(reranker.load(Role::Reranker, runtime)?),
            calibration,
            calibration_path: Some(path),
        })
    }

    pub fn answerer(&self) -> Answerer<'_> {
        Answerer { model: &self.reader, reranker: self.reranker.as_ref(), calibration: &self.calibration }
    }
}

/// The model of `--model`, or the shipped one.
pub(crate) fn own_files(options: &Options) -> Result<ModelFiles> {
    let folder = options.model.as_deref();
    let has = |name: &str| folder.is_some_and(|folder| folder.join(name).exists());
    match folder {
        _ if has(ADAPTER_FILE) => Ok(ModelFiles::open(folder)?),
        // A folder may replace only the ranker or the classifier.
        _ if has(Ranker::FILE) || has(classifying::FILE) => Ok(ModelFiles::open(None)?),
        Some(folder) if has("config.json") => {
            Err(Error::file(folder, "it is a published model; name it with --reader or --reranker"))
        }
        _ => Ok(ModelFiles::open(folder)?),
    }
}

impl Half {
    fn digest(&self) -> &str {
        match self {
            Self::Own(files) => files.digest(),
            Self::Published(published) => published.digest(),
        }
    }

    fn load(&self, role: Role, runtime: &Runtime) -> Result<Model> {
        Ok(match self {
            Self::Own(files) => files.load(runtime),
            Self::Published(published) => published.load(role, runtime),
        }?)
    }
}
