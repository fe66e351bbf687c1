//! Calendar operations for the domain's tests.

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::domain::{samples::date, *};

pub const NOW: DateTime<Utc> = DateTime::UNIX_EPOCH;

/// A change of listing 7, between two days of February 2030.
pub fn change(first: u8, last: u8, mut fields: Value) -> Change {
    fields["listing_id"] = json!("7");
    fields["first_night"] = json!(day(first));
    fields["last_night"] = json!(day(last));
    serde_json::from_value(fields).unwrap()
}

pub fn day(of_february: u8) -> chrono::NaiveDate {
    date(&format!("2030-02-{of_february:02}"))
}

/// Its nights, all open at 100.
pub fn february() -> NightMap {
    (1..=28).map(|n| samples::night(&day(n).to_string())).collect()
}

pub fn drafted(changes: Vec<Change>, live: &NightMap) -> Operation {
    let account = Account {
        name: "home".parse().unwrap(),
        site: AIRBNB.parse().unwrap(),
        timezone: chrono_tz::UTC,
        health: AccountState::Ready,
        health_since: NOW,
        paused: false,
        person: None,
        node: None,
    };
    let (work, presses) = CalendarWork::plan(changes, live, &Rows::new()).unwrap();
    let mut operation =
        Operation::draft("op".into(), &account, "agent", Work::Calendar(work.into()), presses, NOW);
    operation.seal();
    operation
}

pub fn work(operation: &Operation) -> &CalendarWork {
    operation.calendar().unwrap()
}

/// Makes the next press, of which `site` stores only the first `stored` nights, and judges it.
pub fn press(operation: &mut Operation, site: &mut NightMap, stored: usize) {
    let (index, press) = operation.current_press().unwrap();
    let edit = press.edit.clone().unwrap();
    let before: NightMap = site.within(&edit.listing_id, edit.nights).cloned().collect();
    operation.attempt(index, Baseline::Nights(before.clone()), NOW).unwrap();
    for date in edit.nights.dates().take(stored) {
        edit.setting.apply(site.get_mut(&edit.listing_id, date).unwrap());
    }
    operation.judge(index, edit.compare(&before, site).map(Sighting::Nights), NOW);
}
