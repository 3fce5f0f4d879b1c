//! Sends the archive's changes to a cluster. Every step may be repeated, so a killed sync is simply run again.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use reqwest::Method;
use serde_json::{Value, json};

use super::client::{BUSY, Body, Client, Patience};
use super::layout::Generation;
use crate::archive::Change;
use crate::passages::Analysed;
use crate::{Archive, Progress, Result};

const BATCH_BYTES: usize = 2 << 20;
/// How much work a killed sync may have to do again.
const MARK_EVERY: Duration = Duration::from_secs(10);

pub fn send_changes(client: &Client, generation: &mut Generation, archive: &Archive, progress: Progress) -> Result<()> {
    let (since, goal, crawls) = (generation.mark.sequence, archive.last_sequence()?, archive.last_crawls()?);
    if since == goal && generation.mark.crawls == crawls {
        return Ok(());
    }
    // What a killed sync sent must be visible before it can be deleted.
    refresh(client, generation)?;
    let mut marked = Instant::now();
    for batch in archive.changes(since, goal, BATCH_BYTES) {
        let batch = batch?;
        let documents = batch.par_iter().map(|change| documents(change, archive)).collect::<Result<Vec<_>>>()?;
        send(client, generation, documents.concat())?;
        delete_outdated(client, generation, &batch)?;
        generation.mark.sequence = batch.last().map_or(goal, |last| last.sequence);
        progress(generation.mark.sequence - since, goal - since);
        if marked.elapsed() >= MARK_EVERY {
            refresh(client, generation)?;
            generation.save_mark(client)?;
            marked = Instant::now();
        }
    }
    refresh(client, generation)?;
    (generation.mark.sequence, generation.mark.crawls) = (goal, crawls);
    generation.save_mark(client)
}

/// Each is the two lines that the bulk API wants.
fn documents(change: &Change, archive: &Archive) -> Result<Vec<String>> {
    let (key, sequence) = (change.key(), change.sequence);
    let Some((article, mut history)) = change.article.as_ref().zip(archive.history(&change.id)?) else {
        return Ok(Vec::new());
    };
    // It may have changed again since, and its passages are cut from this revision.
    history.current.article = article.clone();
    let lines = |id: &str, document: Value| format!("{}\n{document}\n", json!({"index": {"_id": id}}));
    let Analysed { publisher, days, shelf, heading_terms, passages } = Analysed::of(article);
    let (first_day, last_day) = days.map(|days| days.into_inner()).unzip();
    let whole = json!({"article": key, "sequence": sequence, "shelf": shelf, "undated": first_day.is_none(), "history": history});
    let passages = passages.into_iter().map(|(range, terms)| {
        let passage = json!({
            "article": key, "sequence": sequence, "start": range.start, "end": range.end,
            "terms": [heading_terms, terms], "publisher": publisher, "first_day": first_day, "last_day": last_day,
        });
        lines(&format!("{sequence}.{}", range.start), passage)
    });
    Ok([lines(&key, whole)].into_iter().chain(passages).collect())
}

/// A cluster under pressure takes some documents of a request and refuses others. Those are sent again.
fn send(client: &Client, generation: &Generation, mut documents: Vec<String>) -> Result<()> {
    let path = format!("{}/_bulk?filter_path=items.index.status,items.index.error", generation.name);
    let (mut pauses, mut failure) = (Patience::Syncing.pauses(), Value::Null);
    while !documents.is_empty() {
        std::thread::sleep(
            pauses.next().ok_or_else(|| client.error(format!("it keeps refusing documents: {failure}")))?,
        );
        let reply = client.call(Method::POST, &path, Body::Lines(&documents.concat()), Patience::Syncing)?;
        let mut refused = Vec::new();
        for (place, document) in documents.iter().enumerate() {
            let item = &reply["items"][place]["index"];
            match item["status"].as_u64().unwrap_or(0) as u16 {
                200..300 => continue,
                status if BUSY.contains(&status) => refused.push(document.clone()),
                _ => return Err(client.error(format!("it refused a document: {}", item["error"]["reason"]))),
            }
            failure = item["error"]["reason"].clone();
        }
        // Patience is spent only while nothing gets through.
        if refused.len() < documents.len() {
            pauses = Patience::Syncing.pauses();
            pauses.next();
        }
        documents = refused;
    }
    Ok(())
}

fn delete_outdated(client: &Client, generation: &Generation, batch: &[Change]) -> Result<()> {
    let changed = || batch.iter().filter(|change| !change.is_first);
    if changed().next().is_none() {
        return Ok(());
    }
    let query = json!({"query": {"bool": {
        "filter": {"terms": {"article": changed().map(Change::key).collect::<Vec<_>>()}},
        "must_not": {"terms": {"sequence": changed().map(|change| change.sequence).collect::<Vec<_>>()}},
    }}});
    // The conflicts are articles that have just been sent anew.
    let path = format!("{}/_delete_by_query?conflicts=proceed", generation.name);
    let reply = client.call(Method::POST, &path, Body::Json(&query), Patience::Syncing)?;
    if reply["timed_out"] == true || !reply["failures"][0].is_null() {
        return Err(client.error(format!("it failed to delete outdated passages: {}", reply["failures"][0])));
    }
    Ok(())
}

fn refresh(client: &Client, generation: &Generation) -> Result<()> {
    client.call(Method::POST, &format!("{}/_refresh", generation.name), Body::None, Patience::Syncing).map(drop)
}
