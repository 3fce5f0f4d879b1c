//! From a record of any format to an article.

use porsa_index::{History, Revision};
use porsa_text::{Article, Date, fold};
use serde_json::{Map, Value};

use super::columns::{Column, Field, Mapping};
use super::dates::{self, Reading};
use super::markup;

pub type Fields = Map<String, Value>;

/// An article whose date may have to wait for the rest of its file.
pub struct Draft {
    pub history: History,
    /// With its text.
    pub date: Option<(Reading, String)>,
}

/// `is_json` records with an id and only porsa's own keys are stored as they are.
pub fn draft(mut fields: Fields, mapping: &Mapping, is_json: bool, now: Date) -> Result<Draft, String> {
    let is_own = is_json && mapping.is_own && fields.contains_key("id");
    let is_verbatim = is_own && fields.get("verbatim") == Some(&Value::Bool(true));
    let fetched = fields.get("fetched").and_then(|text| text.as_str()?.parse().ok()).unwrap_or(now);
    // Other tools use this key too, so only a list is taken for porsa's own.
    let revisions =
        fields.get_mut("revisions").filter(|_| mapping.is_own).and_then(Value::as_array_mut).map(std::mem::take);
    let earlier = revisions.unwrap_or_default().into_iter().map(|revision| earlier(revision, now));
    let earlier = earlier.collect::<Result<_, _>>().map_err(|reason| format!("in \"revisions\", {reason}"))?;

    let mut values: Vec<_> = fields.into_values().collect();
    let mut take = |field: Field| {
        let joint = if matches!(field, Field::Body | Field::Lead) { "\n" } else { "، " };
        let mut texts = mapping.places(field).iter().map(|place| text(values[*place].take(), joint));
        let found = texts.find(|text| text.as_ref().is_none_or(|text| !text.trim().is_empty()));
        found.unwrap_or(Some(String::new()))
    };
    let body = take(Field::Body).ok_or("\"body\" must be text")?;
    let body = if is_verbatim || is_own && !markup::is_html(&body) { body } else { markup::body(&body)? };
    if body.trim().is_empty() {
        return Err("\"body\" is missing or empty".into());
    }
    let lead = markup::body(&take(Field::Lead).unwrap_or_default())?;
    let has_lead = lead.is_empty() || fold::words(&body).contains(&fold::words(&lead));
    let date = take(Field::Published).unwrap_or_else(|| "a list or an object".into());
    let date = with_time(date, take(Field::Time).unwrap_or_default());
    let mut line = |field| {
        let text = take(field).unwrap_or_default();
        if is_own {
            text
        } else if matches!(field, Field::Id | Field::Url) {
            text.trim().into()
        } else {
            markup::line(&text)
        }
    };
    let mut article = Article {
        id: line(Field::Id),
        url: line(Field::Url),
        title: line(Field::Title),
        published: None,
        source: line(Field::Source),
        category: line(Field::Category),
        body: if has_lead { body } else { format!("{lead}\n{body}") },
    };
    if !mapping.is_own {
        name_source(&mut article);
    }
    let date = Some(date).filter(|date| !date.trim().is_empty()).map(|date| (dates::read(&date), date));
    Ok(Draft { history: History { current: Revision { article, fetched }, earlier }, date })
}

pub fn mapping_of(fields: &Fields, chosen: &[Column]) -> Mapping {
    Mapping::new(fields.keys().cloned().collect(), chosen)
}

fn earlier(revision: Value, now: Date) -> Result<Revision, String> {
    let Value::Object(mut fields) = revision else { return Err("each must be an object".into()) };
    fields.entry("fetched").or_insert_with(|| now.to_string().into());
    let revision: Revision = serde_json::from_value(fields.into()).map_err(|cause| cause.to_string())?;
    if revision.article.body.trim().is_empty() { Err("\"body\" is missing or empty".into()) } else { Ok(revision) }
}

/// `None` if it is no text.
fn text(value: Value, joint: &str) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        Value::Null => Some(String::new()),
        Value::Array(items) => {
            Some(items.into_iter().map(|item| text(item, joint)).collect::<Option<Vec<_>>>()?.join(joint))
        }
        // MongoDB's {"$oid": …} and {"$date": …}, WordPress's {"rendered": …} and a source's {"name": …}.
        Value::Object(fields) => {
            let is_wrapper = |key: &str| key.starts_with('$') || key == "rendered" || key == "name";
            text(fields.into_iter().find(|(key, _)| is_wrapper(key))?.1, joint)
        }
        Value::Bool(_) => None,
    }
}

/// A column called "time" may hold the time of day, or the whole date.
fn with_time(date: String, time: String) -> String {
    let is_only_clock = time.contains(':') && time.trim().chars().count() <= 11;
    match (date.trim().is_empty(), is_only_clock) {
        (true, false) => time,
        (false, true) if !date.contains(':') => format!("{} {}", date.trim(), time.trim()),
        _ => date,
    }
}

/// The address names the publisher. One that is only a host names nothing else.
fn name_source(article: &mut Article) {
    let with_scheme =
        if article.url.contains("://") { article.url.clone() } else { format!("https://{}", article.url) };
    let Ok(url) = url::Url::parse(&with_scheme) else { return };
    if let Some(host) = url.domain().filter(|host| host.contains('.') && article.source.is_empty()) {
        article.source = host.trim_start_matches("www.").into();
        if url.path() == "/" && url.query().is_none() {
            article.url.clear();
        }
    }
}
