//! The inbox's rows as each source has given them so far. The list may drop the rows that have
//! scrolled away, so no single look at it is the whole.

use std::collections::HashSet;

use crate::{domain::Inbox, pages::Unreadable};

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
                // Old rows come again, and so may another list: only new ones settle where this one ends.
                if whole.threads.len() > known.len() {
                    whole.has_more = part.has_more;
                } else if (whole.has_more, part.has_more) == (Some(true), Some(false)) {
                    whole.has_more = None;
                }
                whole.viewer = whole.viewer.take().or(part.viewer);
            }
            (_, part) => self.whole = Some(part),
        }
    }

    pub fn readable(&self) -> Option<&Inbox> {
        self.whole.as_ref()?.as_ref().ok()
    }

    /// How many threads the two hold between them.
    pub fn count_with(&self, other: &Self) -> usize {
        let threads = [self, other].into_iter().filter_map(Self::readable).flat_map(|inbox| &inbox.threads);
        threads.map(|thread| &thread.thread_id).collect::<HashSet<_>>().len()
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
        let html = include_str!("../../../fixtures/pages/inbox-april.html");
        let all = read::inbox_html(&Pack::built_in(), html, clock).unwrap();
        let mut rows = Rows::default();
        for window in all.threads.windows(2) {
            rows.add(Ok(Inbox { threads: window.to_vec(), ..all.clone() }));
        }
        assert_eq!(rows.readable(), Some(&all));
        let page =
            |rows: usize, has_more| Inbox { threads: all.threads[..rows].to_vec(), has_more, viewer: None };
        let mut paged = Rows::default();
        for (part, has_more) in [
            (page(0, Some(false)), Some(false)),
            (page(1, Some(true)), Some(true)),
            (page(0, Some(false)), None),
        ] {
            paged.add(Ok(part));
            assert_eq!(paged.readable().unwrap().has_more, has_more);
        }
        rows.add(Err(Unreadable::new("inbox.row", "changed")));
        rows.add(Ok(all));
        assert_eq!(rows.readable(), None);
    }
}
