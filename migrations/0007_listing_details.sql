-- Format 7. Each listing's nickname and currency, as last seen. Null if it has none, or none was seen.
ALTER TABLE listings ADD COLUMN nickname TEXT;
ALTER TABLE listings ADD COLUMN currency TEXT;
