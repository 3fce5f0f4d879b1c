//! Takes one file's records to the archive, and keeps count.

use porsa_index::{History, Revision, Writer};
use porsa_text::{Article, Date, fold, story_key};

use super::columns::{Field, Mapping};
use super::dates::{DateOrder, Reading};
use super::files::Input;
use super::readers::Format;
use super::record::{self, Draft, Fields};
use super::{Import, ImportEvent, ImportReport, Listener, Preview};
use crate::evaluation::metrics::f1;
use crate::{Error, Result};

const MOST_PREVIEWS: usize = 20;
/// In bytes: how much may wait for a later date to show whether its file puts days or months first.
const MOST_WAITING: usize = 128 << 20;
/// Texts that share less of their words than this are not versions of one story.
const RELATED: f64 = 0.5;

pub struct Intake<'a, 'w> {
    import: &'a Import,
    input: &'a Input,
    /// `None` in a dry run.
    writer: Option<&'a mut Writer<'w>>,
    report: &'a mut ImportReport,
    listener: Listener<'a>,
    pub format: Format,
    mapping: Mapping,
    order: Option<DateOrder>,
    waiting: Vec<(u64, Draft)>,
    waiting_bytes: usize,
    now: Date,
    has_article: bool,
    has_flushed: bool,
    last_complaint: Option<String>,
}

impl<'a, 'w> Intake<'a, 'w> {
    pub fn new(
        import: &'a Import,
        input: &'a Input,
        writer: Option<&'a mut Writer<'w>>,
        report: &'a mut ImportReport,
        listener: Listener<'a>,
    ) -> Self {
        Self {
            import,
            input,
            writer,
            report,
            listener,
            format: Format::JsonLines,
            mapping: Mapping::default(),
            order: import.date_order,
            waiting: Vec::new(),
            waiting_bytes: 0,
            now: Date::now(),
            has_article: false,
            has_flushed: false,
            last_complaint: None,
        }
    }

    /// `key` is the record's name in its file, and its id if it has no other.
    pub fn record(&mut self, place: u64, key: Option<String>, fields: Fields) -> Result<()> {
        if !fields.keys().eq(&self.mapping.names) {
            self.mapping = record::mapping_of(&fields, &self.import.columns);
        }
        let is_json = matches!(self.format, Format::JsonLines | Format::Json);
        let mut draft = match record::draft(fields, &self.mapping, is_json, self.now) {
            Ok(draft) => draft,
            Err(reason) => return self.skip(place, &reason),
        };
        let id = &mut draft.history.current.article.id;
        if let Some(key) = key.filter(|_| id.is_empty()) {
            *id = key;
        }
        match draft.date {
            Some((Reading::Sure(_, Some(order)), _)) => self.order = self.order.or(Some(order)),
            Some((Reading::Either { .. }, _)) if self.order.is_none() => self.waiting_bytes += 1,
            _ => {}
        }
        if self.waiting_bytes == 0 {
            return self.store(place, draft);
        }
        self.waiting_bytes += size_of::<Draft>() + draft.history.current.article.body.len();
        self.waiting.push((place, draft));
        if self.order.is_some() || self.waiting_bytes > MOST_WAITING { self.store_waiting() } else { Ok(()) }
    }

    /// For a format that has no columns.
    pub fn article(&mut self, article: Article) -> Result<()> {
        let history = History { current: Revision { article, fetched: self.now }, earlier: Vec::new() };
        self.store(1, Draft { history, date: None })
    }

    pub fn skip(&mut self, place: u64, reason: &str) -> Result<()> {
        self.report.skip(reason);
        self.complain(place, &format!("skipped: {reason}"));
        self.last_complaint = Some(reason.into());
        Ok(())
    }

    /// What was read before a fault is kept.
    pub fn finish(mut self, outcome: Result<()>) -> Result<()> {
        self.store_waiting().and(outcome)?;
        // One empty page in a folder is a bad record, and not a bad file.
        if self.has_article || self.input.folders.is_some() && matches!(self.format, Format::Text | Format::Page) {
            return Ok(());
        }
        let cause = match self.last_complaint {
            _ if !self.mapping.has_body() && !self.mapping.names.is_empty() => {
                super::readers::no_body(&self.mapping.names)
            }
            Some(complaint) => complaint,
            None => "it has no records".into(),
        };
        Err(Error::file(&self.input.path, format!("it holds no article: {cause}")))
    }

    fn store_waiting(&mut self) -> Result<()> {
        self.waiting_bytes = 0;
        std::mem::take(&mut self.waiting).into_iter().try_for_each(|(place, draft)| self.store(place, draft))
    }

    fn store(&mut self, place: u64, Draft { mut history, date }: Draft) -> Result<()> {
        let article = &mut history.current.article;
        if let Some((reading, text)) = date {
            article.published = reading.date(self.order);
            if article.published.is_none() {
                let text: String = text.chars().take(60).collect();
                let why = match reading {
                    Reading::Either { .. } => "may have its day or its month first; say which with --date-order",
                    _ => "is not a date that porsa can read",
                };
                self.report.unread_dates += 1;
                self.complain(place, &format!("kept without a date: {text:?} {why}"));
            }
        }
        if self.is_id_taken(article)? {
            self.report.ids_taken += 1;
            article.id.clear();
        }
        if self.writer.is_none() && !self.has_article && self.report.previews.len() < MOST_PREVIEWS {
            self.report.previews.push(self.preview(article));
        }
        (self.has_article, self.report.read) = (true, self.report.read + 1);
        (self.listener)(ImportEvent::Read);
        Ok(self.writer.as_mut().map_or(Ok(()), |writer| writer.add(history))?)
    }

    /// Every spreadsheet counts its rows from one, and one file's first story must not replace another's.
    fn is_id_taken(&mut self, article: &Article) -> Result<bool> {
        let is_porsas = self.format == Format::JsonLines && self.mapping.is_own;
        let is_number = !article.id.is_empty() && article.id.chars().all(char::is_numeric);
        let Some(writer) = self.writer.as_mut().filter(|_| is_number && !is_porsas) else { return Ok(false) };
        if !std::mem::replace(&mut self.has_flushed, true) {
            writer.flush()?;
        }
        Ok(writer.stored(&article.id)?.is_some_and(|held| {
            let is_related =
                |a: &str, b: &str| !a.is_empty() && (a == b || f1(&fold::words(a), &fold::words(b)) >= RELATED);
            match story_key::from_url(&held.url).zip(story_key::from_url(&article.url)) {
                Some((theirs, ours)) => theirs != ours,
                None => !is_related(&held.body, &article.body) && !is_related(&held.title, &article.title),
            }
        }))
    }

    fn preview(&self, article: &Article) -> Preview {
        let Mapping { names, .. } = &self.mapping;
        let used = Field::ALL
            .into_iter()
            .filter_map(|field| Some((field, names[*self.mapping.places(field).first()?].clone())));
        let columns: std::collections::BTreeMap<_, _> = used.collect();
        Preview {
            file: self.input.path.display().to_string(),
            format: self.format.name(),
            unused_columns: names.iter().filter(|name| !columns.values().any(|used| used == *name)).cloned().collect(),
            columns,
            first: Article { id: article.key(), body: article.body.chars().take(300).collect(), ..article.clone() },
        }
    }

    fn complain(&self, place: u64, reason: &str) {
        (self.listener)(ImportEvent::BadRecord { path: &self.input.path, place, reason });
    }
}
