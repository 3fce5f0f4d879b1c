use std::collections::BTreeSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use porsa_text::fold;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::crf::{self, Crf};
use super::features::{Group, Sentence};
use super::{COARSE, Classifier, FILE, INFORMER, SPEECH, coarse};
use crate::evaluation::metrics::percent;
use crate::formats::JsonLines;
use crate::formats::stream::open_text;
use crate::{Error, Result};

pub struct ClassifierPlan {
    /// JSON Lines with `question` and `class`, and in at least some rows `informer`.
    pub questions: Vec<PathBuf>,
    /// CoNLL-U files.
    pub treebanks: Vec<PathBuf>,
    /// If given, the classifier is scored on these.
    pub dev: Vec<PathBuf>,
    /// Whether to train and score it with each group of features left out, too.
    pub has_ablations: bool,
    pub out: PathBuf,
}

/// Percentages.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// The group of features that was left out, if any.
    pub without: Option<String>,
    pub coarse: f64,
    pub fine: f64,
}

#[derive(Clone, Deserialize)]
struct Row {
    question: String,
    #[serde(default)]
    class: String,
    informer: Option<String>,
}

/// Trains the models, and writes them to the plan's folder.
pub fn train_classifier(plan: &ClassifierPlan) -> Result<Vec<Accuracy>> {
    let (rows, dev) = (read_rows(&plan.questions)?, read_rows(&plan.dev)?);
    let treebank = plan.treebanks.iter().map(|path| read_treebank(path)).collect::<Result<Vec<_>>>()?;
    if treebank.is_empty() || rows.iter().all(|row| row.informer.is_none()) {
        return Err(Error::Invalid(
            "a classifier needs --treebank, and --questions with a \"class\" and an \"informer\"".into(),
        ));
    }
    let tagged = treebank.into_iter().flatten().map(|(sentence, tags)| (sentence.speech_features(), tags));
    let mut classifier = Classifier([(SPEECH.into(), Crf::train_tagger(tagged)?)].into());
    let analysed = |classifier: &Classifier, rows: &[Row]| {
        rows.par_iter().map(|row| classifier.analyse(&row.question)).collect::<Result<Vec<_>>>()
    };
    let with_informer = analysed(&classifier, &rows)?.into_iter().zip(&rows).filter_map(|(sentence, row)| {
        let wanted = Sentence::of_question(row.informer.as_ref()?).words.into_iter().next()?;
        let place = sentence.words.iter().position(|word| *word == wanted)?;
        let labels = (0..sentence.words.len()).map(|at| if at == place { INFORMER } else { "other" }.into());
        Some((sentence.informer_features(), labels.collect()))
    });
    classifier.0.insert(INFORMER.into(), Crf::train_tagger(with_informer)?);

    let (sentences, dev_sentences) = (analysed(&classifier, &rows)?, analysed(&classifier, &dev)?);
    let mut accuracies = Vec::new();
    let left_out = Group::ALL.map(Some).into_iter().filter(|_| plan.has_ablations);
    // The models with every group come last, and so are the ones that are kept.
    for without in left_out.chain([None]) {
        let groups: Vec<_> = Group::ALL.into_iter().filter(|group| Some(*group) != without).collect();
        classifier.0.extend(train_classes(&sentences, &rows, &groups)?);
        let found = dev_sentences.iter().map(|sentence| classifier.class_of(&sentence.class_features(&groups)));
        let pairs: Vec<_> = found.collect::<Result<Vec<_>>>()?.into_iter().zip(&dev).collect();
        accuracies.extend((!dev.is_empty()).then(|| Accuracy {
            without: without.map(|group| format!("{group:?}")),
            coarse: percent(pairs.iter().map(|(found, row)| coarse(found) == coarse(&row.class))),
            fine: percent(pairs.iter().map(|(found, row)| *found == row.class)),
        }));
    }
    let path = plan.out.join(FILE);
    porsa_models::write_whole(&path, &crf::pack(&classifier.0).map_err(|cause| Error::file(&path, cause))?)?;
    Ok(accuracies)
}

/// The coarse model, and a fine one for each coarse class.
fn train_classes(sentences: &[Sentence], rows: &[Row], groups: &[Group]) -> Result<Vec<(String, Crf)>> {
    let names: BTreeSet<_> = rows.iter().map(|row| coarse(&row.class)).chain([COARSE]).collect();
    let train = |name: &str| {
        let own = sentences.iter().zip(rows).filter(|(_, row)| name == COARSE || name == coarse(&row.class));
        let examples = own.map(|(sentence, row)| {
            let label = if name == COARSE { coarse(&row.class) } else { &row.class };
            (sentence.class_features(groups), label)
        });
        Ok((name.to_owned(), Crf::train_classes(examples)?))
    };
    names.into_iter().par_bridge().map(train).collect()
}

fn read_rows(paths: &[PathBuf]) -> Result<Vec<Row>> {
    let mut rows = paths.iter().map(|path| JsonLines::read_all::<Row>(path)).collect::<Result<Vec<_>>>()?.concat();
    rows.retain(|row| {
        !row.class.is_empty()
            && !row.class.contains(char::is_control)
            && ![SPEECH, INFORMER, COARSE].contains(&coarse(&row.class))
    });
    Ok(rows)
}

/// Words are cut as questions' are, and the parts of a word share its tag.
fn read_treebank(path: &Path) -> Result<Vec<(Sentence, Vec<String>)>> {
    let (mut sentences, mut words, mut tags) = (Vec::new(), Vec::<String>::new(), Vec::new());
    for line in open_text(path)?.lines().chain([Ok(String::new())]) {
        let line = line.map_err(|cause| Error::file(path, cause))?;
        match line.split('\t').collect::<Vec<_>>()[..] {
            [number, form, _, tag, ..] if number.parse::<u32>().is_ok() => {
                words.extend(fold::words(form).split_whitespace().map(str::to_owned));
                tags.resize(words.len(), tag.to_owned());
            }
            [""] if !words.is_empty() => {
                let sentence = Sentence::of_words(&words.iter().map(String::as_str).collect::<Vec<_>>());
                sentences.push((sentence, std::mem::take(&mut tags)));
                words.clear();
            }
            _ => {}
        }
    }
    if sentences.is_empty() { Err(Error::file(path, "it holds no CoNLL-U sentence")) } else { Ok(sentences) }
}
