use porsa_text::Date;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::Value;

/// An RSS or Atom feed, a sitemap or a sitemap index.
#[derive(Debug, Default)]
pub struct Listing {
    pub is_feed: bool,
    pub stories: Vec<Entry>,
    pub sitemaps: Vec<Entry>,
    /// It broke off, so it may list more than this.
    pub is_cut_short: bool,
}

#[derive(Debug, Default)]
pub struct Entry {
    pub link: String,
    pub title: String,
    pub published: Option<Date>,
    pub modified: Option<Date>,
}

impl Listing {
    /// `None` if `text` is none of these.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start();
        if text.starts_with('{') { Self::from_json(text) } else { Self::from_xml(text) }
    }

    fn from_xml(text: &str) -> Option<Self> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().check_end_names = false;
        let (mut listing, mut depth) = (None::<Self>, 0usize);
        // The entry being read, with its depth, and the text of its innermost element.
        let (mut open, mut content) = (None::<(Entry, usize)>, String::new());
        loop {
            let event = reader.read_event().unwrap_or(Event::Eof);
            let Some(found) = &mut listing else {
                match event {
                    Event::Start(root) => {
                        let is_feed = matches!(root.local_name().as_ref(), "rss" | "feed" | "RDF");
                        (is_feed || matches!(root.local_name().as_ref(), "urlset" | "sitemapindex")).then_some(())?;
                        (listing, depth) = (Some(Self { is_feed, is_cut_short: true, ..Self::default() }), 1);
                    }
                    Event::Eof => return None,
                    _ => {}
                }
                continue;
            };
            match event {
                Event::Start(element) => {
                    depth += 1;
                    content.clear();
                    let is_entry = matches!(
                        (element.local_name().as_ref(), found.is_feed),
                        ("item" | "entry", true) | ("url" | "sitemap", false)
                    );
                    match &mut open {
                        None if is_entry => open = Some((Entry::default(), depth)),
                        Some((entry, at)) if depth == *at + 1 => entry.take_atom_link(&element),
                        _ => {}
                    }
                }
                Event::End(element) => {
                    let name = element.local_name();
                    if let Some((entry, _)) = open.take_if(|(_, at)| *at == depth) {
                        let list = if name.as_ref() == "sitemap" { &mut found.sitemaps } else { &mut found.stories };
                        list.extend(Some(entry).filter(|entry| !entry.link.is_empty()));
                    } else if let Some((entry, at)) = &mut open {
                        entry.take(name.as_ref(), content.trim(), depth == *at + 1);
                    }
                    depth = depth.saturating_sub(1);
                    found.is_cut_short &= !matches!(name.as_ref(), "rss" | "feed" | "RDF" | "urlset" | "sitemapindex");
                }
                Event::Text(text) => content.push_str(&text.xml10_content()),
                Event::CData(text) => content.push_str(&text.xml10_content()),
                Event::GeneralRef(name) => {
                    content.extend(name.resolve_char_ref().ok().flatten());
                    content.extend(resolve_predefined_entity(&name.xml10_content()));
                }
                Event::Eof => return listing,
                _ => {}
            }
        }
    }

    /// Some old sitemaps come as JSON.
    fn from_json(text: &str) -> Option<Self> {
        let document: Value = serde_json::from_str(text).ok()?;
        let links = document["urls"]
            .as_array()?
            .iter()
            .filter_map(|item| [item, &item["loc"], &item["url"]].into_iter().find_map(Value::as_str));
        Some(Self {
            stories: links.map(|link| Entry { link: link.into(), ..Entry::default() }).collect(),
            ..Self::default()
        })
    }
}

impl Entry {
    /// An image within an entry has a `loc` and a `title` too, so those count only as children.
    fn take(&mut self, name: &str, content: &str, is_child: bool) {
        match name {
            "link" | "loc" if is_child && !content.is_empty() => self.link = content.into(),
            "guid" if self.link.is_empty() && content.starts_with("http") => self.link = content.into(),
            "title" if is_child && self.title.is_empty() => self.title = content.into(),
            "pubDate" | "published" | "date" | "publication_date" => {
                self.published = self.published.or_else(|| Date::from_written(content))
            }
            "lastmod" | "updated" if is_child => self.modified = Date::from_written(content),
            _ => {}
        }
    }

    fn take_atom_link(&mut self, element: &BytesStart) {
        let attribute = |name| {
            Some(element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
        };
        if self.link.is_empty()
            && element.name().as_ref() == "link"
            && attribute("rel").is_none_or(|rel| rel == "alternate")
        {
            self.link = attribute("href").unwrap_or_default();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::charset::decode;

    #[test]
    fn each_format_gives_its_link_and_date() {
        for text in [
            "<rss><channel><link>/</link><image><url>/i</url></image><item><link> /a?b&amp;c </link><pubDate>۱۴۰۴/۰۷/۰۵</pubDate></item></channel></rss>",
            "\n<?xml version='1.0'?><rss><item><link>/a?b&c</link><dc:date>2025-09-27</dc:date></item></rss>",
            "<feed><entry><link rel='replies' href='/r'/><link href='/a?b&amp;c'/><published>2025-09-27</published></entry></feed>",
            "<urlset><url><loc><![CDATA[/a?b&c]]></loc><image:image><image:loc>/i</image:loc></image:image>
             <news:news><news:publication_date>2025-09-27</news:publication_date></news:news></url></urlset>",
        ] {
            let listing = Listing::parse(text).unwrap();
            let found: Vec<_> = listing.stories.iter().map(|entry| (entry.link.as_str(), entry.published)).collect();
            assert_eq!((found, listing.is_cut_short), (vec![("/a?b&c", "2025-09-27".parse().ok())], false), "{text}");
        }
        assert_eq!(Listing::parse(r#"{"urls": ["/a", {"loc": "/b"}]}"#).unwrap().stories.len(), 2);
        assert!(
            Listing::parse("<sitemapindex><sitemap><loc>/a</loc></sitemap><sitem")
                .is_some_and(|cut| cut.is_cut_short && cut.sitemaps.len() == 1)
        );
        assert!(Listing::parse("<!doctype html><html>").is_none());
    }

    #[test]
    fn a_feeds_declared_charset_is_used() {
        let feed = b"<?xml version='1.0' encoding='windows-1256'?><rss><item><link>/a</link><title>\x98\xCA\xC7\xC8</title></item></rss>";
        assert_eq!(Listing::parse(&decode(feed, "text/xml")).unwrap().stories[0].title, "کتاب");
    }
}
