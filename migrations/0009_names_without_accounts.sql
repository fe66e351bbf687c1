-- Format 9.

-- An account's name is no longer a word that finds its operations, so all are indexed again.
DELETE FROM operation_tags WHERE tag LIKE 'word:%';
UPDATE operations SET created_at = NULL;

-- What removed accounts left behind.
DELETE FROM markup_failures WHERE account NOT IN (SELECT name FROM accounts);
