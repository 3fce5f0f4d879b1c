//! From a question and passages to relevance and spans.

mod damage;
mod model;
mod pieces;
mod spans;
mod tokenizer;
mod window;

pub use model::{Model, Reading, Task};
pub use spans::{Span, log_total};
pub use tokenizer::{Casing, Token, Tokenizer};
pub use window::{Form, Style, Window};
