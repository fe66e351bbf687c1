-- Format 5. A press in `operations.record` may name further listings, which an older release would overlook.
-- No table changes: this file makes such a release refuse the store.
SELECT 1;
