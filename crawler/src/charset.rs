use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)(?:^[^<]*;\s*charset|<meta[^>]*charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)"#)
        .expect("a valid pattern")
});

/// Decodes by the charset that the `Content-Type` header declares, else the document, else as UTF-8.
pub fn decode<'a>(bytes: &'a [u8], content_type: &str) -> Cow<'a, str> {
    let declared = |text: &[u8]| Encoding::for_label(&DECLARATION.captures(text)?[1]);
    let in_document = || declared(&bytes[..bytes.len().min(8192)]).map(Encoding::output_encoding);
    declared(content_type.as_bytes()).or_else(in_document).unwrap_or(UTF_8).decode(bytes).0
}
