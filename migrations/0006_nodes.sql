-- Format 6. A node is one `serve` on PostgreSQL. On SQLite none of this is used.

-- The node that holds the account's profile, and the one that holds the picture.
ALTER TABLE accounts ADD COLUMN node TEXT;
ALTER TABLE screenshots ADD COLUMN node TEXT;

-- A name belongs to one data directory. `run_id` is that of the process that took it last, and
-- `worker_id` is the queue's name for that process. `url` is null once it has stopped.
CREATE TABLE nodes (
    name         TEXT PRIMARY KEY,
    directory_id TEXT NOT NULL,
    run_id       TEXT NOT NULL,
    worker_id    TEXT,
    url          TEXT
);

-- Each lets one request from another node act as `caller`.
CREATE TABLE node_passes (
    sha256     TEXT PRIMARY KEY,
    node       TEXT NOT NULL,
    caller     TEXT NOT NULL,
    expires_at TEXT NOT NULL
);
