//! Reading on a GPU, where the time goes on launching kernels. These do a layer in eight launches.

mod kernels;
mod pass;

pub use kernels::tune;
pub use pass::FusedPass;
