//! Fails the store's calls in turn, from outside: by triggers, and by holding the lock.

use std::{cell::Cell, time::Duration};

use serde_json::Value;
use sqlx::AssertSqlSafe;

use super::series::{Kind, Series, describe};
use crate::harness::*;

pub const STEPS: [&str; 7] = ["drafted", "approved", "read", "prepared", "attempted", "pressed", "confirmed"];

const REFUSE: &str = "SELECT RAISE(ABORT, 'database or disk is full')";
const MEND: &str = "DROP TRIGGER IF EXISTS fault;
    UPDATE accounts SET timezone = 'UTC';
    UPDATE operations SET record = substr(record, 2) WHERE record LIKE '!%'";

#[derive(Debug, Clone, Copy)]
pub enum Call {
    /// The step's row in the ledger.
    Row,
    /// The operation, saved with the step.
    Operation,
    /// Everything is accepted but the commit.
    Commit,
    /// The claim on the thread or the nights, which only `attempted` makes.
    Claim,
    /// The next of each after the step.
    Screenshot,
    ReadAccount,
    ReadOperation,
}

impl Call {
    fn trigger(self, step: &str) -> String {
        let is_last = format!("(SELECT step FROM ledger ORDER BY seq DESC LIMIT 1) = '{step}'");
        let (event, action) = match self {
            Self::Row => ("AFTER INSERT ON ledger", REFUSE),
            Self::Operation => ("BEFORE INSERT ON operations", REFUSE),
            Self::Commit => ("AFTER INSERT ON ledger", "INSERT INTO dangling VALUES ('none')"),
            Self::Claim => ("BEFORE INSERT ON attempts", REFUSE),
            Self::Screenshot => ("BEFORE INSERT ON screenshots", REFUSE),
            Self::ReadAccount => ("AFTER INSERT ON ledger", "UPDATE accounts SET timezone = '!'"),
            Self::ReadOperation => (
                "AFTER UPDATE OF state ON operations",
                "UPDATE operations SET record = '!' || record WHERE id = NEW.id",
            ),
        };
        format!(
            "CREATE TABLE IF NOT EXISTS dangling (id TEXT REFERENCES operations (id) DEFERRABLE INITIALLY DEFERRED);
             CREATE TRIGGER fault {event} WHEN {is_last} BEGIN {action}; END"
        )
    }
}

/// Every call that a write makes, by the step that it belongs to or follows.
pub fn every_call() -> Vec<(Call, &'static str)> {
    let at = |call, steps: &[&'static str]| Vec::from_iter(steps.iter().map(|step| (call, *step)));
    [
        at(Call::Row, &STEPS),
        at(Call::Operation, &STEPS),
        at(Call::Commit, &STEPS),
        at(Call::Claim, &["attempted"]),
        at(Call::Screenshot, &["approved", "read", "pressed"]),
        at(Call::ReadAccount, &["approved", "prepared"]),
        at(Call::ReadOperation, &STEPS[1..6]),
    ]
    .concat()
}

pub async fn sweep(kind: Kind, calls: &[(Call, &str)]) {
    let series = Series::start(World::on(None, &["--signed-in"], "")).await;
    for (call, step) in calls {
        let execute = async |sql: String| {
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&series.rig.database).await.unwrap();
        };
        execute(call.trigger(step)).await;
        let operation = until_noticed(&series, kind, execute(MEND.into())).await;
        println!("{kind:?}, {call:?} at {step}: {}", describe(&operation));
        let is_after_the_commit = ["pressed", "confirmed"].contains(step)
            || matches!((call, *step), (Call::ReadOperation, "attempted"));
        if is_after_the_commit {
            assert_eq!(operation["state"], "confirmed");
        } else if !matches!(call, Call::ReadOperation) {
            assert!(operation.is_null() || operation["sent"] == false, "it was pressed all the same");
        }
    }
    series.judge().await;
}

/// Writes, and runs `mend` once the gateway says that it waits for the store, or has given the write up.
async fn until_noticed(series: &Series, kind: Kind, mend: impl Future<Output = ()>) -> Value {
    let waits =
        || std::fs::read_to_string(series.rig.log()).unwrap().matches("waiting for the store").count();
    let (before, over) = (waits(), Cell::new(false));
    let write = async {
        let operation = series.write(kind).await;
        over.set(true);
        operation
    };
    let watch = async {
        while !over.get() && waits() == before {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        mend.await;
    };
    tokio::join!(write, watch).0
}

#[tokio::test]
#[ignore = "wide"]
async fn a_full_disk_stops_a_write_before_the_press_and_loses_no_verdict_after_it() {
    sweep(Kind::Reply, &[(Call::Commit, "attempted"), (Call::Row, "pressed"), (Call::Screenshot, "pressed")])
        .await;
}

#[tokio::test]
#[ignore = "wide"]
async fn nothing_is_pressed_while_the_database_is_locked() {
    let series = Series::start(World::on(None, &["--signed-in"], "")).await;
    let rig = &series.rig;
    let lock = async {
        rig.reaches("home", "approved", 0).await;
        let held = rig.database.begin_with("BEGIN IMMEDIATE").await.unwrap();
        let has_given_up =
            async || std::fs::read_to_string(rig.log()).unwrap().contains("database is locked");
        eventually("the gateway has met the lock", has_given_up).await;
        assert_eq!(rig.world.site.writes().await, [""; 0]);
        held.rollback().await.unwrap();
    };
    assert_eq!(tokio::join!(series.write(Kind::Reply), lock).0["state"], "confirmed");
    series.judge().await;
}
