//! One OpenSearch index holds both passages, to search, and articles, to fetch. An alias names the live one.

use porsa_text::terms;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::{Body, Client, Patience};
use crate::{Archive, Result};

/// Changes with the mapping or the documents.
const VERSION: u32 = 1;

/// An index, and what it says of itself.
#[derive(Clone)]
pub struct Generation {
    pub name: String,
    pub shards: u32,
    pub mark: Mark,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Mark {
    pub archive: String,
    analyzer: u32,
    layout: u32,
    /// The archive's last change that it surely holds.
    pub sequence: u64,
    pub crawls: Vec<String>,
}

impl Generation {
    pub fn live(client: &Client, patience: Patience) -> Result<Option<Self>> {
        match &Self::matching(client, &client.alias, patience)?[..] {
            [] => Ok(None),
            [only] if only.name != client.alias && !only.mark.archive.is_empty() => Ok(Some(only.clone())),
            _ => Err(client.error("porsa did not make the index of this name; put another name in the URL's path")),
        }
    }

    pub fn matching(client: &Client, pattern: &str, patience: Patience) -> Result<Vec<Self>> {
        // Asked of the node itself, a question does not wait for a cluster that has lost its manager.
        let is_local = matches!(patience, Patience::Asking);
        let path = format!("{pattern}?local={is_local}&filter_path=*.mappings._meta,*.settings.index.number_of_shards");
        let Some(Value::Object(found)) = client.find(Method::GET, &path, Body::None, patience)? else {
            return Ok(Vec::new());
        };
        let generations = found.into_iter().map(|(name, index)| Self {
            name,
            shards: index["settings"]["index"]["number_of_shards"].as_str().and_then(|n| n.parse().ok()).unwrap_or(1),
            mark: Mark::deserialize(&index["mappings"]["_meta"]["porsa"]).unwrap_or_default(),
        });
        Ok(generations.collect())
    }

    pub fn create(client: &Client, archive: &Archive, shards: Option<u32>) -> Result<Self> {
        let call = |method, path: &str, body| client.call(method, path, body, Patience::Syncing);
        let data_nodes = || -> Result<u32> {
            Ok(call(Method::GET, "_cluster/health", Body::None)?["number_of_data_nodes"].as_u64().unwrap_or(1) as u32)
        };
        let shards = shards.map_or_else(data_nodes, Ok)?;
        let since_epoch = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        let name = format!("{}.{}", client.alias, since_epoch.as_millis());
        let mark = Mark { archive: archive.identity()?, analyzer: terms::VERSION, layout: VERSION, ..Mark::default() };
        let column = |kind| json!({"type": kind, "index": false});
        let definition = json!({
            "settings": {"number_of_shards": shards, "auto_expand_replicas": "0-1", "refresh_interval": "30s"},
            "mappings": {
                "_meta": {"porsa": mark},
                "dynamic": "strict",
                "_source": {"includes": ["history", "sequence"]},
                "properties": {
                    "terms": {"type": "text", "analyzer": "whitespace"},
                    "publisher": {"type": "keyword", "doc_values": false},
                    "first_day": {"type": "integer"},
                    "last_day": {"type": "integer"},
                    "article": {"type": "keyword"},
                    "sequence": {"type": "long"},
                    "start": column("long"),
                    "end": column("long"),
                    "shelf": {"type": "keyword"},
                    "undated": {"type": "boolean"},
                    "history": {"type": "object", "enabled": false},
                },
            },
        });
        call(Method::PUT, &name, Body::Json(&definition))?;
        Ok(Self { name, shards, mark })
    }

    /// Terms of another version would quietly miss.
    pub fn check_version(&self, client: &Client) -> Result<()> {
        let Mark { analyzer, layout, .. } = self.mark;
        if (analyzer, layout) == (terms::VERSION, VERSION) {
            return Ok(());
        }
        Err(client.error(format!(
            "its index was made with analyzer version {analyzer} and layout {layout}, and this porsa has {} and \
             {VERSION}; use the same porsa everywhere, and run `porsa index --rebuild` where the archive is",
            terms::VERSION
        )))
    }

    pub fn save_mark(&self, client: &Client) -> Result<()> {
        let (path, mark) = (format!("{}/_mapping", self.name), json!({"_meta": {"porsa": self.mark}}));
        client.call(Method::PUT, &path, Body::Json(&mark), Patience::Syncing).map(drop)
    }

    /// One step, so that no search finds the alias without an index.
    pub fn make_live(&self, client: &Client, replaced: Option<&Self>) -> Result<()> {
        let mut actions = vec![json!({"add": {"index": self.name, "alias": client.alias}})];
        actions.extend(replaced.map(|old| json!({"remove": {"index": old.name, "alias": client.alias}})));
        client.call(Method::POST, "_aliases", Body::Json(&json!({"actions": actions})), Patience::Syncing).map(drop)
    }

    pub fn delete(&self, client: &Client) -> Result<()> {
        client.find(Method::DELETE, &self.name, Body::None, Patience::Syncing).map(drop)
    }
}
