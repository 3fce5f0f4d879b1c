//! Rows under a header, from a spreadsheet or delimited text.

use serde_json::Value;

use crate::Result;
use crate::importing::columns::{Column, Mapping};
use crate::importing::intake::Intake;
use crate::importing::record::Fields;

/// The header is among this many first rows that are not empty.
pub const HEADER_WITHIN: usize = 20;

pub struct Table {
    header: Vec<String>,
    /// The header, with repeated names told apart.
    keys: Vec<String>,
}

/// The first of the rows that look most like a header, and how much it does.
pub fn find_header<'a>(rows: impl Iterator<Item = &'a Vec<String>>, chosen: &[Column]) -> Option<(usize, usize)> {
    let likeness = rows.map(|row| Mapping::new(row.clone(), chosen).likeness()).enumerate();
    likeness.filter(|(_, likeness)| *likeness > 0).min_by_key(|(_, likeness)| std::cmp::Reverse(*likeness))
}

pub fn is_empty(cells: &[String]) -> bool {
    cells.iter().all(|cell| cell.trim().is_empty())
}

impl Table {
    pub fn new(header: Vec<String>, chosen: &[Column]) -> std::result::Result<Self, String> {
        if let Some(name) = Mapping::new(header.clone(), chosen).doubled_body() {
            return Err(format!("two columns are called {name:?}; rename the one that is not the body"));
        }
        let mut seen = std::collections::HashSet::new();
        let key = |(place, name): (usize, &String)| match name.trim() {
            name if seen.insert(name.to_owned()) => name.to_owned(),
            name => format!("{name} ({})", place + 1),
        };
        Ok(Self { keys: header.iter().enumerate().map(key).collect(), header })
    }

    pub fn width(&self) -> usize {
        self.header.len()
    }

    pub fn row(&self, place: u64, cells: Vec<String>, intake: &mut Intake) -> Result<()> {
        // Files that were joined repeat their header.
        let is_header = cells.iter().map(|cell| cell.trim_start_matches('\u{FEFF}')).eq(&self.header);
        if is_header || is_empty(&cells) {
            return Ok(());
        }
        let cells = cells.into_iter().map(Value::String).chain(std::iter::repeat(Value::Null));
        intake.record(place, None, self.keys.iter().cloned().zip(cells).collect::<Fields>())
    }
}
