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
/// For this long after someone has looked at an account, its other work leaves a quarter of the loads free.
const ATTENDED: Duration = Duration::from_mins(5);
const LOOK_EVERY: Duration = Duration::from_millis(250);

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

    /// How many turns fall in the last `window`, or are still to come.
    fn taken(&self, key: &str, window: Duration, now: Instant) -> usize {
        let all = self.0.lock().expect("no code panics while pacing");
        all.get(key).into_iter().flatten().filter(|turn| **turn + window > now).count()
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

fn readers(account: &Account) -> String {
    format!("readers {}", account.name)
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

    /// Whether work could load a page now, without taking a reader's turn.
    pub fn is_load_due(&self, account: &Account) -> bool {
        let (Some(pacing), now) = (self.pacing(account), Instant::now()) else { return true };
        let limit = usize::from(pacing.loads_per_minute.get());
        let kept_free = if self.turns.taken(&readers(account), ATTENDED, now) > 0 { limit / 4 } else { 0 };
        self.turns.taken(&loads(account), MINUTE, now) < limit - kept_free
    }

    pub fn note_reader(&self, account: &Account) {
        self.turns.book(readers(account), NonZeroU16::MIN, Duration::ZERO, Duration::MAX, Instant::now());
    }

    /// Waits without booking, so that a read which comes meanwhile goes first. No reader holds work up for
    /// more than a minute.
    pub async fn give_way(&self, account: &Account) {
        let began = Instant::now();
        while !self.is_load_due(account) && began.elapsed() < MINUTE {
            tokio::time::sleep(LOOK_EVERY).await;
        }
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
    fn work_leaves_a_quarter_of_the_loads_to_someone_who_is_looking() {
        let account = Account {
            name: "home".parse().unwrap(),
            site: "127.0.0.1:1".parse().unwrap(),
            timezone: chrono_tz::UTC,
            health: crate::domain::AccountState::Ready,
            health_since: chrono::Utc::now(),
            paused: false,
            person: None,
            node: None,
        };
        for (is_attended, for_work) in [(false, 20), (true, 15)] {
            let pacer = Pacer::new(Pacing { practice: true, ..Pacing::default() }, Tasks::default());
            if is_attended {
                pacer.note_reader(&account);
            }
            let at_once = || pacer.book_load(&account, Duration::ZERO).ok();
            let by_work = std::iter::from_fn(|| pacer.is_load_due(&account).then(at_once)).count();
            assert_eq!((by_work, std::iter::from_fn(at_once).count()), (for_work, 20 - for_work));
        }
    }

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
