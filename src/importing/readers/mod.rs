//! Tells a file's format by how it begins, and reads its records.

mod delimited;
mod documents;
mod hamshahri;
mod json;
mod table;
mod workbook;

use std::io::BufRead;

use encoding_rs::Encoding;
use porsa_crawler::Profiles;

use super::columns::Column;
use super::files::Input;
use super::intake::Intake;
use crate::formats::JsonLines;
use crate::formats::stream::{self, NOT_UTF8};
use crate::{Error, Result};

/// In bytes: how much of a file shows its format.
const HEAD: usize = 64 << 10;

pub struct Settings<'a> {
    pub encoding: Option<&'static Encoding>,
    pub columns: &'a [Column],
    pub profiles: Profiles,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    JsonLines,
    Json,
    Delimited,
    Workbook,
    Hamshahri,
    Text,
    Page,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["JSON Lines", "JSON", "CSV or TSV", "xlsx", "Hamshahri 2 XML", "text", "saved page"][self as usize]
    }
}

pub fn read(input: &Input, settings: &Settings, intake: &mut Intake) -> Result<()> {
    let (path, unreadable) = (&input.path, |cause| Error::file(&input.path, cause));
    let (mark, bytes) = stream::peek(stream::open_bytes(path)?, 4).map_err(unreadable)?;
    match &mark[..] {
        b"PK\x03\x04" => {
            intake.format = Format::Workbook;
            return workbook::read(path, bytes, settings.columns, intake);
        }
        b"\xD0\xCF\x11\xE0" => {
            return Err(Error::file(path, "it is an old or locked Office file; save it as xlsx or CSV"));
        }
        _ => {}
    }
    let (head, text) = stream::peek(stream::decode(bytes, settings.encoding), HEAD).map_err(unreadable)?;
    let layout = delimited::Layout::of(&head, settings.columns);
    intake.format = format_of(input, &head, layout.as_ref()).map_err(|reason| Error::file(path, reason))?;
    match (intake.format, layout) {
        (Format::JsonLines, _) => read_lines(JsonLines::new(path, Box::new(text) as Box<dyn BufRead + Send>), intake),
        (Format::Json, _) => json::read(path, text, settings.columns, intake),
        (Format::Hamshahri, _) => hamshahri::read(path, text, intake),
        (Format::Delimited, Some(layout)) => delimited::read(path, text, &layout, settings.columns, intake),
        (Format::Page, _) => documents::read_page(input, text, settings, intake),
        _ => documents::read_text(input, text, intake),
    }
}

/// What to say of columns among which no body is known.
pub fn no_body(names: &[String]) -> String {
    let names: Vec<_> =
        names.iter().take(30).map(|name| format!("{:?}", name.chars().take(30).collect::<String>())).collect();
    format!("none of its columns is known as the body; name one with --column body=NAME. They are {}", names.join(", "))
}

fn format_of(input: &Input, head: &[u8], table: Option<&delimited::Layout>) -> std::result::Result<Format, String> {
    let (text, extension) = (String::from_utf8_lossy(head), input.extension.as_str());
    let (text, is_lines) = (text.trim_start(), ["jsonl", "ndjson"].contains(&extension));
    let mut lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let opens_object = |line: &str| line.starts_with('{') && line.len() > 1;
    let inside = text.get(1..).unwrap_or_default().trim_start();
    if text.starts_with('{') && (inside.starts_with('"') || extension != "txt") {
        let (first, mut rest) = (lines.next().is_some_and(opens_object), lines.take(3));
        return Ok(if first && (is_lines || rest.any(opens_object)) { Format::JsonLines } else { Format::Json });
    }
    let is_utf8 = str::from_utf8(head).map_or_else(|fault| fault.error_len().is_none(), |_| true);
    let has = |tag: &str| text.starts_with('<') && text.to_lowercase().contains(tag);
    Ok(match (extension, table) {
        _ if text.starts_with('[') && (inside.starts_with('{') || extension == "json") => Format::Json,
        _ if is_lines => Format::JsonLines,
        _ if has("<hamshahri2") || has("<docid>") => Format::Hamshahri,
        _ if ["html", "htm", "xhtml"].contains(&extension) || has("<html") => Format::Page,
        ("txt" | "text" | "md", None | Some(delimited::Layout { likeness: 1, .. })) => Format::Text,
        (_, Some(_)) => Format::Delimited,
        _ if text.is_empty() => return Err("it holds no article: it is empty".into()),
        _ if !is_utf8 || head.contains(&0) => return Err(NOT_UTF8.into()),
        ("csv" | "tsv", _) => return Err(no_body(&delimited::first_row(head))),
        _ => {
            return Err(
                "it holds no article that porsa can read: it is not JSON, JSON Lines, xlsx, Hamshahri 2 XML, a \
                        saved page or a .txt file, nor a table with a known body column (see --column)"
                    .into(),
            );
        }
    })
}

fn read_lines(lines: JsonLines, intake: &mut Intake) -> Result<()> {
    for line in lines {
        let line = line?;
        match line.parse() {
            Ok(fields) => intake.record(line.number, None, fields),
            Err(reason) => intake.skip(line.number, &reason),
        }?;
    }
    Ok(())
}
