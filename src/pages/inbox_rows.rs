//! The inbox's rows as each source has given them so far. The list may drop the rows that have
//! scrolled away, so no single look at it is the whole.

use std::collections::HashSet;

use super::Unreadable;
use crate::domain::Inbox;

#[derive(Default)]
pub struct Rows {
    whole: Option<Result<Inbox, Unreadable>>,
}

impl Rows {
    /// An unreadable part spoils the whole, which would otherwise have a gap.
    pub fn add(&mut self, part: Result<Inbox, Unreadable>) {
        match (&mut self.whole, part) {
            (Some(Err(_)), _) => {}
            (Some(Ok(whole)), Ok(part)) => {
                let known: HashSet<_> = whole.threads.iter().map(|thread| thread.thread_id.clone()).collect();
                whole
                    .threads
                    .extend(part.threads.into_iter().filter(|thread| !known.contains(&thread.thread_id)));
                // The first page may be fetched again, and says nothing then about the list's end.
                if whole.threads.len() > known.len() || part.has_more == Some(false) {
                    whole.has_more = part.has_more;
                }
            }
            (_, part) => self.whole = Some(part),
        }
    }

    pub fn readable(&self) -> Option<&Inbox> {
        self.whole.as_ref()?.as_ref().ok()
    }

    pub fn finish(self, absent: Unreadable) -> Result<Inbox, Unreadable> {
        self.whole.unwrap_or(Err(absent))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{pages::read, selectors::Pack};

    #[test]
    fn rows_that_scrolled_away_are_kept_and_an_unreadable_part_leaves_no_gap() {
        let clock = read::Clock { now: chrono::DateTime::UNIX_EPOCH, zone: chrono_tz::UTC, day_first: None };
        let html = include_str!("../../fixtures/pages/inbox-april.html");
        let all = read::inbox_html(&Pack::built_in(), html, clock).unwrap();
        let mut rows = Rows::default();
        for window in all.threads.windows(2) {
            rows.add(Ok(Inbox { threads: window.to_vec(), ..all.clone() }));
        }
        assert_eq!(rows.readable(), Some(&all));
        rows.add(Err(Unreadable::new("inbox.row", "changed")));
        rows.add(Ok(all));
        assert_eq!(rows.readable(), None);
    }
}
