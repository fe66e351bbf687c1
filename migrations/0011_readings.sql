-- Format 11. What was read from the site, for looking at. No write rests on it, and it goes with its account.
-- Each `body` is JSON. The full-text index differs between the databases, and is made when the store is opened.

-- A whole reading, such as the inbox's order or one thread. `holds_since` is the time of its oldest message.
CREATE TABLE looks (
    account     TEXT NOT NULL,
    subject     TEXT NOT NULL,
    read_at     TEXT NOT NULL,
    holds_since TEXT,
    body        TEXT NOT NULL,
    PRIMARY KEY (account, subject)
);

CREATE TABLE known_threads (
    account   TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    body      TEXT NOT NULL,
    PRIMARY KEY (account, thread_id)
);

-- What a search looks through. A later message has a higher `id`. A row without a `message_id` is for the guest's name.
CREATE TABLE known_texts (
    id         BIGINT PRIMARY KEY,
    account    TEXT NOT NULL,
    thread_id  TEXT NOT NULL,
    message_id TEXT NOT NULL,
    words      TEXT NOT NULL,
    body       TEXT NOT NULL
);
CREATE INDEX known_texts_by_thread ON known_texts (account, thread_id, message_id);

CREATE TABLE known_stays (
    account   TEXT NOT NULL,
    code      TEXT NOT NULL,
    thread_id TEXT NOT NULL,
    check_in  TEXT NOT NULL,
    check_out TEXT NOT NULL,
    body      TEXT NOT NULL,
    PRIMARY KEY (account, code)
);
CREATE INDEX known_stays_by_end ON known_stays (account, check_out);

CREATE TABLE known_nights (
    account    TEXT NOT NULL,
    night      TEXT NOT NULL,
    listing_id TEXT NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (account, night, listing_id)
);

CREATE TABLE night_changes (
    account    TEXT NOT NULL,
    night      TEXT NOT NULL,
    listing_id TEXT NOT NULL,
    seen_at    TEXT NOT NULL,
    field      TEXT NOT NULL,
    body       TEXT NOT NULL,
    PRIMARY KEY (account, night, listing_id, seen_at, field)
);
CREATE INDEX night_changes_by_time ON night_changes (account, seen_at);

-- An undo has a tag now, so what was undone is indexed again.
UPDATE operations SET created_at = NULL WHERE record LIKE '%"kind":"undo"%';
