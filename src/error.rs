use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The caller should change what it asked for.
    #[error("{0}")]
    Invalid(String),
    #[error(
        "the archive in {} is empty; add articles with `porsa import FILE`, or name another archive with --data",
        .0.display()
    )]
    EmptyArchive(PathBuf),
    #[error("{}: {reason}", path.display())]
    File { path: PathBuf, reason: String },
    #[error("the articles are safe in the archive, but not yet indexed; mend this and run `porsa index`: {cause}")]
    NotIndexed { stored: porsa_index::Changes, cause: porsa_index::Error },
    #[error(transparent)]
    Storage(#[from] porsa_index::Error),
    #[error("the annotation database failed: {0}")]
    Annotations(rusqlite::Error),
    #[error(transparent)]
    Crawl(#[from] porsa_crawler::Error),
    #[error(transparent)]
    Model(#[from] porsa_models::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, reason: impl ToString) -> Self {
        Self::File { path: path.to_owned(), reason: reason.to_string() }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Annotations(cause)
    }
}
