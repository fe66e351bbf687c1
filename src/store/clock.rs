//! The time by which approvals, timed replies and schedules go. A test can move it.

use std::time::Duration;

use chrono::{DateTime, Utc};

/// A timer stands still while the machine sleeps, so a long wait looks at the clock this often.
const NAP: Duration = Duration::from_millis(if cfg!(test) { 50 } else { 5000 });

pub fn now() -> DateTime<Utc> {
    #[cfg(test)]
    return Utc::now() + shift::Shift::here().get();
    #[cfg(not(test))]
    Utc::now()
}

pub async fn sleep_until(at: DateTime<Utc>) {
    while let Ok(left) = (at - now()).to_std() {
        tokio::time::sleep(left.min(NAP)).await;
    }
}

#[cfg(test)]
pub mod shift {
    use std::{
        cell::RefCell,
        sync::{Arc, Mutex},
    };

    use chrono::{DateTime, TimeDelta, Utc};

    thread_local!(static HERE: RefCell<Shift> = RefCell::default());

    /// How far the clock is ahead, on the threads of one test.
    #[derive(Clone, Default)]
    pub struct Shift(Arc<Mutex<TimeDelta>>);

    impl Shift {
        pub fn here() -> Self {
            HERE.with_borrow(Clone::clone)
        }

        pub fn adopt(&self) {
            HERE.set(self.clone());
        }

        pub fn get(&self) -> TimeDelta {
            *self.0.lock().unwrap()
        }

        pub fn set_to(&self, now: DateTime<Utc>) {
            *self.0.lock().unwrap() = now - Utc::now();
        }
    }
}
