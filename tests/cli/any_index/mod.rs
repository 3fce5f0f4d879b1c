//! These pass on the embedded index and on OpenSearch alike.

mod archive;
mod ask;
mod search;
mod serve;
mod time;
