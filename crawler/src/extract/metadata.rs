//! What a page says of itself in the standard ways, on any site.

use std::collections::HashSet;
use std::sync::LazyLock;

use dom_query::{Document, NodeRef};
use porsa_text::fold;
use regex::Regex;

use super::paragraphs::{line_of, paragraphs};

/// Plain `date` is left out: some sites put there when the page was served.
const DATE_KEYS: [&str; 8] = [
    "json:datePublished",
    "article:published_time",
    "og:article:published_time",
    "datepublished",
    "dc.date",
    "dc.date.issued",
    "pubdate",
    "publishdate",
];
const CATEGORY_KEYS: [&str; 3] = ["article:section", "og:article:section", "json:articleSection"];

/// JSON-LD is often invalid, and the article's values come before its comments'.
static JSON_VALUE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(datePublished|articleSection)"\s*:\s*("[^"]*")"#).expect("a valid pattern"));

pub struct Metadata<'a> {
    page: &'a Document,
    /// Each `meta` element's name in lower case and its content, and values from JSON-LD.
    named: Vec<(String, String)>,
    canonical: Option<String>,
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
                "script" if node.attr("type").is_some_and(|kind| kind.contains("ld+json")) => {
                    let value = |pair: regex::Captures| {
                        Some((format!("json:{}", &pair[1]), serde_json::from_str(&pair[2]).ok()?))
                    };
                    found.named.extend(JSON_VALUE.captures_iter(&node.text()).filter_map(value));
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
        let stated: Vec<_> = self
            .named
            .iter()
            .filter(|(name, _)| name == "og:title")
            .map(|(_, title)| title)
            .chain(&self.titles)
            .cloned()
            .collect();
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
        let is_marked =
            |time: &NodeRef| time.has_class("published") || time.attr("itemprop").as_deref() == Some("datePublished");
        let marked = self.own_time().filter(is_marked).and_then(|time| time.attr("datetime")).map(String::from);
        marked.into_iter().chain(self.values(&DATE_KEYS)).collect()
    }

    pub fn shown_date(&self) -> Option<String> {
        self.own_time().map(|time| time.attr("datetime").unwrap_or_else(|| time.text()).into())
    }

    /// The paragraph that the description begins, which is the lead.
    pub fn shown_description(&self) -> Option<String> {
        let description = fold::words(&self.values(&["og:description", "description"]).next()?);
        let opening: String = description.chars().take(60).collect();
        let is_lead = |paragraph: &String| opening.len() > 30 && fold::words(paragraph).starts_with(&opening);
        paragraphs(self.page.body()?, &[], &[]).into_iter().find(is_lead).filter(|lead| *lead != self.title())
    }

    /// The first `time` of the `article` element that has the heading, or the page's only one. Other
    /// stories and comments have theirs too.
    fn own_time(&self) -> Option<NodeRef<'a>> {
        let article_of =
            |node: &NodeRef| node.ancestors_it(None).find(|node| node.has_name("article")).map(|node| node.id);
        let article = self.headings.iter().find_map(article_of);
        self.times
            .iter()
            .copied()
            .find(|time| self.times.len() == 1 || article.is_some() && article_of(time) == article)
    }

    /// The first value of each key.
    fn values(&self, keys: &[&str]) -> impl Iterator<Item = String> {
        let named =
            keys.iter().filter_map(|key| self.named.iter().find(|(name, value)| name == key && !value.is_empty()));
        named.map(|(_, value)| value.clone())
    }
}
