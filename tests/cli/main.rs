//! The real binary and the real model, end to end.

mod archive;
mod ask;
mod harness;
mod model;
mod search;
mod train;
