//! Finds passages and articles in an OpenSearch cluster, which needs no archive beside it to answer.

mod client;
mod layout;
mod query;
mod sync;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use porsa_text::Article;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::archive::key_of;
use crate::passages::{self, Place};
use crate::{Archive, Census, Counts, Found, History, Index, Progress, Request, Result, lock};
pub use client::Cluster;
use client::{Body, Client, Patience};
use layout::Generation;

/// How long what the index says of itself is taken to hold.
const FRESH: Duration = Duration::from_secs(1);
const SYNCING: &str = "opensearch.lock";
const BUILDING: &str = "opensearch-build.lock";

pub struct OpenSearchIndex {
    client: Client,
    shards: Option<u32>,
    seen: Mutex<Option<(Instant, Generation)>>,
}

impl OpenSearchIndex {
    /// Nothing is sent until it is used.
    pub fn new(cluster: &Cluster) -> Result<Self> {
        Ok(Self { client: Client::new(cluster)?, shards: cluster.shards, seen: Mutex::default() })
    }

    /// The live index, which must be of this version.
    fn live(&self) -> Result<Generation> {
        let seen = || self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, generation)) = seen().as_ref().filter(|(at, _)| at.elapsed() < FRESH) {
            return Ok(generation.clone());
        }
        let missing = || {
            self.client
                .error("it has no index yet; run `porsa import` or `porsa index` with this URL where the archive is")
        };
        let generation = Generation::live(&self.client, Patience::Asking)?.ok_or_else(missing)?;
        generation.check_version(&self.client)?;
        *seen() = Some((Instant::now(), generation.clone()));
        Ok(generation)
    }

    fn ask(&self, endpoint: &str, body: &Value) -> Result<Value> {
        self.live()?;
        self.client.call(Method::POST, &format!("{}/{endpoint}", self.client.alias), Body::Json(body), Patience::Asking)
    }

    /// A count from some shards would pass for a whole one.
    fn ask_all_shards(&self, body: &Value) -> Result<Value> {
        let reply = self.ask("_search", body)?;
        if is_partial(&reply) { Err(self.client.error("some of its shards did not answer")) } else { Ok(reply) }
    }

    /// Each document has `found`, or else an `error`.
    fn documents<'a>(&self, keys: impl IntoIterator<Item = &'a str>, parameters: &str) -> Result<Vec<Value>> {
        let keys = Vec::from_iter(keys);
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let mut reply = self.ask(&format!("_mget{parameters}"), &json!({"ids": keys}))?;
        Ok(serde_json::from_value(reply["docs"].take()).unwrap_or_default())
    }
}

impl Index for OpenSearchIndex {
    fn catch_up(&self, archive: &Archive, progress: Progress) -> Result<()> {
        let (client, _lock) = (&self.client, lock::exclusive(archive.folder(), SYNCING)?);
        let first = || {
            let generation = Generation::create(client, archive, self.shards)?;
            generation.make_live(client, None).map(|()| generation)
        };
        let mut generation = Generation::live(client, Patience::Syncing)?.map_or_else(first, Ok)?;
        generation.check_version(client)?;
        if generation.mark.archive != archive.identity()? || generation.mark.sequence > archive.last_sequence()? {
            return Err(client.error(
                "its index is of another archive, or of a later copy of this one; put another name in the URL's \
                 path, or replace the index with `porsa index --rebuild`",
            ));
        }
        sync::send_changes(client, &mut generation, archive, progress)
    }

    fn rebuild(&self, archive: &Archive, progress: Progress) -> Result<()> {
        let (client, _lock) = (&self.client, lock::exclusive(archive.folder(), BUILDING)?);
        let live = Generation::live(client, Patience::Syncing)?;
        let identity = archive.identity()?;
        for unfinished in Generation::matching(client, &format!("{}.*", client.alias), Patience::Syncing)? {
            if unfinished.mark.archive == identity && live.as_ref().is_some_and(|live| live.name != unfinished.name) {
                unfinished.delete(client)?;
            }
        }
        let mut generation = Generation::create(client, archive, self.shards)?;
        sync::send_changes(client, &mut generation, archive, progress)?;
        let _lock = lock::exclusive(archive.folder(), SYNCING)?;
        sync::send_changes(client, &mut generation, archive, &|_, _| {})?;
        let replaced = Generation::live(client, Patience::Syncing)?;
        generation.make_live(client, replaced.as_ref())?;
        // Questions under way finish on the old index.
        std::thread::sleep(FRESH);
        replaced.map_or(Ok(()), |old| old.delete(client))
    }

    /// The cluster keeps its own checksums and replicas.
    fn is_sound(&self) -> bool {
        true
    }

    fn find(&self, _: Option<&Archive>, request: &Request) -> Result<Found> {
        let reply = self.ask("_search", &query::search(request))?;
        let (mut places, mut keys) = (Vec::new(), HashMap::new());
        for hit in reply["hits"]["hits"].as_array().into_iter().flatten() {
            let number = |name: &str| hit["fields"][name][0].as_u64().unwrap_or(0);
            let (score, range) =
                (hit["_score"].as_f64().unwrap_or(0.0), number("start") as usize..number("end") as usize);
            keys.insert(number("sequence"), hit["fields"]["article"][0].as_str().unwrap_or_default());
            places.push(Place { score: score as f32, sequence: number("sequence"), range });
        }
        passages::keep_best(&mut places, request.limit);
        let keys: BTreeSet<_> = places.iter().map(|place| keys[&place.sequence]).collect();
        let documents = self.documents(keys, "?_source_excludes=history.revisions")?;
        let article = |document: &Value| {
            let source = &document["_source"];
            Some((source["sequence"].as_u64()?, Arc::new(Article::deserialize(&source["history"]).ok()?)))
        };
        Ok(Found {
            hits: passages::hits(places, &documents.iter().filter_map(article).collect()),
            is_partial: is_partial(&reply) || documents.iter().any(|document| !document["error"].is_null()),
        })
    }

    /// Each shard gives its statistics for the terms of a made-up document, which costs no search.
    fn count(&self, _: Option<&Archive>, terms: &[String]) -> Result<Counts> {
        let mut counts = Counts { passages: 0, with_term: vec![0; terms.len()] };
        let document = json!({
            "doc": {"terms": format!("{} .", terms.join(" "))},
            "fields": ["terms"], "term_statistics": true, "positions": false, "offsets": false,
        });
        let shards = 0..self.live()?.shards;
        let replies = std::thread::scope(|scope| {
            let ask = |shard| self.ask(&format!("_termvectors?preference=_shards:{shard}"), &document);
            let asking: Vec<_> = shards.map(|shard| scope.spawn(move || ask(shard))).collect();
            asking.into_iter().filter_map(|thread| thread.join().ok()).collect::<Vec<_>>()
        });
        // A shard that is down only blurs the weights, and the search itself will say that it is partial.
        if replies.iter().all(Result::is_err) {
            return replies.into_iter().find_map(Result::err).map_or(Ok(counts), Err);
        }
        for reply in replies.iter().flatten() {
            let field = &reply["term_vectors"]["terms"];
            counts.passages += field["field_statistics"]["doc_count"].as_u64().unwrap_or(0);
            for (count, term) in counts.with_term.iter_mut().zip(terms) {
                *count += field["terms"][term]["doc_freq"].as_u64().unwrap_or(0);
            }
        }
        Ok(counts)
    }

    fn history(&self, _: Option<&Archive>, id: &str) -> Result<Option<History>> {
        let document = self.documents([key_of(id).as_str()], "")?.pop().unwrap_or_default();
        if !document["error"].is_null() {
            return Err(self.client.error(format!("the article's shard failed: {}", document["error"]["reason"])));
        }
        Ok(History::deserialize(&document["_source"]["history"]).ok())
    }

    fn undated_count(&self, _: Option<&Archive>) -> Result<u64> {
        Ok(self.ask("_count", &json!({"query": {"term": {"undated": true}}}))?["count"].as_u64().unwrap_or(0))
    }

    fn census(&self, _: Option<&Archive>) -> Result<Census> {
        let reply = self.ask_all_shards(&json!({
            "size": 0,
            "track_total_hits": true,
            "aggs": {"shelves": {"terms": {"field": "shelf", "size": 60_000}}},
        }))?;
        let shelves = reply["aggregations"]["shelves"]["buckets"].as_array().into_iter().flatten();
        let tallies = passages::tallies(
            shelves.filter_map(|shelf| Some((shelf["key"].as_str()?.to_owned(), shelf["doc_count"].as_u64()?))),
        );
        let (documents, articles) =
            (reply["hits"]["total"]["value"].as_u64(), tallies.iter().map(|t| t.articles).sum());
        Ok(Census {
            passages: documents.unwrap_or(0).saturating_sub(articles),
            tallies,
            crawls: self.live()?.mark.crawls,
        })
    }
}

fn is_partial(reply: &Value) -> bool {
    reply["timed_out"] == true || reply["_shards"]["successful"] != reply["_shards"]["total"]
}
