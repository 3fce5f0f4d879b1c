//! The command line: arguments in, text or JSON out. The work is the library's.

mod archive;
mod arguments;
mod ask;
mod batch;
mod crawl;
mod dataset;
mod eval;
mod help;
mod import;
mod model;
mod render;
mod serve;
mod terminal;
mod timeline;
mod train;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Context, Result};
use arguments::{Arguments, Command, Globals};
use clap::Parser;
use porsa::Engine;
use terminal::{Output, note};

/// How a command that ran to its end came out.
#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    NothingFound = 1,
    Failed = 2,
}

pub fn main() -> ExitCode {
    let Arguments { globals, command } = Arguments::parse();
    let exit = run(&globals, command).unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return Exit::Done;
        }
        note(format_args!("porsa: {error:#}"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

fn run(globals: &Globals, command: Command) -> Result<Exit> {
    if matches!(command, Command::Import(_) | Command::Index { .. } | Command::Crawl(_)) {
        give_way();
    }
    rayon::ThreadPoolBuilder::new().num_threads(globals.threads.unwrap_or(0).into()).build_global()?;
    let folder = globals.data.clone().or_else(|| Some(dirs::data_dir()?.join("porsa")));
    let engine = Engine::open(
        folder.context("there is no home folder; name the archive's folder with --data")?,
        globals.options(),
    )?;
    let out = Output { is_json: globals.json };
    match command {
        Command::Serve(arguments) => serve::serve(engine, arguments),
        Command::Import(arguments) => import::import(&engine, &arguments, out),
        Command::Remove(arguments) => archive::remove(&engine, arguments, out),
        Command::Crawl(arguments) => crawl::crawl(&engine, arguments, out),
        Command::Extract(arguments) => crawl::extract(&engine, &arguments, out),
        Command::Export => archive::export(&engine),
        Command::Index { rebuild } => archive::index(&engine, rebuild, out),
        Command::Show { id } => archive::show(&engine, &id, out),
        Command::Status => archive::status(&engine, out),
        Command::Search(arguments) => ask::search(&engine, &arguments, out),
        Command::Ask(arguments) => ask::ask(&engine, globals.options(), &arguments, out),
        Command::Classify(arguments) => ask::classify(&engine, &arguments, out),
        Command::Read(arguments) => ask::read(&engine, &arguments, out),
        Command::Timeline(arguments) => timeline::timeline(&engine, &arguments, out),
        Command::Train(arguments) => train::train(&engine, arguments, out),
        Command::Eval(arguments) => eval::evaluate(&engine, arguments, out),
        Command::Dataset(command) => dataset::run(engine, command, out),
        Command::Model(command) => model::run(&engine, command, out),
        Command::Completions { shell } => help::completions(shell),
        Command::Man { folder } => help::man_pages(&folder),
    }
}

/// Questions that someone is waiting for go first. On an idle machine it changes nothing.
fn give_way() {
    #[cfg(unix)]
    rustix::process::nice(10).ok();
}

/// Says which device is in use, unless this build has only the CPU to choose from.
fn announce_device(engine: &Engine) -> Result<()> {
    let device = engine.device()?;
    if cfg!(feature = "cuda") {
        note(format_args!("Device: {device}"));
    }
    Ok(())
}
