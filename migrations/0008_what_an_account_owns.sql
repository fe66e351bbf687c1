-- Format 8.

-- `account` is empty for a general template. A token for one account sees a general one only if
-- that is its `sole_account`: the only account that there was when the text was saved.
CREATE TABLE reply_templates (
    account      TEXT NOT NULL,
    name         TEXT NOT NULL,
    text         TEXT NOT NULL,
    sole_account TEXT,
    PRIMARY KEY (account, name)
);

-- When an account takes a removed one's name, that one's rows get " (removed)" after the name in
-- their `account`. Here the same is done for the removals that the events still tell of.
CREATE TABLE removals (account TEXT PRIMARY KEY, at TEXT NOT NULL);
INSERT INTO removals
    SELECT account, MAX(at) FROM events
    WHERE type = 'account.changed' AND data LIKE '%"state":"removed"%' AND account IN (SELECT name FROM accounts)
    GROUP BY account;
UPDATE operations SET account = account || ' (removed)'
    WHERE created_at <= (SELECT at FROM removals WHERE removals.account = operations.account);
UPDATE screenshots SET account = account || ' (removed)'
    WHERE taken_at <= (SELECT at FROM removals WHERE removals.account = screenshots.account);
UPDATE browser_calls SET account = account || ' (removed)'
    WHERE at <= (SELECT removals.at FROM removals WHERE removals.account = browser_calls.account);
UPDATE events SET account = account || ' (removed)'
    WHERE at <= (SELECT removals.at FROM removals WHERE removals.account = events.account);
DROP TABLE removals;

INSERT INTO reply_templates
    SELECT '', name, text, (
        SELECT MIN(name) FROM (SELECT name FROM accounts UNION SELECT account FROM operations) AS ever
        WHERE (SELECT COUNT(*) FROM accounts) = 1
        HAVING COUNT(*) = 1
    ) FROM templates;
DROP TABLE templates;

-- Whether an operation needs a person has changed for some, so those are indexed again.
UPDATE operations SET created_at = NULL WHERE state = 'expired' AND record LIKE '%"code":"restored"%';
