use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use crfs::{Attribute, Model, Trainer};

use crate::{Error, Result};

const COMPRESSION: i32 = 19;

/// For each word, what is known of it.
pub type Features = Vec<Vec<Attribute>>;

/// A model in CRFsuite's format.
pub struct Crf(Vec<u8>);

/// Features whose values sum to less than `least` are left out, which keeps the model small.
/// It is a macro because crfs does not export the trait of its algorithms.
macro_rules! trained {
    ($trainer:expr, $least:expr, $examples:expr) => {{
        let train = || -> io::Result<Vec<u8>> {
            let mut trainer = $trainer?;
            trainer.set_feature_minfreq($least)?;
            let mut examples = $examples.filter(|(_, labels)| !labels.is_empty());
            examples.try_for_each(|(features, labels)| trainer.append(&features, &labels))?;
            let file = tempfile::NamedTempFile::new()?;
            trainer.train(file.path())?;
            std::fs::read(file.path())
        };
        train().map(Crf).map_err(|cause| Error::Invalid(format!("a CRF could not be trained: {cause}")))
    }};
}

impl Crf {
    /// A tagger of words, by averaged passive-aggressive updates.
    pub fn train_tagger(examples: impl Iterator<Item = (Features, Vec<String>)>) -> Result<Self> {
        let trainer = Trainer::passive_aggressive().with_max_iterations(6).map(|mut trainer| {
            trainer.params_mut().set_shuffle_seed(Some(0));
            trainer
        });
        trained!(trainer, 2.0, examples)
    }

    /// All of a question's words have one label, so they are trained as one item with their features
    /// summed. That is a chain that may not change label, and it converges far sooner than a free one.
    pub fn train_classes<'a>(examples: impl Iterator<Item = (Features, &'a str)>) -> Result<Self> {
        let trainer = Trainer::lbfgs().with_c2(0.1).and_then(|trainer| trainer.with_max_iterations(50));
        trained!(trainer, 1.5, examples.map(|(words, label)| (vec![summed(&words)], vec![label.to_owned()])))
    }

    pub fn tag(&self, features: &Features) -> Result<Vec<String>> {
        let tag = || Ok(Model::new(&self.0)?.tagger()?.tag(features)?.into_iter().map(str::to_owned).collect());
        tag().map_err(|cause: io::Error| Error::file(Path::new(super::FILE), cause))
    }
}

/// The features of all the words together.
pub fn summed(words: &Features) -> Vec<Attribute> {
    let mut sums = BTreeMap::<&str, f64>::new();
    words.iter().flatten().for_each(|feature| *sums.entry(&feature.name).or_default() += feature.value);
    sums.into_iter().map(|(name, value)| Attribute::new(name, value)).collect()
}

/// One zstd file: for each model a line with its length and its name, and then its bytes.
pub fn pack(models: &BTreeMap<String, Crf>) -> io::Result<Vec<u8>> {
    let mut packed = zstd::Encoder::new(Vec::new(), COMPRESSION)?;
    packed.include_checksum(true)?;
    for (name, Crf(bytes)) in models {
        writeln!(packed, "{} {name}", bytes.len())?;
        packed.write_all(bytes)?;
    }
    packed.finish()
}

pub fn unpack(packed: &[u8]) -> io::Result<BTreeMap<String, Crf>> {
    let (mut rest, mut models) = (io::Cursor::new(zstd::decode_all(packed)?), BTreeMap::new());
    while let Some(line) = (&mut rest).lines().next().transpose()? {
        let (length, name) = line.split_once(' ').unwrap_or_default();
        let mut bytes = Vec::new();
        (&mut rest).take(length.parse().map_err(io::Error::other)?).read_to_end(&mut bytes)?;
        models.insert(name.to_owned(), Crf(bytes));
    }
    Ok(models)
}
