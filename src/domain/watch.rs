//! What the watcher remembers of an account, and what is new against that. Both records are stored.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{ListingId, Message, MessageId, Reservation, ReservationStatus, Thread, ThreadId, ThreadSummary};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct InboxMarks {
    /// The time of the latest message that any row has shown. `None` before the first look.
    pub newest: Option<DateTime<Utc>>,
    threads: BTreeMap<ThreadId, ThreadMark>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ThreadMark {
    /// Of its row when it was last dealt with. Times have only seconds, so the snippet counts too.
    digest: String,
    /// Everything up to this message has been told, or without it everything up to this time.
    told: Option<MessageId>,
    told_until: DateTime<Utc>,
}

fn digest(row: &ThreadSummary) -> String {
    hex::encode(&Sha256::digest(json!([row.at, row.last, row.snippet]).to_string())[..8])
}

impl InboxMarks {
    /// Takes in a look at the inbox, and returns the rows whose threads must be read, oldest first.
    pub fn look<'a>(&mut self, rows: &'a [ThreadSummary]) -> Vec<(&'a ThreadSummary, ThreadMark)> {
        let mut earlier = std::mem::take(&mut self.threads);
        let mut changed = Vec::new();
        for row in rows.iter().filter(|row| row.hosting) {
            let at = row.at.unwrap_or_default();
            let mark = earlier.remove(&row.thread_id).unwrap_or_else(|| match self.newest {
                // Had that second's message been there at the last look, its row would be known.
                Some(newest) if at >= newest => ThreadMark {
                    digest: String::new(),
                    told: None,
                    told_until: newest - TimeDelta::seconds(1),
                },
                _ => ThreadMark { digest: digest(row), told: None, told_until: at },
            });
            if mark.digest != digest(row) {
                changed.push((row, mark.clone()));
            }
            self.threads.insert(row.thread_id.clone(), mark);
        }
        self.newest =
            rows.iter().map(|row| row.at).chain([self.newest]).max().flatten().or(Some(DateTime::UNIX_EPOCH));
        changed.sort_by_key(|(row, _)| row.at);
        changed
    }

    /// Notes that all of the thread has been told.
    pub fn tell(&mut self, row: &ThreadSummary, thread: &Thread) {
        let Some((mark, last)) = self.threads.get_mut(&row.thread_id).zip(thread.messages.last()) else {
            return;
        };
        // A thread can lag behind its row, and must then be read again.
        if last.at >= row.at {
            mark.digest = digest(row);
        }
        (mark.told, mark.told_until) = (last.id.clone(), mark.told_until.max(last.at.unwrap_or_default()));
    }
}

impl ThreadMark {
    /// The messages that have not been told. All of them, if the thread has not been read far enough back.
    pub fn news<'a>(&self, thread: &'a Thread) -> &'a [Message] {
        let messages = &thread.messages;
        let by_id = messages.iter().rposition(|message| message.id.is_some() && message.id == self.told);
        let by_time =
            || messages.iter().rposition(|message| message.at.is_some_and(|at| at <= self.told_until));
        &messages[by_id.or_else(by_time).map_or(0, |last| last + 1)..]
    }
}

/// What counts as a change of a stay.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StayMark {
    status: Option<ReservationStatus>,
    check_in: NaiveDate,
    check_out: NaiveDate,
    listing_id: Option<ListingId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StayMarks {
    stays: BTreeMap<String, StayMark>,
    /// The calendar shows no stay that has been called off.
    from_the_calendar: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct StayChange<'a> {
    /// `new`, `altered` or `missing`.
    pub change: &'static str,
    pub reservation_id: &'a str,
    pub reservation: Option<&'a Reservation>,
    pub previous: Option<&'a StayMark>,
}

impl StayMark {
    fn of(stay: &Reservation) -> Self {
        use ReservationStatus::{Completed, Confirmed, Current};
        // The passing of time changes nothing.
        let status =
            stay.status.map(|status| if matches!(status, Current | Completed) { Confirmed } else { status });
        Self {
            status,
            check_in: stay.check_in,
            check_out: stay.check_out,
            listing_id: stay.listing_id.clone(),
        }
    }

    fn is_called_off(&self) -> bool {
        use ReservationStatus::{Canceled, Declined, Expired};
        matches!(self.status, Some(Canceled | Declined | Expired))
    }

    /// What either source leaves out is no difference.
    fn differs(&self, other: &Self) -> bool {
        (self.check_in, self.check_out) != (other.check_in, other.check_out)
            || self.status.zip(other.status).is_some_and(|(ours, theirs)| ours != theirs)
            || self
                .listing_id
                .as_ref()
                .zip(other.listing_id.as_ref())
                .is_some_and(|(ours, theirs)| ours != theirs)
    }
}

impl StayMarks {
    pub fn of(stays: &[Reservation], from_the_calendar: bool) -> Self {
        let stays = stays.iter().map(|stay| (stay.reservation_id.clone(), StayMark::of(stay))).collect();
        Self { stays, from_the_calendar }
    }

    /// Stays that are over come and go with the range that a source shows, and are left out.
    pub fn changes<'a>(&'a self, stays: &'a [Reservation], today: NaiveDate) -> Vec<StayChange<'a>> {
        let seen = stays.iter().filter_map(|stay| {
            let (mark, previous) = (StayMark::of(stay), self.stays.get(&stay.reservation_id));
            let change = match previous {
                Some(previous) => previous.differs(&mark).then_some("altered"),
                None if self.from_the_calendar && mark.is_called_off() => None,
                None => (stay.check_out >= today).then_some("new"),
            };
            Some(StayChange {
                change: change?,
                reservation_id: &stay.reservation_id,
                reservation: Some(stay),
                previous,
            })
        });
        let missing = self.stays.iter().filter(|(code, mark)| {
            mark.check_out >= today
                && !mark.is_called_off()
                && stays.iter().all(|stay| stay.reservation_id != **code)
        });
        let missing = missing.map(|(code, mark)| StayChange {
            change: "missing",
            reservation_id: code,
            reservation: None,
            previous: Some(mark),
        });
        seen.chain(missing).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{ReservationStatus::*, *};
    use crate::domain::{Direction, MessageDetails, MessageKind};

    fn row(id: &str, at: i64, snippet: &str) -> ThreadSummary {
        ThreadSummary {
            thread_id: id.parse().unwrap(),
            guest: None,
            last: Some(Direction::Inbound),
            at: DateTime::from_timestamp(at, 0),
            unread: false,
            reservation_id: None,
            listing_id: None,
            snippet: Some(snippet.into()),
            archived: None,
            hosting: true,
        }
    }

    /// A message at each of these times, numbered from 1.
    fn thread(times: &[i64]) -> Thread {
        let message = |(at, id): (&i64, u8)| Message {
            id: id.to_string().parse().ok(),
            kind: MessageKind::Text,
            direction: Direction::Inbound,
            sender: None,
            sender_id: None,
            at: DateTime::from_timestamp(*at, 0),
            text: None,
            details: MessageDetails::default(),
        };
        Thread { messages: times.iter().zip(1..).map(message).collect(), ..Thread::default() }
    }

    #[test]
    fn each_message_after_the_first_look_is_news_once() {
        let mut marks = InboxMarks::default();
        let mut news = |rows: &[ThreadSummary], times: &[i64]| {
            let (changed, thread) = (marks.look(rows), thread(times));
            changed.iter().for_each(|(row, _)| marks.tell(row, &thread));
            Vec::from_iter(changed.iter().map(|(_, mark)| mark.news(&thread).len()))
        };
        assert_eq!(news(&[row("1", 10, "a"), row("2", 20, "a")], &[]), [0; 0]);
        assert_eq!(news(&[row("1", 30, "b")], &[5, 10, 25, 30]), [2]);
        assert_eq!(news(&[row("1", 30, "c")], &[5, 10, 25, 30, 30]), [1], "within one second");
        assert_eq!(
            news(&[row("1", 30, "c"), row("3", 4, "a")], &[4]),
            [0; 0],
            "an old thread comes into view"
        );
        assert_eq!(news(&[row("4", 40, "a")], &[3, 40]), [1], "an old thread is written to");
        assert_eq!(news(&[row("4", 50, "b")], &[3, 40]), [0], "the thread lags");
        assert_eq!(news(&[row("4", 50, "b")], &[3, 40, 50]), [1]);
    }

    #[test]
    fn a_stay_is_new_altered_or_missing_but_not_for_the_passing_of_time() {
        let day = |day| NaiveDate::from_ymd_opt(2027, 6, day).unwrap();
        let stay = |code: &str, status, out| Reservation {
            status: Some(status),
            ..Reservation::new(code.into(), day(1), day(out))
        };
        let before = ["A", "B", "C", "D"].map(|code| stay(code, Confirmed, 9));
        let marks = StayMarks::of(&[&before[..], &[stay("E", Completed, 2)]].concat(), false);
        let now = [
            stay("A", Current, 9),
            stay("B", Confirmed, 10),
            stay("C", Canceled, 9),
            stay("F", Requested, 9),
            stay("G", Completed, 3),
        ];
        let changes =
            marks.changes(&now, day(5)).into_iter().map(|found| (found.reservation_id, found.change));
        assert_eq!(
            Vec::from_iter(changes),
            [("B", "altered"), ("C", "altered"), ("F", "new"), ("D", "missing")]
        );
    }
}
