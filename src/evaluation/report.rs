//! One HTML file that needs nothing beside it, and runs no script.

use quick_xml::escape::escape;

use super::{Evaluation, Group, Prediction, Scores};

const STYLE: &str = concat!(include_str!("../server/page/base.css"), include_str!("report.css"));
const WORST_ERRORS: usize = 25;
const COLOURS: usize = 5;

/// Readers that were scored on the same file stand side by side.
pub fn html_report(evaluations: &[Evaluation]) -> String {
    let mut files: Vec<_> = evaluations.iter().map(|evaluation| &evaluation.file).collect();
    files.sort();
    files.dedup();
    let sections = files.iter().map(|file| {
        let readers: Vec<_> = evaluations.iter().filter(|evaluation| evaluation.file == **file).collect();
        format!("<h2>{}</h2>{}", escape(file.file_name().unwrap_or_default().to_string_lossy()), section(&readers))
    });
    format!(
        "<!doctype html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>porsa evaluation</title><style>{STYLE}</style><main><h1>porsa evaluation</h1>{}</main></html>\n",
        sections.collect::<String>()
    )
}

fn section(readers: &[&Evaluation]) -> String {
    let summary = readers.iter().enumerate().map(|(index, Evaluation { reader, scores, .. })| {
        let within =
            |value: f64, [low, high]: [f64; 2]| format!("{value:.1} <span class=faint>{low:.1}–{high:.1}</span>");
        vec![
            format!("<b class=reader{}>{}</b>", index % COLOURS, escape(reader)),
            scores.questions.to_string(),
            within(scores.f1, scores.f1_interval),
            within(scores.exact, scores.exact_interval),
            format!("{:.1}", scores.precision),
            format!("{:.1}", scores.answer_yield),
            scores.calibration_error.map_or("not calibrated".into(), |error| format!("{error:.3}")),
        ]
    });
    let f1_by = |groups: fn(&Scores) -> &Vec<Group>| {
        bars(readers, |scores| {
            groups(scores).iter().map(|group| (format!("{} ({})", group.name, group.questions), group.f1)).collect()
        })
    };
    let stages = bars(readers, |scores| {
        let stages = scores.over_archive.iter().flat_map(|figures| {
            let found =
                figures.recall_at.iter().rev().map(|(depth, recall)| (format!("search, first {depth}"), *recall));
            let later = [
                ("read", figures.recall_read),
                ("reranked first", figures.recall_reranked_first),
                ("any answer", figures.recall_answers),
            ];
            found.chain(later.map(|(stage, recall)| (stage.to_owned(), recall)))
        });
        stages.collect()
    });
    let charts = [
        ("F1 by question type", f1_by(|scores| &scores.by_type)),
        ("Share right, by confidence", reliability(readers)),
        ("F1 with and without an answer", f1_by(|scores| &scores.by_answer)),
        ("F1 by the answer's length, against the mean", f1_by(|scores| &scores.by_length)),
        ("Recall at each stage", stages),
    ];
    let charts = charts
        .iter()
        .filter(|(_, chart)| !chart.is_empty())
        .map(|(title, chart)| format!("<div class=card><h3>{title}</h3>{chart}</div>"));
    format!(
        "{}<div class=charts>{}</div>{}",
        table(
            &["Reader", "Questions", "F1, 95% interval", "Exact", "Precision", "Yield", "Calibration error"],
            summary
        ),
        charts.collect::<String>(),
        readers.iter().map(|evaluation| worst_errors(evaluation)).collect::<String>()
    )
}

/// For each name, a bar for each reader, out of 100.
fn bars(readers: &[&Evaluation], values: impl Fn(&Scores) -> Vec<(String, f64)>) -> String {
    let (step, mut shapes, mut height) = (14 * readers.len() + 10, String::new(), 0);
    for (reader, evaluation) in readers.iter().enumerate() {
        for (row, (name, value)) in values(&evaluation.scores).into_iter().enumerate() {
            let (y, length, name) = (row * step + 14 * reader + 6, value * 2.3, if reader == 0 { &name } else { "" });
            shapes += &format!(
                "<text y={baseline}>{name}</text><rect class=reader{} x=120 y={y} width={length:.1} height=12 rx=2></rect><text x={:.1} y={baseline}>{value:.1}</text>",
                reader % COLOURS,
                length + 125.0,
                baseline = y + 10,
            );
            height = (row + 1) * step + 6;
        }
    }
    if shapes.is_empty() { shapes } else { format!("<svg viewBox='0 0 390 {height}' role=img>{shapes}</svg>") }
}

/// A calibrated model's points lie on the diagonal.
fn reliability(readers: &[&Evaluation]) -> String {
    let place = |confidence: f64, right: f64| (40.0 + confidence * 3.3, 170.0 - right * 1.6);
    let curves = readers.iter().enumerate().filter(|(_, one)| !one.scores.calibration.is_empty()).map(
        |(reader, Evaluation { scores, .. })| {
            let points = || scores.calibration.iter().map(|bin| (place(bin.confidence, bin.right), bin.answers));
            let line: String = points().map(|((x, y), _)| format!("{x:.1},{y:.1} ")).collect();
            let dots = points().map(|((x, y), answers)| {
                format!(
                    "<circle cx={x:.1} cy={y:.1} r={:.1}><title>{answers} answers</title></circle>",
                    2.0 + 8.0 * (answers as f64 / scores.questions as f64).sqrt()
                )
            });
            format!(
                "<g class=reader{}><polyline points='{line}'></polyline>{}</g>",
                reader % COLOURS,
                dots.collect::<String>()
            )
        },
    );
    let axes = [0.0, 50.0, 100.0].map(|level| {
        let (x, y) = place(level, level);
        format!("<line x1=40 x2=370 y1={y} y2={y}></line><text y={}>{level}%</text><text x={x} y=188 text-anchor=middle>{level}%</text>", y + 4.0)
    });
    match curves.collect::<String>() {
        curves if curves.is_empty() => curves,
        curves => format!(
            "<svg viewBox='0 0 390 192' role=img>{}<line x1=40 y1=170 x2=370 y2=10></line>{curves}</svg>",
            axes.concat()
        ),
    }
}

/// A confident wrong answer is the worst.
fn worst_errors(Evaluation { reader, predictions, .. }: &Evaluation) -> String {
    let mut wrong: Vec<_> =
        predictions.iter().filter(|one| !one.is_right() && (one.answered || !one.gold.is_empty())).collect();
    wrong.sort_by(|a, b| b.score.total_cmp(&a.score));
    let text = |text: &str| format!("<div dir=auto>{}</div>", escape(text));
    let rows = wrong.iter().take(WORST_ERRORS).map(|Prediction { question, gold, guess, quote, score, .. }| {
        let gold = if gold.is_empty() { "<i>no answer</i>".into() } else { text(&gold.join(" / ")) };
        vec![
            text(question),
            gold,
            format!("<b>{}</b><div class=faint>{}</div>", text(guess), text(quote)),
            format!("{score:.2}"),
        ]
    });
    let rows = table(&["Question", "Right answer", "Given", "Score"], rows);
    format!(
        "<details open><summary>The worst of {} errors by {}</summary>{rows}</details>",
        wrong.len(),
        escape(reader)
    )
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|cells| format!("<tr><td>{}", cells.join("<td>"))).collect();
    format!("<div class='card scroll'><table><tr><th>{}{rows}</table></div>", header.join("<th>"))
}
