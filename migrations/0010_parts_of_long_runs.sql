-- Format 10.

-- A long run's `record` leaves out what grows with the run, and holds one hash of these rows as `parts_sha256`.
-- `list` is `work`, `presses`, `steps` or `screenshots`, and `body` is one item of it, as JSON.
-- Records of earlier formats stay as the ledger hashed them, until their next step.
CREATE TABLE operation_parts (
    operation_id TEXT NOT NULL,
    list         TEXT NOT NULL,
    place        BIGINT NOT NULL,
    body         TEXT NOT NULL,
    PRIMARY KEY (operation_id, list, place)
);

CREATE INDEX operations_by_account_and_state ON operations (account, state, seq);
CREATE INDEX operations_by_account_in_need ON operations (account, needs_a_person, seq) WHERE needs_a_person = TRUE;
