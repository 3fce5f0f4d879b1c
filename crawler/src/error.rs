pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A profile, a site's name or a plan is wrong.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NoArticle(String),
    #[error("it is a challenge page, which the site shows in place of the article")]
    Challenge,
    #[error("another crawl of this site is running")]
    Busy,
    #[error("the crawl frontier failed: {0}; it is safe to delete the frontier folder")]
    Frontier(sled::Error),
    #[error("{0}")]
    Sink(Box<dyn std::error::Error + Send + Sync>),
}

impl From<sled::Error> for Error {
    fn from(cause: sled::Error) -> Self {
        Self::Frontier(cause)
    }
}
