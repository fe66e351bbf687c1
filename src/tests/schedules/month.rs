//! Sixty stays over thirty days and a change of the clocks, judged by the site's own record.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use super::*;
use crate::domain::Reservation;

const STAYS: u64 = 60;
const HOURS: [u32; 7] = [9, 10, 12, 14, 15, 16, 19];
/// Each schedule's name is the first word of its text.
const SCHEDULES: [&str; 3] = ["thanks", "arrival", "leaving"];

async fn make_schedules(world: &World, account: &str) {
    let thanks = json!({ "name": "thanks", "text": "thanks {first_name}", "anchor": "booked" });
    let leaving = json!({ "name": "leaving", "text": "leaving on {check_out}", "anchor": "check_out", "time": "10:00" });
    for schedule in
        [by_itself(thanks), with(arrival(), "text", "arrival on {check_in}: {door_code}"), by_itself(leaving)]
    {
        world.schedule(account, schedule).await;
    }
}

/// The first moment at which the message may go.
fn earliest(schedule: &str, stay: &Reservation) -> DateTime<Utc> {
    match schedule {
        "arrival" => local(stay.check_in - Days::new(1), 15),
        "leaving" => local(stay.check_out, 10),
        _ => local(stay.booked_on.unwrap(), 0),
    }
}

/// The stays and schedules that the events since the start or the restore have called a person to.
async fn raised(world: &World) -> BTreeSet<(String, String)> {
    let mut told = world.events("schedule.problem").await;
    for ended in
        world.events("operation.ended").await.iter().filter(|ended| ended["human_action_needed"] == true)
    {
        told.push(world.now(&json!({ "id": ended["operation_id"] })).await);
    }
    told.iter()
        .filter_map(|it| Some((it["reservation_id"].as_str()?.into(), it["schedule"].as_str()?.into())))
        .collect()
}

#[tokio::test]
async fn each_stay_gets_each_message_once_or_has_it_raised_none_early_and_none_once_canceled() {
    let (mut world, mut chance) = (World::in_march().await, fastrand::Rng::with_seed(19));
    world.add_cohost().await;
    make_schedules(&world, "home").await;
    make_schedules(&world, "cohost").await;
    // Each stay as it stood from each moment on.
    let mut history = BTreeMap::<String, Vec<(DateTime<Utc>, Reservation)>>::new();
    let (mut booked, mut backup, mut kills, mut hidden) = (0, None, 0, None);
    for (day, hour) in (0..=30).flat_map(|day| HOURS.map(|hour| (day, hour))) {
        let is_off = (day, hour) > (7, 12) && (day, hour) < (8, 14);
        let at = local(date(day), hour);

        // The site changes shortly before the gateway's next look, which may be the one before a press.
        world.set_clock(at - TimeDelta::minutes(5));
        if day < 20 && [10, 14, 19].contains(&hour) {
            booked += 1;
            let first = day + chance.u64(0..6);
            world.site.book(
                &booked.to_string(),
                [COTTAGE, STUDIO][chance.usize(..2)],
                date(first),
                date(first + chance.u64(1..4)),
            );
        }
        let mut ahead = world.site.record().stays;
        ahead.retain(|_, stay| stay.goes_ahead() && stay.check_in > date(day) && stay.check_out < date(28));
        if let Some(stay) = chance.choice(ahead.values()) {
            let thread = stay.thread_id.as_ref().unwrap().as_str();
            match chance.u8(..24) {
                0 | 1 => world.cancel(thread),
                2 | 3 => world.move_by(thread, 2),
                4 => world.move_by(thread, -1),
                5..9 => drop(world.site.guest_writes(thread, "A question")),
                _ if (day, hour) == (12, 10) => hidden = Some(world.site.hide(thread)),
                _ => {}
            }
        }
        if let Some(stay) = hidden.take_if(|_| day == 15) {
            world.site.show(stay);
        }
        for (code, stay) in world.site.record().stays {
            history.entry(code).or_default().push((at - TimeDelta::minutes(5), stay));
        }
        if is_off {
            world.kill();
            continue;
        }

        // Every few days it is killed in a press: before the commit, or once the site has the message.
        let step =
            (day >= 3 * (kills + 1) && hour == 15).then_some([Step::Entry, Step::Sent][kills as usize % 2]);
        world.site.hang_at(step);
        world.set_clock(at);
        if step.is_some() && world.has_work_due().await {
            eventually("a press hangs, or none is left", async || {
                world.site.is_hanging() || !world.has_work_due().await
            })
            .await;
            kills += u64::from(world.site.is_hanging());
            world.kill();
        }
        world.site.hang_at(None);
        if !world.is_serving() {
            world.serve("").await;
        }
        world.settle().await;
        // The host approves twice a day, and forgets on one.
        for account in ["home", "cohost"].into_iter().filter(|_| [12, 19].contains(&hour) && day != 10) {
            world.approve_all(account).await;
        }
        match (day, hour) {
            (15, 12) => backup = Some(world.back_up().await),
            (18, 14) => {
                world.restore(backup.as_ref().unwrap()).await;
                make_schedules(&world, "home").await;
            }
            _ => {}
        }
    }

    let (record, raised) = (world.site.record(), raised(&world).await);
    let waiting = [world.upcoming("home").await, world.upcoming("cohost").await].concat();
    let (mut once, mut told, mut dropped) = (0, 0, 0);
    for (code, stay) in &record.stays {
        let messages = &record.threads[stay.thread_id.as_ref().unwrap().as_str()].messages;
        for schedule in SCHEDULES {
            let copies = Vec::from_iter(
                messages.iter().filter(|message| message.text.as_ref().unwrap().starts_with(schedule)),
            );
            match copies[..] {
                [] if stay.is_called_off() => dropped += 1,
                [] => {
                    let is_it = |message: &&Value| {
                        message["reservation_id"] == *code && message["schedule"] == schedule
                    };
                    assert!(
                        raised.contains(&(code.clone(), schedule.into())),
                        "{schedule} for {code} was lost"
                    );
                    assert!(
                        waiting.iter().filter(is_it).any(|message| message["state"] == "needs_a_person"),
                        "{schedule} {code}"
                    );
                    told += 1;
                }
                [message] => {
                    let (at, text) = (message.at.unwrap(), message.text.as_ref().unwrap());
                    let (_, then) = history[code].iter().rfind(|(since, _)| *since <= at).unwrap();
                    assert!(
                        then.goes_ahead() && at >= earliest(schedule, then),
                        "{text} at {at} for {then:?}"
                    );
                    let door = if then.listing_id == COTTAGE.parse().ok() { "4821" } else { "7305" };
                    let right = format!("arrival on {}: {door}", then.check_in.format("%-d %B %Y"));
                    assert!(schedule != "arrival" || *text == right, "{text} for {then:?}");
                    assert!(
                        schedule != "leaving" || at - earliest(schedule, then) <= TimeDelta::hours(1),
                        "{text} at {at}"
                    );
                    once += 1;
                }
                _ => panic!("{code} got {schedule} {} times", copies.len()),
            }
        }
    }
    let moved =
        history.values().filter(|stays| stays[0].1.check_in != stays[stays.len() - 1].1.check_in).count();
    println!(
        "{once} sent once, {told} raised, {dropped} dropped; {moved} stays moved, {kills} kills in a press"
    );
    assert_eq!((booked, once + told + dropped, world.site.writes().len()), (STAYS, 3 * STAYS, once as usize));
    assert!(once >= 130 && told > 0 && dropped > 0 && moved > 5 && kills >= 3);
    assert_ne!(local(date(0), 15).time(), local(date(30), 15).time());
    assert_eq!(world.damage().await, "");
}
