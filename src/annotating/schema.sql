-- A copy of each passage that was shown, so that the work outlasts the archive.
CREATE TABLE passages (
    number   INTEGER PRIMARY KEY,
    article  TEXT NOT NULL,
    title    TEXT NOT NULL,
    category TEXT NOT NULL,
    text     TEXT NOT NULL,
    UNIQUE (article, text)
) STRICT;

-- The passage that each participant has open.
CREATE TABLE participants (name TEXT PRIMARY KEY, passage INTEGER NOT NULL REFERENCES passages) STRICT;

CREATE TABLE questions (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    passage     INTEGER NOT NULL REFERENCES passages,
    participant TEXT NOT NULL,
    question    TEXT NOT NULL,
    start       INTEGER, -- in code points; both are null if the passage has no answer
    end         INTEGER,
    written     TEXT NOT NULL,
    validator   TEXT,    -- with the three criteria, once it has been checked
    is_fluent   INTEGER,
    is_in_text  INTEGER,
    is_right    INTEGER,
    is_accepted INTEGER AS (is_fluent AND is_in_text AND is_right),
    UNIQUE (passage, participant, question)
) STRICT;
CREATE INDEX questions_of_participant ON questions (participant, number);
