//! From retrieved passages to answers: read them, merge their spans, and judge the result.

mod answerer;
mod confidence;
mod merge;
mod query;
mod reply;

pub(crate) use answerer::{Answerer, Retrieved};
pub(crate) use confidence::{Calibration, Curve, Features};
pub(crate) use merge::merge;
pub(crate) use query::check_context;
pub use query::{Effort, Query};
pub use reply::{Answer, Candidate, Evidence, Explanation, Reply};
