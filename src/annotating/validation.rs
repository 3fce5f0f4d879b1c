//! Validators' verdicts, and how each participant stands.

use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::Annotations;
use super::database::{Passage, Question, expect_change, name};
use crate::Result;

/// A participant's first questions are a trial, of which nine in ten must be accepted.
const TRIAL: u32 = 20;
const MOST_REJECTED: u32 = 2;

/// The paper's three criteria. A question is accepted if it meets them all.
#[derive(Deserialize)]
pub(super) struct Verdict {
    validator: String,
    number: i64,
    is_fluent: bool,
    /// Its answer is in the passage, or is not if it is marked so.
    is_in_text: bool,
    is_right: bool,
}

#[derive(Serialize)]
pub(super) struct Review {
    passage: Passage,
    question: Question,
}

#[derive(Serialize)]
pub(super) struct Standing {
    pub name: String,
    written: u32,
    checked: u32,
    accepted: u32,
    pub trial: Trial,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Trial {
    Open,
    Passed,
    Failed,
}

impl Annotations {
    /// Someone else's unchecked question: of a trial if there is one, and else any, at random.
    pub(super) fn next_review(&self, validator: &str) -> Result<Option<Review>> {
        let connection = self.connection();
        let select = "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY participant ORDER BY number) AS place FROM questions) \
                      WHERE validator IS NULL AND participant != ? ORDER BY place > ?, random() LIMIT 1";
        let question = connection.query_row(select, params![name(validator)?, TRIAL], Question::of_row).optional()?;
        question
            .map(|question| Ok(Review { passage: Passage::numbered(&connection, question.passage())?, question }))
            .transpose()
    }

    /// A validator may change their own verdict, but not another's.
    pub(super) fn judge(&self, verdict: &Verdict) -> Result<()> {
        let changed = self.connection().execute(
            "UPDATE questions SET validator = ?1, is_fluent = ?2, is_in_text = ?3, is_right = ?4 \
             WHERE number = ?5 AND participant != ?1 AND coalesce(validator, ?1) = ?1",
            params![name(&verdict.validator)?, verdict.is_fluent, verdict.is_in_text, verdict.is_right, verdict.number],
        )?;
        expect_change(changed, "this question is your own, has been withdrawn, or has been checked by someone else")
    }

    pub(super) fn standings(&self) -> Result<Vec<Standing>> {
        let connection = self.connection();
        let mut select = connection.prepare(
            "SELECT participant, count(*), count(validator), count(*) FILTER (WHERE is_accepted), \
             count(*) FILTER (WHERE is_accepted AND place <= ?1), count(*) FILTER (WHERE NOT is_accepted AND place <= ?1) \
             FROM (SELECT *, row_number() OVER (PARTITION BY participant ORDER BY number) AS place FROM questions) \
             GROUP BY participant ORDER BY participant",
        )?;
        let standings = select.query_map([TRIAL], |row| {
            let (name, written, checked, accepted, passed, failed): (_, _, _, _, u32, u32) = row.try_into()?;
            let trial = match (passed + failed, failed) {
                (_, failed) if failed > MOST_REJECTED => Trial::Failed,
                (TRIAL, _) => Trial::Passed,
                _ => Trial::Open,
            };
            Ok(Standing { name, written, checked, accepted, trial })
        });
        Ok(standings?.collect::<rusqlite::Result<_>>()?)
    }
}
