//! From a path to bytes and text.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

/// In bytes: of a line, a row, or a whole document.
pub const LARGEST_RECORD: usize = 32 << 20;
pub const NOT_UTF8: &str = "it is not UTF-8; name its encoding with --encoding, such as --encoding windows-1256";

pub type Bytes = Box<dyn Read + Send>;

/// The bytes of a file, or of standard input for `-`, unpacked if they are gzip or zstd.
pub fn open_bytes(path: &Path) -> Result<Bytes> {
    let open = || -> io::Result<Bytes> {
        let source: Bytes = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let (mark, source) = peek(source, 4)?;
        Ok(match mark[..] {
            [0x1F, 0x8B, ..] => Box::new(MultiGzDecoder::new(source)),
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50, 0x2A, 0x4D, 0x18] => Box::new(zstd::Decoder::new(source)?),
            _ => Box::new(source),
        })
    };
    open().map_err(|cause| Error::file(path, cause))
}

/// A byte-order mark decides the encoding, then `encoding`. With neither, the bytes pass as they are.
pub fn decode(bytes: impl Read + Send + 'static, encoding: Option<&'static Encoding>) -> Box<dyn BufRead + Send> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    let text = decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes);
    Box::new(BufReader::with_capacity(1 << 16, text))
}

pub fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    Ok(decode(open_bytes(path)?, None))
}

pub type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;

/// Up to `length` first bytes, and a reader that still has them.
pub fn peek<R: Read>(mut reader: R, length: usize) -> io::Result<(Vec<u8>, Peeked<R>)> {
    let mut head = Vec::new();
    match reader.by_ref().take(length as u64).read_to_end(&mut head) {
        // What came before a fault is still worth reading, and the fault will come again.
        Err(cause) if head.is_empty() => Err(cause),
        _ => Ok((head.clone(), Cursor::new(head).chain(reader))),
    }
}

/// Fails once too much has been read since its [`Allowance`] was last renewed.
pub struct Limited<R> {
    reader: R,
    used: Allowance,
}

#[derive(Clone, Default)]
pub struct Allowance(Rc<Cell<usize>>);

impl Allowance {
    pub fn limit<R>(&self, reader: R) -> Limited<R> {
        Limited { reader, used: self.clone() }
    }

    pub fn renew(&self) {
        self.0.set(0);
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.used.0.get() > LARGEST_RECORD {
            return Err(io::Error::other(format!("one record is over {} MiB", LARGEST_RECORD >> 20)));
        }
        self.reader.read(buffer).inspect(|length| self.used.0.update(|used| used + length))
    }
}
