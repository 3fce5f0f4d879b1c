//! Which of a record's columns holds which field of an article.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::LazyLock;

use porsa_text::fold;
use serde::Serialize;

/// The keys of an exported article.
const OWN: [&str; 10] =
    ["id", "url", "title", "published", "source", "category", "body", "fetched", "revisions", "verbatim"];
const TEASER: &str = "teaser";

/// Each usual name's field, and its rank among that field's names.
static USUAL: LazyLock<HashMap<String, (&str, usize)>> = LazyLock::new(|| {
    let lines = include_str!("columns.txt").lines().filter_map(|line| line.split_once(": "));
    let names = |(field, names): (&'static str, &'static str)| {
        names.split(", ").enumerate().map(move |(rank, name)| (name, (field, rank)))
    };
    // Of two names that fold alike, the first counts.
    lines.flat_map(names).map(|(name, meaning)| (plain(name), meaning)).collect::<Vec<_>>().into_iter().rev().collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Id,
    Url,
    Title,
    Published,
    /// The time of day, where it is apart from the date.
    Time,
    Source,
    Category,
    /// Goes before the body, unless the body has it.
    Lead,
    Body,
}

/// A field and the column that the user names for it. With no name, the field is left empty.
#[derive(Clone, Debug)]
pub struct Column {
    pub field: Field,
    pub name: String,
}

/// The fields' places among one list of column names.
#[derive(Default)]
pub struct Mapping {
    pub names: Vec<String>,
    /// For each field its columns, the likeliest first.
    places: [Vec<usize>; Field::ALL.len()],
    /// Whether every name is one that porsa itself writes.
    pub is_own: bool,
}

impl Field {
    pub(super) const ALL: [Self; 9] = {
        use Field::*;
        [Id, Url, Title, Published, Time, Source, Category, Lead, Body]
    };

    pub fn name(self) -> &'static str {
        ["id", "url", "title", "published", "time", "source", "category", "lead", "body"][self as usize]
    }
}

impl FromStr for Column {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let column = text.split_once('=').and_then(|(field, name)| {
            let field = Field::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(field.trim()))?;
            Some(Self { field, name: name.into() })
        });
        column.ok_or_else(|| format!("write FIELD=NAME; the fields are {}", Field::ALL.map(Field::name).join(", ")))
    }
}

impl Mapping {
    pub fn new(names: Vec<String>, chosen: &[Column]) -> Self {
        let plain_names: Vec<_> = names.iter().map(|name| plain(name)).collect();
        let named = |column: &Column| {
            let wanted = plain(&column.name);
            let exact = names.iter().position(|name| *name == column.name && !name.is_empty());
            exact.or_else(|| plain_names.iter().position(|name| *name == wanted && !name.is_empty()))
        };
        let taken: Vec<_> = chosen.iter().filter_map(named).collect();
        let usual = |wanted: &str| {
            let known = plain_names.iter().enumerate().filter_map(|(place, name)| Some((USUAL.get(name)?, place)));
            let mut ranked: Vec<_> =
                known.filter(|((field, _), place)| *field == wanted && !taken.contains(place)).collect();
            ranked.sort_by_key(|((_, rank), place)| (*rank, names[*place].starts_with('_')));
            ranked.into_iter().map(|(_, place)| place).collect::<Vec<_>>()
        };
        let places = Field::ALL.map(|field| match chosen.iter().rfind(|column| column.field == field) {
            Some(column) => Vec::from_iter(named(column)),
            None => Some(usual(field.name()))
                .filter(|places| !places.is_empty() || field != Field::Body)
                .unwrap_or_else(|| usual(TEASER)),
        });
        Self { is_own: names.iter().all(|name| OWN.contains(&name.to_lowercase().as_str())), names, places }
    }

    pub fn places(&self, field: Field) -> &[usize] {
        &self.places[field as usize]
    }

    pub fn has_body(&self) -> bool {
        !self.places(Field::Body).is_empty()
    }

    /// How much these names look like a header: not at all without a body.
    pub fn likeness(&self) -> usize {
        if self.has_body() { self.places.iter().filter(|places| !places.is_empty()).count() } else { 0 }
    }

    /// The name that two body columns share, so that neither can be preferred.
    pub fn doubled_body(&self) -> Option<&str> {
        let [first, second, ..] = self.places(Field::Body) else { return None };
        (plain(&self.names[*first]) == plain(&self.names[*second])).then(|| self.names[*first].as_str())
    }
}

/// Whether a key is the name of a field, and so not the id of a record.
pub fn is_usual(name: &str) -> bool {
    USUAL.contains_key(&plain(name))
}

fn plain(name: &str) -> String {
    fold::words(&name[..name.floor_char_boundary(200)]).replace(' ', "")
}
