//! The model merged, quantised and with its tokenizer compiled, so that a start only maps a file.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::base::Base;
use super::{TensorFile, TensorWriter};
use crate::cpu::Projection;
use crate::encoder::{Embeddings, Linear, Norm, Weights};
use crate::kernels::{Int8Kernel, Int8Matrix, QuantizedWeights, Rows};
use crate::reading::Tokenizer;
use crate::{Error, Result};

/// Part of each prepared file's name. Raise it when their content changes.
pub const VERSION: u32 = 4;

pub const PREFIX: &str = "prepared-";
const MOST_KEPT: usize = 8;

pub struct Prepared(TensorFile);

/// Makes room for one more. A model that is removed is prepared again when it is next used.
pub fn remove_oldest(cache: &Path) {
    let entries = cache.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.filter(|file| file.file_name().to_string_lossy().starts_with(PREFIX)).collect();
    files.sort_by_key(|file| Reverse(file.metadata().and_then(|file| file.modified()).ok()));
    files.iter().skip(MOST_KEPT - 1).for_each(|file| _ = std::fs::remove_file(file.path()));
}

impl Prepared {
    pub fn save(path: &Path, weights: &Weights, tokenizer: &Tokenizer) -> Result<()> {
        let mut file = TensorWriter::default();
        for (linear, shape) in weights.linears.iter().zip(&weights.layout.linears) {
            let name = |part| format!("{}.{part}", shape.name);
            file.add_flat(&name("bias"), &linear.bias);
            if shape.is_head {
                file.add_flat(&name("weight"), &linear.matrix);
            } else {
                let QuantizedWeights { values, scales } = QuantizedWeights::new(&linear.matrix, Int8Kernel::Fastest);
                file.add_flat(&name("weight"), &values);
                file.add_flat(&name("scales"), &scales);
            }
        }
        Norm::save_all(&weights.norms, &weights.layout, &mut file);
        let (rules, pieces) = tokenizer.compiled()?;
        file.add_flat("tokenizer.rules", &rules);
        file.add_flat("tokenizer.pieces", pieces);
        file.save(path)
    }

    pub fn open(path: &Path) -> Result<Self> {
        TensorFile::open(path).map(Self)
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        let (rules, pieces) = (self.0.raw::<u8>("tokenizer.rules")?, self.0.raw::<u8>("tokenizer.pieces")?);
        Tokenizer::from_compiled(rules, pieces.to_vec()).map_err(|cause| Error::bad_model(self.0.path(), cause))
    }

    pub fn weights(&self, base: &Base, kernel: Int8Kernel) -> Result<Weights<Projection>> {
        let (file, layout) = (&self.0, base.layout()?);
        let linears = layout.linears.par_iter().map(|shape| {
            let (name, size) = (|part| format!("{}.{part}", shape.name), shape.inputs * shape.outputs);
            let bias = file.whole(&name("bias"), shape.outputs)?;
            if shape.is_head {
                let matrix = Rows::from_slice(&file.whole(&name("weight"), size)?, shape.inputs);
                return Ok(Projection::new(&Linear { matrix, bias }, None));
            }
            let (values, scales) = (file.whole(&name("weight"), size)?, file.whole(&name("scales"), shape.outputs)?);
            Ok(Projection::Int8(Int8Matrix::new(QuantizedWeights { values, scales }, bias, kernel)))
        });
        Ok(Weights {
            linears: linears.collect::<Result<_>>()?,
            norms: Norm::load_all(file, &layout)?,
            embeddings: Arc::new(Embeddings::new(
                TensorFile::open(&base.checkpoint())?,
                &layout.config,
                super::base::SEPARATOR,
            )),
            layout: Arc::new(layout),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_prepared_models_are_removed() {
        let cache = tempfile::tempdir().unwrap();
        let names = ["calibration.json".into()].into_iter().chain((0..MOST_KEPT).map(|age| format!("{PREFIX}{age}")));
        for (second, name) in (0..).zip(names) {
            let written = std::time::UNIX_EPOCH + std::time::Duration::from_secs(second);
            std::fs::File::create(cache.path().join(name)).unwrap().set_modified(written).unwrap();
        }
        remove_oldest(cache.path());
        let exists = |name| cache.path().join(name).exists();
        assert_eq!(["calibration.json", "prepared-0", "prepared-1"].map(exists), [true, false, true]);
    }
}
