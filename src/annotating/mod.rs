//! Building a question set with a team, as the FarsNewsQA paper's SAJAD platform does.

mod database;
mod drawing;
mod export;
mod routes;
mod validation;

use std::path::Path;
use std::sync::Arc;

use crate::server::{Server, Settings};
use crate::{Engine, Result};
pub use database::Annotations;

/// The annotation page over the engine's archive, with its work kept in the file `work`.
pub fn server(engine: Arc<Engine>, work: &Path, settings: &Settings) -> Result<Server> {
    let pool = drawing::Pool::new(engine)?;
    let annotations = Annotations::open_or_create(work)?;
    Server::of(settings, |queue| routes::routes(annotations, pool, queue))
}
