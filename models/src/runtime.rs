use std::fmt;

use candle_core::DType;

use crate::cpu::{CpuLearner, Projection};
use crate::encoder::{Encoder, Weights};
use crate::kernels::Int8Kernel;
use crate::tensor::{TensorEncoder, TensorLearner};
use crate::train::Learner;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The GPU if there is one, else the CPU.
    #[default]
    Auto,
    Cpu,
    Cuda,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// The default on the CPU.
    Int8,
    /// The default on a GPU.
    F16,
    F32,
}

/// A device that is there, and a precision that it has.
#[derive(Clone)]
pub struct Runtime(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    /// porsa's CPU kernels, in eight bits or else in f32.
    Kernels(Option<Int8Kernel>),
    Tensors(candle_core::Device, DType),
}

impl Runtime {
    pub fn new(device: Device, precision: Option<Precision>) -> Result<Self> {
        let gpu = match (device, precision) {
            (Device::Cuda, Some(Precision::Int8)) => return Err(Error::Device("int8 runs only on the CPU".into())),
            (Device::Cuda, _) => Some(open_gpu()?),
            (Device::Cpu, _) | (Device::Auto, Some(Precision::Int8)) => None,
            (Device::Auto, _) => open_gpu().ok(),
        };
        Ok(Self(match (gpu, precision) {
            (Some(gpu), Some(Precision::F32)) => Backend::Tensors(gpu, DType::F32),
            (Some(gpu), _) => Backend::Tensors(gpu, DType::F16),
            (None, Some(Precision::F16)) => Backend::Tensors(candle_core::Device::Cpu, DType::F16),
            (None, Some(Precision::F32)) => Backend::Kernels(None),
            (None, _) => Backend::Kernels(Some(Int8Kernel::Fastest)),
        }))
    }

    pub fn is_gpu(&self) -> bool {
        matches!(&self.0, Backend::Tensors(device, _) if device.is_cuda())
    }

    pub(crate) fn device(&self) -> candle_core::Device {
        if let Backend::Tensors(device, _) = &self.0 { device.clone() } else { candle_core::Device::Cpu }
    }

    fn backend_for(&self, weights: &Weights) -> Backend {
        match self.0 {
            Backend::Kernels(_) if !weights.layout.config.suits_kernels() => {
                Backend::Tensors(self.device(), DType::F32)
            }
            _ => self.0.clone(),
        }
    }

    pub(crate) fn encoder(&self, weights: &Weights) -> Result<Box<dyn Encoder>> {
        Ok(match &self.backend_for(weights) {
            Backend::Kernels(int8) => Box::new(Projection::all(weights, *int8)),
            Backend::Tensors(device, dtype) => Box::new(TensorEncoder::new(weights, device, *dtype)?),
        })
    }

    pub(crate) fn learner(&self, base: &Weights) -> Result<Box<dyn Learner>> {
        Ok(match &self.backend_for(base) {
            Backend::Kernels(int8) => Box::new(CpuLearner::new(base, *int8)),
            Backend::Tensors(device, dtype) => Box::new(TensorLearner::new(TensorEncoder::new(base, device, *dtype)?)),
        })
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let precision = match &self.0 {
            Backend::Kernels(Some(_)) => "int8",
            Backend::Kernels(None) => "f32",
            Backend::Tensors(_, dtype) => dtype.as_str(),
        };
        write!(out, "{} {precision}", if self.is_gpu() { "cuda" } else { "cpu" })
    }
}

pub(crate) fn open_gpu() -> Result<candle_core::Device> {
    if !candle_core::utils::cuda_is_available() {
        return Err(Error::Device(
            "this porsa was built without CUDA; build it with `--features cuda`, or use --device cpu".into(),
        ));
    }
    let gpu = candle_core::Device::new_cuda_with_stream(0);
    #[cfg(feature = "cuda")]
    let gpu = gpu.and_then(|gpu| crate::cuda::tune(&gpu).map(|()| gpu));
    gpu.map_err(|cause| {
        // A backtrace may follow the first line.
        let cause = cause.to_string().lines().next().unwrap_or_default().to_owned();
        Error::Device(format!("no CUDA GPU can be used ({cause}); check `nvidia-smi`, or use --device cpu"))
    })
}
