//! Errors as JSON, and extractors that fail with them.

use std::fmt::Display;
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use crate::Error;

const BODY_WITHIN: Duration = Duration::from_secs(30);

#[derive(Serialize, ToSchema)]
pub struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    /// What went wrong, for a person.
    error: String,
    /// The same for a program, such as `bad_request` or `empty_archive`.
    code: String,
}

/// A JSON object, whatever type the request gives it.
pub struct Body<T>(pub T);

pub struct Parameters<T>(pub T);

impl Refusal {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        let code = status.canonical_reason().unwrap_or_default().to_lowercase().replace(' ', "_");
        Self { status, error: error.into(), code }
    }

    /// The cause may name paths and hosts, so it goes only to the log.
    pub fn internal(cause: &dyn Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log has the cause")
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(reason) => Self::new(StatusCode::BAD_REQUEST, reason),
            Error::EmptyArchive(_) => Self {
                code: "empty_archive".into(),
                ..Self::new(
                    StatusCode::CONFLICT,
                    "the archive is empty; add articles with `porsa import` or `porsa crawl`",
                )
            },
            Error::Storage(porsa_index::Error::Cluster { .. }) => {
                tracing::error!(cause = %error, "a request failed");
                Self::new(StatusCode::BAD_GATEWAY, "the search cluster failed; the server's log has the cause")
            }
            _ => Self::internal(&error),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(&self)).into_response();
        let advice = match self.status {
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let bytes = tokio::time::timeout(BODY_WITHIN, Bytes::from_request(request, state)).await;
        let bytes = bytes.map_err(|_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly"))?;
        let bytes = bytes.map_err(|cause| match cause.status() {
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                Refusal::new(status, "the body is over this path's limit, which /openapi.json gives")
            }
            status => Refusal::new(status, cause.body_text()),
        })?;
        let bad = |cause: &dyn Display| {
            Refusal::new(StatusCode::BAD_REQUEST, format!("the body is not the JSON that this path takes: {cause}"))
        };
        let json = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
        if !json.trim_ascii_start().starts_with(b"{") {
            return Err(bad(&"it must be an object"));
        }
        serde_json::from_slice(json).map(Self).map_err(|cause| bad(&cause))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Parameters<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        Query::try_from_uri(&parts.uri)
            .map(|query| Self(query.0))
            .map_err(|cause| Refusal::new(cause.status(), cause.body_text()))
    }
}
