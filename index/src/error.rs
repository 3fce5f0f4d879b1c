use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error("{} cannot be opened as an archive: {reason}", path.display())]
    NotAnArchive { path: PathBuf, reason: String },
    #[error("the archive failed: {0}")]
    Archive(rusqlite::Error),
    #[error("the index failed: {0}; `porsa index --rebuild` builds it anew from the archive")]
    Index(tantivy::TantivyError),
    #[error("OpenSearch at {cluster}: {reason}")]
    Cluster { cluster: String, reason: String },
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Archive(cause)
    }
}

impl From<tantivy::TantivyError> for Error {
    fn from(cause: tantivy::TantivyError) -> Self {
        Self::Index(cause)
    }
}
