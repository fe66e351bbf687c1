//! Keeps a real account's page loads and sends at a person's pace.

use std::{
    collections::{HashMap, VecDeque},
    num::NonZeroU16,
    sync::Mutex,
    time::Duration,
};

use serde::Deserialize;
use tokio::time::Instant;

use super::{Failure, Result, Tasks};
use crate::domain::{Account, Code, ThreadId};

const MINUTE: Duration = Duration::from_secs(60);
const LONGEST_WINDOW: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pacing {
    /// Paces a practice site too.
    pub practice: bool,
    pub loads_per_minute: NonZeroU16,
    pub sends_per_thread_per_minute: NonZeroU16,
    pub sends_per_five_minutes: NonZeroU16,
    /// How long an account rests after the site has answered 429.
    #[serde(with = "humantime_serde")]
    pub back_off: Duration,
    /// The pause between the watcher's looks at the inbox.
    #[serde(with = "humantime_serde")]
    pub watch_every: Duration,
    #[serde(with = "humantime_serde")]
    pub watch_reservations_every: Duration,
}

impl Default for Pacing {
    fn default() -> Self {
        let count = |n| NonZeroU16::new(n).expect("a count above zero");
        Self {
            practice: false,
            loads_per_minute: count(20),
            sends_per_thread_per_minute: count(2),
            sends_per_five_minutes: count(50),
            back_off: Duration::from_secs(900),
            watch_every: Duration::from_mins(2),
            watch_reservations_every: Duration::from_mins(10),
        }
    }
}

/// The turns that have been given out, by what they were for.
#[derive(Default)]
struct Turns(Mutex<HashMap<String, VecDeque<Instant>>>);

impl Turns {
    /// Books the first moment that leaves at most `limit` turns in any `window`, unless that is
    /// further off than `patience`.
    fn book(
        &self,
        key: String,
        limit: NonZeroU16,
        window: Duration,
        patience: Duration,
        now: Instant,
    ) -> Option<Instant> {
        let mut all = self.0.lock().expect("no code panics while pacing");
        all.retain(|_, turns| turns.back().is_some_and(|last| *last + LONGEST_WINDOW > now));
        let turns = all.entry(key).or_default();
        let at = first_free(turns, limit, window, now);
        if at - now > patience {
            return None;
        }
        if turns.len() >= limit.get().into() {
            turns.pop_front();
        }
        turns.push_back(at);
        Some(at)
    }

    /// Whether a turn booked now would not have to wait.
    fn is_due(&self, key: &str, limit: NonZeroU16, window: Duration, now: Instant) -> bool {
        let all = self.0.lock().expect("no code panics while pacing");
        all.get(key).is_none_or(|turns| first_free(turns, limit, window, now) == now)
    }

    /// Moves the last turn to `now`, if it was taken late.
    fn postpone(&self, key: &str, now: Instant) {
        let mut all = self.0.lock().expect("no code panics while pacing");
        if let Some(last) = all.get_mut(key).and_then(VecDeque::back_mut) {
            *last = now.max(*last);
        }
    }
}

fn first_free(turns: &VecDeque<Instant>, limit: NonZeroU16, window: Duration, now: Instant) -> Instant {
    let oldest = turns.front().filter(|_| turns.len() >= limit.get().into());
    oldest.map_or(now, |oldest| now.max(*oldest + window))
}

fn loads(account: &Account) -> String {
    format!("loads {}", account.name)
}

pub struct Pacer {
    pacing: Pacing,
    turns: Turns,
    tasks: Tasks,
}

impl Pacer {
    pub fn new(pacing: Pacing, tasks: Tasks) -> Self {
        Self { pacing, turns: Turns::default(), tasks }
    }

    pub fn pacing(&self, account: &Account) -> Option<&Pacing> {
        Some(&self.pacing).filter(|pacing| pacing.practice || !account.site.is_practice())
    }

    /// Books a page load, and returns when it is due. `patience` turns a long wait into an error.
    pub fn book_load(&self, account: &Account, patience: Duration) -> Result<Instant> {
        let now = Instant::now();
        let Some(pacing) = self.pacing(account) else { return Ok(now) };
        let turn = self.turns.book(loads(account), pacing.loads_per_minute, MINUTE, patience, now);
        turn.ok_or_else(|| {
            Failure::new(Code::Overloaded, "too many page loads are already waiting for this account")
        })
    }

    pub fn is_load_due(&self, account: &Account) -> bool {
        let is_due = |pacing: &Pacing| {
            self.turns.is_due(&loads(account), pacing.loads_per_minute, MINUTE, Instant::now())
        };
        self.pacing(account).is_none_or(is_due)
    }

    pub async fn pace_send(&self, account: &Account, thread: &ThreadId) {
        let Some(pacing) = self.pacing(account) else { return };
        for (key, limit, window) in send_limits(pacing, account, thread) {
            if let Some(turn) = self.turns.book(key, limit, window, Duration::MAX, Instant::now()) {
                self.tasks.unless_stopping(tokio::time::sleep_until(turn)).await;
            }
        }
    }

    /// A send counts from its press: one that waited for a page must not bunch with the next.
    pub fn note_send(&self, account: &Account, thread: &ThreadId) {
        let Some(pacing) = self.pacing(account) else { return };
        for (key, ..) in send_limits(pacing, account, thread) {
            self.turns.postpone(&key, Instant::now());
        }
    }
}

fn send_limits(pacing: &Pacing, account: &Account, thread: &ThreadId) -> [(String, NonZeroU16, Duration); 2] {
    [
        (format!("sends {}", account.name), pacing.sends_per_five_minutes, LONGEST_WINDOW),
        (format!("thread {thread}"), pacing.sends_per_thread_per_minute, MINUTE),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_past_the_limit_waits_for_the_window_or_is_refused() {
        let (pacer, now) = (Turns::default(), Instant::now());
        let book = |key: &str| {
            pacer
                .book(key.into(), NonZeroU16::new(2).unwrap(), MINUTE, MINUTE, now)
                .map(|at| (at - now).as_secs())
        };
        assert_eq!(
            [book("a"), book("a"), book("a"), book("a"), book("a")],
            [Some(0), Some(0), Some(60), Some(60), None]
        );
        assert_eq!(book("b"), Some(0));
        pacer.postpone("b", now + MINUTE / 2);
        assert_eq!([book("b"), book("b")], [Some(0), None]);
    }
}
