//! The real binary and the real model, end to end.

mod archive;
mod ask;
mod crawl;
mod harness;
mod library;
mod model;
mod news_site;
mod search;
mod time;
mod train;
