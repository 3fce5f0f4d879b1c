//! CSV and its kin.

use std::io::Read;
use std::path::Path;

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::table::{self, HEADER_WITHIN, Table};
use crate::formats::stream::{Allowance, NOT_UTF8};
use crate::importing::columns::Column;
use crate::importing::intake::Intake;
use crate::{Error, Result};

const SEPARATORS: [u8; 4] = [b',', b'\t', b';', b'|'];
/// A row put after the last. If it does not come out as a row, a quote was left open.
const END: &[u8] = b"\x04end";

pub struct Layout {
    separator: u8,
    /// Counted among the rows that are not empty.
    header: usize,
    pub likeness: usize,
}

impl Layout {
    /// By the separator under which some row of `head` looks most like a header.
    pub fn of(head: &[u8], chosen: &[Column]) -> Option<Self> {
        let is_markup = matches!(head.trim_ascii_start().first(), Some(b'{' | b'<'));
        let layouts = SEPARATORS.into_iter().filter(|_| !is_markup).filter_map(|separator| {
            let rows = first_rows(head, separator);
            let (header, likeness) = table::find_header(rows.iter(), chosen)?;
            Some((rows[header].len(), Self { separator, header, likeness }))
        });
        layouts.rev().max_by_key(|(width, layout)| (layout.likeness, *width)).map(|(_, layout)| layout)
    }
}

pub fn first_row(head: &[u8]) -> Vec<String> {
    let rows = SEPARATORS.into_iter().filter_map(|separator| first_rows(head, separator).into_iter().next());
    rows.max_by_key(Vec::len).unwrap_or_default()
}

pub fn read(path: &Path, text: impl Read, layout: &Layout, chosen: &[Column], intake: &mut Intake) -> Result<()> {
    let allowance = Allowance::default();
    let mut rows = reader(allowance.limit(text).chain(&b"\n"[..]).chain(END), layout.separator);
    let (mut record, mut table, mut above) = (ByteRecord::new(), None::<Table>, 0);
    loop {
        let line = rows.position().line();
        let broken = |cause: &dyn ToString| {
            Error::file(path, format!("it cannot be read from line {line} on: {}", cause.to_string()))
        };
        if !rows.read_byte_record(&mut record).map_err(|cause| broken(&cause))? || record.as_slice() == END {
            return Ok(());
        }
        if record.as_slice().ends_with(END) {
            return Err(broken(&"a quote is opened there and never closed"));
        }
        allowance.renew();
        let cells = lossy(&record);
        match &table {
            _ if table::is_empty(&cells) => {}
            None if above < layout.header => above += 1,
            None => table = Some(Table::new(cells, chosen).map_err(|reason| Error::file(path, reason))?),
            Some(_) if record.iter().any(|cell| str::from_utf8(cell).is_err()) => intake.skip(line, NOT_UTF8)?,
            Some(table) if !table::is_empty(cells.get(table.width()..).unwrap_or_default()) => {
                intake
                    .skip(line, "the row has more cells than the header; is a separator or a quote inside a cell?")?;
            }
            Some(table) => table.row(line, cells, intake)?,
        }
    }
}

fn first_rows(head: &[u8], separator: u8) -> Vec<Vec<String>> {
    let rows = reader(head, separator).into_byte_records().map_while(|record| Some(lossy(&record.ok()?)));
    rows.filter(|cells| !table::is_empty(cells)).take(HEADER_WITHIN).collect()
}

fn reader<R: Read>(text: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

fn lossy(record: &ByteRecord) -> Vec<String> {
    record.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
}
