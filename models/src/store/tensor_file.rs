//! safetensors files, read through a memory map.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use bytemuck::Pod;
use memmap2::Mmap;
use safetensors::tensor::{Metadata, TensorView};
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

impl Element for half::f16 {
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
        self.copy(name, (bytes.len() == length * size_of::<T>()).then_some(bytes))
    }

    pub fn part<T: Element>(&self, name: &str, start: usize, length: usize) -> Result<Vec<T>> {
        self.copy(name, self.raw::<T>(name)?.get(start * size_of::<T>()..(start + length) * size_of::<T>()))
    }

    pub fn raw<T: Element>(&self, name: &str) -> Result<&[u8]> {
        let info = self.header.info(name).filter(|info| info.dtype == T::DTYPE);
        let info = info.ok_or_else(|| Error::bad_model(&self.path, format!("it has no {} tensor {name}", T::DTYPE)))?;
        Ok(&self.bytes()[self.data_start..][info.data_offsets.0..info.data_offsets.1])
    }

    fn copy<T: Element>(&self, name: &str, bytes: Option<&[u8]>) -> Result<Vec<T>> {
        let values = bytes.map(bytemuck::pod_collect_to_vec);
        values.ok_or_else(|| Error::bad_model(&self.path, format!("its tensor {name} has the wrong size")))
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
