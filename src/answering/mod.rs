//! From a question to answers: choose passages, read them, merge their spans, and judge the result.

mod answerer;
mod confidence;
mod context;
mod copies;
mod evidence;
mod meaning;
mod merge;
mod query;
mod reply;
mod retrieve;
mod rounds;
mod series;
mod spreadsheet;
mod time;
mod timeline;

pub(crate) use answerer::Answerer;
pub(crate) use confidence::{Calibration, Curve, Features};
pub use evidence::Evidence;
pub(crate) use merge::merge;
pub use query::{Effort, Query};
pub(crate) use query::{check_context, check_filter};
pub use reply::{Answer, Candidate, Explanation, Reply};
pub(crate) use retrieve::{Chosen, Retrieved};
pub use time::{AskedTime, Fit};
pub use timeline::{Point, Step, Timeline};
