//! What a page says of itself in the standard ways, on any site.

use std::collections::HashSet;
use std::sync::LazyLock;

use dom_query::{Document, NodeRef};
use porsa_text::fold;
use regex::Regex;

use super::paragraphs::{line_of, paragraphs};

/// Plain `date` is left out: some sites put there when the page was served.
const DATE_KEYS: [&str; 7] = [
    "article:published_time",
    "og:article:published_time",
    "datepublished",
    "dc.date",
    "dc.date.issued",
    "pubdate",
    "publishdate",
];
const CATEGORY_KEYS: [&str; 2] = ["article:section", "og:article:section"];

/// JSON-LD is often invalid, and the article's date comes before its comments'.
static JSON_DATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""datePublished"\s*:\s*("[^"]*")"#).expect("a valid pattern"));

pub struct Metadata<'a> {
    page: &'a Document,
    /// Each `meta` element's name in lower case, and its content.
    named: Vec<(String, String)>,
    canonical: Option<String>,
    json_date: Option<String>,
    titles: Vec<String>,
    headings: Vec<NodeRef<'a>>,
    times: Vec<NodeRef<'a>>,
}

impl<'a> Metadata<'a> {
    pub fn of(page: &'a Document) -> Self {
        let mut found = Self {
            page,
            named: Vec::new(),
            canonical: None,
            json_date: None,
            titles: Vec::new(),
            headings: Vec::new(),
            times: Vec::new(),
        };
        for node in page.root().descendants_it() {
            let Some(name) = node.qual_name_ref().map(|name| name.local.clone()) else { continue };
            match &*name {
                "meta" => {
                    let content = node.attr("content").or_else(|| node.attr("value")).unwrap_or_default();
                    let keys = ["property", "name", "itemprop"].into_iter().filter_map(|key| node.attr(key));
                    found.named.extend(keys.map(|key| (key.to_lowercase(), content.trim().to_owned())));
                }
                "link" if node.attr("rel").is_some_and(|rel| rel.eq_ignore_ascii_case("canonical")) => {
                    found.canonical = found.canonical.or(node.attr("href").map(String::from));
                }
                "script"
                    if found.json_date.is_none() && node.attr("type").is_some_and(|kind| kind.contains("ld+json")) =>
                {
                    found.json_date =
                        JSON_DATE.captures(&node.text()).and_then(|date| serde_json::from_str(&date[1]).ok());
                }
                "title" if found.titles.is_empty() => found.titles.push(node.text().trim().to_owned()),
                "h1" => found.headings.push(node),
                "time" => found.times.push(node),
                _ => {}
            }
        }
        found
    }

    pub fn is_article(&self) -> bool {
        self.values(&["og:type"]).any(|kind| kind == "article") || !self.dates().is_empty()
    }

    pub fn has_heading(&self) -> bool {
        !self.headings.is_empty()
    }

    /// The `h1` that is most like a stated title, which often has the site's name too.
    pub fn title(&self) -> String {
        let stated: Vec<_> = self.values(&["og:title"]).chain(self.titles.iter().cloned()).collect();
        let stated_words = fold::words(&stated.join(" "));
        let stated_words: HashSet<_> = stated_words.split(' ').collect();
        let shared =
            |heading: &String| fold::words(heading).split(' ').filter(|word| stated_words.contains(word)).count();
        let headings = self.headings.iter().take(20).rev().map(|node| line_of(*node)).filter(|line| !line.is_empty());
        let heading = headings
            .max_by_key(shared)
            .filter(|heading| shared(heading) > 0 || self.values(&["og:title"]).next().is_none());
        let longest_part = || stated.first()?.split(" | ").max_by_key(|part| part.len()).map(str::to_owned);
        heading.or_else(longest_part).unwrap_or_default()
    }

    pub fn category(&self) -> Option<String> {
        self.values(&CATEGORY_KEYS).next()
    }

    pub fn canonical_links(&self) -> impl Iterator<Item = String> {
        self.canonical.clone().into_iter().chain(self.values(&["og:url"]))
    }

    /// The dates that are marked as the publication's, the most trusted first.
    pub fn dates(&self) -> Vec<String> {
        let marked = self
            .times
            .iter()
            .filter(|time| time.has_class("published") || time.attr("itemprop").as_deref() == Some("datePublished"));
        // In a list of other stories, each has such a time.
        let marked: HashSet<_> = marked.filter_map(|time| time.attr("datetime")).map(String::from).collect();
        let only = marked.iter().next().filter(|_| marked.len() == 1).cloned();
        only.into_iter().chain(self.json_date.clone()).chain(self.values(&DATE_KEYS)).collect()
    }

    /// The first `time` of the article's own element, or the page's only one.
    pub fn shown_dates(&self) -> impl Iterator<Item = String> {
        let holds_heading =
            |node: &NodeRef| node.has_name("article") && node.descendants_it().any(|inner| inner.has_name("h1"));
        let is_own =
            move |time: &&NodeRef| self.times.len() == 1 || time.ancestors_it(None).any(|node| holds_heading(&node));
        self.times
            .iter()
            .take(50)
            .filter(is_own)
            .take(1)
            .map(|time| time.attr("datetime").unwrap_or_else(|| time.text()).into())
    }

    /// The paragraph that the description begins, which is the lead.
    pub fn shown_description(&self) -> Option<String> {
        let description = fold::words(&self.values(&["og:description", "description"]).next()?);
        let opening: String = description.chars().take(60).collect();
        let is_lead = |paragraph: &String| opening.len() > 30 && fold::words(paragraph).starts_with(&opening);
        paragraphs(self.page.body()?, &[], &[]).into_iter().find(is_lead).filter(|lead| *lead != self.title())
    }

    fn values(&self, keys: &[&str]) -> impl Iterator<Item = String> {
        let named =
            keys.iter().flat_map(|key| self.named.iter().filter(move |(name, value)| name == key && !value.is_empty()));
        named.map(|(_, value)| value.clone())
    }
}
