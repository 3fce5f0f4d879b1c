//! Excel workbooks: every sheet that has a header with a body.

use std::io::{self, Read, Seek};
use std::path::Path;

use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxError};

use super::table::{self, HEADER_WITHIN, Table};
use crate::importing::columns::Column;
use crate::importing::intake::Intake;
use crate::{Error, Result};

const MOST_COLUMNS: usize = 16_384;

pub fn read(path: &Path, mut bytes: impl Read, chosen: &[Column], intake: &mut Intake) -> Result<()> {
    // A zip file is read from its end, which a pipe cannot be.
    let spooled = tempfile::tempfile()
        .and_then(|mut file| io::copy(&mut bytes, &mut file).and_then(|_| file.rewind()).map(|()| file));
    let broken = |cause: XlsxError| Error::file(path, format!("it cannot be read as xlsx: {cause}"));
    let mut workbook =
        Xlsx::new(io::BufReader::new(spooled.map_err(|cause| Error::file(path, cause))?)).map_err(broken)?;
    let (mut has_table, mut first_row) = (false, None);
    let sheets = workbook.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    for name in sheets.map(|sheet| sheet.name) {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(broken)?;
        let mut next = || cells.next_cell().map(|cell| cell.map(|cell| (cell.get_position(), text(cell.get_value()))));
        let mut ahead = next().map_err(broken)?;
        let mut next_row = || -> Result<Option<(u64, Vec<String>)>> {
            let Some(((number, _), _)) = ahead else { return Ok(None) };
            let mut row = Vec::new();
            while let Some(((_, column), text)) = ahead.take_if(|((row, _), _)| *row == number) {
                if (row.len()..MOST_COLUMNS).contains(&(column as usize)) && !text.is_empty() {
                    row.resize(column as usize, String::new());
                    row.push(text);
                }
                ahead = next().map_err(broken)?;
            }
            Ok(Some((u64::from(number) + 1, row)))
        };
        let mut rows =
            std::iter::from_fn(|| next_row().transpose()).filter(|row| !row.as_ref().is_ok_and(|row| row.1.is_empty()));
        let head = rows.by_ref().take(HEADER_WITHIN).collect::<Result<Vec<_>>>()?;
        let Some((header, _)) = table::find_header(head.iter().map(|(_, row)| row), chosen) else {
            if let Some((place, row)) = head.into_iter().next() {
                intake.skip(place, &format!("a sheet has no column that is known as the body: {name}"))?;
                first_row.get_or_insert(row);
            }
            continue;
        };
        let table = Table::new(head[header].1.clone(), chosen).map_err(|reason| Error::file(path, reason))?;
        has_table = true;
        for row in head.into_iter().skip(header + 1).map(Ok).chain(rows) {
            row.and_then(|(place, cells)| table.row(place, cells, intake))?;
        }
    }
    first_row.filter(|_| !has_table).map_or(Ok(()), |names| Err(Error::file(path, super::no_body(&names))))
}

fn text(cell: &DataRef) -> String {
    match cell {
        DataRef::String(text) | DataRef::DateTimeIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        // Beyond the last day that Excel has, it is a number in a date's format.
        DataRef::DateTime(moment) if !(0.0..2_958_466.0).contains(&moment.as_f64()) => moment.as_f64().to_string(),
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (.., hour, minute, second, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}:{second:02}"),
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month}-{day}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month}-{day}T{hour:02}:{minute:02}:{second:02}")
            }
        },
        _ => String::new(),
    }
}
