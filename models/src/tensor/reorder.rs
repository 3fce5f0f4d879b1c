use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CudaStorage, CustomOp2, Layout, Result, Shape, Tensor};

/// An index that gathers a row of zeros.
pub const NOWHERE: u32 = u32::MAX;

/// Gathers `rows` at `indices`, which take no row twice; `inverse` says where each row went.
///
/// The gradient is then another gather. That of candle's `index_select` adds row after row in a
/// few GPU threads.
pub fn reorder(rows: &Tensor, indices: &Tensor, inverse: &Tensor) -> Result<Tensor> {
    rows.apply_op2(indices, Reorder { inverse: inverse.clone() })
}

struct Reorder {
    inverse: Tensor,
}

impl CustomOp2 for Reorder {
    fn name(&self) -> &'static str {
        "reorder"
    }

    fn cpu_fwd(
        &self,
        rows: &CpuStorage,
        of_rows: &Layout,
        indices: &CpuStorage,
        of_indices: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        gather((rows, of_rows), (indices, of_indices))
    }

    fn cuda_fwd(
        &self,
        rows: &CudaStorage,
        of_rows: &Layout,
        indices: &CudaStorage,
        of_indices: &Layout,
    ) -> Result<(CudaStorage, Shape)> {
        gather((rows, of_rows), (indices, of_indices))
    }

    fn bwd(&self, _: &Tensor, _: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<(Option<Tensor>, Option<Tensor>)> {
        Ok((Some(gradient.contiguous()?.index_select(&self.inverse, 0)?), None))
    }
}

fn gather<S: BackendStorage>(rows: (&S, &Layout), indices: (&S, &Layout)) -> Result<(S, Shape)> {
    let shape = (indices.1.shape().dims1()?, rows.1.shape().dims2()?.1);
    Ok((rows.0.index_select(indices.0, rows.1, indices.1, 0)?, shape.into()))
}
