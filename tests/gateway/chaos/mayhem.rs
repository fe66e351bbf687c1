//! Sets off the planned mishaps, and remembers whom each may have touched.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::{
    intent::Intent,
    plan::{ARRIVED, Manner, Mishap, Planned},
    rig::{Rig, Victim, patiently},
};
use crate::harness::ACCOUNTS;

const GATE_LASTS: Duration = Duration::from_millis(1500);

struct Event {
    name: String,
    /// `None` for all of them.
    account: Option<usize>,
    /// `None` while it lasts.
    ended: Option<Instant>,
}

#[derive(Default)]
pub struct Mayhem {
    events: RefCell<Vec<Event>>,
    /// The site holds one set of faults at a time.
    site: Mutex<()>,
}

impl Mayhem {
    /// Runs beside a write that began at ledger row `since`, until `over`.
    pub async fn accompany(&self, rig: &Rig, planned: &Planned, since: i64, over: &Cell<bool>) {
        let Some((mishap, step, delay)) = &planned.mishap else { return };
        let account = ACCOUNTS[planned.account];
        let is_due = match *step {
            ARRIVED => {
                rig.reaches(account, "read", since, || over.get()).await
                    && rig.write_arrives(|| over.get()).await
            }
            step => rig.reaches(account, step, since, || over.get()).await,
        };
        if !is_due {
            return;
        }
        tokio::time::sleep(*delay).await;
        match mishap {
            Mishap::Kill(victim) => {
                let only = Some(planned.account).filter(|_| *victim != Victim::Gateway);
                let event = self.begin(format!("kill -9 {victim:?}"), only);
                if !rig.kill(*victim, account).await {
                    self.events.borrow_mut()[event].name.clear();
                }
                self.end(event);
            }
            Mishap::Freeze(lasts) => {
                let event = self.begin(format!("a node frozen for {lasts:?}"), None);
                if !rig.freeze(account, *lasts).await {
                    self.events.borrow_mut()[event].name.clear();
                }
                self.end(event);
            }
            Mishap::RestartDatabase => {
                let event = self.begin("PostgreSQL restarted".into(), None);
                rig.restart_database().await;
                self.end(event);
            }
            Mishap::Fault(name, value) => {
                let pressed = async {
                    rig.reaches(account, "pressed", rig.last_step().await.0, || over.get()).await;
                };
                self.at_the_site(rig, name, value, pressed).await;
            }
            Mishap::Gate(name) => {
                self.at_the_site(rig, name, &json!(true), async { tokio::time::sleep(GATE_LASTS).await })
                    .await
            }
        }
    }

    async fn at_the_site(&self, rig: &Rig, name: &str, value: &Value, lasts: impl Future<Output = ()>) {
        let _alone = self.site.lock().await;
        let event = self.begin(name.into(), None);
        rig.world.site.faults(json!({ name: value })).await;
        lasts.await;
        rig.world.site.faults(json!({})).await;
        self.end(event);
    }

    /// A challenge stops an account until its host has been, and whatever runs on it meanwhile.
    pub async fn answer_challenges(&self, rig: &Rig) {
        const STOPPED: &str = "SELECT name FROM accounts WHERE health = 'challenged'";
        for name in patiently(|| sqlx::query_scalar::<_, String>(STOPPED).fetch_all(&rig.database)).await {
            rig.resume(&name).await;
            self.end(self.begin("challenge".into(), ACCOUNTS.iter().position(|account| *account == name)));
        }
    }

    /// Approved work waits for a stopped account, so its host keeps coming until the write is `over`.
    pub async fn attend(&self, rig: &Rig, over: impl Fn() -> bool) {
        const SIGNED_OUT: &str = "SELECT name FROM accounts WHERE health = 'signed_out'";
        let mut rounds = tokio::time::interval(std::time::Duration::from_millis(500));
        while !over() {
            rounds.tick().await;
            self.answer_challenges(rig).await;
            for name in
                patiently(|| sqlx::query_scalar::<_, String>(SIGNED_OUT).fetch_all(&rig.database)).await
            {
                rig.ask(&rig.world.owner, &format!("/tools/browser/status?account={name}"), None).await;
            }
        }
    }

    /// The mishaps that could touch a write, from its first request until now.
    pub fn met_by(&self, planned: &Planned, began: Instant) -> BTreeSet<String> {
        let foreign: &[&str] = match planned.intent {
            Intent::Reply { .. } => &["save_", "selection_", "month_"],
            Intent::Calendar(_) => &["send_"],
        };
        let touches = |event: &&Event| {
            !event.name.is_empty()
                && event.ended.is_none_or(|ended| ended >= began)
                && (planned.manner == Manner::Repeated
                    || event.account.is_none_or(|only| only == planned.account))
                && !foreign.iter().any(|prefix| event.name.starts_with(prefix))
        };
        self.events.borrow().iter().filter(touches).map(|event| event.name.clone()).collect()
    }

    pub fn times(&self, name: &str) -> usize {
        self.events.borrow().iter().filter(|event| event.name == name).count()
    }

    fn begin(&self, name: String, account: Option<usize>) -> usize {
        let mut events = self.events.borrow_mut();
        events.push(Event { name, account, ended: None });
        events.len() - 1
    }

    fn end(&self, event: usize) {
        self.events.borrow_mut()[event].ended = Some(Instant::now());
    }
}
