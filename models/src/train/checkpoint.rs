use std::path::Path;

use super::optimizer::AdamW;
use crate::adapter::Adapter;
use crate::store::{TensorFile, TensorWriter};
use crate::{Error, Result};

pub const CHECKPOINT_FILE: &str = "checkpoint.safetensors";

/// All that a run needs to go on exactly as if it had not stopped.
pub struct Checkpoint {
    pub adapter: Adapter,
    pub optimizer: AdamW,
    pub best_score: f64,
    /// A hash of the settings and lessons.
    pub run: String,
}

impl Checkpoint {
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut file = TensorWriter::default();
        file.add_flat("values", &self.adapter.values);
        file.add_flat("means", &self.optimizer.means);
        file.add_flat("squares", &self.optimizer.squares);
        file.note("steps", self.optimizer.steps);
        file.note("best_score", self.best_score);
        file.note("run", &self.run);
        file.save(path)
    }

    pub fn restore(&mut self, path: &Path) -> Result<()> {
        let (file, size) = (TensorFile::open(path)?, self.adapter.values.len());
        if file.note::<String>("run")? != self.run {
            return Err(Error::bad_model(
                path,
                "it is from a run with other settings or data; resume with the same command",
            ));
        }
        self.adapter.values = file.whole("values", size)?;
        self.optimizer = AdamW {
            steps: file.note("steps")?,
            means: file.whole("means", size)?,
            squares: file.whole("squares", size)?,
        };
        self.best_score = file.note("best_score")?;
        Ok(())
    }
}
