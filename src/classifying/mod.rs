//! What kind of answer a question wants. CRFs run in turn: parts of speech, the informer (the word
//! that names the kind), the coarse class, and the fine one within it. Each word gets a class, and they vote.

mod crf;
mod features;
mod training;

use std::collections::BTreeMap;
use std::path::Path;

use porsa_text::question::{Type, asking_part};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Engine, Error, Query, Result};
use crf::{Crf, Features};
use features::{Group, Sentence};
pub use training::{Accuracy, ClassifierPlan, train_classifier};

pub(crate) const FILE: &str = "classifier.crf.zst";
/// The names of the models. Each fine one has that of its coarse class.
const SPEECH: &str = "speech";
const INFORMER: &str = "informer";
const COARSE: &str = "coarse";

#[derive(Clone, Debug, Serialize, ToSchema)]
#[non_exhaustive]
pub struct Classification {
    /// One of what, how, when, where, who, which and why.
    #[serde(rename = "type")]
    #[schema(value_type = String)]
    pub kind: Type,
    /// A coarse class and a fine one, such as `LOC:city`.
    pub class: String,
    /// The word that names the kind of answer, folded.
    pub informer: Option<String>,
}

pub(crate) struct Classifier(BTreeMap<String, Crf>);

impl Engine {
    pub fn classify(&self, query: &Query) -> Result<Classification> {
        query.check()?;
        self.classifier()?.classify(&query.question)
    }
}

impl Classifier {
    /// The one in `folder` if it has one, else the shipped one.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let models = match folder.map(|folder| folder.join(FILE)).filter(|path| path.exists()) {
            Some(path) => {
                std::fs::read(&path).and_then(|packed| crf::unpack(&packed)).map_err(|cause| Error::file(&path, cause))
            }
            None => {
                crf::unpack(include_bytes!("classifier.crf.zst")).map_err(|cause| Error::file(Path::new(FILE), cause))
            }
        };
        models.map(Self)
    }

    pub fn classify(&self, question: &str) -> Result<Classification> {
        let sentence = self.analyse(&question[asking_part(question)])?;
        let class = self.class_of(&sentence.class_features(&Group::ALL))?;
        let kind = match (sentence.asked.clone(), class.as_str()) {
            // «کی» is both "who" and "when".
            (Some((_, word)), "NUM:date") if sentence.words[word.start] == "کی" => Type::When,
            (Some((kind, _)), _) => kind,
            (None, "NUM:date") => Type::When,
            (None, "HUM:person") => Type::Who,
            (None, "DESC:reason") => Type::Why,
            (None, class) if class.starts_with("LOC") => Type::Where,
            (None, class) if class.starts_with("NUM") => Type::How,
            (None, _) => Type::What,
        };
        Ok(Classification { kind, class, informer: sentence.informer.map(|at| sentence.words[at].clone()) })
    }

    fn analyse(&self, question: &str) -> Result<Sentence> {
        let mut sentence = Sentence::of_question(question);
        sentence.speech = self.tag(SPEECH, &sentence.speech_features())?;
        // While the informer's model is being trained, there is none.
        if self.0.contains_key(INFORMER) {
            sentence.informer =
                self.tag(INFORMER, &sentence.informer_features())?.iter().position(|label| label == INFORMER);
        }
        Ok(sentence)
    }

    fn class_of(&self, features: &Features) -> Result<String> {
        if features.is_empty() {
            return Ok(String::new());
        }
        // Each word is labelled by its own features and by the whole question's.
        let whole = crf::summed(features);
        let words: Features = features.iter().map(|own| [&own[..], &whole].concat()).collect();
        self.vote(&self.vote(COARSE, &words)?, &words)
    }

    fn vote(&self, model: &str, features: &Features) -> Result<String> {
        let mut votes = BTreeMap::<_, usize>::new();
        self.tag(model, features)?.into_iter().for_each(|label| *votes.entry(label).or_default() += 1);
        Ok(votes.into_iter().max_by_key(|(_, count)| *count).map(|(label, _)| label).unwrap_or_default())
    }

    fn tag(&self, model: &str, features: &Features) -> Result<Vec<String>> {
        self.0
            .get(model)
            .ok_or_else(|| Error::file(Path::new(FILE), format!("it has no model {model:?}")))?
            .tag(features)
    }
}

/// `LOC` of `LOC:city`.
pub(crate) fn coarse(class: &str) -> &str {
    class.split(':').next().unwrap_or_default()
}
