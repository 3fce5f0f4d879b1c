mod discovery;
mod manners;
mod runs;

use serde_json::Value;

use crate::harness::{Porsa, Run};

fn crawl(porsa: &Porsa, arguments: &[&str]) -> Run {
    porsa.run(&[&["crawl", "--json", "--delay", "0"], arguments].concat())
}

/// The report's counts that are not zero, such as `new 2, failed 1`.
fn counts(run: &Run) -> String {
    let report = run.json();
    let counts = report.as_object().unwrap().iter().filter(|(_, count)| count.as_u64().is_some_and(|count| count > 0));
    counts.map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
}

/// One key of every article, sorted.
fn stored(porsa: &Porsa, key: &str) -> Vec<String> {
    let text = |article: &Value| article[key].as_str().unwrap_or_default().to_owned();
    let mut values: Vec<_> = porsa.run(&["export"]).rows().iter().map(text).collect();
    values.sort();
    values
}
