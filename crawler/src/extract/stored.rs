//! HTML that was kept on disk or in a database, and not just fetched.

use std::sync::LazyLock;

use dom_query::Document;
use porsa_text::Article;
use regex::Regex;

use super::metadata::Metadata;
use super::{from_document, is_challenge, paragraphs, parse};
use crate::{Error, Profiles, Result, charset};

/// Stands in for the address of a page that does not give its own.
const NOWHERE: &str = "https://saved.invalid/page";

static SAVED_FROM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<!-- saved from url=\([0-9]+\)(\S+)").expect("a valid pattern"));

/// The article in a saved page, whose address is the one that it or the browser wrote in it.
/// With `is_decoded`, it is UTF-8 whatever it declares.
pub fn extract_saved(profiles: &Profiles, bytes: &[u8], is_decoded: bool) -> Result<Article> {
    let html = charset::decode(bytes, if is_decoded { ";charset=utf-8" } else { "" });
    if is_challenge(&html) {
        return Err(Error::Challenge);
    }
    let page = parse(&html)?;
    let stated = SAVED_FROM.captures(&html).map(|found| found[1].to_owned());
    let addresses = stated.into_iter().chain(Metadata::of(&page).canonical_links().collect::<Vec<_>>());
    // Some sites give their home page as every story's canonical link.
    let own =
        addresses.filter(|url| porsa_text::story_key::from_url(url).is_some()).find_map(|url| profiles.site(&url).ok());
    let has_address = own.is_some();
    let site = own.map_or_else(|| profiles.site(NOWHERE), Ok)?;
    let found = from_document(profiles, &site, page, &site.starts[0])?;
    if found.is_home || found.is_index && found.article.body.chars().count() < super::SUBSTANTIAL {
        return Err(Error::NoArticle("the page is a list of links, not an article".into()));
    }
    let Article { title, published, category, body, .. } = found.article.clone();
    Ok(if has_address { found.article } else { Article { title, published, category, body, ..Article::default() } })
}

/// All the paragraphs of a piece of HTML, one to a line.
pub fn text_of_html(html: &str) -> Result<String> {
    Ok(paragraphs::all_lines(parse(html)?.root()).join("\n"))
}

/// What an entity such as `&zwnj;` stands for, or itself if it is none.
pub fn unescape(entity: &str) -> String {
    Document::fragment(entity).root().text().into()
}
