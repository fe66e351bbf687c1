-- Format 2.

-- Further keys under which callers have asked for an operation that was there already.
CREATE TABLE caller_keys (
    key          TEXT NOT NULL,
    operation_id TEXT NOT NULL REFERENCES operations (id),
    PRIMARY KEY (key, operation_id)
);

-- How many writes in a row have met unknown markup on a page.
CREATE TABLE markup_failures (
    account  TEXT NOT NULL REFERENCES accounts (name) ON DELETE CASCADE,
    page     TEXT NOT NULL,
    in_a_row BIGINT NOT NULL,
    PRIMARY KEY (account, page)
);
