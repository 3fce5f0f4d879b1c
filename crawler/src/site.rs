use std::sync::Arc;

use porsa_text::story_key;
use url::{Position, Url};

use crate::profile::Layout;
use crate::{Error, Profiles, Result};

/// One publisher's hosts, and where on them a crawl starts.
#[derive(Clone)]
pub struct Site {
    pub name: String,
    pub(crate) url: Url,
    /// Further hosts, such as that of its short links.
    pub(crate) hosts: Vec<String>,
    pub(crate) cms: Option<String>,
    pub(crate) layout: Arc<Layout>,
    /// The URLs that the user named.
    pub(crate) starts: Vec<Url>,
}

impl Profiles {
    /// The sites for these names and URLs. Those of one site are crawled together, so that it gets
    /// one crawl's load.
    pub fn sites(&self, targets: &[String]) -> Result<Vec<Site>> {
        let mut sites = Vec::<Site>::new();
        for target in targets {
            let site = self.site(target)?;
            match sites.iter_mut().find(|other| other.name == site.name) {
                Some(other) => other.starts.extend(site.starts),
                None => sites.push(site),
            }
        }
        Ok(sites)
    }

    pub(crate) fn site(&self, target: &str) -> Result<Site> {
        if let Some(site) = self.sites.get(&target.to_lowercase()) {
            return Ok(Site { starts: vec![site.url.clone()], ..site.clone() });
        }
        let is_bare_host = !target.contains("://") && target.contains('.');
        let url = Url::parse(&format!("{}{target}", if is_bare_host { "https://" } else { "" }))
            .ok()
            .filter(is_web)
            .ok_or_else(|| {
                let known = self.sites.keys().cloned().collect::<Vec<_>>().join(", ");
                Error::Invalid(format!("{target:?} is neither an http or https URL nor a known site: {known}"))
            })?;
        let known = self.sites.values().find(|site| site.own(url.clone()).is_some()).cloned();
        let mut site = known.unwrap_or_else(|| {
            let name = authority(&url).to_owned();
            let home = url.join("/").unwrap_or_else(|_| url.clone());
            Site { name, url: home, hosts: Vec::new(), cms: None, layout: Arc::default(), starts: Vec::new() }
        });
        site.starts.extend(site.own(url));
        Ok(site)
    }
}

impl Site {
    /// Where `link` leads from the page at `base`, if that is on this site.
    pub(crate) fn link(&self, base: &Url, link: &str) -> Option<Url> {
        self.own(base.join(link.trim()).ok()?)
    }

    /// An old domain may have been sold, so its URLs are moved to the present one and never fetched.
    fn own(&self, mut url: Url) -> Option<Url> {
        url.set_fragment(None);
        url.set_password(None).and_then(|()| url.set_username("")).ok()?;
        let (home, host) = (authority(&self.url), authority(&url));
        if story_key::moved_to(host) == Some(home) {
            return self.url.join(&url[Position::BeforePath..]).ok().filter(|moved| authority(moved) == home);
        }
        let is_own =
            host == home || self.hosts.iter().any(|other| other.trim_start_matches("www.").eq_ignore_ascii_case(host));
        (is_own && is_web(&url)).then_some(url)
    }
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub(crate) fn is_home(url: &Url) -> bool {
    matches!(url.path().trim_matches('/'), "" | "fa") && url.query().is_none()
}

/// The host and any port, without `www.`.
fn authority(url: &Url) -> &str {
    url[Position::BeforeHost..Position::AfterPort].trim_start_matches("www.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_stay_on_the_sites_own_hosts() {
        let site = Profiles::load("absent".as_ref()).unwrap().site("http://yjc.news/fa/news/1").unwrap();
        assert_eq!((site.name.as_str(), site.starts[0].as_str()), ("yjc", "https://www.yjc.ir/fa/news/1"));
        for (link, expected) in [
            ("/fa/news/2#top", Some("https://www.yjc.ir/fa/news/2")),
            ("http://user:secret@yjc.ir/a", Some("http://yjc.ir/a")),
            ("https://yjc.news//other.example/a", None),
            ("https://yjc.ir.other.example/", None),
            ("https://yjc.ir@other.example/", None),
            ("https://yjc.ir:8443/", None),
            ("ftp://yjc.ir/a", None),
            ("file:///a", None),
        ] {
            assert_eq!(site.link(&site.url, link).as_ref().map(Url::as_str), expected, "{link}");
        }
    }
}
