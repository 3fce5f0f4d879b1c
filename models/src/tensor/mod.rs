//! The encoder on candle's tensors, for a GPU. The same code runs on the CPU, where tests check it.

mod budget;
mod encoder;
mod learner;
mod packing;
mod pass;
mod reorder;

pub use encoder::TensorEncoder;
pub use learner::TensorLearner;
