//! Sets off the planned mishaps, and remembers whom each may have touched.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use serde_json::{Map, Value, json};
use tokio::{
    sync::Mutex,
    time::{sleep, timeout},
};

use super::{
    mishaps::{ARRIVED, Mishap, START, Strike},
    plan::{Manner, Planned},
};
use crate::{
    chaos::{
        intent::Intent,
        rig::{Rig, Victim, patiently, watch},
    },
    harness::*,
};

const GATE_LASTS: Duration = Duration::from_millis(1500);
/// Every page that loads meanwhile may take its whole timeout.
const REDESIGN_LASTS: Duration = Duration::from_secs(6);
const MINUTE: Duration = Duration::from_secs(60);

struct Event {
    name: String,
    /// `None` for all of them.
    account: Option<usize>,
    began: Instant,
    /// `None` while it lasts.
    ended: Option<Instant>,
}

#[derive(Default)]
pub struct Mayhem {
    events: RefCell<Vec<Event>>,
    /// The site's faults, by their events.
    faults: Mutex<BTreeMap<usize, (String, Value)>>,
    /// The write whose guest wrote while the gateway was frozen.
    pub overtaken: Cell<Option<usize>>,
}

/// A write under way.
pub struct Target<'a> {
    pub rig: &'a Rig,
    pub planned: &'a Planned,
    /// The ledger's last row before it.
    pub since: i64,
    pub over: &'a Cell<bool>,
}

impl Target<'_> {
    /// Its operation, once that has taken `step` for the `nth` time.
    async fn reaches(&self, step: &str, nth: i64) -> Option<Value> {
        let Self { rig, planned, .. } = self;
        let (over, mut row, mut own) = (|| self.over.get(), self.since, Vec::new());
        let is_made = async || {
            own = rig.new_operations(&planned.intent, &mut row).await;
            !own.is_empty()
        };
        watch(is_made, over).await;
        let operation = own.into_iter().next()?;
        // Nothing happens to a timed reply before its time.
        if let Some(at) = operation["send_at"].as_str().filter(|_| step != "approved") {
            let at: chrono::DateTime<chrono::Utc> = at.parse().unwrap();
            sleep((at - chrono::Utc::now()).to_std().unwrap_or_default()).await;
        }
        let taken = if step == ARRIVED { "read" } else { step };
        watch(async || rig.times_taken(text(&operation["id"]), taken).await >= nth, over)
            .await
            .then_some(())?;
        if step == ARRIVED {
            let before = rig.write_count().await;
            watch(async || rig.write_count().await > before, over).await.then_some(())?;
        }
        Some(operation)
    }
}

impl Mayhem {
    /// Runs beside a write, and tells whether its mishap struck.
    pub async fn accompany(&self, target: Target<'_>) -> bool {
        let Target { rig, planned, .. } = target;
        let Some(strike @ Strike { mishap, step, nth, delay, .. }) = &planned.strike else { return false };
        let mut operation = json!({ "account": ACCOUNTS[planned.account] });
        if *step != START {
            let Some(reached) = target.reaches(step, *nth).await else { return false };
            operation = reached;
            sleep(*delay).await;
        }
        let account = text(&operation["account"]);
        let is_local = matches!(mishap, Mishap::Kill(Victim::Chrome | Victim::Renderers));
        let event = self.begin(strike.name(), is_local.then_some(account));
        let has_struck = match mishap {
            Mishap::Kill(victim) => rig.kill(*victim, account).await,
            Mishap::Freeze(seconds) => rig.freeze(account, sleep(Duration::from_secs(*seconds))).await,
            Mishap::FreezeBeforeCommit => self.freeze_before_commit(&target, &operation).await,
            Mishap::RestartDatabase => {
                rig.restart_database().await;
                true
            }
            Mishap::OfWrites(name, value) => {
                let before = rig.write_count().await;
                self.at_the_site(rig, event, (name, value), target.reaches("pressed", *nth)).await;
                rig.write_count().await > before
            }
            Mishap::OfPages(name, value) => {
                self.at_the_site(rig, event, (name, value), target.reaches("read", 1)).await
            }
            Mishap::Redesign(name, value) => {
                let lasts = timeout(REDESIGN_LASTS, target.reaches("read", nth + 1));
                self.at_the_site(rig, event, (name, value), lasts).await
            }
            Mishap::Gate(name) => self.at_the_site(rig, event, (name, &json!(true)), sleep(GATE_LASTS)).await,
        };
        // A gate also stops a page that is already there.
        let has_struck = has_struck || matches!(mishap, Mishap::Gate(_));
        let event = &mut self.events.borrow_mut()[event];
        event.ended = Some(Instant::now());
        if !has_struck {
            event.name.clear();
        }
        has_struck
    }

    async fn freeze_before_commit(&self, target: &Target<'_>, operation: &Value) -> bool {
        let Target { rig, planned, .. } = target;
        let meanwhile = async {
            if rig.times_taken(text(&operation["id"]), "attempted").await == 0 {
                let message =
                    json!({ "thread_id": planned.intent.thread(), "text": "Our plans have changed." });
                rig.world.site.control("guest-message", message).await;
                self.overtaken.set(Some(planned.number));
                sleep(MINUTE).await;
            }
        };
        self.overtaken.get().is_none()
            && rig.freeze(text(&operation["account"]), meanwhile).await
            && self.overtaken.get().is_some()
    }

    /// Adds a fault to the site's for as long as it `lasts`, and tells whether a page was loaded under it.
    async fn at_the_site(
        &self,
        rig: &Rig,
        event: usize,
        (name, value): (&str, &Value),
        lasts: impl Future,
    ) -> bool {
        let set = async |fault: Option<(String, Value)>| {
            let mut faults = self.faults.lock().await;
            faults.remove(&event);
            faults.extend(fault.map(|fault| (event, fault)));
            rig.world.site.faults(Map::from_iter(faults.values().cloned()).into()).await;
        };
        // Side by side, since the fault must not come late, nor a page that it met go uncounted.
        let (before, ()) = tokio::join!(rig.world.site.loads(), set(Some((name.into(), value.clone()))));
        lasts.await;
        set(None).await;
        rig.world.site.loads().await > before
    }

    /// A challenge or a suspension stops an account until its host has been, and whatever runs on it meanwhile.
    pub async fn free_accounts(&self, rig: &Rig) {
        const STOPPED: &str = "SELECT name, 'challenge' FROM accounts WHERE health = 'challenged'
                               UNION SELECT account, 'suspension' FROM markup_failures WHERE in_a_row >= 3";
        let stopped = || sqlx::query_as::<_, (String, String)>(STOPPED).fetch_all(&rig.database);
        for (name, why) in patiently(stopped).await {
            let command = if why == "challenge" {
                ["account", "resume", &name]
            } else {
                ["doctor", "--account", &name]
            };
            let event = self.begin(why, Some(&name));
            rig.command(&name, &command).await;
            self.events.borrow_mut()[event].ended = Some(Instant::now());
        }
    }

    /// Approved work waits for a stopped account, so its host keeps coming until the run is `over`.
    pub async fn attend(&self, rig: &Rig, over: &Cell<bool>) {
        const SIGNED_OUT: &str = "SELECT name FROM accounts WHERE health = 'signed_out'";
        while !over.get() {
            sleep(Duration::from_millis(500)).await;
            self.free_accounts(rig).await;
            for name in
                patiently(|| sqlx::query_scalar::<_, String>(SIGNED_OUT).fetch_all(&rig.database)).await
            {
                rig.ask(&rig.world.owner, &format!("/tools/browser/status?account={name}"), None).await;
            }
        }
    }

    /// The mishaps that could touch a write between these two moments.
    pub fn met_by(&self, planned: &Planned, (began, ended): (Instant, Instant)) -> BTreeSet<String> {
        let foreign: &[&str] = match planned.intent {
            Intent::Reply { .. } => &["save_", "selection_", "month_"],
            Intent::Calendar(_) => &["send_"],
        };
        let touches = |event: &&Event| {
            !event.name.is_empty()
                && event.began <= ended
                && event.ended.is_none_or(|ended| ended >= began)
                && (planned.manner == Manner::Repeated
                    || event.account.is_none_or(|only| only == planned.account))
                && !foreign.iter().any(|prefix| event.name.starts_with(prefix))
        };
        self.events.borrow().iter().filter(touches).map(|event| event.name.clone()).collect()
    }

    fn begin(&self, name: String, only: Option<&str>) -> usize {
        let (mut events, account) =
            (self.events.borrow_mut(), ACCOUNTS.iter().position(|known| Some(*known) == only));
        events.push(Event { name, account, began: Instant::now(), ended: None });
        events.len() - 1
    }
}
