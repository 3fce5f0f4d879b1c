//! The model that ranks and reads passages, and its trainer.

mod adapter;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod deberta;
mod encoder;
mod error;
mod kernels;
mod reading;
mod runtime;
mod store;
mod tensor;
#[cfg(test)]
mod testing;
pub mod train;

pub use error::{Error, Result};
pub use reading::{Model, Reading, Span, Task};
pub use runtime::{Device, Precision, Runtime};
pub use store::{ADAPTER_FILE, CALIBRATION_FILE, ModelFiles, Published, Role, cache_folder, write_whole};
