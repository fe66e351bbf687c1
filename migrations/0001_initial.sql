-- Format 1. Times are RFC 3339 in UTC with milliseconds, so they sort as text.

CREATE TABLE accounts (
    name         TEXT PRIMARY KEY,
    site_url     TEXT NOT NULL,
    timezone     TEXT NOT NULL,
    health       TEXT NOT NULL,
    health_since TEXT NOT NULL,
    paused       BOOLEAN NOT NULL,
    person       TEXT
);

-- A revoked token keeps its row, so that its name in the ledger never comes to mean another.
CREATE TABLE tokens (
    name       TEXT PRIMARY KEY,
    sha256     TEXT NOT NULL UNIQUE,
    scopes     TEXT NOT NULL,
    account    TEXT,
    created_at TEXT NOT NULL,
    revoked_at TEXT
);

-- `record` is the operation, as JSON. The other columns repeat parts of it, for look-ups.
CREATE TABLE operations (
    id         TEXT PRIMARY KEY,
    seq        BIGINT NOT NULL UNIQUE,
    account    TEXT NOT NULL,
    site       TEXT NOT NULL,
    state      TEXT NOT NULL,
    unresolved BOOLEAN NOT NULL,
    expires_at TEXT NOT NULL,
    thread_id  TEXT,
    dedupe_key TEXT,
    caller_key TEXT,
    record     TEXT NOT NULL
);
CREATE INDEX operations_by_state ON operations (state, seq);
CREATE INDEX operations_by_account ON operations (account, seq);
CREATE INDEX operations_by_thread ON operations (thread_id);
CREATE INDEX operations_by_dedupe_key ON operations (dedupe_key);
CREATE INDEX operations_by_caller_key ON operations (caller_key);

-- Append-only. `hash` covers every other column, `previous_hash` among them.
CREATE TABLE ledger (
    seq           BIGINT PRIMARY KEY,
    operation_id  TEXT NOT NULL,
    at            TEXT NOT NULL,
    actor         TEXT NOT NULL,
    step          TEXT NOT NULL,
    state         TEXT NOT NULL,
    detail        TEXT NOT NULL,
    record_sha256 TEXT NOT NULL,
    previous_hash TEXT NOT NULL,
    hash          TEXT NOT NULL
);
CREATE INDEX ledger_by_operation ON ledger (operation_id, seq);

-- What each press wrote to: a thread, or each of its nights.
CREATE TABLE attempts (
    site         TEXT NOT NULL,
    target       TEXT NOT NULL,
    ledger_seq   BIGINT NOT NULL,
    operation_id TEXT NOT NULL REFERENCES operations (id),
    PRIMARY KEY (site, target, ledger_seq)
);

CREATE TABLE screenshots (
    sha256   TEXT NOT NULL,
    account  TEXT NOT NULL,
    taken_at TEXT NOT NULL,
    PRIMARY KEY (sha256, account)
);

CREATE TABLE idempotency_keys (
    token          TEXT NOT NULL,
    key            TEXT NOT NULL,
    request_sha256 TEXT NOT NULL,
    operation_id   TEXT NOT NULL REFERENCES operations (id),
    PRIMARY KEY (token, key)
);
