//! The archive, which stores articles, and the index, which finds passages in them.

mod archive;
mod error;
mod passage_index;

pub use archive::{Archive, Changes, History, Revision, Writer};
pub use error::{Error, Result};
pub use passage_index::{Filter, Hit, PassageIndex, Search};
