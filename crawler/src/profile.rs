//! Sites as data: what TOML profiles say of where a site lists its stories and how its pages are built.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use dom_query::{Document, Matcher, NodeRef};
use serde::Deserialize;
use url::Url;

use crate::{Error, Result, Site};

/// The built-in profiles, and the user's.
pub struct Profiles {
    /// The user's come first.
    systems: Vec<(String, Arc<Layout>)>,
    pub(crate) sites: BTreeMap<String, Site>,
}

/// In each list of selectors the first that matches is used, but all of `drop` and `stop` are.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Layout {
    recognise: Vec<Selector>,
    pub title: Vec<Selector>,
    pub lead: Vec<Selector>,
    pub body: Vec<Selector>,
    pub date: Vec<Selector>,
    pub category: Vec<Selector>,
    pub drop: Vec<Selector>,
    pub stop: Vec<Selector>,
    pub feeds: Vec<String>,
    pub news_sitemaps: Vec<String>,
    pub sitemaps: Vec<String>,
    pub listing: Option<String>,
    pub listing_links: Vec<Selector>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Selector(pub Matcher);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    cms: toml::Table,
    site: BTreeMap<String, SiteEntry>,
}

#[derive(Deserialize)]
struct SiteEntry {
    url: String,
    #[serde(default)]
    hosts: Vec<String>,
    cms: Option<String>,
    #[serde(flatten)]
    layout: toml::Table,
}

impl Profiles {
    /// The built-in profiles and those in the `.toml` files of `folder`, which replace any of the same name.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut profiles = Self::none();
        profiles
            .add(concat!(include_str!("../profiles/cms.toml"), include_str!("../profiles/sites.toml")))
            .map_err(Error::Invalid)?;
        let mut paths: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        for path in
            paths.iter().filter(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")))
        {
            let added =
                fs::read_to_string(path).map_err(|cause| cause.to_string()).and_then(|text| profiles.add(&text));
            added.map_err(|reason| Error::Invalid(format!("{}: {reason}", path.display())))?;
        }
        Ok(profiles)
    }

    /// With no profiles, every page goes to the general extractor.
    pub fn none() -> Self {
        Self { systems: Vec::new(), sites: BTreeMap::new() }
    }

    /// The site's own layout, then that of the CMS that the page shows, or else that the site names.
    /// Markup comes first because sites change their CMS.
    pub(crate) fn layouts<'a>(&'a self, site: &'a Site, page: Option<&Document>) -> Vec<(&'a str, &'a Layout)> {
        let is_shown =
            |layout: &Layout| page.is_some_and(|page| layout.recognise.iter().any(|mark| mark.first(page).is_some()));
        let named = || self.systems.iter().find(|(name, _)| Some(name) == site.cms.as_ref());
        let system = self.systems.iter().find(|(_, layout)| is_shown(layout)).or_else(named);
        [(site.name.as_str(), &*site.layout)]
            .into_iter()
            .chain(system.map(|(name, layout)| (name.as_str(), &**layout)))
            .collect()
    }

    pub(crate) fn system(&self, name: &str) -> Option<&Layout> {
        self.systems.iter().find(|(other, _)| other == name).map(|(_, layout)| &**layout)
    }

    fn add(&mut self, text: &str) -> std::result::Result<(), String> {
        let file: File = toml::from_str(text).map_err(|cause| cause.to_string())?;
        let layout = |name: &str, table: toml::Value| {
            table.try_into().map(Arc::new).map_err(|cause| format!("in {name}: {cause}"))
        };
        self.systems.retain(|(name, _)| !file.cms.contains_key(name));
        for (place, (name, table)) in file.cms.into_iter().enumerate() {
            self.systems.insert(place, (name.clone(), layout(&name, table)?));
        }
        for (name, entry) in file.site {
            let url = Url::parse(&entry.url)
                .ok()
                .filter(crate::site::is_web)
                .ok_or_else(|| format!("the url of {name} is not http or https"))?;
            if let Some(cms) = entry.cms.as_ref().filter(|cms| self.system(cms).is_none()) {
                return Err(format!("{name} names the CMS {cms:?}, which no profile describes"));
            }
            let (layout, name) = (layout(&name, entry.layout.into())?, name.to_lowercase());
            self.sites.insert(
                name.clone(),
                Site { name, url, hosts: entry.hosts, cms: entry.cms, layout, starts: Vec::new() },
            );
        }
        Ok(())
    }
}

impl Selector {
    pub fn first<'a>(&self, page: &'a Document) -> Option<NodeRef<'a>> {
        page.select_single_matcher(&self.0).nodes().first().copied()
    }
}

impl TryFrom<String> for Selector {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        Matcher::new(&text).map(Self).map_err(|_| format!("{text:?} is not a CSS selector"))
    }
}
