//! The Hugging Face Hub, and the cache that porsa shares with its other clients.

use std::fs;
use std::path::PathBuf;

use reqwest::StatusCode;
use reqwest::blocking::Response;
use reqwest::redirect::Policy;

use super::download::{PinnedFile, client};
use super::published::{CONFIG, TOKENIZER_CONFIG, TOKENIZERS, WEIGHTS};
use super::{lock_folder, setting, write_whole};
use crate::{Error, Result};

pub fn cache_of(repository: &str) -> PathBuf {
    let cache =
        setting("XDG_CACHE_HOME").map_or_else(|| dirs::home_dir().unwrap_or_default().join(".cache"), PathBuf::from);
    let home = setting("HF_HOME").map_or_else(|| cache.join("huggingface"), PathBuf::from);
    let hub = setting("HF_HUB_CACHE").map_or_else(|| home.join("hub"), PathBuf::from);
    hub.join(format!("models--{}", repository.replace('/', "--")))
}

pub fn url_of(repository: &str, revision: &str, file: &str) -> String {
    let endpoint = setting("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    format!("{}/{repository}/resolve/{revision}/{file}", endpoint.trim_end_matches('/'))
}

pub fn is_id(name: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split('/').count() <= 2 && name.split('/').all(is_name)
}

/// A folder with the model's files. Once they are in the cache, the network is not used.
/// `check` sees the configuration before the weights are fetched.
pub fn fetch(repository: &str, check: impl FnOnce(&[u8]) -> Result<()>) -> Result<PathBuf> {
    let cache = cache_of(repository);
    let cached = fs::read_to_string(cache.join("refs/main")).map(|commit| cache.join("snapshots").join(commit.trim()));
    let is_whole = |folder: &PathBuf| {
        [&[CONFIG][..], &WEIGHTS, &TOKENIZERS].iter().all(|any| any.iter().any(|name| folder.join(name).exists()))
    };
    if let Some(folder) = cached.ok().filter(is_whole) {
        return Ok(folder);
    }
    let url = url_of(repository, "main", CONFIG);
    let failed = |reason: &str| Error::Download { url: url.clone(), reason: reason.into() };
    let [first, last] = describe(&url)?.ok_or_else(|| failed("there is no such model, nor a folder of that name"))?;
    let commit = header(&first, "x-repo-commit").or_else(|| header(&last, "x-repo-commit"));
    let commit = commit.filter(|commit| is_hex(commit, 40)).ok_or_else(|| failed("the server names no commit"))?;
    let folder = cache.join("snapshots").join(commit);
    let _lock = lock_folder(&folder)?;
    let fetch_one_of = |names: &[&str]| -> Result<()> {
        for name in names {
            let (url, path) = (url_of(repository, commit, name), folder.join(name));
            if path.exists() {
                break;
            }
            let Some([first, last]) = describe(&url)? else { continue };
            let size = header(&first, "x-linked-size")
                .or_else(|| header(&last, "content-length"))
                .and_then(|size| size.parse().ok());
            let tag =
                header(&first, "x-linked-etag").or_else(|| header(&first, "etag")).map(|tag| tag.trim_matches('"'));
            let size = size.ok_or_else(|| failed("the server does not say how large a file is"))?;
            return PinnedFile { name, size, sha256: tag.filter(|tag| is_hex(tag, 64)) }.download(&url, &path);
        }
        Ok(())
    };
    fetch_one_of(&[CONFIG])?;
    check(&fs::read(folder.join(CONFIG)).map_err(Error::file(&folder))?)?;
    [&[TOKENIZER_CONFIG][..], &TOKENIZERS, &WEIGHTS].into_iter().try_for_each(fetch_one_of)?;
    write_whole(&cache.join("refs/main"), commit.as_bytes())?;
    Ok(folder)
}

/// The Hub's own reply, which has the commit and the checksum, and that of the host it redirects to.
fn describe(url: &str) -> Result<Option<[Response; 2]>> {
    let head = |policy| client().redirect(policy).build()?.head(url).send()?.error_for_status();
    match head(Policy::none()).and_then(|first| Ok([first, head(Policy::default())?])) {
        Err(cause) if cause.status() == Some(StatusCode::NOT_FOUND) => Ok(None),
        replies => replies.map(Some).map_err(|cause| {
            let reason = cause.status().map_or_else(
                || "the server cannot be reached".into(),
                |status| format!("{status}; the model may be private or absent"),
            );
            Error::Download { url: url.into(), reason }
        }),
    }
}

fn header<'a>(reply: &'a Response, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
