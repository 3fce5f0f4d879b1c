use porsa_text::Date;

use super::{Point, Timeline};

const HEADER: [&str; 13] = [
    "from",
    "to",
    "period",
    "answer",
    "value",
    "unit",
    "confidence",
    "quote",
    "source",
    "published",
    "title",
    "url",
    "article",
];

impl Timeline {
    /// A row for each point. Excel needs the byte-order mark to read UTF-8.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut style = csv::WriterBuilder::new();
        style.terminator(csv::Terminator::CRLF).quote_style(csv::QuoteStyle::NonNumeric);
        let mut file = style.from_writer(Vec::from("\u{FEFF}"));
        for row in [HEADER.map(String::from)].into_iter().chain(self.points.iter().map(row)) {
            file.write_record(row).expect("memory can be written to");
        }
        file.into_inner().expect("memory can be written to")
    }
}

fn row(Point { period, answer, .. }: &Point) -> [String; HEADER.len()] {
    let (evidence, amount) = (&answer.evidence[0], answer.amount.as_ref());
    [
        Date::of_day(period.first).to_string(),
        Date::of_day(period.last).to_string(),
        period.jalali(),
        inert(&answer.text),
        amount.map(|amount| amount.value.to_string()).unwrap_or_default(),
        inert(amount.and_then(|amount| amount.unit.as_deref()).unwrap_or_default()),
        answer.confidence.map(|confidence| format!("{confidence:.2}")).unwrap_or_default(),
        inert(&evidence.sentence().concat()),
        inert(&evidence.source),
        evidence.published.map(|date| date.to_string()).unwrap_or_default(),
        inert(&evidence.title),
        inert(&evidence.url),
        inert(&evidence.article),
    ]
}

/// Text that no spreadsheet takes for a formula, even one that splits cells at semicolons.
fn inert(text: &str) -> String {
    let is_formula = |cell: &str| {
        cell.trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let cells = porsa_text::Plain(text).to_string();
    cells.split_inclusive(';').map(|cell| format!("{}{cell}", if is_formula(cell) { "'" } else { "" })).collect()
}
