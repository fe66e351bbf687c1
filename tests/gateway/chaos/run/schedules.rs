//! A host who makes a schedule for the next whole minute, and a guest who cancels just before it.

use std::time::{Duration, Instant};

use chrono::{DateTime, Days, DurationRound, NaiveDate, TimeDelta, Utc};
use serde_json::{Value, json};

use super::{
    client::decide,
    plan::{Manner, Planned},
};
use crate::{
    chaos::{
        intent::Intent,
        judge::Asked,
        rig::{Rig, STUCK},
    },
    harness::*,
};

/// No sample stay on the two listings has these nights, or begins on the day after one.
const CHECK_INS: [u64; 4] = [11, 13, 15, 30];
/// Time to read the reservations, and to draft.
const AHEAD: TimeDelta = TimeDelta::seconds(12);
const LAST_MOMENT: TimeDelta = TimeDelta::seconds(3);
/// How long the host waits for an overdue draft before each look at Upcoming.
const WONDERS_AFTER: TimeDelta = TimeDelta::seconds(45);

/// Each has a day of its own, so that a schedule for one stay has nothing due for the others.
#[derive(Debug, Clone)]
pub struct Stay {
    pub code: String,
    pub thread: String,
    pub check_in: NaiveDate,
}

impl Stay {
    pub async fn book_some(site: &Site) -> Vec<Self> {
        let mut stays = Vec::new();
        for days in CHECK_INS {
            stays.push(Self::book(site, COTTAGE, day(days)).await);
        }
        stays
    }

    async fn book(site: &Site, listing: &str, check_in: NaiveDate) -> Self {
        let nights =
            json!({ "listing_id": listing, "check_in": check_in, "check_out": check_in + Days::new(1) });
        let booked = site.control("booking", nights).await;
        Self { code: text(&booked["code"]).into(), thread: text(&booked["thread_id"]).into(), check_in }
    }

    /// What the schedule of write `number` says to it.
    pub fn message(&self, number: usize) -> Intent {
        Intent::reply(&self.thread, template(number).replace("{reservation_id}", &self.code))
    }
}

fn template(number: usize) -> String {
    format!("Schedule {number}. Your booking is {{reservation_id}}.")
}

/// Returns what the schedule owed to the planned stay, and then what it must not send to the canceled one.
pub async fn follow(rig: &Rig, planned: &Planned, since: i64) -> Vec<Asked> {
    let (stay, name) = (planned.stay.as_ref().unwrap(), format!("schedule-{}", planned.number));
    let canceled = Stay::book(&rig.world.site, STUDIO, stay.check_in).await;
    let due = (Utc::now() + AHEAD).duration_round_up(TimeDelta::minutes(1)).unwrap();
    let mut schedule = json!({
        "name": name,
        "text": template(planned.number),
        "anchor": "check_in",
        "days": (due.date_naive() - stay.check_in).num_days(),
        "time": due.format("%R").to_string(),
        "listing_ids": [COTTAGE, STUDIO],
    });
    if planned.manner.approves() && planned.manner != Manner::DraftFirst {
        (schedule["sends_itself"], schedule["approval"]) = (true.into(), "APPROVED".into());
    }
    // A co-host may have made the same schedule.
    let hosts = 0..if planned.manner == Manner::Repeated { 2 } else { 1 };
    let accounts = Vec::from_iter(hosts.map(|n| rig.accounts[(planned.account + n) % rig.accounts.len()]));
    let on_each = async |path: &str, body: &Value| {
        let mut answers = Vec::new();
        for account in &accounts {
            answers.push(rig.ask(&rig.world.owner, &format!("{path}?account={account}"), Some(body)).await);
        }
        answers
    };
    let (owed, unowed) = (planned.intent.at(due), canceled.message(planned.number).at(due));

    let send = async {
        let made = on_each("/schedules", &schedule).await;
        let made_at = made[0]["changed_at"].as_str().unwrap_or_else(|| panic!("no schedule: {}", made[0]));
        // A schedule that a freeze has kept back until after its time owes nothing.
        let is_in_time = made_at.parse::<DateTime<Utc>>().unwrap() <= due;
        let is_forgotten = is_in_time && !is_seen_to(rig, planned, since, due).await;
        rig.settled(&owed, since).await;
        is_forgotten
    };
    let cancel = async {
        let mut row = since;
        let drafted = async { while !is_drafted(rig, planned.manner, &unowed, &mut row).await {} };
        tokio::time::timeout((due - LAST_MOMENT - Utc::now()).to_std().unwrap_or_default(), drafted)
            .await
            .ok();
        rig.world.site.control("cancellation", json!({ "code": canceled.code })).await;
        // Only a guest who canceled before the message's time is promised none.
        Utc::now() >= due && planned.manner.approves()
    };
    let (is_forgotten, may_go) = tokio::join!(send, cancel);
    on_each("/schedules/remove", &json!({ "name": name })).await;
    rig.resolve(&unowed, &rig.settled(&unowed, since).await).await;
    vec![
        Asked { is_forgotten, ..Asked::new(owed, planned.manner.approves(), &[]) },
        Asked::new(unowed, may_go, &[]),
    ]
}

/// Waits until the scheduler has drafted the message, or has said that it needs a person.
async fn is_seen_to(rig: &Rig, planned: &Planned, mut row: i64, due: DateTime<Utc>) -> bool {
    let (deadline, mut next_look) = (Instant::now() + STUCK, due + WONDERS_AFTER);
    let upcoming = format!("/schedules/upcoming?account={}&max_age=3600", rig.accounts[planned.account]);
    while Instant::now() < deadline {
        if is_drafted(rig, planned.manner, &planned.intent, &mut row).await {
            return true;
        }
        if Utc::now() > next_look {
            let listed = rig.ask(&rig.world.owner, &upcoming, None).await;
            let is_raised = |message: &Value| {
                message["schedule"] == format!("schedule-{}", planned.number)
                    && message["reservation_id"].as_str() == planned.stay.as_ref().map(|stay| &*stay.code)
                    && message["state"] == "needs_a_person"
            };
            if listed["messages"].as_array().into_iter().flatten().any(is_raised) {
                return true;
            }
            next_look = Utc::now() + WONDERS_AFTER;
        }
    }
    false
}

/// Looks after a pause, and gives the host's word on a draft that waits for one.
async fn is_drafted(rig: &Rig, manner: Manner, message: &Intent, row: &mut i64) -> bool {
    tokio::time::sleep(Duration::from_millis(250)).await;
    let made = rig.new_operations(message, row).await;
    for draft in made.iter().filter(|operation| operation["state"] == "drafted") {
        decide(rig, manner, draft).await;
    }
    !made.is_empty()
}
