//! Turns a news site into articles: finds its stories, fetches them politely and extracts their text.

mod charset;
mod crawl;
mod discover;
mod error;
mod extract;
mod fetch;
mod profile;
mod site;
mod stop;

pub use crawl::{Event, Plan, Report, Sink, Stored, crawl};
pub use error::{Error, Result};
pub use extract::{Page, extract, extract_saved, text_of_html, unescape};
pub use profile::Profiles;
pub use site::Site;
pub use stop::Stop;
