//! `export`, `remove`, `index`, `show` and `status`.

use anyhow::{Context, Result, ensure};
use clap::Args;
use porsa::importing::exported;
use porsa::{Date, Engine, Filter, Selection};
use serde_json::json;

use super::terminal::{Output, follow, note, print_json, progress_bar};
use super::{Exit, render};

#[derive(Args)]
pub struct RemoveArguments {
    /// The articles' ids
    #[arg(value_name = "ID", required_unless_present_any = ["source", "from", "to"])]
    ids: Vec<String>,
    /// Only this publisher's articles; may be repeated
    #[arg(long, value_name = "NAME")]
    source: Vec<String>,
    /// Only articles from this day, month or year on; undated ones stay
    #[arg(long, value_name = "DATE")]
    from: Option<Date>,
    /// Only articles up to the end of this day, month or year; undated ones stay
    #[arg(long, value_name = "DATE")]
    to: Option<Date>,
    /// List the articles, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn export(engine: &Engine) -> Result<Exit> {
    for history in engine.articles()? {
        print_json(&exported(&history?))?;
    }
    Ok(Exit::Done)
}

pub fn remove(engine: &Engine, arguments: RemoveArguments, out: Output) -> Result<Exit> {
    let RemoveArguments { ids, source: sources, from, to, dry_run } = arguments;
    let selection = Selection { ids, filter: Filter { from, to, sources, today: None } };
    let selected = engine.select(&selection)?;
    ensure!(!selected.is_empty(), "no article matches, so nothing was removed");
    let found: std::collections::HashSet<_> = selected.iter().collect();
    for id in selection.ids.iter().filter(|id| !found.contains(id)) {
        note(format_args!("No article {id:?} matches."));
    }
    if dry_run {
        out.print(&json!({"removed": 0, "matching": selected}), |_| {
            let ids: String = selected.iter().map(|id| format!("{}\n", super::terminal::Plain(id))).collect();
            format!("{ids}{} articles would be removed.", selected.len())
        })?;
    } else {
        engine.remove(&selected)?;
        out.print(&json!({"removed": selected.len()}), |_| format!("{} removed", selected.len()))?;
    }
    Ok(Exit::Done)
}

pub fn index(engine: &Engine, rebuild: bool, out: Output) -> Result<Exit> {
    engine.index(rebuild, &follow(&progress_bar("Indexing")))?;
    status(engine, out)
}

pub fn show(engine: &Engine, id: &str, out: Output) -> Result<Exit> {
    let history =
        engine.article(id)?.with_context(|| format!("the archive has no article {id:?}; `porsa search` gives ids"))?;
    out.print(&history, render::history)?;
    Ok(Exit::Done)
}

pub fn status(engine: &Engine, out: Output) -> Result<Exit> {
    out.print(&engine.status()?, render::status)?;
    Ok(Exit::Done)
}
