//! Equal reads share a load, but never one that began before they were asked for: whoever has just
//! written must see it. So however many arrive at once, there are two loads at most.

use std::{
    any::Any,
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, Weak},
};

use tokio::sync::OnceCell;

use crate::runtime::Locks;

type Load = OnceCell<Box<dyn Any + Send + Sync>>;

#[derive(Default)]
pub struct Sharing {
    /// The loads that have not begun.
    next: Mutex<HashMap<String, Weak<Load>>>,
    under_way: Locks,
}

impl Sharing {
    /// `key` names the account and all that `read` depends on. If the caller who reads gives up, another does.
    pub async fn share<T: Clone + Send + Sync + 'static>(
        &self,
        key: String,
        read: impl Future<Output = T>,
    ) -> T {
        // Unboxed, it is copied into every caller's frame, which overflows the stack of a debug build.
        let read = Box::pin(read);
        let key = format!("{} {key}", std::any::type_name::<T>());
        let load = {
            let mut next = self.next();
            next.retain(|_, load| load.strong_count() > 0);
            let load = next.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            next.insert(key.clone(), Arc::downgrade(&load));
            load
        };
        let shared = load.get_or_init(async || {
            let _turn = self.under_way.take(key.clone()).await;
            self.next().retain(|_, next| next.as_ptr() != Arc::as_ptr(&load));
            Box::new(read.await) as _
        });
        shared.await.downcast_ref::<T>().expect("the key names the type").clone()
    }

    fn next(&self) -> MutexGuard<'_, HashMap<String, Weak<Load>>> {
        self.next.lock().expect("no code panics while finding a load")
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use futures_util::{future::join_all, poll};

    use super::*;

    #[tokio::test]
    async fn those_who_come_during_a_load_share_the_next_even_if_its_reader_gives_up() {
        let (sharing, loads) = (Sharing::default(), AtomicUsize::new(0));
        let ask = |key: &str| {
            Box::pin(sharing.share(key.into(), async {
                let load = loads.fetch_add(1, SeqCst) + 1;
                tokio::task::yield_now().await;
                load
            }))
        };
        let mut asked = Vec::from_iter((0..5).map(|_| ask("inbox")));
        for one in &mut asked {
            assert!(poll!(one).is_pending());
        }
        drop(asked.remove(1));
        assert_eq!(join_all(asked).await, [1, 2, 2, 2]);
        assert_eq!(join_all([ask("inbox"), ask("thread")]).await, [3, 4]);
    }
}
