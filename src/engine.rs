use std::path::{Path, PathBuf};

use porsa_index::{Archive, Changes, History, Hit, PassageIndex, Revision, Search};
use porsa_models::{Device, Model, ModelFiles, Precision, Runtime};
use porsa_text::{Article, Date};
use serde::Serialize;
use tempfile::TempDir;

use crate::answering::{Answerer, Calibration, Retrieved, check_context};
use crate::crawling::Report;
use crate::import::{ImportEvent, ImportReport, import_files};
use crate::lazy::{Lazy, on_own_threads};
use crate::{Effort, Error, Query, Reply, Result};

const DEFAULT_HITS: usize = 10;

/// An archive, its index and the model. Each is opened when first needed, and threads may share one.
pub struct Engine {
    folder: PathBuf,
    options: Options,
    archive: Lazy<Archive>,
    index: PassageIndex,
    runtime: Lazy<Runtime>,
    model: Lazy<(Model, Calibration)>,
    /// Last, so that it is removed after its files are closed.
    temporary: Option<TempDir>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A model folder to use in place of the shipped model.
    pub model: Option<PathBuf>,
    pub device: Device,
    /// The device's default if `None`.
    pub precision: Option<Precision>,
}

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Status {
    pub folder: String,
    pub articles: u64,
    pub passages: u64,
    /// Versions of articles that later ones replaced.
    pub earlier_revisions: u64,
    /// Each site's last crawl.
    pub crawls: Vec<Report>,
}

impl Engine {
    /// The engine for the archive in `folder`, which is made when the first article is added.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        if folder.is_file() {
            return Err(Error::file(&folder, "this is a file, and an archive is kept in a folder"));
        }
        let index = PassageIndex::new(&folder);
        Ok(Self {
            folder,
            options,
            archive: Lazy::new(),
            index,
            runtime: Lazy::new(),
            model: Lazy::new(),
            temporary: None,
        })
    }

    /// An engine whose archive is deleted when it is dropped.
    pub fn temporary(options: Options) -> Result<Self> {
        let folder = TempDir::with_prefix("porsa-").map_err(|cause| Error::file(&std::env::temp_dir(), cause))?;
        let mut engine = Self::open(&folder, options)?;
        engine.temporary = Some(folder);
        Ok(engine)
    }

    /// Stores articles, which are searchable when it returns.
    pub fn add(&self, articles: impl IntoIterator<Item = Article>) -> Result<Changes> {
        let (mut writer, fetched) = (self.archive()?.writer(), Date::now());
        for article in articles {
            writer.add(History { current: Revision { article, fetched }, earlier: Vec::new() })?;
        }
        let changes = writer.finish()?;
        self.index.catch_up(self.archive()?, &|_, _| {})?;
        Ok(changes)
    }

    /// Adds JSON Lines files, or folders of them. Bad lines and files go to `listener`, and the rest is kept.
    pub fn import(&self, paths: &[PathBuf], listener: &dyn Fn(ImportEvent)) -> Result<ImportReport> {
        let report = import_files(self.archive()?, paths, listener)?;
        self.index.catch_up(self.archive()?, &|done, total| listener(ImportEvent::Indexed { done, total }))?;
        Ok(report)
    }

    /// Brings the index up to the archive, or builds it anew. `progress` hears how many changes
    /// are done, of how many.
    pub fn index(&self, rebuild: bool, progress: &dyn Fn(u64, u64)) -> Result<()> {
        let archive = self.stored()?.ok_or_else(|| Error::EmptyArchive(self.folder.clone()))?;
        Ok(if rebuild { self.index.rebuild(archive, progress) } else { self.index.catch_up(archive, progress) }?)
    }

    pub fn status(&self) -> Result<Status> {
        let mut status = Status { folder: self.folder.display().to_string(), ..Status::default() };
        if let Some(archive) = self.stored()? {
            status.articles = archive.article_count()?;
            status.earlier_revisions = archive.revision_count()?.saturating_sub(status.articles);
            status.crawls = archive.last_crawls()?.iter().filter_map(|json| serde_json::from_str(json).ok()).collect();
            status.passages = self.index.passage_count(archive)?;
        }
        Ok(status)
    }

    pub fn article(&self, id: &str) -> Result<Option<History>> {
        self.stored()?.map_or(Ok(None), |archive| Ok(archive.history(id)?))
    }

    /// Every article, in the order in which they arrived.
    pub fn articles(&self) -> Result<impl Iterator<Item = Result<History>>> {
        Ok(self.stored()?.into_iter().flat_map(Archive::histories).map(|history| Ok(history?)))
    }

    /// Passages by their words alone, best first. Words in quotes must stand together.
    pub fn search(&self, query: &Query) -> Result<Vec<Hit>> {
        self.find(query, query.k.unwrap_or(DEFAULT_HITS), true)
    }

    pub fn ask(&self, query: &Query) -> Result<Reply> {
        self.ask_all(&[query])?.remove(0)
    }

    /// Answers several questions in one batch, which is quicker on a GPU. A question that cannot
    /// be asked fails alone.
    pub fn ask_all(&self, queries: &[&Query]) -> Result<Vec<Result<Reply>>> {
        self.filled()?;
        let effort = self.default_effort()?;
        let mut replies = self.reply_to(
            queries.iter().map(|query| Retrieved::from_archive(self, query, query.effort.unwrap_or(effort))),
        )?;
        for (reply, query) in replies.iter_mut().zip(queries) {
            if let Ok(reply) = reply {
                reply.undated_left_out = self.undated_left_out(query)?;
            }
        }
        Ok(replies)
    }

    /// How many articles the query's date filter leaves out for having no date, if it has one.
    pub fn undated_left_out(&self, query: &Query) -> Result<Option<u64>> {
        Ok(query
            .filter
            .from
            .or(query.filter.to)
            .map(|_| self.filled())
            .transpose()?
            .map(Archive::undated_count)
            .transpose()?)
    }

    /// Answers from one given text.
    pub fn read(&self, query: &Query, context: &str) -> Result<Reply> {
        self.read_all(&[(query, context)])?.remove(0)
    }

    /// [`read`](Self::read) for several questions in one batch.
    pub fn read_all(&self, tasks: &[(&Query, &str)]) -> Result<Vec<Result<Reply>>> {
        self.reply_to(tasks.iter().map(|(query, context)| {
            query.check()?;
            check_context(context)?;
            Ok(Retrieved::from_context(query, context))
        }))
    }

    /// The device and precision in use, such as `cpu int8`.
    pub fn device(&self) -> Result<String> {
        Ok(self.runtime()?.to_string())
    }

    /// How many questions are worth giving to [`ask_all`](Self::ask_all) at once.
    pub fn batch_size(&self) -> Result<usize> {
        Ok(if self.runtime()?.is_gpu() { 16 } else { 1 })
    }

    /// Fails with [`Error::EmptyArchive`] if there is nothing to search.
    pub fn check_not_empty(&self) -> Result<()> {
        self.filled().map(drop)
    }

    /// Loads the model now and not at the first question. Says whether it is calibrated.
    pub fn load_model(&self) -> Result<bool> {
        Ok(self.answerer()?.calibration.is_fitted())
    }

    /// Writes the model to a folder that [`Options::model`] can name on a machine with no network.
    pub fn export_model(&self, folder: &Path) -> Result<()> {
        Ok(self.model_files()?.export(folder)?)
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn model_files(&self) -> Result<ModelFiles> {
        Ok(ModelFiles::open(self.options.model.as_deref())?)
    }

    pub(crate) fn runtime(&self) -> Result<&Runtime> {
        self.runtime.get(|| Ok(Runtime::new(self.options.device, self.options.precision)?))
    }

    pub(crate) fn answerer(&self) -> Result<Answerer<'_>> {
        let (model, calibration) = self.model.get(|| {
            let files = self.model_files()?;
            let runtime = self.runtime()?;
            Ok((on_own_threads(|| files.load(runtime))??, Calibration::of(&files)?))
        })?;
        Ok(Answerer { model, calibration })
    }

    pub(crate) fn default_effort(&self) -> Result<Effort> {
        Ok(if self.runtime()?.is_gpu() { Effort::Best } else { Effort::Balanced })
    }

    pub(crate) fn find(&self, query: &Query, limit: usize, has_phrases: bool) -> Result<Vec<Hit>> {
        query.check()?;
        Ok(self
            .index
            .search(self.filled()?, &Search { text: &query.question, has_phrases, filter: &query.filter, limit })?)
    }

    fn reply_to<'a>(&self, retrieved: impl Iterator<Item = Result<Retrieved<'a>>>) -> Result<Vec<Result<Reply>>> {
        let mut good = Vec::new();
        let outcomes: Vec<_> = retrieved.map(|outcome| outcome.map(|retrieved| good.push(retrieved))).collect();
        let mut replies = if good.is_empty() { Vec::new() } else { self.answerer()?.reply(good)? }.into_iter();
        Ok(outcomes.into_iter().filter_map(|outcome| outcome.map(|()| replies.next()).transpose()).collect())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn archive(&self) -> Result<&Archive> {
        self.archive.get(|| Ok(Archive::open(&self.folder)?))
    }

    /// The archive if there is one: looking must not make it.
    fn stored(&self) -> Result<Option<&Archive>> {
        let file = self.folder.join(Archive::FILE);
        file.try_exists().map_err(|cause| Error::file(&file, cause))?.then(|| self.archive()).transpose()
    }

    fn filled(&self) -> Result<&Archive> {
        match self.stored()? {
            Some(archive) if self.index.passage_count(archive)? > 0 => Ok(archive),
            _ => Err(Error::EmptyArchive(self.folder.clone())),
        }
    }
}
