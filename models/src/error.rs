use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
    #[error("{} cannot be used: {reason}", path.display())]
    BadModel { path: PathBuf, reason: String },
    #[error(
        "could not download {url}: {reason}. Run again to resume, set HF_ENDPOINT to a mirror, \
         or copy the model's folder from another machine (`porsa model export` writes porsa's own)"
    )]
    Download { url: String, reason: String },
    #[error("{0}")]
    Device(String),
    #[error("{0}")]
    Training(String),
    #[error("the model gave numbers that are not finite; its files are damaged, or it needs --precision f32")]
    NotFinite,
    #[error("the tokenizer failed: {0}")]
    Tokenizer(tokenizers::Error),
    #[error("the model failed: {0}")]
    Tensor(candle_core::Error),
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    pub(crate) fn bad_model(path: &Path, reason: impl ToString) -> Self {
        Self::BadModel { path: path.to_owned(), reason: reason.to_string() }
    }
}

impl From<candle_core::Error> for Error {
    fn from(cause: candle_core::Error) -> Self {
        Self::Tensor(cause)
    }
}
