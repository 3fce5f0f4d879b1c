//! Articles, passages, dates and Persian text. Nothing here does I/O.

mod amount;
mod article;
mod calendar;
mod date;
pub mod fold;
pub mod mention;
mod number;
mod passage;
mod period;
mod plain;
mod publisher;
pub mod question;
pub mod sentence;
pub mod span;
pub mod speaker;
pub mod story_key;
pub mod terms;
mod word;
mod written_date;

pub use amount::Amount;
pub use article::Article;
pub use date::{Date, DateError, jalali_numbers};
pub use passage::{Passage, cut_passages};
pub use period::{Period, Unit};
pub use plain::Plain;
pub use publisher::publisher;
