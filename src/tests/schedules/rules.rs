//! What a schedule makes, when, and on whose word.

use super::*;
use crate::domain::{Caller, Code, Direction, KnownThread, Scope, Trip};

#[tokio::test]
async fn drafts_are_offered_together_a_day_ahead_and_go_at_their_time_whatever_the_guest_writes() {
    let world = World::in_march().await;
    world.site.book("1", COTTAGE, date(3), date(5));
    world.site.book("2", STUDIO, date(3), date(5));
    world.site.book("3", STUDIO, date(0), date(3));
    world.post_as(&world.agent, "/schedules", arrival()).await.refused(403, "forbidden", "approve");
    world.schedule("home", arrival()).await;
    assert_eq!([world.standing("1").await, world.standing("3").await], ["planned", ""]);

    world.go_to(1, 9).await;
    assert_eq!(world.events("schedule.offered").await.len(), 1);
    world.site.guest_writes("1", "Is there a cot?");
    let answer = world.draft("1", "There is").await.is("drafted");
    assert_eq!(world.approve_all("home").await, 2);
    world.go_to(2, 14).await;
    assert_eq!(world.site.writes(), [""; 0]);
    world.go_to(2, 15).await;
    let first = date(3).format("%-d %B %Y");
    assert_eq!(world.sent("1"), [format!("Hello Guest1, the code is 4821 from {first}.")]);
    assert_eq!(world.sent("2"), [format!("Hello Guest2, the code is 7305 from {first}.")]);
    assert_eq!(world.now(&answer).await["answered_since"], json!([]));
    assert!(!json!(world.events("").await).to_string().contains("4821"));
    assert_eq!(world.damage().await, "");
}

#[tokio::test]
async fn a_guest_stays_waiting_behind_a_scheduled_message() {
    let world = World::in_march().await;
    world.schedule("home", by_itself(arrival())).await;
    world.site.book("1", COTTAGE, date(0), date(2));
    world.go_to(0, 10).await;
    let sent = world.gateway().ledger.load(text(&world.message("1").await["operation_id"])).await.unwrap();
    let thread = world.site.record().threads.remove("1").unwrap();
    let (asked, last) = (thread.messages[0].at, &thread.messages[1]);

    // The inbox is first read when the scheduled message is already its row's last.
    let mut known = KnownThread::new("1".parse().unwrap());
    let mut row = known.row.clone();
    (row.last, row.at, row.snippet) = (Some(Direction::Outbound), last.at, last.text.clone());
    known.see_row(&row, clock::now());
    known.see_scheduled(&sent);
    known.see_row(&row, clock::now());
    assert_eq!(known.row.waiting_since, asked);
    known.see_thread(&thread, &[sent.message_id().unwrap().clone()], false, clock::now());
    assert_eq!(known.row.waiting_since, asked);
    known.see_reply("Yes", clock::now());
    assert!(!known.row.awaits_reply());
}

#[tokio::test]
async fn the_stay_is_read_again_before_the_press() {
    let world = World::in_march().await;
    for thread in ["1", "2", "3", "4", "5"] {
        world.site.book(thread, COTTAGE, date(2), date(4));
    }
    world.schedule("home", arrival()).await;
    world.go_to(0, 9).await;
    assert_eq!(world.approve_all("home").await, 5);
    world.set_clock(local(date(1), 15) - chrono::TimeDelta::minutes(2));
    world.settle().await;

    // No round reads the stays between these changes and the presses.
    world.cancel("1");
    world.move_by("2", 3);
    world.site.hide("3");
    world.site.set_panel("4", Trip { status: Some(ReservationStatus::Canceled), ..Trip::default() });
    world.go_to(1, 15).await;
    for (thread, standing) in [
        ("1", "dropped"),
        ("2", "planned"),
        ("3", "needs_a_person stay_unsure"),
        ("4", "needs_a_person stay_unsure"),
        ("5", "sent"),
    ] {
        assert_eq!(world.standing(thread).await, standing, "{thread}");
    }
    assert_eq!(world.site.writes(), [SEND]);
    assert_eq!(items(&world.get("/approvals/pending").await.is("ok")["needs_a_person"]).len(), 2);
    world.go_to(3, 9).await;
    assert_eq!(world.approve_all("home").await, 1);
    world.go_to(4, 15).await;
    assert!(world.sent("2")[0].contains(&date(5).format("%-d %B").to_string()));
}

#[tokio::test]
async fn what_cannot_go_is_raised_once_and_goes_when_it_is_put_right() {
    let mut world = World::in_march().await;
    world.post(&format!("/listings/{STUDIO}/facts"), json!({ "door_code": null })).await.is("ok");
    for (thread, listing, day) in [("1", STUDIO, 2), ("2", COTTAGE, 2), ("3", COTTAGE, 2), ("4", COTTAGE, 6)]
    {
        world.site.book(thread, listing, date(day), date(day + 2));
    }
    world.schedule("home", arrival()).await;
    let hidden = world.site.hide("2");
    world.go_to(0, 9).await;
    world.go_to(0, 10).await;
    assert_eq!(
        [world.standing("1").await, world.standing("2").await],
        ["needs_a_person missing_fact", "needs_a_person stay_unsure"]
    );
    assert_eq!(each(&json!(world.events("schedule.problem").await), "code").len(), 2);

    world.site.show(hidden);
    world.post(&format!("/listings/{STUDIO}/facts"), json!({ "door_code": 9 })).await.is("ok");
    world.go_to(0, 11).await;
    world.post("/schedules/upcoming/skip", of("3")).await.is("ok");
    assert_eq!(world.approve_all("home").await, 2);
    // An approval covers one text.
    world.post(&format!("/listings/{COTTAGE}/facts"), json!({ "door_code": "1111" })).await.is("ok");
    world.go_to(1, 15).await;
    assert_eq!([world.standing("1").await, world.standing("2").await], ["sent", "drafted"]);

    world.kill();
    world.set_clock(local(date(5), 17));
    world.serve("").await;
    world.settle().await;
    assert_eq!(
        [world.standing("2").await, world.standing("4").await],
        ["needs_a_person late", "needs_a_person late"]
    );
    assert_eq!(world.site.writes(), [SEND]);
    world.post("/schedules/upcoming/send", approving(with(of("4"), "text", "Another"))).await.refused(
        409,
        "content_differs",
        "changed",
    );
    world.post("/schedules/upcoming/send", approving(of("4"))).await.is("confirmed");
    assert!(world.sent("4")[0].contains("1111"));
}

#[tokio::test]
async fn a_schedule_sends_by_itself_only_the_text_that_was_approved() {
    let world = World::in_march().await;
    world.post("/schedules", with(arrival(), "sends_itself", true)).await.refused(
        422,
        "invalid_request",
        "approval",
    );
    let made = world.schedule("home", by_itself(arrival())).await;
    world.site.book("1", COTTAGE, date(0), date(2));
    world.site.book("2", COTTAGE, date(2), date(4));
    world.go_to(0, 20).await;
    let at_once = world
        .get(&format!("/operations/{}", text(&world.message("1").await["operation_id"])))
        .await
        .is("confirmed");
    assert_eq!(at_once["approved_by"], "owner");
    assert!(text(&at_once["steps"][1]["detail"]).contains(text(&made["template_sha256"])));
    assert_eq!(world.standing("2").await, "approved");

    let (caller, name) = (&Caller::local(), &"arrival".parse().unwrap());
    for template in ["Something else", ARRIVAL] {
        let (account, template) = ("home".parse().unwrap(), template.parse().unwrap());
        world.gateway().templates.set(caller, Some(&account), name, Some(&template)).await.unwrap();
    }
    world.go_to(1, 15).await;
    assert_eq!((world.standing("2").await, world.site.writes().len()), ("drafted".into(), 1));
}

#[tokio::test]
async fn an_agent_cannot_drop_a_message_unseen_and_facts_belong_to_their_account() {
    let world = World::in_march().await;
    world.site.book("1", COTTAGE, date(2), date(4));
    let made =
        json!({ "name": "arrival", "template": ARRIVAL, "anchor": "check_in", "days": -1, "time": "3 pm" });
    assert_eq!(world.tool("set_schedule", made).await["timing"], "1 day before check-in, at 15:00");
    world.tool("set_facts", json!({ "listing_id": COTTAGE, "facts": { "door_code": "2468" } })).await;
    world.go_to(0, 9).await;
    let listed = world.tool("upcoming_messages", json!({})).await["messages"][0].clone();
    assert!(text(&listed["text"]["untrusted"]).contains("2468"), "{listed}");
    let canceled = world
        .post_as(&world.agent, &format!("/operations/{}/cancel", text(&listed["operation_id"])), json!({}))
        .await;
    assert_eq!(canceled.is("aborted")["human_action_needed"], true);
    let edit = with(with(of("1"), "action", "edit"), "text", "Ring, {first_name}");
    assert_eq!(world.tool("change_upcoming", edit).await["message"]["state"], "drafted");
    assert_eq!(world.message("1").await["text"], "Ring, Guest1");

    world.add_account("other").await;
    let (limited, blind) = (
        world.token("limited", "read,approve", Some("other")).await,
        world.token("blind", "propose", Some("home")).await,
    );
    let path = format!("/listings/{COTTAGE}/facts");
    assert_eq!(world.get_as(&limited, &path).await.is("ok")["facts"], json!({}));
    world.get_as(&limited, &format!("{path}?account=home")).await.refused(404, "not_found", "home");
    for path in [&path[..], "/schedules", "/schedules/upcoming"] {
        world.get_as(&blind, path).await.refused(403, "forbidden", "read");
    }
    let draft = json!({ "id": world.message("1").await["operation_id"] });
    world.get_as(&blind, &format!("/operations/{}", id(&draft))).await.refused(404, "not_found", "no such");
    world.post_as(&blind, &format!("/operations/{}/cancel", id(&draft)), json!({})).await.refused(
        404,
        "not_found",
        "no such",
    );
    for path in ["/operations", "/operations?q=Guest1", "/approvals/pending"] {
        let read =
            async |token: &str| body(world.request(reqwest::Method::GET, path).bearer_auth(token)).await;
        assert!(read(&world.agent).await.contains("Guest1"), "{path}");
        let shown = read(&blind).await;
        assert!(!shown.contains("Ring") && !shown.contains("the code is"), "{path}: {shown}");
    }
    let (caller, account) =
        (Caller::new("blind".parse().unwrap(), vec![Scope::Propose], None), "home".parse().unwrap());
    let account = world.gateway().accounts.get(&account).await.unwrap();
    for template in ["arrival", "{door_code}"] {
        let filled = world.gateway().templates.fill(&caller, &account, &"1".parse().unwrap(), template).await;
        assert_eq!(filled.unwrap_err().problem.code, Code::Forbidden);
    }
    for (caller, sees) in [(&Caller::local(), true), (&caller, false)] {
        let rows = world
            .gateway()
            .history
            .export(caller, Default::default(), "jsonl".parse().unwrap())
            .await
            .unwrap();
        let rows: Vec<u8> = futures_util::TryStreamExt::try_concat(rows).await.unwrap();
        assert_eq!(String::from_utf8(rows).unwrap().contains("2468"), sees);
    }
    let picture = world.gateway().screenshots.load(&caller, &"0".repeat(64)).await;
    assert_eq!(picture.unwrap_err().problem.code, Code::Forbidden);
    world.gateway().admin.remove(&"home".parse().unwrap()).await.unwrap();
    world.add_account("home").await;
    assert_eq!(world.get(&format!("{path}?account=home")).await.is("ok")["facts"], json!({}));
    assert_eq!(world.get("/schedules?account=home").await.is("ok")["schedules"], json!([]));
}

#[tokio::test]
async fn an_edit_is_raised_once_the_facts_or_the_stay_that_it_was_written_for_change() {
    let world = World::in_march().await;
    for (thread, listing) in [("1", COTTAGE), ("2", STUDIO), ("3", STUDIO)] {
        world.site.book(thread, listing, date(2), date(4));
    }
    world.schedule("home", arrival()).await;
    world.go_to(0, 9).await;
    for thread in ["1", "2", "3"] {
        let draft = json!({ "id": world.message(thread).await["operation_id"] });
        world.decide(&draft, "edit", json!({ "text": "Use 4821, for two nights" })).await.is("drafted");
    }
    assert_eq!(world.approve_all("home").await, 3);
    world.post(&format!("/listings/{COTTAGE}/facts"), json!({ "door_code": "1111" })).await.is("ok");
    world.site.alter("2", |stay| stay.check_out = date(5));
    world.go_to(1, 14).await;
    world.go_to(1, 15).await;
    assert_eq!([world.standing("1").await, world.standing("2").await], ["needs_a_person content_differs"; 2]);
    assert_eq!(world.events("schedule.problem").await.len(), 2);
    assert_eq!(["1", "2", "3"].map(|thread| world.sent(thread).len()), [0, 0, 1]);

    world.post("/schedules/upcoming/edit", with(of("1"), "text", "Use {door_code}")).await.is("ok");
    assert_eq!(world.approve_all("home").await, 1);
    world.settle().await;
    assert_eq!(world.sent("1"), ["Use 1111"]);
}

#[tokio::test]
async fn a_stay_without_a_booking_day_is_new_only_if_it_lies_ahead_at_a_listing_that_was_read_before() {
    let world = World::in_march().await;
    world.site.book("1", COTTAGE, date(20), date(22));
    world.site.alter("1", |stay| stay.booked_on = None);
    world
        .schedule("home", by_itself(json!({ "name": "thanks", "text": "Thank you", "anchor": "booked" })))
        .await;
    world.go_to(3, 9).await;
    for (thread, listing, day) in [("2", COTTAGE, 0), ("3", "900000777", 5), ("4", COTTAGE, 5)] {
        world.site.book(thread, listing, date(day), date(day + 2));
        world.site.alter(thread, |stay| stay.booked_on = None);
    }
    world.go_to(3, 10).await;
    assert_eq!(["1", "2", "3", "4"].map(|thread| world.sent(thread).len()), [0, 0, 0, 1]);
}

#[tokio::test]
async fn nothing_goes_to_a_thread_that_shows_the_stay_at_another_listing() {
    let world = World::in_march().await;
    world.site.book("1", COTTAGE, date(2), date(4));
    world.site.alter("1", |stay| stay.listing_id = STUDIO.parse().ok());
    world.schedule("home", by_itself(arrival())).await;
    world.go_to(0, 9).await;
    world.go_to(1, 15).await;
    assert_eq!((world.standing("1").await, world.sent("1").len()), ("needs_a_person stay_unsure".into(), 0));
}

#[tokio::test]
async fn a_schedule_asks_again_once_its_approvers_token_is_revoked() {
    let world = World::in_march().await;
    world.site.book("1", COTTAGE, date(2), date(4));
    let helper = world.token("helper", "read,approve", None).await;
    world.post_as(&helper, "/schedules", by_itself(arrival())).await.is("ok");
    world.gateway().access.revoke_token(&"agent".parse().unwrap()).await.unwrap();
    world.go_to(0, 9).await;
    assert_eq!(world.standing("1").await, "approved");
    world.gateway().access.revoke_token(&"helper".parse().unwrap()).await.unwrap();
    assert_eq!(world.get("/schedules").await.is("ok")["schedules"][0]["sends_itself"], Value::Null);
    world.go_to(1, 15).await;
    assert_eq!((world.standing("1").await, world.sent("1").len()), ("drafted".into(), 0));
}
