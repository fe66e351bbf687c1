-- Format 12. Replies that wait for a time, the facts of listings, and schedules.

-- `scheduled_for` is the confirmation code of the stay for which a schedule made the reply.
ALTER TABLE operations ADD COLUMN send_at TEXT;
ALTER TABLE operations ADD COLUMN scheduled_for TEXT;
CREATE INDEX operations_by_stay ON operations (scheduled_for);

CREATE TABLE listing_facts (
    account    TEXT NOT NULL,
    listing_id TEXT NOT NULL,
    name       TEXT NOT NULL,
    text       TEXT NOT NULL,
    PRIMARY KEY (account, listing_id, name)
);

-- Each `body` is JSON.
CREATE TABLE schedules (
    account TEXT NOT NULL,
    name    TEXT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (account, name)
);

-- The stays of an account that has schedules. Unlike a stored reading, one stays here when a reading lacks it.
CREATE TABLE followed_stays (
    account TEXT NOT NULL,
    code    TEXT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (account, code)
);

-- Each message that a schedule owes to a stay. Whether it was sent is known only from the operations.
CREATE TABLE owed_messages (
    account  TEXT NOT NULL,
    code     TEXT NOT NULL,
    schedule TEXT NOT NULL,
    body     TEXT NOT NULL,
    PRIMARY KEY (account, code, schedule)
);
