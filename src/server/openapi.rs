//! The OpenAPI document, made from the routes and the types that they give.

use std::collections::BTreeMap;

use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, ResponseBuilder, response::Response};
use utoipa::{IntoResponses, OpenApi};

use super::{Refusal, api, metrics};
pub use crate::schemas::History;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "porsa",
        description = "Answers Persian questions from a news archive, with dated, quoted evidence. A body may be 1 MiB, \
                       and 4 MiB for `/v1/read`; a question 4,000 characters; `k` from 1 to 1,000."
    ),
    paths(api::ask, api::search, api::read, api::timeline, api::classify, api::article, api::status, metrics::health, metrics::report),
    components(schemas(Refusal)),
    security((), ("key" = []))
)]
struct Document;

/// The errors that any route may give.
pub struct Refusals;

pub fn document() -> utoipa::openapi::OpenApi {
    let mut document = Document::openapi();
    let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", scheme);
    document
}

impl IntoResponses for Refusals {
    fn responses() -> BTreeMap<String, RefOr<Response>> {
        let meanings = [
            ("400", "The request is wrong"),
            ("401", "The API key is missing or wrong"),
            ("403", "The host or the origin is not allowed"),
            ("404", "There is no such article"),
            ("409", "The archive is empty"),
            ("413", "The body is too large"),
            ("502", "The OpenSearch cluster failed"),
            ("503", "The server is busy; try again after `Retry-After` seconds"),
        ];
        let body = || Content::new(Some(Ref::from_schema_name("Refusal")));
        let response = |meaning| ResponseBuilder::new().description(meaning).content("application/json", body()).into();
        meanings.map(|(status, meaning)| (status.to_owned(), response(meaning))).into()
    }
}
