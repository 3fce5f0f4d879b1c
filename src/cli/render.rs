//! Results as text for people.

use anstyle::Style;
use porsa::{Answer, Article, Date, Evidence, Explanation, History, Hit, Reply, Status};
use serde::Serialize;
use serde_json::Value;

use super::terminal::Plain;

const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const EVIDENCE_SHOWN: usize = 3;
/// Further answers below this confidence are noise.
const WORTH_SHOWING: f32 = 0.1;

pub fn reply(reply: &Reply) -> String {
    let Some((best, others)) = reply.answers.split_first() else {
        return "No answer: no passage matches the question.".into();
    };
    let mut parts =
        vec![if reply.answered { answer("", best) } else { answer("No sure answer. The best guess: ", best) }];
    parts.extend(
        others.iter().filter(|other| other.confidence >= WORTH_SHOWING).map(|other| answer("Less likely: ", other)),
    );
    parts.join("\n")
}

pub fn explanation(explanation: &Explanation) -> String {
    let Explanation { terms, retrieve_ms, read_ms, merge_ms, tokens, candidates, .. } = explanation;
    let mut lines = vec![
        format!("Retrieve  {retrieve_ms:.1} ms: {} passages for {}", candidates.len(), terms.join(" ")),
        format!("Read      {read_ms:.1} ms: {tokens} tokens"),
        format!("Merge     {merge_ms:.1} ms"),
        format!("{FAINT}rank  retrieval  relevance   span  article, best span{FAINT:#}"),
    ];
    lines.extend((1..).zip(candidates).map(|(rank, candidate)| {
        let (article, span) = (Plain(&candidate.article), Plain(candidate.span.as_deref().unwrap_or_default()));
        let score = candidate.span_score.map(|score| format!("{score:.1}")).unwrap_or_default();
        format!(
            "{rank:4} {:10.1} {:10.1} {score:>6}  {article}, {span}",
            candidate.retrieval_score, candidate.relevance
        )
    }));
    lines.join("\n")
}

pub fn hits(hits: &[Hit]) -> String {
    let hit = |(rank, hit): (usize, &Hit)| {
        let article = &hit.article;
        let origin = origin(&article.id, &article.title, &article.source, article.published, &article.url);
        format!("{STRONG}{rank}.{STRONG:#} {FAINT}score {:.1}{FAINT:#}\n  {}\n{origin}", hit.score, Plain(hit.text()))
    };
    if hits.is_empty() { "No passage matches.".into() } else { (1..).zip(hits).map(hit).collect::<Vec<_>>().join("\n") }
}

pub fn history(history: &History) -> String {
    let revisions = history.earlier.iter().enumerate().chain([(history.earlier.len(), &history.current)]).rev();
    let parts = revisions.map(|(index, revision)| {
        let (count, fetched) = (history.earlier.len() + 1, revision.fetched);
        format!(
            "{STRONG}Revision {} of {count}{STRONG:#}, fetched {fetched}\n{}",
            index + 1,
            article(&revision.article)
        )
    });
    parts.collect::<Vec<_>>().join("\n")
}

pub fn article(article: &Article) -> String {
    let body: String = article.body.lines().map(|paragraph| format!("{}\n", Plain(paragraph))).collect();
    format!("{}\n{body}", origin(&article.id, &article.title, &article.source, article.published, &article.url))
}

pub fn status(status: &Status) -> String {
    let crawls = status.crawls.iter().map(|crawl| {
        let outcome = crawl.error.clone().unwrap_or_else(|| format!("{} new, {} updated", crawl.new, crawl.updated));
        format!("{:18} {} at {}: {}\n", "last crawl", Plain(&crawl.site), crawl.finished, Plain(&outcome))
    });
    figures(status) + &crawls.collect::<String>()
}

/// A line for each key of a report.
pub fn figures(report: &impl Serialize) -> String {
    let Ok(Value::Object(figures)) = serde_json::to_value(report) else { return String::new() };
    let line = |key: &str, value: &Value| {
        format!(
            "{:18} {}\n",
            key.replace('_', " "),
            Plain(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        )
    };
    let lines = figures.iter().map(|(key, value)| match value {
        Value::Object(parts) => parts.iter().map(|(part, value)| line(&format!("{key} {part}"), value)).collect(),
        Value::Array(_) => String::new(),
        _ => line(key, value),
    });
    lines.collect()
}

fn answer(label: &str, answer: &Answer) -> String {
    // Rounded down, so that it never says 100%.
    let confidence = (answer.confidence * 100.0).floor().min(99.0);
    let mut parts = vec![format!("{label}{STRONG}{}{STRONG:#}\nConfidence: {confidence}%\n", Plain(&answer.text))];
    parts.extend(answer.evidence.iter().take(EVIDENCE_SHOWN).map(evidence));
    if answer.evidence.len() > EVIDENCE_SHOWN {
        parts.push(format!(
            "  {FAINT}and {} more, which --json lists{FAINT:#}\n",
            answer.evidence.len() - EVIDENCE_SHOWN
        ));
    }
    parts.join("\n")
}

fn evidence(evidence: &Evidence) -> String {
    let [before, span, after] = evidence.sentence().map(Plain);
    let origin = origin(&evidence.article, &evidence.title, &evidence.source, evidence.published, &evidence.url);
    format!("  {before}{STRONG}[{span}]{STRONG:#}{after}\n{origin}")
}

/// Nothing for a text that was given and is no article.
fn origin(id: &str, title: &str, source: &str, published: Option<Date>, url: &str) -> String {
    if id.is_empty() {
        return String::new();
    }
    let date = published.map_or_else(|| "undated".into(), Date::jalali);
    let facts: Vec<_> = [source, &date, &format!("id {id}")]
        .iter()
        .filter(|fact| !fact.is_empty())
        .map(|fact| fact.to_string())
        .collect();
    let lines = [title, &facts.join(" · "), url].map(|line| Plain(line).to_string());
    lines.iter().filter(|line| !line.is_empty()).map(|line| format!("  {FAINT}{line}{FAINT:#}\n")).collect()
}
