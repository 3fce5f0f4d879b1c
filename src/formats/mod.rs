//! The files that porsa reads.

mod articles;
mod json_lines;
mod questions;
mod squad;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub(crate) use articles::ArticleRow;
use flate2::bufread::MultiGzDecoder;
pub use json_lines::{JsonLines, Line};
pub use questions::QueryRow;
pub(crate) use questions::{LabelledQuestion, read_questions};
pub(crate) use squad::{SquadQuestion, read_squad};

use crate::{Error, Result};

const GZIP_MARK: [u8; 2] = [0x1F, 0x8B];

/// The text of a file, or of standard input for `-`, unpacked if it is gzip. A byte-order mark
/// decides the encoding, and with none it is UTF-8.
fn open(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    let open = || -> io::Result<Box<dyn BufRead + Send>> {
        let source: Box<dyn Read + Send> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut source = BufReader::new(source);
        let is_gzip = source.fill_buf()?.starts_with(&GZIP_MARK);
        let bytes: Box<dyn Read + Send> =
            if is_gzip { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Box::new(BufReader::with_capacity(1 << 16, text)))
    };
    open().map_err(|cause| Error::file(path, cause))
}
