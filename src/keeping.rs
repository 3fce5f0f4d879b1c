//! Adding to the archive, taking out of it, and looking at what it holds.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use porsa_index::{Archive, Changes, History, Progress, Revision, Selection, Tally, Writer};
use porsa_text::{Article, Date};
use serde::Serialize;
use utoipa::ToSchema;

use crate::crawling::Report;
use crate::{Engine, Error, Result};

/// How often the index follows a long write.
const FOLLOWING: Duration = Duration::from_millis(500);

#[derive(Debug, Default, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Status {
    /// The server leaves it out.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub folder: String,
    pub articles: u64,
    pub passages: u64,
    /// Versions of articles that later ones replaced. A cluster does not count them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_revisions: Option<u64>,
    #[schema(value_type = Vec<crate::schemas::Tally>)]
    pub by_source_and_month: Vec<Tally>,
    /// Each site's last crawl.
    #[schema(value_type = Vec<crate::schemas::CrawlReport>)]
    pub crawls: Vec<Report>,
}

impl Engine {
    /// Stores articles, which are searchable when it returns. Stories that were removed stay out.
    /// One that is known only by its URL revises the article that has that URL, whatever its id.
    pub fn add(&self, articles: impl IntoIterator<Item = Article>) -> Result<Changes> {
        self.write(false, &|_, _| {}, |writer| fill(writer, articles))
    }

    /// A crawl goes on while the index cannot be reached, and its report says so.
    pub(crate) fn add_crawled(&self, articles: Vec<Article>) -> Result<Changes> {
        match self.add(articles) {
            Err(Error::NotIndexed { stored, .. }) => Ok(stored),
            outcome => outcome,
        }
    }

    /// The ids of the articles that [`remove`](Self::remove) would take out.
    pub fn select(&self, selection: &Selection) -> Result<Vec<String>> {
        let Selection { ids, filter } = selection;
        if ids.is_empty() && filter.sources.is_empty() && filter.from.or(filter.to).is_none() {
            return Err(Error::Invalid("name the articles by id, source or date".into()));
        }
        crate::answering::check_filter(filter)?;
        Ok(self.existing()?.select(selection)?)
    }

    /// Erases articles and all their revisions. A crawl will not bring them back, but an import does.
    pub fn remove(&self, ids: &[String]) -> Result<()> {
        let archive = self.existing()?;
        archive.remove(ids)?;
        Ok(self.index.catch_up(archive, &|_, _| {})?)
    }

    /// Brings the index up to the archive, or builds it anew if asked to or if it is damaged.
    pub fn index(&self, rebuild: bool, progress: Progress) -> Result<()> {
        let (archive, rebuild) = (self.existing()?, rebuild || !self.index.is_sound());
        Ok(if rebuild { self.index.rebuild(archive, progress) } else { self.index.catch_up(archive, progress) }?)
    }

    pub fn status(&self) -> Result<Status> {
        let (local, mut status) = (self.local()?, Status::default());
        let census = self.index.census(local)?;
        status.articles = census.tallies.iter().map(|tally| tally.articles).sum();
        if let Some(archive) = local {
            status.articles = archive.article_count()?;
            status.earlier_revisions = Some(archive.revision_count()?.saturating_sub(status.articles));
        }
        Ok(Status {
            folder: self.folder().display().to_string(),
            passages: census.passages,
            by_source_and_month: census.tallies,
            crawls: census.crawls.iter().filter_map(|json| serde_json::from_str(json).ok()).collect(),
            ..status
        })
    }

    pub fn article(&self, id: &str) -> Result<Option<History>> {
        Ok(self.index.history(self.local()?, id)?)
    }

    /// Every article of the archive on this machine, in the order in which they arrived.
    pub fn articles(&self) -> Result<impl Iterator<Item = Result<History>>> {
        Ok(self.stored()?.into_iter().flat_map(Archive::histories).map(|history| Ok(history?)))
    }

    /// Stores what `fill` adds. The index follows meanwhile, so that a long import is searchable as it goes.
    pub(crate) fn write(
        &self,
        is_import: bool,
        progress: Progress,
        fill: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<Changes> {
        let archive = self.archive()?;
        let (_announced, (alive, ended)) = (archive.announce_writing()?, mpsc::channel::<()>());
        let changes = std::thread::scope(|scope| {
            // An error here comes again at the end, when everything is in the archive.
            scope.spawn(move || {
                while ended.recv_timeout(FOLLOWING) == Err(RecvTimeoutError::Timeout)
                    && self.index.catch_up(archive, progress).is_ok()
                {}
            });
            let (_alive, mut writer) = (alive, archive.writer(is_import));
            fill(&mut writer).and_then(|()| Ok(writer.finish()?))
        })?;
        self.index.catch_up(archive, progress).map_err(|cause| Error::NotIndexed { stored: changes, cause })?;
        Ok(changes)
    }

    pub(crate) fn existing(&self) -> Result<&Archive> {
        self.stored()?.ok_or_else(|| Error::EmptyArchive(self.folder().to_owned()))
    }
}

fn fill(writer: &mut Writer, articles: impl IntoIterator<Item = Article>) -> Result<()> {
    let fetched = Date::now();
    let history = |article| History { current: Revision { article, fetched }, earlier: Vec::new() };
    Ok(articles.into_iter().try_for_each(|article| writer.add(history(article)))?)
}
