//! Timed replies and schedules, on a clock that the test moves.

mod month;
mod once;
mod rules;
mod send_at;

use chrono::{DateTime, Datelike, Days, NaiveDate, Utc};
use chrono_tz::{Europe::Lisbon, Tz};

use super::harness::*;
use crate::{domain::ReservationStatus, runtime::clock};

const ZONE: Tz = Lisbon;
const ARRIVAL: &str = "Hello {first_name}, the code is {door_code} from {check_in}.";

/// Counted from 14 March of next year, so that the clocks go forward between days 11 and 17.
fn date(day: u64) -> NaiveDate {
    NaiveDate::from_ymd_opt(super::harness::day(0).year() + 1, 3, 14).unwrap() + Days::new(day)
}

fn local(day: NaiveDate, hour: u32) -> DateTime<Utc> {
    day.and_hms_opt(hour, 0, 0).unwrap().and_local_timezone(ZONE).unwrap().to_utc()
}

/// The day before check-in, at 15:00.
fn arrival() -> Value {
    json!({ "name": "arrival", "text": ARRIVAL, "anchor": "check_in", "days": -1, "time": "15:00" })
}

fn by_itself(mut schedule: Value) -> Value {
    schedule["sends_itself"] = true.into();
    approving(schedule)
}

fn of(thread: &str) -> Value {
    json!({ "schedule": "arrival", "reservation_id": code(thread) })
}

fn with(mut body: Value, name: &str, value: impl Into<Value>) -> Value {
    body[name] = value.into();
    body
}

impl World {
    /// At 08:00 on day 0, with `home` in Lisbon and a door code for each listing.
    async fn in_march() -> Self {
        let world = Self::new().await;
        world.set_clock(local(date(0), 8));
        world.tamper("UPDATE accounts SET timezone = 'Europe/Lisbon'").await;
        world.give_door_codes("home").await;
        world
    }

    async fn add_cohost(&self) {
        self.add_account("cohost").await;
        self.tamper("UPDATE accounts SET timezone = 'Europe/Lisbon'").await;
        self.give_door_codes("cohost").await;
    }

    async fn give_door_codes(&self, account: &str) {
        for (listing, door) in [(COTTAGE, "4821"), (STUDIO, "7305")] {
            self.post(&format!("/listings/{listing}/facts?account={account}"), json!({ "Door code": door }))
                .await
                .is("ok");
        }
    }

    async fn schedule(&self, account: &str, schedule: Value) -> Value {
        let made = self.post(&format!("/schedules?account={account}"), schedule).await.is("ok");
        self.settle().await;
        made
    }

    /// Each account has its round, and all that is due ends.
    async fn settle(&self) {
        for _ in 0..2 {
            for account in self.gateway().accounts.all().await.unwrap() {
                self.gateway().scheduler.round(&account).await.unwrap();
            }
            if !self.has_work_due().await {
                return;
            }
            eventually("all that is due has ended", async || !self.has_work_due().await).await;
        }
    }

    async fn go_to(&self, day: u64, hour: u32) {
        self.set_clock(local(date(day), hour));
        self.settle().await;
    }

    async fn upcoming(&self, account: &str) -> Vec<Value> {
        let answer = self.get(&format!("/schedules/upcoming?account={account}&max_age=86400")).await.is("ok");
        items(&answer["messages"]).to_vec()
    }

    /// The first that `home` lists for this thread's stay.
    async fn message(&self, thread: &str) -> Value {
        self.upcoming("home")
            .await
            .into_iter()
            .find(|message| message["reservation_id"] == code(thread))
            .unwrap_or_default()
    }

    /// As its state, and then the code of its problem if it has one.
    async fn standing(&self, thread: &str) -> String {
        let message = self.message(thread).await;
        Vec::from_iter([&message["state"], &message["problem"]["code"]].into_iter().filter_map(Value::as_str))
            .join(" ")
    }

    /// Approves the account's drafts together, and returns how many those were.
    async fn approve_all(&self, account: &str) -> usize {
        let drafts =
            self.upcoming(account).await.into_iter().filter(|message| message["content_sha256"].is_string());
        let shown = serde_json::Map::from_iter(
            drafts.map(|draft| (text(&draft["operation_id"]).into(), draft["content_sha256"].clone())),
        );
        if !shown.is_empty() {
            let body = json!({ "slugs": Vec::from_iter(shown.keys()), "content_sha256": shown });
            let answer = self.post("/approvals/accept", approving(body)).await.body;
            assert!(each(&answer["results"], "error").iter().all(Value::is_null), "{answer:#}");
        }
        shown.len()
    }

    /// What the host's side has written in the thread.
    fn sent(&self, thread: &str) -> Vec<String> {
        let messages = self.site.record().threads.remove(thread).unwrap().messages.into_iter();
        messages
            .filter(|message| message.direction == crate::domain::Direction::Outbound)
            .filter_map(|message| message.text)
            .collect()
    }

    fn cancel(&self, thread: &str) {
        self.site.alter(thread, |stay| stay.status = Some(ReservationStatus::Canceled));
    }

    fn move_by(&self, thread: &str, days: i64) {
        let days = chrono::TimeDelta::days(days);
        self.site.alter(thread, |stay| {
            (stay.check_in, stay.check_out) = (stay.check_in + days, stay.check_out + days)
        });
    }
}
