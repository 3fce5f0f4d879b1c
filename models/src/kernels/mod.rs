//! The arithmetic of the CPU path. Each kernel runs on one core, with instructions chosen at run
//! time.

mod activation;
mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod int8;
mod lanes;
mod matmul;
mod norm;
#[cfg(target_arch = "x86_64")]
mod panels;
mod rows;
mod spread;
#[cfg(target_arch = "x86_64")]
mod vnni;

pub use activation::{activate, activate_backward};
pub use attention::{attend, attend_backward};
pub use int8::{Int8Kernel, Int8Matrix, QuantizedWeights};
pub use matmul::{View, add_product, transpose};
pub use norm::{normalize, normalize_backward};
pub use rows::Rows;
