//! Text that was stored with its HTML.

use std::sync::LazyLock;

use porsa_crawler::{text_of_html, unescape};
use regex::{Captures, Regex};

/// Tags that show a text to be HTML. Anything else in angle brackets may be the writer's own.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)<(?:br\s*/?|p|p\s[^<>]*|/(?:p|div|li|td|h[1-6]|span|strong|em|b|a|font))>")
        .expect("a valid pattern")
});
static ENTITY: LazyLock<Regex> = LazyLock::new(|| Regex::new("&#?[a-zA-Z0-9]{2,31};").expect("a valid pattern"));

/// Whether `body` is HTML from its first character.
pub fn is_html(body: &str) -> bool {
    body.trim_start().starts_with('<') && TAG.is_match(body)
}

/// Paragraphs, one to a line.
pub fn body(text: &str) -> Result<String, String> {
    if !TAG.is_match(text) {
        let text = unescaped(&text.replace("[n]", "\n"));
        let lines: Vec<_> = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
        return Ok(lines.join("\n"));
    }
    // In plain text with a stray tag, a line end still ends a paragraph.
    let html = if is_html(text) { text.to_owned() } else { text.replace('\n', "<br>") };
    text_of_html(&html).map_err(|cause| format!("its HTML cannot be read: {cause}"))
}

pub fn line(text: &str) -> String {
    let text = unescaped(text);
    text.split(['\r', '\n', '\t']).map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn unescaped(text: &str) -> String {
    ENTITY.replace_all(text, |entity: &Captures| unescape(&entity[0])).into_owned()
}
