//! Checkpoints as transformers saves them, from the Hub or a folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::model_files::read_if_there;
use super::{TensorFile, TensorWriter, cache_folder, hub, lock_folder, write_whole};
use crate::deberta::Deberta;
use crate::encoder::{Config, Encoder, Heads, Layout, SPAN_HEAD, Weights};
use crate::reading::{Casing, Style, Tokenizer};
use crate::{Error, Model, Result, Runtime};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// Of each of these, the first that is there is used.
pub const WEIGHTS: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];
pub const TOKENIZERS: [&str; 2] = ["tokenizer.json", "vocab.txt"];

const DEBERTA: &str = "deberta-v2";
const MODEL_TYPES: [&str; 5] = ["bert", "albert", "distilbert", "xlm-roberta", DEBERTA];
const FEWEST_POSITIONS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Reranker,
    Reader,
}

pub struct Published {
    folder: PathBuf,
    config: Value,
    /// A safetensors file.
    weights: PathBuf,
    digest: String,
}

impl Published {
    /// `name` is a folder if there is one, and else a Hub id.
    pub fn open(name: &str) -> Result<Self> {
        let folder = match Path::new(name) {
            folder if folder.is_dir() => folder.to_owned(),
            path if hub::is_id(name) && !path.exists() => hub::fetch(name, |json| read_config(path, json).map(drop))?,
            path => return Err(Error::bad_model(path, "it is neither a folder nor a Hub id")),
        };
        let config = read_config(&folder, &read(&folder.join(CONFIG))?)?;
        let weights = match WEIGHTS.map(|name| folder.join(name)) {
            [safetensors, _] if safetensors.exists() => safetensors,
            [_, pickle] if pickle.exists() => converted(&pickle)?,
            _ => {
                return Err(Error::bad_model(
                    &folder,
                    "it has neither model.safetensors nor pytorch_model.bin; weights in shards or other formats are not read",
                ));
            }
        };
        // Fine-tuning changes every layer, so a sample tells checkpoints apart, and is read at once.
        let (file, mut digest) = (TensorFile::open(&weights)?, Sha256::new_with_prefix(config.to_string()));
        file.bytes()
            .rchunks((file.bytes().len() / 256).max(1))
            .for_each(|chunk| digest.update(&chunk[chunk.len().saturating_sub(4096)..]));
        Ok(Self { folder, config, weights, digest: format!("{:x}", digest.finalize()) })
    }

    /// Tells this checkpoint from others.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn load(&self, role: Role, runtime: &Runtime) -> Result<Model> {
        let (encoder, tokenizer) = self.encoder(role, runtime)?;
        Ok(Model::new(Arc::new(tokenizer), encoder))
    }

    pub(crate) fn encoder(&self, role: Role, runtime: &Runtime) -> Result<(Box<dyn Encoder>, Tokenizer)> {
        let file = TensorFile::open(&self.weights)?;
        let has = |head: &str| file.length(&format!("{head}.weight")).is_ok();
        if role == Role::Reader && !has(SPAN_HEAD) {
            return Err(
                self.refuse("it has no span head (qa_outputs), so it cannot read; `porsa train --base` teaches it")
            );
        }
        // A tagger's head has the same name as a reranker's.
        let is_tagger =
            self.config["architectures"][0].as_str().is_some_and(|class| class.contains("TokenClassification"));
        let labels = ["classifier.bias", "classifier.out_proj.bias"].iter().find_map(|name| file.length(name).ok());
        if role == Role::Reranker && (is_tagger || !matches!(labels, Some(1 | 2))) {
            return Err(self.refuse("it has no classifier head of one or two labels, so it cannot rerank"));
        }
        if self.config["model_type"] == DEBERTA {
            let encoder =
                Deberta::load(&file, &self.config, role, runtime.device()).map_err(|cause| self.refuse(cause))?;
            let positions = self.config["max_position_embeddings"].as_u64().unwrap_or(512) as usize;
            return Ok((Box::new(encoder), self.tokenizer(positions)?));
        }
        let (weights, tokenizer) =
            self.weights(file, Heads { relevance: role == Role::Reranker, span: role == Role::Reader })?;
        Ok((runtime.encoder(&weights)?, tokenizer))
    }

    /// With its span head if it has one, and else with one of zeros.
    pub(crate) fn for_training(&self) -> Result<(Weights, Tokenizer)> {
        if self.config["model_type"] == DEBERTA {
            return Err(self.refuse("porsa runs DeBERTa but does not train it"));
        }
        let file = TensorFile::open(&self.weights)?;
        let span = file.length(&format!("{SPAN_HEAD}.weight")).is_ok();
        self.weights(file, Heads { relevance: false, span })
    }

    /// Writes `weights`, which were trained from this checkpoint, as a folder that transformers loads.
    pub(crate) fn save_reader(&self, weights: &Weights, folder: &Path) -> Result<()> {
        weights.save_reader(&folder.join(WEIGHTS[0]))?;
        for name in TOKENIZERS.iter().chain(&[TOKENIZER_CONFIG]).filter(|name| self.folder.join(name).exists()) {
            write_whole(&folder.join(name), &read(&self.folder.join(name))?)?;
        }
        let mut config = self.config.as_object().cloned().unwrap_or_default();
        config.retain(|key, _| {
            !["id2label", "label2id", "num_labels", "_num_labels", "dtype", "torch_dtype", "_name_or_path"]
                .contains(&key.as_str())
        });
        config.insert("architectures".into(), json!([weights.layout.config.family.reader_class()]));
        write_whole(&folder.join(CONFIG), format!("{:#}\n", json!(config)).as_bytes())
    }

    fn weights(&self, file: TensorFile, heads: Heads) -> Result<(Weights, Tokenizer)> {
        let config = Config::parse(self.config.to_string().as_bytes()).map_err(|cause| self.refuse(cause))?;
        let tokenizer = self.tokenizer(config.longest_window())?;
        Ok((Weights::load(file, Layout::new(config, heads), tokenizer.form().separator)?, tokenizer))
    }

    fn tokenizer(&self, positions: usize) -> Result<Tokenizer> {
        if positions < FEWEST_POSITIONS {
            return Err(self.refuse(format!("it reads only {positions} tokens at once")));
        }
        let casing =
            read_if_there(&self.folder.join(TOKENIZER_CONFIG))?.map(|json| serde_json::from_str::<Casing>(&json));
        let casing =
            casing.transpose().map_err(|cause| Error::bad_model(&self.folder.join(TOKENIZER_CONFIG), cause))?;
        let style = Style::Published { positions };
        let (path, tokenizer) = match TOKENIZERS.map(|name| self.folder.join(name)) {
            [json, _] if json.exists() => (json.clone(), Tokenizer::from_json(&read(&json)?, style, casing)),
            [_, list] if list.exists() => {
                (list.clone(), Tokenizer::from_word_list(&read(&list)?, style, casing.unwrap_or_default()))
            }
            _ => return Err(self.refuse(
                "it has neither tokenizer.json nor vocab.txt; saving its tokenizer from transformers writes the first",
            )),
        };
        tokenizer.map_err(|cause| Error::bad_model(&path, cause))
    }

    fn refuse(&self, reason: impl ToString) -> Error {
        Error::bad_model(&self.folder, reason)
    }
}

fn read_config(model: &Path, json: &[u8]) -> Result<Value> {
    let mut config: Value =
        serde_json::from_slice(json).map_err(|cause| Error::bad_model(&model.join(CONFIG), cause))?;
    // Early BERT checkpoints do not say what they are.
    if config["model_type"].is_null() && config["type_vocab_size"] == 2 && config["embedding_size"].is_null() {
        config["model_type"] = "bert".into();
    }
    if MODEL_TYPES.iter().any(|known| config["model_type"] == *known) {
        return Ok(config);
    }
    Err(Error::bad_model(
        model,
        format!("its model type is {}, and porsa runs {}", config["model_type"], MODEL_TYPES.join(", ")),
    ))
}

/// A PyTorch file as safetensors, in the cache. candle reads its tensors and runs none of its code.
fn converted(pickle: &Path) -> Result<PathBuf> {
    let stamp = fs::metadata(pickle).and_then(|file| Ok((fs::canonicalize(pickle)?, file.len(), file.modified()?)));
    let key = Sha256::digest(format!("{:?}", stamp.map_err(Error::file(pickle))?));
    let (path, _lock) =
        (cache_folder().join(format!("converted-{key:.24x}.safetensors")), lock_folder(&cache_folder())?);
    if !path.exists() {
        let unreadable = |cause| {
            Error::bad_model(pickle, format!("it is not a zip checkpoint, as PyTorch writes since 1.6: {cause}"))
        };
        let mut file = TensorWriter::default();
        for (name, tensor) in candle_core::pickle::read_all(pickle).map_err(unreadable)? {
            file.add(&name, tensor.dims(), &tensor.to_dtype(candle_core::DType::F32)?.flatten_all()?.to_vec1::<f32>()?);
        }
        file.save(&path)?;
    }
    Ok(path)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(Error::file(path))
}
