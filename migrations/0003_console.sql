-- Format 3.

-- These two, and the two tables after them, repeat parts of `record` for searches. An operation
-- without `created_at` has not been indexed yet, and is when the store is next opened.
ALTER TABLE operations ADD COLUMN created_at TEXT;
ALTER TABLE operations ADD COLUMN needs_a_person BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX operations_by_creation ON operations (created_at, seq);
CREATE INDEX operations_by_need ON operations (needs_a_person, seq);

CREATE TABLE operation_tags (
    tag TEXT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (tag, seq)
);

CREATE TABLE operation_nights (
    seq         BIGINT NOT NULL,
    listing_id  TEXT NOT NULL,
    action      TEXT NOT NULL,
    first_night TEXT NOT NULL,
    last_night  TEXT NOT NULL,
    PRIMARY KEY (seq, listing_id, action, first_night)
);
CREATE INDEX operation_nights_by_end ON operation_nights (last_night, first_night, action, listing_id, seq);

-- Each listing's name, as last seen.
CREATE TABLE listings (
    account    TEXT NOT NULL,
    listing_id TEXT NOT NULL,
    name       TEXT NOT NULL,
    PRIMARY KEY (account, listing_id)
);

CREATE TABLE templates (
    name TEXT PRIMARY KEY,
    text TEXT NOT NULL
);

-- One-time links and signed-in browsers. Without a token, one stands for the serving machine's user.
CREATE TABLE console_passes (
    sha256     TEXT PRIMARY KEY,
    kind       TEXT NOT NULL,
    token      TEXT REFERENCES tokens (name),
    expires_at TEXT NOT NULL
);

CREATE TABLE removed_screenshots (
    sha256     TEXT PRIMARY KEY,
    removed_at TEXT NOT NULL,
    reason     TEXT NOT NULL
);
