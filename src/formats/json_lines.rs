use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::stream::{LARGEST_RECORD as LONGEST_LINE, open_text};
use crate::{Error, Result};

/// The lines of a file that are not blank, streamed. It ends after an error.
pub struct JsonLines {
    path: PathBuf,
    reader: Option<Box<dyn BufRead + Send>>,
    number: u64,
}

pub struct Line {
    /// Counted from 1.
    pub number: u64,
    /// `None` if the line is too long.
    bytes: Option<Vec<u8>>,
}

impl JsonLines {
    /// `-` is standard input. The file may be gzip or zstd.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, open_text(path)?))
    }

    pub(crate) fn new(path: &Path, text: Box<dyn BufRead + Send>) -> Self {
        Self { path: path.to_owned(), reader: Some(text), number: 0 }
    }

    /// Every row of a file in which any bad line is an error.
    pub fn read_all<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
        let parse =
            |line: Line| line.parse().map_err(|reason| Error::file(path, format!("line {}: {reason}", line.number)));
        let rows = Self::open(path)?.map(|line| parse(line?)).collect::<Result<Vec<_>>>()?;
        if rows.is_empty() { Err(Error::file(path, "it is empty")) } else { Ok(rows) }
    }

    fn read_line(&mut self) -> io::Result<Option<Line>> {
        let Some(reader) = &mut self.reader else { return Ok(None) };
        loop {
            let mut bytes = Vec::new();
            self.number += 1;
            if reader.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(None);
            }
            if bytes.len() > LONGEST_LINE && !bytes.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
                return Ok(Some(Line { number: self.number, bytes: None }));
            }
            if !bytes.trim_ascii().is_empty() {
                return Ok(Some(Line { number: self.number, bytes: Some(bytes) }));
            }
        }
    }
}

impl Iterator for JsonLines {
    type Item = Result<Line>;

    fn next(&mut self) -> Option<Result<Line>> {
        let line = self.read_line().map_err(|cause| {
            self.reader = None;
            Error::file(&self.path, format!("it cannot be read from line {} on: {cause}", self.number))
        });
        line.transpose()
    }
}

impl Line {
    /// The object on this line, or why it is not one of `T`.
    pub fn parse<T: DeserializeOwned>(&self) -> std::result::Result<T, String> {
        let bytes = self.bytes.as_ref().ok_or_else(|| format!("the line is over {} MiB", LONGEST_LINE >> 20))?;
        let text = str::from_utf8(bytes)
            .map_err(|_| "the line is not UTF-8; an import can name the encoding with --encoding")?;
        // Joining files leaves their byte-order marks at the start of lines.
        let text = text.trim_start_matches('\u{FEFF}').trim();
        if !text.starts_with('{') {
            return Err("the line is not a JSON object".into());
        }
        serde_json::from_str(text).map_err(|cause| {
            let kind = if cause.is_data() { "" } else { "the line is not valid JSON: " };
            format!("{kind}{cause}").replace(" at line 1 column ", " at byte ")
        })
    }
}
