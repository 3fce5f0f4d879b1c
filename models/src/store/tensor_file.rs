//! safetensors files, read through a memory map.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use bytemuck::{Pod, pod_collect_to_vec};
use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::{Metadata, TensorInfo, TensorView};
use safetensors::{Dtype, SafeTensors};

use crate::{Error, Result};

pub struct TensorFile {
    path: PathBuf,
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    data_start: usize,
    header: Metadata,
}

#[derive(Default)]
pub struct TensorWriter {
    tensors: Vec<(String, Dtype, Vec<usize>, Vec<u8>)>,
    notes: HashMap<String, String>,
}

pub trait Element: Pod {
    const DTYPE: Dtype;
}

impl Element for f32 {
    const DTYPE: Dtype = Dtype::F32;
}

impl Element for f16 {
    const DTYPE: Dtype = Dtype::F16;
}

impl Element for i8 {
    const DTYPE: Dtype = Dtype::I8;
}

impl Element for u8 {
    const DTYPE: Dtype = Dtype::U8;
}

impl TensorFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::file(path))?;
        // SAFETY: model files are replaced by renaming, never changed in place.
        Self::from_bytes(path, unsafe { Mmap::map(&file) }.map_err(Error::file(path))?)
    }

    /// `path` only names the bytes in errors.
    pub fn from_bytes(path: &Path, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        let (length, header) =
            SafeTensors::read_metadata(bytes.as_ref()).map_err(|cause| Error::bad_model(path, cause))?;
        Ok(Self { path: path.to_owned(), bytes: Box::new(bytes), data_start: size_of::<u64>() + length, header })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    pub fn note<T: FromStr>(&self, name: &str) -> Result<T> {
        let note = self.header.metadata().as_ref().and_then(|notes| notes.get(name)?.parse().ok());
        note.ok_or_else(|| Error::bad_model(&self.path, format!("it does not state its {name}")))
    }

    /// A tensor that must have `length` elements.
    pub fn whole<T: Element>(&self, name: &str, length: usize) -> Result<Vec<T>> {
        let bytes = self.raw::<T>(name)?;
        if bytes.len() == length * size_of::<T>() { Ok(pod_collect_to_vec(bytes)) } else { Err(self.wrong_size(name)) }
    }

    /// Some elements of a tensor of any float type.
    pub fn floats(&self, name: &str, range: Range<usize>) -> Result<Vec<f32>> {
        let (info, bytes) = self.find(name)?;
        let size = info.dtype.bitsize() / 8;
        let bytes = bytes.get(range.start * size..range.end * size).ok_or_else(|| self.wrong_size(name))?;
        match info.dtype {
            Dtype::F32 => Ok(pod_collect_to_vec(bytes)),
            Dtype::F16 => Ok(pod_collect_to_vec::<_, f16>(bytes).into_iter().map(f32::from).collect()),
            Dtype::BF16 => Ok(pod_collect_to_vec::<_, bf16>(bytes).into_iter().map(f32::from).collect()),
            other => Err(Error::bad_model(&self.path, format!("its tensor {name} is {other}, not a float type"))),
        }
    }

    /// A tensor of any float type that must have `length` finite elements.
    pub fn all_floats(&self, name: &str, length: usize) -> Result<Vec<f32>> {
        if self.length(name)? != length {
            return Err(self.wrong_size(name));
        }
        let values =
            Some(self.floats(name, 0..length)?).filter(|values| values.iter().fold(true, |all, x| all & x.is_finite()));
        values
            .ok_or_else(|| Error::bad_model(&self.path, format!("its tensor {name} holds numbers that are not finite")))
    }

    pub fn length(&self, name: &str) -> Result<usize> {
        Ok(self.find(name)?.0.shape.iter().product())
    }

    pub fn raw<T: Element>(&self, name: &str) -> Result<&[u8]> {
        let (info, bytes) = self.find(name)?;
        if info.dtype == T::DTYPE {
            Ok(bytes)
        } else {
            Err(Error::bad_model(&self.path, format!("its tensor {name} is not {}", T::DTYPE)))
        }
    }

    /// A checkpoint of a bare encoder has no prefix, and old ones call a norm's parts gamma and beta.
    fn find(&self, name: &str) -> Result<(&TensorInfo, &[u8])> {
        let with_or_without_prefix = |name: &str| {
            let bare = name.split_once('.').filter(|(prefix, _)| prefix.contains("bert"));
            self.header.info(name).or_else(|| self.header.info(bare?.1))
        };
        let old = || name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let info = with_or_without_prefix(name).or_else(|| with_or_without_prefix(&old()));
        let info = info.ok_or_else(|| Error::bad_model(&self.path, format!("it has no tensor {name}")))?;
        Ok((info, &self.bytes()[self.data_start..][info.data_offsets.0..info.data_offsets.1]))
    }

    fn wrong_size(&self, name: &str) -> Error {
        Error::bad_model(&self.path, format!("its tensor {name} has the wrong size"))
    }
}

impl TensorWriter {
    pub fn add<T: Element>(&mut self, name: &str, shape: &[usize], values: &[T]) {
        self.tensors.push((name.to_owned(), T::DTYPE, shape.to_vec(), bytemuck::cast_slice(values).to_vec()));
    }

    pub fn add_flat<T: Element>(&mut self, name: &str, values: &[T]) {
        self.add(name, &[values.len()], values);
    }

    pub fn note(&mut self, name: &str, value: impl ToString) {
        self.notes.insert(name.to_owned(), value.to_string());
    }

    pub fn save(self, path: &Path) -> Result<()> {
        let views = self
            .tensors
            .iter()
            .map(|(name, dtype, shape, bytes)| Ok((name, TensorView::new(*dtype, shape.clone(), bytes)?)));
        let bytes = views
            .collect::<std::result::Result<Vec<_>, _>>()
            .and_then(|views| safetensors::serialize(views, Some(self.notes)));
        super::write_whole(path, &bytes.map_err(|cause| Error::bad_model(path, cause))?)
    }
}
