//! The XML of the Hamshahri 2 corpus.

use std::io::{BufRead, BufReader};
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::formats::stream::{Allowance, NOT_UTF8};
use crate::importing::intake::Intake;
use crate::importing::record::Fields;
use crate::{Error, Result};

/// Where two name one field, the first that is not empty counts.
const KEYS: [&str; 7] = ["docid", "title", "published", "date", "category", "cat", "text"];

pub fn read(path: &Path, text: impl BufRead, intake: &mut Intake) -> Result<()> {
    let allowance = Allowance::default();
    let mut reader = Reader::from_reader(BufReader::new(allowance.limit(text)));
    reader.config_mut().allow_dangling_amp = true;
    let (mut buffer, mut count) = (Vec::new(), 0);
    let (mut texts, mut open) = (KEYS.map(|_| String::new()), Vec::<Option<usize>>::new());
    loop {
        buffer.clear();
        let broken =
            |cause: String| Error::file(path, format!("it cannot be read from document {} on: {cause}", count + 1));
        let content = match reader.read_event_into(&mut buffer) {
            Err(quick_xml::Error::Encoding(_)) => return Err(broken(NOT_UTF8.into())),
            Err(quick_xml::Error::Io(cause)) => return Err(broken(cause.to_string())),
            Err(cause) => return Err(broken(cause.to_string())),
            Ok(Event::Eof) if open.is_empty() => return Ok(()),
            Ok(Event::Eof) => return Err(broken("it breaks off".into())),
            Ok(Event::Start(element)) => {
                open.push(key_of(&element));
                continue;
            }
            Ok(Event::End(element)) if element.name().as_ref().eq_ignore_ascii_case("doc") => {
                let texts = std::mem::take(&mut texts).map(Into::into);
                let mut fields: Fields = KEYS.map(String::from).into_iter().zip(texts).collect();
                fields.insert("source".into(), "hamshahri".into());
                (count, _) = (count + 1, open.pop());
                allowance.renew();
                intake.record(count, None, fields)?;
                continue;
            }
            // An image parts the text round it.
            Ok(Event::End(_)) => open.pop().map(|_| "\n".into()).unwrap_or_default(),
            Ok(Event::Text(text)) => text.xml10_content().into_owned(),
            Ok(Event::CData(text)) => text.xml10_content().into_owned(),
            Ok(Event::GeneralRef(name)) => format!("&{};", name.xml10_content()),
            Ok(_) => continue,
        };
        if let Some(Some(key)) = open.last() {
            texts[*key].push_str(&content);
        }
    }
}

fn key_of(element: &BytesStart) -> Option<usize> {
    let has = |value: &str| element.attributes().flatten().any(|attribute| attribute.value.eq_ignore_ascii_case(value));
    let name = element.name().as_ref().to_lowercase();
    let key = match name.as_str() {
        "date" if has("western") => "published",
        "cat" if has("fa") => "category",
        name => name,
    };
    KEYS.iter().position(|known| *known == key)
}
