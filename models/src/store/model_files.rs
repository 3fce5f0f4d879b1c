use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::base::Base;
use super::prepared::{self, Prepared};
use super::{TensorFile, cache_folder, lock_folder, write_whole};
use crate::adapter::Adapter;
use crate::encoder::{Encoder, Weights};
use crate::kernels::Int8Kernel;
use crate::runtime::Backend;
use crate::{Error, Model, Result, Runtime};

pub const ADAPTER_FILE: &str = "adapter.safetensors";
pub const CALIBRATION_FILE: &str = "calibration.json";
const CARD_FILE: &str = "README.md";

static SHIPPED_ADAPTER: &[u8] = include_bytes!("../../adapter/adapter.safetensors");
static SHIPPED_CALIBRATION: &str = include_str!("../../adapter/calibration.json");
static SHIPPED_CARD: &str = include_str!("../../adapter/README.md");

/// An adapter, its calibration, and the base checkpoint that it changes.
pub struct ModelFiles {
    pub(crate) base: Base,
    pub(crate) adapter: TensorFile,
    digest: String,
    calibration: Option<String>,
    card: Option<String>,
}

impl ModelFiles {
    /// The model in a folder that `porsa train` or `porsa model export` wrote, or the shipped one.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let (adapter, calibration, card) = match folder {
            Some(folder) if !folder.join(ADAPTER_FILE).exists() => {
                let reason =
                    format!("it has no {ADAPTER_FILE}; `porsa model export` and `porsa train` write model folders");
                return Err(Error::bad_model(folder, reason));
            }
            Some(folder) => {
                let text = |name| read_if_there(&folder.join(name));
                (TensorFile::open(&folder.join(ADAPTER_FILE))?, text(CALIBRATION_FILE)?, text(CARD_FILE)?)
            }
            None => {
                let adapter = TensorFile::from_bytes(Path::new("the shipped adapter"), SHIPPED_ADAPTER)?;
                (adapter, Some(SHIPPED_CALIBRATION.into()), Some(SHIPPED_CARD.into()))
            }
        };
        let digest = format!("{:x}", Sha256::digest(adapter.bytes()));
        Ok(Self { base: Base::locate(folder), adapter, digest, calibration, card })
    }

    /// The adapter's SHA-256.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn calibration(&self) -> Option<&str> {
        self.calibration.as_deref()
    }

    /// Loads the model, after downloading and preparing it if this is its first use.
    pub fn load(&self, runtime: &Runtime) -> Result<Model> {
        if let Ok(model) = self.load_prepared(runtime) {
            return Ok(model);
        }
        let _lock = lock_folder(&cache_folder())?;
        // Another process may have prepared it meanwhile.
        self.load_prepared(runtime).or_else(|_| {
            self.base.make_whole()?;
            prepared::remove_oldest(&cache_folder());
            Prepared::save(&self.prepared_path(), &self.merged()?, &self.base.tokenizer()?)?;
            self.load_prepared(runtime)
        })
    }

    /// Writes a folder that needs no network.
    pub fn export(&self, folder: &Path) -> Result<()> {
        self.base.make_whole()?;
        fs::create_dir_all(folder).map_err(Error::file(folder))?;
        for path in self.base.paths() {
            let name = path.file_name().unwrap_or_default();
            write_whole(&folder.join(name), &fs::read(&path).map_err(Error::file(&path))?)?;
        }
        // A README that is there may be the user's own.
        let card = self.card.as_ref().filter(|_| !folder.join(CARD_FILE).exists());
        for (name, text) in [(CALIBRATION_FILE, self.calibration.as_ref()), (CARD_FILE, card)] {
            text.map_or(Ok(()), |text| write_whole(&folder.join(name), text.as_bytes()))?;
        }
        write_whole(&folder.join(ADAPTER_FILE), self.adapter.bytes())
    }

    /// Writes to `folder` an adapter that lies `share` of the way from this one to `later`, which
    /// must have been trained from it.
    pub fn blend(&self, later: &Self, share: f32, folder: &Path) -> Result<()> {
        let path = folder.join(ADAPTER_FILE);
        if path.exists() {
            return Err(Error::Training(format!("{} already holds a model; name another folder", folder.display())));
        }
        self.base.make_whole()?;
        let layout = self.base.layout()?;
        let (mut blended, goal) = (Adapter::load(&self.adapter, &layout)?, Adapter::load(&later.adapter, &layout)?);
        if blended.values.len() != goal.values.len() {
            return Err(Error::bad_model(later.adapter.path(), "its rank is not that of the earlier adapter"));
        }
        blended
            .values
            .iter_mut()
            .zip(goal.values)
            .for_each(|(value, goal)| *value = *value * (1.0 - share) + goal * share);
        fs::create_dir_all(folder).map_err(Error::file(folder))?;
        blended.save(&path)
    }

    fn load_prepared(&self, runtime: &Runtime) -> Result<Model> {
        let prepared = Prepared::open(&self.prepared_path())?;
        let encoder: Box<dyn Encoder> = match runtime.0 {
            Backend::Kernels(Some(kernel)) => Box::new(prepared.weights(&self.base, kernel)?),
            _ => runtime.encoder(&self.merged()?)?,
        };
        Ok(Model::new(Arc::new(prepared.tokenizer()?), encoder))
    }

    fn merged(&self) -> Result<Weights> {
        let base = self.base.weights()?;
        Ok(Adapter::load(&self.adapter, &base.layout)?.merge(base))
    }

    fn prepared_path(&self) -> PathBuf {
        let family = Int8Kernel::Fastest.family();
        let key = Sha256::digest(format!("{} {family} {} {}", prepared::VERSION, self.digest, self.base.stamp()));
        cache_folder().join(format!("{}{key:.24x}.safetensors", prepared::PREFIX))
    }
}

pub(super) fn read_if_there(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(Error::file(path)),
    }
}
