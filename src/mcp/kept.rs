//! What one call leaves in memory for a later one.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, Weak},
    time::Duration,
};

/// Beyond this many, the oldest is forgotten early.
const MOST: usize = 64;

type Entries<T> = VecDeque<(uuid::Uuid, T)>;

pub struct Kept<T>(Arc<Mutex<Entries<T>>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Send + 'static> Kept<T> {
    pub fn keep(&self, value: T, time: Duration) {
        let (id, mut entries) = (uuid::Uuid::new_v4(), self.entries());
        if entries.len() >= MOST {
            entries.pop_front();
        }
        entries.push_back((id, value));
        let all = Arc::downgrade(&self.0);
        tokio::spawn(async move {
            tokio::time::sleep(time).await;
            if let Some(all) = Weak::upgrade(&all) {
                Self(all).entries().retain(|(other, _)| *other != id);
            }
        });
    }

    pub fn find<U>(&self, found: impl Fn(&T) -> Option<U>) -> Option<U> {
        self.entries().iter().find_map(|(_, value)| found(value))
    }

    fn entries(&self) -> MutexGuard<'_, Entries<T>> {
        self.0.lock().expect("no code panics while it holds the entries")
    }
}
