//! Launches what is in `kernels.cu`. Every tensor is contiguous, and has the type of `rows`.
#![allow(unsafe_code)]

use candle_core::cuda::cudarc::driver::{DevicePtr, LaunchConfig, PushKernelArg, result, sys};
use candle_core::cuda::{CudaStorageSlice, WrapErr};
use candle_core::{Device, Result, Storage, Tensor, bail};

use crate::encoder::Activation;

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
pub const WIDEST_HEAD: usize = 64;
const QUERIES_IN_A_BLOCK: usize = 64;
/// Freed GPU memory that is kept for the next batch, since mapping it again takes longer than the batch.
const KEPT_BYTES: u64 = 1 << 30;

/// Takes the driver's own costs out of each batch. `device` must have been opened with one stream.
pub fn tune(device: &Device) -> Result<()> {
    let (device, mut kept) = (device.as_cuda_device()?, KEPT_BYTES);
    let context = device.cuda_stream().context().clone();
    // SAFETY: events only order work between streams, and there is one. The attribute's value is a u64.
    unsafe {
        device.disable_event_tracking();
        if context.has_async_alloc() {
            let pool = result::device::get_default_mem_pool(context.cu_device()).w()?;
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            result::mem_pool::set_attribute(pool, threshold, (&raw mut kept).cast()).w()?;
        }
    }
    Ok(())
}

/// Changes `rows` in place.
pub fn activate(rows: &Tensor, bias: Option<&Tensor>, activation: Activation) -> Result<()> {
    let (count, width) = rows.dims2()?;
    launch("activate", [count, 1, 1], 256, &[Some(rows), bias], &[width as u32, activation as u32])
}

/// Changes `rows` in place.
pub fn normalize(
    rows: &Tensor,
    bias: Option<&Tensor>,
    residual: Option<&Tensor>,
    [gain, shift]: &[Tensor; 2],
    epsilon: f32,
) -> Result<()> {
    let (count, width) = rows.dims2()?;
    let tensors = [Some(rows), bias, residual, Some(gain), Some(shift)];
    launch("normalize", [count, 1, 1], 32, &tensors, &[width as u32, epsilon.to_bits()])
}

/// `starts` has each window's first row, and then the number of rows.
pub fn attend(qkv: &Tensor, bias: Option<&Tensor>, starts: &Tensor, heads: usize, longest: usize) -> Result<Tensor> {
    let (count, width) = (qkv.dim(0)?, qkv.dim(1)? / 3);
    // SAFETY: the kernel writes every element.
    let out = unsafe { Tensor::empty((count, width), qkv.dtype(), qkv.device())? };
    let name = if width / heads <= 32 { "attend_32" } else { "attend_64" };
    let blocks = [starts.elem_count() - 1, heads, longest.div_ceil(QUERIES_IN_A_BLOCK)];
    launch(name, blocks, QUERIES_IN_A_BLOCK, &[Some(&out), Some(qkv), bias, Some(starts)], &[(width / heads) as u32])?;
    Ok(out)
}

/// A kernel's parameters are its pointers, of which the first gives its type, and then numbers of four bytes.
fn launch(name: &str, blocks: [usize; 3], threads: usize, tensors: &[Option<&Tensor>], numbers: &[u32]) -> Result<()> {
    let Some(Some(first)) = tensors.first() else { bail!("{name} has nothing to write to") };
    let name = format!("{name}_{}", first.dtype().as_str());
    let kernel = first.device().as_cuda_device()?.get_or_load_custom_func(&name, "porsa", PTX)?;
    let pointers = tensors.iter().map(|tensor| tensor.map_or(Ok(0), pointer)).collect::<Result<Vec<_>>>()?;
    let mut launch = kernel.builder();
    for pointer in &pointers {
        launch.arg(pointer);
    }
    for number in numbers {
        launch.arg(number);
    }
    let grid_dim = blocks.map(|count| count as u32).into();
    // SAFETY: the callers above give each kernel its parameters, and a grid of its tensors' size.
    // A tensor that is dropped later is freed in the stream's order, after the kernel.
    unsafe { launch.launch(LaunchConfig { grid_dim, block_dim: (threads as u32, 1, 1), shared_mem_bytes: 0 }) }.w()?;
    Ok(())
}

fn pointer(tensor: &Tensor) -> Result<u64> {
    let (storage, layout) = tensor.storage_and_layout();
    let (Storage::Cuda(storage), Some((0, _))) = (&*storage, layout.contiguous_offsets()) else {
        bail!("a kernel was given a tensor that is not whole and on the GPU")
    };
    Ok(match &storage.slice {
        CudaStorageSlice::F16(slice) => slice.device_ptr(slice.stream()).0,
        CudaStorageSlice::F32(slice) => slice.device_ptr(slice.stream()).0,
        CudaStorageSlice::U32(slice) => slice.device_ptr(slice.stream()).0,
        _ => bail!("no kernel takes {:?}", tensor.dtype()),
    })
}
