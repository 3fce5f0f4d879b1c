//! The real binary and the real model, end to end.

mod any_index;
mod crawl;
#[path = "../support/harness.rs"]
mod harness;
mod help;
mod import;
mod library;
mod model;
#[path = "../support/news_site.rs"]
mod news_site;
mod published;
mod research;
#[path = "../support/served.rs"]
mod served;
mod server;
mod storage;
mod train;
