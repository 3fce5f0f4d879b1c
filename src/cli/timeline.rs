use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use porsa::{Effort, Engine, Point, Query, Step, Timeline};

use super::arguments::FilterArguments;
use super::terminal::{Output, Plain, note};
use super::{Exit, announce_device};

const CHART_WIDTH: f64 = 16.0;

#[derive(Args)]
pub struct TimelineArguments {
    question: String,
    /// The length of each period [default: days for up to 2 years, months for up to 10, else years]
    #[arg(long)]
    by: Option<Step>,
    #[command(flatten)]
    filter: FilterArguments,
    /// How many passages to read for each period [default: fast]
    #[arg(long)]
    effort: Option<Effort>,
    /// Print CSV, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub fn timeline(engine: &Engine, arguments: &TimelineArguments, out: Output) -> Result<Exit> {
    let mut query = Query::new(&arguments.question);
    (query.filter, query.effort) = (arguments.filter.filter(), arguments.effort);
    announce_device(engine)?;
    let timeline = engine.timeline(&query, arguments.by)?;
    if timeline.partial {
        note(super::render::PARTIAL);
    }
    if timeline.capped {
        note("The range has more periods than are read at once; narrow it to see them all.");
    }
    for Point { period, answer, .. } in &timeline.left_out {
        note(format_args!(
            "Left out, as far from its neighbours: {}, {}, in {}",
            period.jalali(),
            answer.text,
            answer.evidence[0].article
        ));
    }
    if arguments.csv { Ok(io::stdout().write_all(&timeline.to_csv())?) } else { out.print(&timeline, table) }?;
    Ok(if timeline.points.is_empty() { Exit::NothingFound } else { Exit::Done })
}

fn table(timeline: &Timeline) -> String {
    if timeline.points.is_empty() {
        return "No period has a sure answer. Undated articles are not used.".into();
    }
    // Only one unit can share a scale: rials beside tomans would look like a tenfold rise.
    let amounts: Vec<_> = timeline.points.iter().filter_map(|point| point.answer.amount.as_ref()).collect();
    let unit = amounts
        .iter()
        .map(|amount| &amount.unit)
        .max_by_key(|unit| amounts.iter().filter(|other| other.unit == **unit).count());
    let value = |point: &Point| {
        point
            .answer
            .amount
            .as_ref()
            .filter(|amount| Some(&amount.unit) == unit && amount.value >= 0.0)
            .map(|amount| amount.value)
    };
    let highest = timeline.points.iter().filter_map(value).fold(f64::MIN_POSITIVE, f64::max);
    let rows = timeline.points.iter().map(|point| {
        let (evidence, bar) = (
            &point.answer.evidence[0],
            "█".repeat(value(point).map_or(0, |value| (value / highest * CHART_WIDTH).ceil() as usize)),
        );
        let (year, month, day) = porsa_text::jalali_numbers(point.period.first);
        let date = format!("{year}/{month:02}/{day:02}");
        let date = &date[..[10, 7, 4][timeline.by as usize]];
        let (confidence, width) = (super::render::sureness(&point.answer), CHART_WIDTH as usize);
        format!(
            "{date}  {bar:width$}  {confidence:>3}  {}  {}  {}\n",
            Plain(&evidence.source),
            Plain(&evidence.article),
            Plain(&point.answer.text)
        )
    });
    rows.collect()
}
