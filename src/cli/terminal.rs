//! Results go to standard output, and progress and messages to standard error.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
pub use porsa_text::Plain;
use serde::Serialize;

#[derive(Clone, Copy)]
pub struct Output {
    pub is_json: bool,
}

impl Output {
    /// Prints `value` as JSON, or else what `render` makes of it.
    pub fn print<T: Serialize>(self, value: &T, render: impl FnOnce(&T) -> String) -> Result<()> {
        if self.is_json {
            return print_json(value);
        }
        Ok(writeln!(anstream::stdout(), "{}", render(value).trim_end())?)
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(io::stdout().write_all(&line)?)
}

/// A message may quote a file, so it is made plain too.
pub fn note(message: impl Display) {
    writeln!(io::stderr(), "{}", Plain(&message.to_string())).ok();
}

/// It is drawn only on a terminal, and clears when dropped.
pub fn progress_bar(message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {left} left")
        .expect("a valid template");
    let left = |state: &ProgressState, out: &mut dyn fmt::Write| {
        write!(out, "{}", time_left(state.elapsed(), state.pos(), state.len().unwrap_or(0))).ok();
    };
    ProgressBar::no_length()
        .with_style(style.with_key("left", left))
        .with_message(message)
        .with_finish(ProgressFinish::AndClear)
}

/// By the mean rate so far. indicatif goes by the recent one, and any pause makes that absurd.
pub fn time_left(elapsed: Duration, done: u64, total: u64) -> HumanDuration {
    HumanDuration(elapsed.mul_f64(total.saturating_sub(done) as f64 / done.max(1) as f64))
}

/// Moves `bar` to how much is done, of how much.
pub fn follow(bar: &ProgressBar) -> impl Fn(u64, u64) {
    |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}
