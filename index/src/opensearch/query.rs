use serde_json::{Value, json};

use crate::passages::TIES;
use crate::{Filter, Request};

pub fn search(request: &Request) -> Value {
    let terms = request.terms.iter().map(|(term, factor)| json!({"term": {"terms": {"value": term, "boost": factor}}}));
    let phrases = request.phrases.iter().map(|words| json!({"match_phrase": {"terms": words.join(" ")}}));
    let later = request.filter.today().map(|today| json!({"range": {"first_day": {"gt": today}}}));
    json!({
        "size": request.limit + TIES,
        "timeout": "8s",
        "track_total_hits": false,
        "stored_fields": "_none_",
        "docvalue_fields": ["article", "sequence", "start", "end"],
        "query": {"bool": {
            "should": terms.collect::<Vec<_>>(),
            "minimum_should_match": 1,
            "filter": required(request.filter).chain(phrases).collect::<Vec<_>>(),
            "must_not": Vec::from_iter(later),
        }},
    })
}

fn required(filter: &Filter) -> impl Iterator<Item = Value> {
    let from = filter.first_day().map(|first| json!({"range": {"first_day": {"gte": first}}}));
    let to = filter.last_day().map(|last| json!({"range": {"last_day": {"lte": last}}}));
    [from, to, filter.publishers().map(|names| json!({"terms": {"publisher": names}}))].into_iter().flatten()
}
