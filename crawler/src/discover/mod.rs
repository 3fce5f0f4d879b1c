//! Finds stories in feeds, sitemaps and pages of links. Nothing here does I/O.

mod links;
mod listing;
mod paths;

pub use links::{feed_links, selected_links, story_links};
pub use listing::{Entry, Listing};
pub use paths::{fill, period_in};
