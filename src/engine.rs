use std::path::{Path, PathBuf};

use porsa_index::{Archive, Cluster, EmbeddedIndex, Found, Index, OpenSearchIndex, Ranker, Search};
use porsa_models::{Device, ModelFiles, Precision, Runtime};
use tempfile::TempDir;

use crate::answering::{Answerer, Retrieved, check_context};
use crate::classifying::Classifier;
use crate::lazy::{Lazy, on_own_threads};
use crate::models::{Models, own_files};
use crate::{Effort, Error, Query, Reply, Result};

const DEFAULT_HITS: usize = 10;

/// An archive, its index and the model. Each is opened when first needed, and threads may share one.
pub struct Engine {
    folder: PathBuf,
    options: Options,
    archive: Lazy<Archive>,
    pub(crate) index: Box<dyn Index>,
    runtime: Lazy<Runtime>,
    models: Lazy<Models>,
    ranker: Lazy<Ranker>,
    classifier: Lazy<Classifier>,
    /// Last, so that it is removed after its files are closed.
    temporary: Option<TempDir>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A model folder to use in place of the shipped model.
    pub model: Option<PathBuf>,
    /// A Hub id or a folder, in place of the half that reranks.
    pub reranker: Option<String>,
    /// The same, for the half that reads.
    pub reader: Option<String>,
    pub device: Device,
    /// The device's default if `None`.
    pub precision: Option<Precision>,
    /// A cluster to keep in step and answer from, in place of the index in the archive's folder.
    pub opensearch: Option<Cluster>,
}

impl Engine {
    /// The engine for the archive in `folder`, which is made when the first article is added.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        if folder.is_file() {
            return Err(Error::file(&folder, "this is a file, and an archive is kept in a folder"));
        }
        let index: Box<dyn Index> = match &options.opensearch {
            Some(cluster) => Box::new(OpenSearchIndex::new(cluster)?),
            None => Box::new(EmbeddedIndex::new(&folder)),
        };
        Ok(Self {
            folder,
            options,
            archive: Lazy::new(),
            index,
            runtime: Lazy::new(),
            models: Lazy::new(),
            ranker: Lazy::new(),
            classifier: Lazy::new(),
            temporary: None,
        })
    }

    /// An engine whose archive is deleted when it is dropped.
    pub fn temporary(options: Options) -> Result<Self> {
        let folder = TempDir::with_prefix("porsa-").map_err(|cause| Error::file(&std::env::temp_dir(), cause))?;
        let mut engine = Self::open(&folder, Options { opensearch: None, ..options })?;
        engine.temporary = Some(folder);
        Ok(engine)
    }

    /// The same archive with another model: a folder of porsa's own, or else a published reader.
    pub fn with_reader(&self, name: &str) -> Result<Self> {
        let options = match Path::new(name) {
            folder if folder.join(porsa_models::ADAPTER_FILE).exists() => {
                Options { model: Some(folder.into()), reader: None, ..self.options.clone() }
            }
            _ => Options { reader: Some(name.into()), ..self.options.clone() },
        };
        Self::open(&self.folder, options)
    }

    /// Passages by their words alone, best first. Words in quotes must stand together.
    pub fn search(&self, query: &Query) -> Result<Found> {
        query.check()?;
        let search = self.search_for(&query.question)?.with_phrases_of(&query.question);
        let found = search.ranked(&query.filter, query.k.unwrap_or(DEFAULT_HITS))?;
        if found.hits.is_empty() { self.check_not_empty().map(|()| found) } else { Ok(found) }
    }

    pub fn ask(&self, query: &Query) -> Result<Reply> {
        self.ask_all(&[query])?.remove(0)
    }

    /// Answers several questions in one batch, which is quicker on a GPU. A question that cannot
    /// be asked fails alone.
    pub fn ask_all(&self, queries: &[&Query]) -> Result<Vec<Result<Reply>>> {
        self.check_not_empty()?;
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
        let is_filtered = query.filter.from.or(query.filter.to).is_some();
        Ok(if is_filtered { Some(self.index.undated_count(self.local()?)?) } else { None })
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
        let passages = self.index.count(self.local()?, &[])?.passages;
        if passages > 0 { Ok(()) } else { Err(Error::EmptyArchive(self.folder.clone())) }
    }

    /// Loads the model now and not at the first question.
    pub fn load_model(&self) -> Result<()> {
        self.models().map(drop)
    }

    /// Writes the model to a folder that [`Options::model`] can name on a machine with no network.
    pub fn export_model(&self, folder: &Path) -> Result<()> {
        Ok(self.model_files()?.export(folder)?)
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn model_files(&self) -> Result<ModelFiles> {
        own_files(&self.options)
    }

    pub(crate) fn classifier(&self) -> Result<&Classifier> {
        self.classifier.get(|| Classifier::open(self.options.model.as_deref()))
    }

    pub(crate) fn runtime(&self) -> Result<&Runtime> {
        self.runtime.get(|| Ok(Runtime::new(self.options.device, self.options.precision)?))
    }

    pub(crate) fn answerer(&self) -> Result<Answerer<'_>> {
        Ok(self.models()?.answerer())
    }

    pub(crate) fn models(&self) -> Result<&Models> {
        self.models.get(|| {
            let runtime = self.runtime()?;
            on_own_threads(|| Models::load(&self.options, runtime))?
        })
    }

    pub(crate) fn default_effort(&self) -> Result<Effort> {
        Ok(if self.runtime()?.is_gpu() { Effort::Best } else { Effort::Balanced })
    }

    /// A search for the words of `text`, which may be run with several filters.
    pub(crate) fn search_for(&self, text: &str) -> Result<Search<'_>> {
        let ranker = self.ranker.get(|| match self.options.model.as_ref().map(|folder| folder.join(Ranker::FILE)) {
            Some(path) if path.exists() => serde_json::from_reader(crate::formats::stream::open_text(&path)?)
                .map_err(|cause| Error::file(&path, cause)),
            _ => Ok(Ranker::shipped()),
        })?;
        self.search_with(ranker, text)
    }

    pub(crate) fn search_with<'a>(&'a self, ranker: &'a Ranker, text: &str) -> Result<Search<'a>> {
        Ok(Search::new(&*self.index, self.local()?, ranker, text)?)
    }

    fn reply_to<'a>(&self, retrieved: impl Iterator<Item = Result<Retrieved<'a>>>) -> Result<Vec<Result<Reply>>> {
        let mut good = Vec::new();
        let outcomes: Vec<_> = retrieved.map(|outcome| outcome.map(|retrieved| good.push(retrieved))).collect();
        let mut replies = if good.is_empty() { Vec::new() } else { self.answerer()?.reply(&mut good)? }.into_iter();
        Ok(outcomes.into_iter().filter_map(|outcome| outcome.map(|()| replies.next()).transpose()).collect())
    }

    /// The archive's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn archive(&self) -> Result<&Archive> {
        self.archive.get(|| Ok(Archive::open(&self.folder)?))
    }

    /// The archive if there is one: looking must not make it.
    pub(crate) fn stored(&self) -> Result<Option<&Archive>> {
        let file = self.folder.join(Archive::FILE);
        file.try_exists().map_err(|cause| Error::file(&file, cause))?.then(|| self.archive()).transpose()
    }

    /// The archive that the index reads from. A cluster answers alone.
    pub(crate) fn local(&self) -> Result<Option<&Archive>> {
        if self.options.opensearch.is_some() { Ok(None) } else { self.stored() }
    }
}
