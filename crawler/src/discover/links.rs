use dom_query::{Document, Selection};
use porsa_text::story_key;
use url::Url;

use crate::Site;
use crate::profile::Selector;

/// The feeds that a page announces, but for those of comments.
pub fn feed_links(site: &Site, page: &Document, url: &Url) -> Vec<Url> {
    links(site, url, &page.select("link[rel~=alternate]:is([type*=rss], [type*=atom]):not([href*=comments])"))
}

/// The links that have a story id.
pub fn story_links(site: &Site, page: &Document, url: &Url) -> Vec<Url> {
    links(site, url, &page.select("a")).into_iter().filter(story_key::has_story_id).collect()
}

/// The links that the first selector to match any gives.
pub fn selected_links<'a>(
    site: &Site,
    page: &Document,
    url: &Url,
    selectors: impl Iterator<Item = &'a Selector>,
) -> Vec<Url> {
    let mut found = selectors.map(|selector| links(site, url, &page.select_matcher(&selector.0)));
    let mut links = found.find(|links| !links.is_empty()).unwrap_or_default();
    // Links to further pages and to sections may lie among them.
    links.retain(|link| link.path() != url.path());
    links
}

fn links(site: &Site, url: &Url, elements: &Selection) -> Vec<Url> {
    elements.nodes().iter().filter_map(|element| site.link(url, &element.attr("href")?)).collect()
}
