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
