//! What names a story, for crawling and importing alike.

use url::Url;

/// The same key for every address of one story, or `None` if `url` names no page.
pub fn from_url(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let host = url.host_str()?.trim_start_matches("www.");
    let host = moved_to(host).unwrap_or(host);
    let site = url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"));
    let segments: Vec<_> = url.path_segments()?.filter(|segment| !segment.is_empty()).collect();
    if let Some(id) = story_id(&segments) {
        // Each language or section may count its stories from one.
        let sections = segments.iter().take_while(|segment| **segment != "news").filter(|segment| **segment != "fa");
        return Some(sections.chain([&id]).fold(site, |key, part| key + "/" + part));
    }
    let pairs = url.query().unwrap_or_default().split('&');
    let query: Vec<_> = pairs.filter(|pair| !pair.is_empty() && !pair.starts_with("utm_")).collect();
    let path = segments.join("/");
    match (path.is_empty(), query.is_empty()) {
        (true, true) => None,
        (_, true) => Some(format!("{site}/{path}")),
        (_, false) => Some(format!("{site}/{path}?{}", query.join("&"))),
    }
}

/// Whether the site's own number for a story is in `url`.
pub fn has_story_id(url: &Url) -> bool {
    url.path_segments()
        .is_some_and(|segments| story_id(&segments.filter(|segment| !segment.is_empty()).collect::<Vec<_>>()).is_some())
}

/// The host that now has the stories of `host`. Neither has `www.`.
pub fn moved_to(host: &str) -> Option<&'static str> {
    include_str!("../data/moved-hosts.txt").lines().find_map(|line| line.strip_prefix(host)?.strip_prefix(' '))
}

/// The number in `/news/ID/slug` or `/news/YEAR/MONTH/DAY/ID/slug`.
fn story_id<'a>(segments: &[&'a str]) -> Option<&'a str> {
    let after_news = segments.iter().skip_while(|segment| **segment != "news").skip(1);
    let is_number = |segment: &&str| segment.bytes().all(|byte| byte.is_ascii_digit());
    match after_news.copied().take_while(is_number).collect::<Vec<_>>()[..] {
        [id] if !may_be_date(id) => Some(id),
        [_, _, _, id] if id.len() > 4 => Some(id),
        _ => None,
    }
}

/// Many stories share a date, so taking one for an id would merge them.
fn may_be_date(number: &str) -> bool {
    let within = |at: usize, last: &str| number.get(at..at + 2).is_none_or(|n| n != "00" && n <= last);
    matches!(number.len(), 4 | 6 | 8)
        && ["13", "14", "19", "20"].contains(&&number[..2])
        && within(4, "12")
        && within(6, "31")
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys() {
        for (url, key) in [
            ("https://www.a.ir/news/123/old-title", Some("a.ir/123")),
            ("http://a.ir/fa/news/123/new-title?x=1#top", Some("a.ir/123")),
            ("https://a.ir/fa/news/1399/05/12/2318000/slug", Some("a.ir/2318000")),
            ("https://a.ir/news/2020/05/slug/", Some("a.ir/news/2020/05/slug")),
            ("https://a.ir/news/20200512/slug", Some("a.ir/news/20200512/slug")),
            ("https://a.ir/?p=7&utm_source=x", Some("a.ir/?p=7")),
            ("https://a.ir/en/news/123", Some("a.ir/en/123")),
            ("https://www.yjc.news/fa/news/123", Some("yjc.ir/123")),
            ("https://a.ir/", None),
            ("a.ir", None),
        ] {
            assert_eq!(super::from_url(url).as_deref(), key, "{url}");
        }
    }
}
