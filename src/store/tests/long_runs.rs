//! Runs that are kept in parts.

use serde_json::json;

use super::*;
use crate::domain::{
    Change, Day, Night, NightMap, PressState, Reaction, Search, Shot, ShotKind, Step,
    run_samples::{change, day, drafted},
    samples::night,
};

/// An approved run `op` with a press for each night, of which the first `made` are confirmed.
async fn run_of(store: &Store, nights: usize, made: usize) {
    let site = NightMap::from_iter((0..nights).map(|number| Night {
        listing_id: (100 + number / 500).to_string().parse().unwrap(),
        date: day(1) + TimeDelta::days(number as i64 % 500),
        note: Some("door code 4711".into()),
        ..night("2030-02-01")
    }));
    let prices = [110, 120].map(|price| change(1, 1, json!({ "price": price })));
    let changes = site.iter().zip(prices.iter().cycle()).map(|(night, price)| Change {
        listing_id: night.listing_id.clone(),
        first_night: Day(night.date),
        last_night: Day(night.date),
        ..price.clone()
    });
    let mut run = drafted(changes.collect(), &site);
    run.expires_at = Utc::now() + TimeDelta::hours(1);
    run.approve("owner", false, Utc::now()).unwrap();
    for index in 0..made {
        let (before, sighting) = readings(&run, index);
        let press = &mut run.presses[index];
        (press.state, press.attempted_at) = (PressState::Confirmed, Some(Utc::now()));
        (press.baseline, press.sighting) = (Some(before), sighting);
        let step =
            Step { at: Utc::now(), step: StepKind::Read, actor: GATEWAY.into(), detail: "detail".into() };
        run.steps.extend(vec![step; 5]);
        run.screenshots.extend(vec![shot(); 3]);
    }
    save(store, &mut run).await;
}

fn shot() -> Shot {
    Shot {
        step: ShotKind::Before,
        sha256: "0".repeat(64),
        at: Utc::now(),
        removed_at: None,
        kept_on: None,
        press: None,
        focus: None,
    }
}

/// What the site shows before press `index`, and after it.
fn readings(run: &Operation, index: usize) -> (Baseline, Option<Sighting>) {
    let (edit, before) =
        (run.presses[index].edit.as_ref().unwrap(), run.calendar().unwrap().basis_of(&run.presses, index));
    let mut after = before.clone();
    edit.setting.apply(after.get_mut(&edit.listing_id, edit.nights.first()).unwrap());
    let sighting = edit.compare(&before, &after).map(Sighting::Nights);
    (Baseline::Nights(before), sighting)
}

async fn load(store: &Store) -> Operation {
    store.operation("op").await.unwrap().unwrap()
}

async fn step(store: &Store, change: impl FnOnce(&mut Operation)) {
    let mut transaction = store.begin().await.unwrap();
    let mut run = transaction.operation("op").await.unwrap().unwrap();
    change(&mut run);
    transaction.record(&mut run, GATEWAY, StepKind::Read, "detail").await.unwrap();
    transaction.commit().await.unwrap();
    // As a caller who waits for the run's end does.
    load(store).await;
}

/// All that the next press asks of the store.
async fn press(store: &Store) {
    let run = load(store).await;
    let index = run.current_press().unwrap().0;
    run.may_press(index, Utc::now()).unwrap();
    let (before, sighting) = readings(&run, index);
    step(store, |run| run.screenshots.push(shot())).await;
    step(store, |run| run.screenshots.push(shot())).await;
    let attempt = store.commit_attempt("op", index, before, store.mark().await.unwrap(), None).await;
    drop(attempt.unwrap().unwrap());
    step(store, |run| run.presses[index].reaction = Some(Reaction::Accepted { message_id: None })).await;
    let judge = |run: &mut Operation| {
        run.screenshots.push(shot());
        run.judge(index, sighting, Utc::now());
    };
    step(store, judge).await;
}

/// The bytes that each of 20 presses, from the middle of a run on, adds to SQLite's log, and its processor time in ms.
async fn cost_of_a_press(nights: usize) -> (u64, u64) {
    let place = Place { folder: TempDir::new().unwrap(), url: None };
    let store = place.open().await.unwrap();
    run_of(&store, nights, nights / 2).await;
    sqlx::raw_sql("PRAGMA wal_autocheckpoint = 0; PRAGMA wal_checkpoint(TRUNCATE)")
        .execute(&store.0)
        .await
        .unwrap();
    // In hundredths of a second, on Linux.
    let time = || {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
    };
    let began = time();
    for _ in 0..20 {
        press(&store).await;
    }
    let log = std::fs::metadata(place.folder.path().join("gateway.db-wal")).unwrap();
    (log.len() / 20, (time() - began) * 10 / 20)
}

#[tokio::test]
async fn a_press_writes_about_as_much_in_a_long_run_as_in_a_short_one() {
    let (short, long) = (cost_of_a_press(50).await, cost_of_a_press(5000).await);
    println!("bytes and milliseconds for a press: {short:?} among 50 nights, {long:?} among 5,000");
    assert!(short.0 > 0 && long.0 < short.0 * 5 / 4, "{short:?}, {long:?}");
}

#[tokio::test]
async fn a_run_reads_the_same_from_the_cache_from_its_rows_and_from_a_copy() {
    let (place, store) = store().await;
    run_of(&store, 200, 130).await;
    press(&store).await;
    let run = load(&store).await;
    assert_eq!((run.current_press().unwrap().0, run.steps.len(), run.screenshots.len()), (131, 656, 393));
    assert_eq!(load(&place.open().await.unwrap()).await, run);
    assert_eq!(store.operations_with_key(&run.proposal_key()).await.unwrap(), std::slice::from_ref(&run));
    let head: String = sqlx::query_scalar("SELECT record FROM operations").fetch_one(&store.0).await.unwrap();
    assert!(
        serde_json::from_str::<Operation>(&head).is_err(),
        "without its parts it must not pass for an empty run"
    );

    let file = place.folder.path().join("backup.db");
    assert_eq!(store.back_up(&file).await.unwrap().voided, 1);
    let copy = Store::open(None, &file).await.unwrap();
    assert_eq!(load(&copy).await.presses, run.presses);
    for store in [store, copy] {
        let audit = store.audit().await.unwrap();
        assert_eq!((audit.screenshots.len(), audit.damage), (393, vec![]));
    }
}

#[tokio::test]
async fn the_cache_shows_another_processes_step_and_none_that_was_rolled_back() {
    let (place, store) = store().await;
    run_of(&store, 100, 0).await;
    let before = load(&store).await;
    let (mut transaction, mut dropped) = (store.begin().await.unwrap(), before.clone());
    dropped.screenshots.push(shot());
    transaction.record(&mut dropped, GATEWAY, StepKind::Read, "never committed").await.unwrap();
    drop(transaction);
    assert_eq!(load(&store).await, before);

    let other = place.open().await.unwrap();
    press(&other).await;
    assert_eq!(load(&store).await.current_press().unwrap().0, 1);
    press(&store).await;
    assert_eq!(load(&other).await, load(&store).await);
    assert_eq!(store.audit().await.unwrap().damage, []);
}

#[tokio::test]
async fn the_audit_names_any_tampering_with_a_part_also_after_further_steps() {
    for (tampering, is_readable) in [
        ("UPDATE operation_parts SET body = REPLACE(body, '110', '111') WHERE list = 'work'", true),
        // The next press writes over this one.
        (
            "UPDATE operation_parts SET body = REPLACE(body, '110', '111') WHERE list = 'presses' AND place = 2",
            true,
        ),
        (
            "UPDATE operation_parts SET body = REPLACE(body, 'gateway', 'user') WHERE list = 'steps' AND place = 0",
            true,
        ),
        ("DELETE FROM operation_parts WHERE list = 'screenshots' AND place = 5", true),
        (
            "INSERT INTO operation_parts SELECT operation_id, list, 11, body FROM operation_parts WHERE list = 'steps' AND place = 0",
            true,
        ),
        ("DELETE FROM operation_parts WHERE list = 'steps' AND place = 3", false),
        ("DELETE FROM operation_parts", false),
    ] {
        for is_cached in [true, false] {
            let (place, mut store) = store().await;
            run_of(&store, 100, 2).await;
            sqlx::query(tampering).execute(&store.0).await.unwrap();
            let is_named = async |store: &Store| {
                let damage = store.audit().await.unwrap().damage;
                !damage.is_empty() && damage.iter().all(|damage| damage.operation_id == "op")
            };
            assert!(is_named(&store).await, "{tampering}");
            if is_cached {
                press(&store).await;
            } else {
                store = place.open().await.unwrap();
                assert_eq!(store.operation("op").await.is_ok(), is_readable, "{tampering}");
                if is_readable {
                    assert_eq!(load(&store).await.check_seal().is_err(), tampering.contains("111"));
                    step(&store, |_| ()).await;
                }
                assert_eq!(store.begin().await.unwrap().intact_operation("op").await.unwrap(), None);
            }
            assert!(is_named(&store).await, "{tampering}, cached: {is_cached}");
        }
    }
}

#[tokio::test]
async fn a_run_that_is_stored_whole_goes_into_parts_once_it_is_long() {
    let (_place, store) = store().await;
    run_of(&store, 12, 0).await;
    let parts = async || {
        sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM operation_parts")
            .fetch_one(&store.0)
            .await
            .unwrap()
    };
    assert_eq!(parts().await, 0);
    for _ in 0..12 {
        press(&store).await;
    }
    assert_eq!((load(&store).await.state, parts().await), (State::Confirmed, 1 + 12 + 61 + 36));
    let priced = Search { listing: "100".parse().ok(), ..Search::default() };
    assert_eq!(store.search(&priced, chrono_tz::UTC, 9).await.unwrap(), [load(&store).await]);
    assert_eq!(store.audit().await.unwrap().damage, []);
}
