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
-- `retry` says when a refused page is asked for again: in the next "run" or "round".
-- `request` and `headers` are JSON, and `body` is compressed with zlib.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, site TEXT NOT NULL, url TEXT NOT NULL, request TEXT NOT NULL,
    stamp TEXT, round INTEGER NOT NULL, turn INTEGER, refusal TEXT, retry TEXT,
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

-- Each annotator's personal link to the annotation page.
CREATE TABLE links (annotator TEXT PRIMARY KEY, token TEXT NOT NULL UNIQUE);

-- One item answered or skipped on a page. `task` is the first of those that were asked together,
-- and `note` is null unless the item was flagged.
CREATE TABLE visits (
    annotator TEXT NOT NULL, task TEXT NOT NULL, item TEXT NOT NULL,
    day TEXT NOT NULL, seconds REAL NOT NULL, note TEXT,
    PRIMARY KEY (item, task, annotator)
);

CREATE INDEX visits_by_task ON visits (annotator, task);

CREATE INDEX visits_by_day ON visits (annotator, day);

-- Items that a model wants annotated first, the highest priority leading.
CREATE TABLE priorities (
    task TEXT NOT NULL, item TEXT NOT NULL, priority REAL NOT NULL, PRIMARY KEY (task, item)
);

-- The privacy audit. `mask` and `spare` are JSON spans in the raw text whose keyed hash is `digest`.
CREATE TABLE audits (
    item TEXT PRIMARY KEY, digest TEXT NOT NULL, at_random INTEGER NOT NULL,
    missed INTEGER NOT NULL, mask TEXT NOT NULL, spare TEXT NOT NULL
);

-- What a batch showed under each of its ids: the item, and as JSON the edits that led to its text.
CREATE TABLE batched (id TEXT PRIMARY KEY, item TEXT NOT NULL, edits TEXT NOT NULL);

-- Keyed hashes of what was erased; see erasures.py.
CREATE TABLE erased (kind TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (kind, digest));

-- What was left out of each imported file. `kind` is "comments" or "answers", and `anchor` is a
-- keyed hash of the first one that was kept, by which the file is known when it comes again.
CREATE TABLE dropped (
    kind TEXT NOT NULL, anchor TEXT NOT NULL, reason TEXT NOT NULL, count INTEGER NOT NULL,
    PRIMARY KEY (kind, anchor, reason)
);
