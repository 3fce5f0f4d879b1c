//! The team's work, in SQLite. Each change is committed before it is acknowledged.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use porsa_text::{Date, fold};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use serde::{Deserialize, Serialize};

use super::drawing::Pool;
use crate::{Error, Result};

/// "prsq", which marks the file as a set of questions.
const APPLICATION_ID: i32 = 0x7072_7371;
const FORMAT_VERSION: i32 = 1;
/// In characters.
const LONGEST_NAME: usize = 60;
const LONGEST_QUESTION: usize = 500;

pub struct Annotations(Mutex<Connection>);

#[derive(Serialize)]
pub(super) struct Passage {
    number: i64,
    pub title: String,
    pub text: String,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Question {
    #[serde(default)]
    pub number: i64,
    passage: i64,
    pub participant: String,
    pub question: String,
    /// Its start and end in code points; `None` if the passage has no answer.
    pub answer: Option<(u32, u32)>,
    /// `None` until it has been checked.
    #[serde(skip_deserializing)]
    pub accepted: Option<bool>,
}

/// What a participant has in front of them.
#[derive(Serialize)]
pub(super) struct Desk {
    passage: Passage,
    questions: Vec<Question>,
}

impl Annotations {
    pub const FILE: &str = "annotations.sqlite";

    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Err(Error::file(path, "there is no such file; `porsa dataset annotate` makes it"));
        }
        Self::open_or_create(path)
    }

    pub(super) fn open_or_create(path: &Path) -> Result<Self> {
        let open = || -> rusqlite::Result<(Connection, (i32, i32))> {
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(Duration::from_secs(30))?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if !transaction.prepare("SELECT 1 FROM sqlite_schema")?.exists([])? {
                let marks =
                    format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};");
                transaction.execute_batch(&(marks + include_str!("schema.sql")))?;
            }
            let marks =
                transaction
                    .query_row("SELECT * FROM pragma_application_id, pragma_user_version", [], |row| row.try_into())?;
            transaction.commit().map(|()| (connection, marks))
        };
        match open().map_err(|cause| Error::file(path, cause))? {
            (connection, (APPLICATION_ID, FORMAT_VERSION)) => Ok(Self(Mutex::new(connection))),
            (_, (APPLICATION_ID, version)) => Err(Error::file(path, format!("its format is {version}; upgrade porsa"))),
            _ => Err(Error::file(path, "it is not a database of porsa's annotations")),
        }
    }

    /// The participant's open passage. They get a new one if they have none, or are `leaving` it.
    pub(super) fn desk(&self, participant: &str, leaving: Option<i64>, pool: &Pool) -> Result<Desk> {
        let (name, connection) = (name(participant)?, self.connection());
        let open = connection
            .query_row("SELECT passage FROM participants WHERE name = ?", [&name], |row| row.get(0))
            .optional()?;
        let number = match open.filter(|open| Some(*open) != leaving) {
            Some(open) => open,
            None => {
                let shown = "SELECT 1 FROM passages WHERE article = ? AND text = ?";
                let drawn = pool
                    .draw(|drawn| Ok(!connection.prepare_cached(shown)?.exists([&drawn.article.id, &drawn.text])?))?;
                let number = connection.query_row(
                    "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET title = title RETURNING number",
                    [&drawn.article.id, &drawn.article.title, &drawn.article.category, &drawn.text],
                    |row| row.get(0),
                )?;
                connection.execute("INSERT OR REPLACE INTO participants VALUES (?, ?)", params![name, number])?;
                number
            }
        };
        let mut select =
            connection.prepare("SELECT * FROM questions WHERE passage = ? AND participant = ? ORDER BY number")?;
        let questions = select.query_map(params![number, name], Question::of_row)?.collect::<rusqlite::Result<_>>()?;
        Ok(Desk { passage: Passage::numbered(&connection, number)?, questions })
    }

    /// Sending a question again only moves its answer.
    pub(super) fn add(&self, question: &Question) -> Result<()> {
        let (connection, text) = (self.connection(), question.question.trim());
        let passage = Passage::numbered(&connection, question.passage)?;
        if !text.contains(char::is_alphanumeric) || text.chars().count() > LONGEST_QUESTION {
            return Err(Error::Invalid(format!(
                "a question must have words, and at most {LONGEST_QUESTION} characters"
            )));
        }
        let (start, end) = question.answer.map(|span| trimmed(&passage.text, span)).transpose()?.unzip();
        let changed = connection.execute(
            "INSERT INTO questions (passage, participant, question, start, end, written) VALUES (?1, ?2, ?3, ?4, ?5, ?6) \
             ON CONFLICT DO UPDATE SET start = ?4, end = ?5 WHERE validator IS NULL",
            params![question.passage, name(&question.participant)?, text, start, end, Date::now().to_string()],
        )?;
        expect_change(changed, "this question has already been checked")
    }

    pub(super) fn withdraw(&self, participant: &str, number: i64) -> Result<()> {
        let delete = "DELETE FROM questions WHERE number = ? AND participant = ? AND validator IS NULL";
        expect_change(
            self.connection().execute(delete, params![number, name(participant)?])?,
            "only your own unchecked questions can be withdrawn",
        )
    }

    pub(super) fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Passage {
    pub fn numbered(connection: &Connection, number: i64) -> Result<Self> {
        let of_row = |row: &Row| Ok(Self { number, title: row.get(0)?, text: row.get(1)? });
        let passage =
            connection.query_row("SELECT title, text FROM passages WHERE number = ?", [number], of_row).optional()?;
        passage.ok_or_else(|| Error::Invalid("there is no such passage".into()))
    }
}

impl Question {
    pub fn of_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            number: row.get("number")?,
            passage: row.get("passage")?,
            participant: row.get("participant")?,
            question: row.get("question")?,
            answer: row.get::<_, Option<_>>("start")?.zip(row.get("end")?),
            accepted: row.get("is_accepted")?,
        })
    }

    pub fn passage(&self) -> i64 {
        self.passage
    }
}

/// One spelling of a name, whichever keyboard typed it.
pub(super) fn name(given: &str) -> Result<String> {
    let name =
        given.chars().filter_map(fold::letter).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    let is_fit = (1..=LONGEST_NAME).contains(&name.chars().count());
    if is_fit { Ok(name) } else { Err(Error::Invalid(format!("a name must have from 1 to {LONGEST_NAME} characters"))) }
}

pub(super) fn expect_change(rows: usize, otherwise: &str) -> Result<()> {
    if rows > 0 { Ok(()) } else { Err(Error::Invalid(otherwise.into())) }
}

/// A mouse easily takes a space along.
fn trimmed(text: &str, (start, end): (u32, u32)) -> Result<(u32, u32)> {
    let letters: Vec<_> = text.chars().collect();
    let (marked, is_text) = (letters.get(start as usize..end as usize).unwrap_or_default(), |c: &char| {
        !c.is_whitespace() && *c != fold::ZWNJ
    });
    let ends = marked.iter().position(is_text).zip(marked.iter().rposition(is_text));
    let ends = ends.map(|(first, last)| (start + first as u32, start + last as u32 + 1));
    ends.ok_or_else(|| Error::Invalid("the answer must be some text of the passage".into()))
}
