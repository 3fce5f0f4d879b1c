//! Times library calls for `bench/calls.py`. Takes an archive's folder, and a batch whose ids name the calls.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use porsa::{BatchRow, Engine, Options, Query};

fn main() -> Result<()> {
    let [_, folder, batch] = &std::env::args().collect::<Vec<_>>()[..] else { bail!("give a folder and a batch") };
    let engine = Engine::open(folder, Options::default())?;
    engine.load_model()?;
    for row in BatchRow::read(Path::new(batch), Query::default())? {
        let BatchRow { id, task, .. } = row?;
        let ((query, context), start) = (task.map_err(|reason| anyhow!(reason))?, Instant::now());
        match id.as_str().unwrap_or_default() {
            "ask" => engine.ask(&query).map(drop),
            "search" => engine.search(&query).map(drop),
            "read" => engine.read(&query, &context.unwrap_or_default()).map(drop),
            "timeline" => engine.timeline(&query, None).map(drop),
            "classify" => engine.classify(&query).map(drop),
            "show" => engine.article(&query.question).map(drop),
            "status" => engine.status().map(drop),
            other => bail!("there is no call {other:?}"),
        }?;
        println!("{}", start.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(())
}
