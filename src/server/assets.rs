use axum::Router;
use axum::http::header;
use axum::routing::get;

/// A file that is built into the binary: its path, which gives its type, and its text.
pub type Asset = (&'static str, &'static str);

const SHARED: [Asset; 4] = [
    ("/base.css", include_str!("page/base.css")),
    ("/dom.js", include_str!("page/dom.js")),
    ("/api.js", include_str!("page/api.js")),
    ("/icon.svg", include_str!("page/icon.svg")),
];

/// Adds a page's own files, and those that every page shares.
pub fn with_assets(router: Router, own: &[Asset]) -> Router {
    SHARED.iter().chain(own).fold(router, |router, &(path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
        router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    })
}
