//! From a page's bytes to its article. Nothing here does I/O.

mod document;
mod metadata;
mod paragraphs;
mod stored;
#[cfg(test)]
mod tests;

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability};
use porsa_text::{Article, Date, fold, story_key};
use url::Url;

pub(crate) use document::{is_challenge, parse};
use metadata::Metadata;
use paragraphs::{line_of, paragraphs};
pub use stored::{extract_saved, text_of_html, unescape};

use crate::profile::{Layout, Selector};
use crate::site::is_home;
use crate::{Error, Profiles, Result, Site, charset};

/// In characters. The general extractor finds some text on any page, and less than this needs
/// other signs of being an article.
const SUBSTANTIAL: usize = 200;

#[derive(Debug)]
#[non_exhaustive]
pub struct Page {
    pub article: Article,
    /// The profile whose selector found the body; `None` for the general extractor.
    pub profile: Option<String>,
    /// The text may be an error message or a footer.
    pub(crate) is_doubtful: bool,
    /// It is the home page, or nothing says that it is an article and it is mostly links.
    pub(crate) is_index: bool,
    pub(crate) is_home: bool,
}

/// The article in a saved page that came from `url`.
pub fn extract(profiles: &Profiles, bytes: &[u8], url: &str) -> Result<Page> {
    let (site, html) = (profiles.site(url)?, charset::decode(bytes, ""));
    if is_challenge(&html) {
        return Err(Error::Challenge);
    }
    from_document(profiles, &site, parse(&html)?, &site.starts[0])
}

pub(crate) fn from_document(profiles: &Profiles, site: &Site, page: Document, url: &Url) -> Result<Page> {
    let (layouts, metadata) = (profiles.layouts(site, Some(&page)), Metadata::of(&page));
    let selectors = |part: fn(&Layout) -> &Vec<Selector>| layouts.iter().flat_map(move |(_, layout)| part(layout));
    let lines = |part| {
        selectors(part).filter_map(|selector| selector.first(&page)).map(line_of).filter(|line| !line.is_empty())
    };
    let (drop, stop): (Vec<_>, Vec<_>) =
        (selectors(|layout| &layout.drop).collect(), selectors(|layout| &layout.stop).collect());

    let title = lines(|layout| &layout.title).next().unwrap_or_else(|| metadata.title());
    let category = metadata.category().or_else(|| lines(|layout| &layout.category).next()).unwrap_or_default();
    let published =
        most_precise(metadata.dates().into_iter().chain(lines(|layout| &layout.date)).chain(metadata.shown_date()));
    let url = canonical(site, url, &metadata);
    let is_declared = metadata.is_article() || story_key::has_story_id(&url);
    let (lead, has_heading) = (lines(|layout| &layout.lead).next(), metadata.has_heading());

    let found =
        layouts.iter().find_map(|(name, layout)| Some((*name, layout.body.iter().find_map(|body| body.first(&page))?)));
    let profile = found.map(|(name, _)| name.to_owned());
    let (lead, mut body, linked) = match found {
        Some((_, body)) => (lead, paragraphs(body, &drop, &stop), 0),
        None => {
            let linked = page.select("a").nodes().iter().map(NodeRef::normalized_char_count).sum();
            (lead.or_else(|| metadata.shown_description()), general_paragraphs(page, &drop, &stop), linked)
        }
    };
    if body.len() > 1 && fold::words(&body[0]) == fold::words(&title) {
        body.remove(0);
    }
    let is_repeated =
        |lead: &String| body.iter().take(3).any(|paragraph| fold::words(paragraph).contains(&fold::words(lead)));
    let body = lead.filter(|lead| !is_repeated(lead)).into_iter().chain(body).collect::<Vec<_>>().join("\n");
    let length = body.chars().count();
    if length == 0 {
        return Err(Error::NoArticle("the page holds no article".into()));
    }
    if body.matches(char::REPLACEMENT_CHARACTER).count() * 20 > length {
        return Err(Error::NoArticle(
            "the page is not in the charset that it declares, or not UTF-8 and declares none".into(),
        ));
    }

    let is_sentence = body.contains(['.', '؟', '!']) && length >= 30;
    let has_lost_its_layout = layouts.iter().any(|(_, layout)| !layout.body.is_empty());
    let is_doubtful = profile.is_none()
        && length < SUBSTANTIAL
        && (has_lost_its_layout || !(published.is_some() || has_heading && is_sentence));
    let is_index =
        is_home(&url) || !is_declared && (linked > length || profile.is_none() && published.is_none() && !has_heading);
    let mut article = Article {
        url: readable(&url),
        title,
        published,
        source: site.name.clone(),
        category,
        body,
        ..Article::default()
    };
    article.id = article.key();
    Ok(Page { article, profile, is_doubtful, is_index, is_home: is_home(&url) })
}

fn general_paragraphs(page: Document, drop: &[&Selector], stop: &[&Selector]) -> Vec<String> {
    let config = Config { keep_classes: true, disable_json_ld: true, ..Config::default() };
    let content = Readability::with_document(page, None, Some(config)).and_then(|mut reader| reader.parse());
    content.map(|found| paragraphs(Document::fragment(found.content).root(), drop, stop)).unwrap_or_default()
}

/// The first date that has a time, else the first.
fn most_precise(texts: impl Iterator<Item = String>) -> Option<Date> {
    let mut dates = texts.filter_map(|text| Date::from_written(&text));
    let first = dates.next()?;
    let on_that_day = dates.filter(|date| date.days() == first.days());
    [first].into_iter().chain(on_that_day).find(|date| date.seconds().is_some()).or(Some(first))
}

/// A wrong canonical link would make many stories one, so it must be on the site, look like a
/// story's, and not contradict the story id in `url`.
fn canonical(site: &Site, url: &Url, metadata: &Metadata) -> Url {
    let key = |url: &Url| story_key::from_url(url.as_str());
    let is_plausible = |other: &Url| {
        !is_home(url)
            && match story_key::has_story_id(url) {
                true => key(other) == key(url),
                false => other[url::Position::BeforePath..].contains(|c: char| c.is_ascii_digit() || c == '-'),
            }
    };
    metadata
        .canonical_links()
        .filter_map(|link| site.link(url, &link))
        .find(is_plausible)
        .unwrap_or_else(|| url.clone())
}

/// With its Persian letters unescaped, as browsers show it.
fn readable(url: &Url) -> String {
    static ESCAPED: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new("(?i-u)(?:%[89a-f][0-9a-f])+").expect("a valid pattern"));
    let unescape = |run: &regex::Captures| {
        let bytes = run[0].split('%').filter_map(|hex| u8::from_str_radix(hex, 16).ok()).collect();
        let text =
            String::from_utf8(bytes).ok().filter(|text| text.chars().all(|c| c.is_alphanumeric() || c == fold::ZWNJ));
        text.unwrap_or_else(|| run[0].to_uppercase())
    };
    ESCAPED.replace_all(url.as_str(), unescape).into_owned()
}
