-- Tells this archive from any other, so that an index knows whose it is.
CREATE TABLE identity (token TEXT NOT NULL) STRICT;
INSERT INTO identity VALUES (lower(hex(randomblob(16))));

-- Every version of every article. A row is never changed, and its sequence number is never reused.
CREATE TABLE revisions (
    sequence  INTEGER PRIMARY KEY AUTOINCREMENT,
    id        TEXT NOT NULL, -- the story key
    digest    TEXT NOT NULL,
    fetched   TEXT NOT NULL,
    url       TEXT NOT NULL,
    title     TEXT NOT NULL,
    published TEXT,          -- a year, month, day or time, as precise as it came
    source    TEXT NOT NULL, -- as it came; the publisher is worked out from it
    category  TEXT NOT NULL,
    body      TEXT NOT NULL
) STRICT;
CREATE INDEX revisions_of_article ON revisions (id, digest);

-- The current revision of each article, in the order in which articles arrived.
CREATE TABLE articles (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    sequence   INTEGER NOT NULL UNIQUE REFERENCES revisions,
    is_undated INTEGER NOT NULL
) STRICT;
CREATE INDEX undated_articles ON articles (is_undated) WHERE is_undated;

-- The story key of the address of each article that came with another id, so that a crawl finds it.
CREATE TABLE addresses (key TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (key, id)) STRICT, WITHOUT ROWID;

-- Each run over a site, with its report as JSON.
CREATE TABLE crawls (site TEXT NOT NULL, started TEXT NOT NULL, finished TEXT NOT NULL, report TEXT NOT NULL) STRICT;

-- Stories that were taken out, which a crawl must not bring back. They share the revisions' sequence.
-- A story that is in `articles` too has been imported again.
CREATE TABLE removals (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, removed TEXT NOT NULL) STRICT;
