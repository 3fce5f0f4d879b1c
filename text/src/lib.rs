//! Articles, passages, dates and Persian text. Nothing here does I/O.

mod article;
mod calendar;
mod date;
pub mod fold;
mod passage;
mod publisher;
pub mod sentence;
pub mod span;
pub mod story_key;
pub mod terms;
mod written_date;

pub use article::Article;
pub use date::{Date, DateError, jalali_numbers};
pub use passage::{Passage, cut_passages};
pub use publisher::publisher;
