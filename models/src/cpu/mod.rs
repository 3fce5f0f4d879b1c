//! The encoder on porsa's own CPU kernels. Each core takes one window at a time, which keeps a
//! layer's work in its cache.

mod inference;
mod learner;
mod projection;
mod tape;

pub use learner::CpuLearner;
pub use projection::Projection;
