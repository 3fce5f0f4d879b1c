//! Results as text for people.

use anstyle::Style;
use porsa::{
    Amount, Answer, Article, AskedTime, Date, Evidence, Explanation, History, Hit, Period, Reply, Status, Unquotable,
};
use serde::Serialize;
use serde_json::Value;

use super::terminal::Plain;

const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const EVIDENCE_SHOWN: usize = 3;
/// Further answers below this confidence are noise.
const WORTH_SHOWING: f32 = 0.1;
pub const PARTIAL: &str =
    "Part of the archive could not be searched, so this result is partial. `porsa index` may mend it.";

pub fn reply(reply: &Reply) -> String {
    let mut parts = Vec::from_iter(
        reply
            .time
            .as_ref()
            .map(time)
            .into_iter()
            .chain(undated(reply.undated_left_out))
            .chain(reply.partial.then(|| PARTIAL.into()))
            .map(|line| format!("{FAINT}{line}{FAINT:#}")),
    );
    let Some((best, others)) = reply.answers.split_first() else {
        parts.push("No answer: no passage matches the question.".into());
        return parts.join("\n");
    };
    if let Some(unquotable) = reply.unquotable {
        parts.push(match unquotable {
            Unquotable::YesOrNo => "porsa does not say yes or no. These passages bear on the question:\n".into(),
            _ => "porsa does not count or list across articles. These passages bear on the question:\n".into(),
        });
        parts.extend(reply.answers.iter().map(|answer| evidence(&answer.evidence[0])));
        return parts.join("\n");
    }
    if others.iter().any(|other| other.conflicts) {
        parts.push(conflict([best].into_iter().chain(others.iter().filter(|other| other.conflicts))));
    }
    let is_dated = |answer: &Answer| answer.evidence[0].published.is_some();
    let label = match (reply.answered, reply.time_covered) {
        (true, _) => "",
        (false, Some(false)) if is_dated(best) => "Nothing in the archive covers that time. The nearest: ",
        (false, Some(false)) => "Nothing in the archive covers that time. An undated article says: ",
        (false, _) => "No sure answer. The best guess: ",
    };
    parts.push(answer(label, best));
    let nearest = others.iter().position(is_dated).filter(|_| reply.time_covered == Some(false) && !is_dated(best));
    parts.extend(others.iter().enumerate().filter_map(|(index, other)| match other {
        _ if Some(index) == nearest => Some(answer("The nearest: ", other)),
        _ if other.conflicts => Some(answer("Against it: ", other)),
        _ if !reply.answered => Some(answer("Also near: ", other)),
        _ => (other.score >= WORTH_SHOWING).then(|| answer("Less likely: ", other)),
    }));
    parts.join("\n")
}

pub fn undated(count: Option<u64>) -> Option<String> {
    count.filter(|count| *count > 0).map(|count| format!("The date filter leaves out {count} undated articles."))
}

/// A confidence is rounded down, so that it never says 100%.
pub fn sureness(answer: &Answer) -> String {
    answer.confidence.map_or_else(
        || format!("{:.2}", answer.score),
        |confidence| format!("{}%", (confidence * 100.0).floor().min(99.0)),
    )
}

pub fn explanation(explanation: &Explanation) -> String {
    let Explanation { terms, retrieve_ms, read_ms, merge_ms, tokens, candidates, .. } = explanation;
    let mut lines = vec![
        format!("Retrieve  {retrieve_ms:.1} ms: {} passages for {}", candidates.len(), terms.join(" ")),
        format!("Read      {read_ms:.1} ms: {tokens} tokens"),
        format!("Merge     {merge_ms:.1} ms"),
        format!("{FAINT}rank  retrieval  relevance   span   date  article, best span{FAINT:#}"),
    ];
    lines.extend((1..).zip(candidates).map(|(rank, candidate)| {
        let (article, span) = (Plain(&candidate.article), Plain(candidate.span.as_deref().unwrap_or_default()));
        let score = candidate.span_score.map(|score| format!("{score:.1}")).unwrap_or_default();
        format!(
            "{rank:4} {:10.1} {:10.1} {score:>6} {:6.1}  {article}, {span}",
            candidate.retrieval_score,
            candidate.relevance,
            0.0 - candidate.time_penalty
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
        format!("{:22} {} at {}: {}\n", "last crawl", Plain(&crawl.site), crawl.finished, Plain(&outcome))
    });
    figures(status) + &crawls.collect::<String>()
}

/// A line for each key of a report.
pub fn figures(report: &impl Serialize) -> String {
    let Ok(Value::Object(figures)) = serde_json::to_value(report) else { return String::new() };
    let line = |key: &str, value: &Value| {
        format!(
            "{:22} {}\n",
            key.replace('_', " "),
            Plain(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        )
    };
    let lines = figures.iter().map(|(key, value)| match value {
        Value::Object(parts) => parts.iter().map(|(part, value)| line(&format!("{key} {part}"), value)).collect(),
        Value::Array(_) | Value::Null => String::new(),
        _ => line(key, value),
    });
    lines.collect()
}

fn time(time: &AskedTime) -> String {
    let meant = time.period.map_or_else(|| format!("the latest as of {}", time.today.jalali()), Period::jalali);
    format!("«{}» is taken as: {meant}", Plain(&time.phrase))
}

fn conflict<'a>(answers: impl Iterator<Item = &'a Answer>) -> String {
    let rows = answers.map(|Answer { text, evidence, .. }| {
        let Evidence { source, article, .. } = &evidence[0];
        format!("  {:20} {}\n", Plain(if source.is_empty() { article } else { source }).to_string(), Plain(text))
    });
    format!("Sources disagree:\n{}", rows.collect::<String>())
}

fn answer(label: &str, answer: &Answer) -> String {
    let amount = answer.amount.as_ref().map(|Amount { value, unit, qualifier, .. }| {
        let parts = [qualifier.clone(), Some(value.to_string()), unit.clone()];
        format!("Value: {}", Plain(&parts.into_iter().flatten().collect::<Vec<_>>().join(" ")))
    });
    let facts = [
        Some(format!("{}: {}", if answer.confidence.is_some() { "Confidence" } else { "Score" }, sureness(answer))),
        amount,
        answer.date.map(|date| format!("Date: {}", date.jalali())),
        answer.age_days.map(|days| format!("Age: {days} days")),
        (answer.evidence.len() > 1).then(|| format!("Sources: {}", answer.sources)),
    ];
    let facts: String = facts.into_iter().flatten().map(|fact| fact + "\n").collect();
    let mut parts = vec![format!("{label}{STRONG}{}{STRONG:#}\n{facts}", Plain(&answer.text))];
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
    let aside = |label, text: &Option<String>| {
        text.as_ref().map(|text| format!("  {FAINT}{label}: {}{FAINT:#}\n", Plain(text))).unwrap_or_default()
    };
    let (context, copy) = (aside("Earlier", &evidence.context), aside("A copy of", &evidence.copy_of));
    format!("{context}  {before}{STRONG}[{span}]{STRONG:#}{after}\n{origin}{copy}")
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
