//! JSON that is not one record to a line. It is streamed, so a file may be larger than memory.

use std::fmt;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::formats::stream::{Allowance, NOT_UTF8};
use crate::importing::columns::{self, Column, Field};
use crate::importing::intake::Intake;
use crate::importing::record::{Fields, mapping_of};
use crate::{Error, Result};

/// Keys under which a file's records are streamed. A list under another is read whole.
const WRAPPERS: [&str; 10] =
    ["data", "articles", "items", "results", "records", "rows", "docs", "news", "posts", "entries"];

struct Records<'a, 'i, 'w> {
    intake: &'a mut Intake<'i, 'w>,
    chosen: &'a [Column],
    allowance: Allowance,
    count: u64,
    /// The archive's own error, which serde cannot carry.
    failure: Option<Error>,
}

pub fn read(path: &Path, text: impl BufRead, chosen: &[Column], intake: &mut Intake) -> Result<()> {
    let allowance = Allowance::default();
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(allowance.limit(text)));
    let mut records = Records { intake, chosen, allowance, count: 0, failure: None };
    // Several documents may follow one another, as jq writes them.
    while json.end().is_err() {
        if let Err(cause) = (&mut records).deserialize(&mut json) {
            let cause = if cause.to_string().contains("invalid unicode") { NOT_UTF8.into() } else { cause.to_string() };
            let reason = format!("it cannot be read from record {} on: {cause}", records.count + 1);
            return Err(records.failure.unwrap_or_else(|| Error::file(path, reason)));
        }
    }
    Ok(())
}

impl Records<'_, '_, '_> {
    fn give<E: de::Error>(&mut self, key: Option<String>, value: Value) -> std::result::Result<(), E> {
        self.allowance.renew();
        if let Some(contexts) = squad_contexts(&value) {
            return contexts.into_iter().try_for_each(|context| self.give(None, context));
        }
        self.count += 1;
        let outcome = match value {
            Value::Object(fields) => self.intake.record(self.count, key, fields),
            _ => self.intake.skip(self.count, "the record is not a JSON object"),
        };
        outcome.map_err(|error| E::custom(self.failure.insert(error)))
    }

    fn has_body(&self, fields: &Fields) -> bool {
        mapping_of(fields, self.chosen).has_body()
    }

    /// An object none of whose members was a record: one article, pandas's columns, or a wrapper.
    fn give_rest<E: de::Error>(&mut self, fields: Fields) -> std::result::Result<(), E> {
        let body =
            mapping_of(&fields, self.chosen).places(Field::Body).first().and_then(|place| fields.values().nth(*place));
        let is_records = |value: &&Value| value[0].as_object().is_some_and(|first| self.has_body(first));
        match (body, fields.values().find(is_records)) {
            (Some(Value::Object(rows)), _) if !rows.contains_key("rendered") => rows.keys().try_for_each(|row| {
                self.give(None, fields.iter().map(|(name, column)| (name.clone(), column[row].clone())).collect())
            }),
            (None | Some(Value::Array(_)), Some(Value::Array(list))) => {
                list.iter().try_for_each(|item| self.give(None, item.clone()))
            }
            // Records whose body has an unknown name, so that the error can list their columns.
            (None, _) if fields.values().all(Value::is_object) => {
                fields.into_iter().try_for_each(|(key, value)| self.give(Some(key), value))
            }
            _ => self.give(None, fields.into()),
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Records<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> std::result::Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Records<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> std::result::Result<(), A::Error> {
        while let Some(value) = list.next_element()? {
            self.give(None, value)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> std::result::Result<(), A::Error> {
        let (before, mut rest, mut is_keyed, mut is_article) = (self.count, Fields::new(), false, false);
        while let Some(key) = object.next_key::<String>()? {
            if !is_article && !is_keyed && WRAPPERS.contains(&key.to_lowercase().as_str()) {
                object.next_value_seed(&mut *self)?;
                continue;
            }
            let value: Value = object.next_value()?;
            let is_record = value
                .as_object()
                .is_some_and(|fields| is_keyed || !is_article && !columns::is_usual(&key) && self.has_body(fields));
            if is_record {
                is_keyed = true;
                // Records with no body may have come before the first that has one.
                std::mem::take(&mut rest)
                    .into_iter()
                    .filter(|(_, value)| value.is_object())
                    .try_for_each(|(key, value)| self.give(Some(key), value))?;
                self.give(Some(key), value)?;
            } else {
                is_article |= value.is_string()
                    && self.has_body(&Fields::from_iter([(key.clone(), Value::Null)]))
                    && !["description", "summary"].contains(&key.as_str());
                rest.insert(key, value);
            }
        }
        if self.count == before && !rest.is_empty() { self.give_rest(rest) } else { Ok(()) }
    }
}

/// Each context of a SQuAD topic, under the topic's title.
fn squad_contexts(topic: &Value) -> Option<Vec<Value>> {
    let paragraphs =
        topic["paragraphs"].as_array().filter(|paragraphs| paragraphs.iter().any(|p| p["context"].is_string()))?;
    Some(
        paragraphs
            .iter()
            .map(|paragraph| serde_json::json!({"title": topic["title"], "context": paragraph["context"]}))
            .collect(),
    )
}
