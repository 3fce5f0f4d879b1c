//! The files that a path stands for.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{Error, Result};

const EXTENSIONS: [&str; 11] = ["jsonl", "ndjson", "json", "csv", "tsv", "xlsx", "xml", "txt", "html", "htm", "xhtml"];

pub struct Input {
    pub path: PathBuf,
    /// In lower case, under any `.gz` or `.zst`.
    pub extension: String,
    /// If it was found in a folder: the folders between, which name its category.
    pub folders: Option<String>,
}

impl Input {
    fn new(path: PathBuf, folders: Option<String>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let unpacked = [".gz", ".zst", ".zstd"].iter().find_map(|packing| name.strip_suffix(packing)).unwrap_or(&name);
        Self { extension: unpacked.rsplit_once('.').map_or("", |(_, extension)| extension).into(), path, folders }
    }

    /// A folder's other files are left alone.
    pub fn is_wanted(&self) -> bool {
        self.folders.is_none() || EXTENSIONS.contains(&self.extension.as_str())
    }
}

/// In the order of their names.
pub fn inputs(root: &Path) -> Box<dyn Iterator<Item = Result<Input>> + '_> {
    if root == "-" || !root.is_dir() {
        return Box::new([Ok(Input::new(root.to_owned(), None))].into_iter());
    }
    // Hidden files, Office's lock files, and what a browser saves beside a page.
    let is_clutter = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let beside = |page: &str| {
            ["html", "htm"].iter().any(|end| entry.path().with_file_name(format!("{page}.{end}")).exists())
        };
        name.starts_with('.') || name.starts_with("~$") || name.strip_suffix("_files").is_some_and(beside)
    };
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    Box::new(entries.filter_entry(move |entry| entry.depth() == 0 || !is_clutter(entry)).filter_map(move |entry| {
        match entry {
            Ok(entry) => entry.file_type().is_file().then(|| {
                let between = entry.path().parent().and_then(|parent| parent.strip_prefix(root).ok());
                let folders: Vec<_> = between.into_iter().flatten().map(|folder| folder.to_string_lossy()).collect();
                Ok(Input::new(entry.path().to_owned(), Some(folders.join("/"))))
            }),
            Err(cause) => Some(Err(Error::file(root, cause))),
        }
    }))
}
