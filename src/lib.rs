//! Answers Persian questions from a news archive, with dated, quoted evidence.
//!
//! ```
//! use porsa::{Article, Engine, Options, Query};
//!
//! # let folder = tempfile::tempdir()?;
//! let engine = Engine::open(folder.path(), Options::default())?;
//! engine.add([Article {
//!     title: "کتابخانه تازه سپیدرود گشوده شد".into(),
//!     body: "کتابخانه تازه شهر سپیدرود امروز گشوده شد. مدیر این کتابخانه مینا دادگر است.".into(),
//!     published: Some("1403/02/15".parse()?),
//!     ..Article::default()
//! }])?;
//!
//! let reply = engine.ask(&Query::new("مدیر کتابخانه سپیدرود کیست؟"))?;
//! assert!(reply.answered);
//! assert_eq!(reply.answers[0].text, "مینا دادگر");
//! assert_eq!(reply.answers[0].evidence[0].published.unwrap().to_string(), "2024-05-04");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod annotating;
mod answering;
mod classifying;
pub mod crawling;
pub mod dataset;
mod engine;
mod error;
pub mod evaluation;
mod formats;
mod hits;
pub mod importing;
mod keeping;
mod lazy;
mod models;
mod schemas;
pub mod server;
pub mod training;

pub use answering::{
    Answer, AskedTime, Candidate, Effort, Evidence, Explanation, Fit, Point, Query, Reply, Step, Timeline,
};
pub use classifying::Classification;
pub use engine::{Engine, Options};
pub use error::{Error, Result};
pub use formats::BatchRow;
pub use hits::Hits;
pub use keeping::Status;
pub use porsa_index::{Changes, Cluster, Filter, Found, History, Hit, Revision, Selection, Tally};
pub use porsa_models::{Device, Precision};
pub use porsa_text::question::{Type, Unquotable};
pub use porsa_text::{Amount, Article, Date, Period};
