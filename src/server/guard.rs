//! Who may ask, and what a browser may do with the reply.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{Refusal, Settings};
use crate::{Error, Result};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                      base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'";
const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // The page's address holds the question, which a publisher has no business seeing.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub struct Guard {
    key: Option<[u8; 32]>,
    /// On a public address with no hosts named, the key alone decides.
    takes_any_host: bool,
    allowed_hosts: Vec<String>,
}

impl Guard {
    pub fn new(Settings { listen, api_key, allowed_hosts, .. }: &Settings) -> Result<Self> {
        let is_local = listen.ip().to_canonical().is_loopback();
        match api_key {
            None if !is_local => Err(Error::Invalid(format!(
                "{listen} can be reached from other machines, so it needs a key; set PORSA_API_KEY or give --api-key"
            ))),
            Some(key) if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(Error::Invalid("the API key must be Latin letters, digits and marks, with no spaces".into()))
            }
            _ => Ok(Self {
                key: api_key.as_ref().map(|key| Sha256::digest(key).into()),
                takes_any_host: !is_local && allowed_hosts.is_empty(),
                allowed_hosts: allowed_hosts.iter().map(|host| name_of(host).unwrap_or_default()).collect(),
            }),
        }
    }

    fn admit(&self, request: &Request) -> std::result::Result<(), Refusal> {
        let (headers, path) = (request.headers(), request.uri().path());
        let host = text(headers, "host").unwrap_or_default();
        // Another site's name may be made to point at loopback, and its pages could then read the replies.
        let is_loopback = |name: &String| name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        if !self.takes_any_host
            && !name_of(host).is_some_and(|name| is_loopback(&name) || self.allowed_hosts.contains(&name))
        {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "this host name is not allowed; see --allow-host"));
        }
        if !path.starts_with("/v1/") && path != "/metrics" {
            return Ok(());
        }
        let Some(key) = &self.key else {
            let origin = text(headers, "origin").map(|origin| origin.split_once("://").unwrap_or_default().1);
            let is_ours =
                |origin| origin == host || name_of(origin).is_some_and(|name| self.allowed_hosts.contains(&name));
            let foreign = || Refusal::new(StatusCode::FORBIDDEN, "other sites' pages may not use this server");
            return if origin.is_none_or(is_ours) && text(headers, "sec-fetch-site") != Some("cross-site") {
                Ok(())
            } else {
                Err(foreign())
            };
        };
        let bearer = text(headers, "authorization").and_then(|value| value.split_once(' '));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key);
        let given = Sha256::digest(text(headers, "x-api-key").or(bearer).unwrap_or_default().trim());
        let wrong = || Refusal::new(StatusCode::UNAUTHORIZED, "send the API key as `Authorization: Bearer KEY`");
        if given.ct_eq(key).into() { Ok(()) } else { Err(wrong()) }
    }
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Without its port.
fn name_of(authority: &str) -> Option<String> {
    let authority = authority.parse::<Authority>().ok().filter(|_| !authority.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_needs_a_key_and_then_takes_any_host() {
        let mut settings = Settings { listen: ([0, 0, 0, 0], 80).into(), ..Settings::default() };
        assert!(Guard::new(&settings).is_err());
        settings.api_key = Some("secret".into());
        let admits = |key: &str| {
            let request = Request::get("/v1/status").header("host", "news.example").header("x-api-key", key);
            Guard::new(&settings).unwrap().admit(&request.body(Default::default()).unwrap()).is_ok()
        };
        assert_eq!(["secret", "secre", ""].map(admits), [true, false, false]);
    }
}
