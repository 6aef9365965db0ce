CREATE TABLE posts (id TEXT PRIMARY KEY, title TEXT, text TEXT, author TEXT, url TEXT);

CREATE TABLE comments (
    id TEXT PRIMARY KEY, text TEXT NOT NULL, thread TEXT, parent TEXT, author TEXT,
    created TEXT, url TEXT, source TEXT, split TEXT
);

-- Lists are JSON.
CREATE TABLE answers (
    item TEXT NOT NULL, task TEXT NOT NULL, annotator TEXT NOT NULL,
    labels TEXT NOT NULL, spans TEXT NOT NULL, origin TEXT NOT NULL, context TEXT NOT NULL,
    skipped INTEGER NOT NULL, flagged INTEGER NOT NULL, place TEXT NOT NULL,
    PRIMARY KEY (item, task, annotator)
);

-- A crawl: each address that it has met. `turn` is null unless the page waits to be fetched.
-- A refused page is `replaced` if another was asked for instead.
-- `request` and `headers` are JSON, and `body` is compressed with zlib.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, site TEXT NOT NULL, url TEXT NOT NULL, request TEXT NOT NULL,
    stamp TEXT, round INTEGER NOT NULL, turn INTEGER, refusal TEXT, replaced INTEGER,
    fetched TEXT, final_url TEXT, headers TEXT, body BLOB,
    UNIQUE (site, url)
);

CREATE INDEX waiting_pages ON pages (site, turn, id) WHERE turn IS NOT NULL;

-- What a kept page holds. `kind` is "comment", "post", or the reason that a comment was dropped.
CREATE TABLE page_contents (
    page INTEGER NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, thread TEXT,
    PRIMARY KEY (page, kind, id)
) WITHOUT ROWID;

-- The number of comments that a site states for a thread, or for a whole blog ("host*").
CREATE TABLE expected (
    site TEXT NOT NULL, thread TEXT NOT NULL, number INTEGER NOT NULL, PRIMARY KEY (site, thread)
);
