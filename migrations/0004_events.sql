-- Format 4.

-- An id is at least its time in milliseconds, so that none is used again after a restore.
CREATE TABLE events (
    id      BIGINT PRIMARY KEY,
    at      TEXT NOT NULL,
    type    TEXT NOT NULL,
    account TEXT NOT NULL,
    data    TEXT NOT NULL
);

-- How far the watcher, each webhook and the snapshots' refs have got, as JSON.
CREATE TABLE bookmarks (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- The calls of the fallback tools. `outcome` is null for one that never ended.
CREATE TABLE browser_calls (
    id      BIGINT PRIMARY KEY,
    at      TEXT NOT NULL,
    account TEXT NOT NULL,
    actor   TEXT NOT NULL,
    tool    TEXT NOT NULL,
    input   TEXT NOT NULL,
    outcome TEXT
);
CREATE INDEX browser_calls_by_account ON browser_calls (account, id);
