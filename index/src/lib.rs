//! The archive, which stores articles, and the index, which finds passages in them.

mod archive;
mod embedded;
mod error;
mod index;
mod lock;
mod opensearch;
mod passages;
mod search;

pub use archive::{Archive, Changes, History, Revision, Selection, Writer};
pub use embedded::EmbeddedIndex;
pub use error::{Error, Result};
pub use index::{Census, Counts, Filter, Found, Hit, Index, Progress, Request, Tally};
pub use opensearch::{Cluster, OpenSearchIndex};
pub use search::{Candidates, Judged, Ranker, Search};
