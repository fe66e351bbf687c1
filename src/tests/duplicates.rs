//! The same thing, asked for twice.

use futures_util::future::join_all;
use reqwest::Method;

use super::harness::*;
use crate::domain::Direction;

#[tokio::test]
async fn a_reply_asked_for_ten_times_at_once_and_again_after_a_restart_arrives_once() {
    const REPLY: &str = "Olá, Chloé!\n\nÀ bientôt";
    let mut world = World::new().await;
    let answers = join_all((0..10).map(|_| world.send(THREAD, REPLY))).await;
    let answers = Value::from_iter(answers.into_iter().map(|answer| answer.is("confirmed")));
    let first = &answers[0];
    assert_eq!(each(&answers, "id"), [id(first); 10]);
    assert_eq!(items(&answers).iter().filter(|answer| answer["duplicate"] == false).count(), 1);
    assert_eq!(
        each(&first["steps"], "step"),
        ["drafted", "approved", "read", "prepared", "attempted", "pressed", "confirmed"]
    );

    world.serve("").await;
    let again = world.send(THREAD, &REPLY.replace('\n', "\r\n")).await.is("confirmed");
    assert_eq!((&again["id"], &again["duplicate"]), (&first["id"], &json!(true)));
    world.send(THREAD, &REPLY.to_uppercase()).await.refused(409, "duplicate", id(first));
    assert_eq!((world.site.copies(REPLY), world.site.writes()), (1, vec![SEND]));
    let known = world.get(&format!("{MESSAGES}/dedupe/{}", text(&first["dedupe_key"]))).await.is("ok");
    assert_eq!(json!([known["already_sent"], known["last_state"]]), json!([true, "confirmed"]));
}

#[tokio::test]
async fn two_accounts_on_one_thread_send_one_reply_and_a_copy_the_ledger_never_saw_stops_another() {
    let world = World::new().await;
    world.add_account("cohost").await;
    let send = async |account: &str, text: &str| {
        world.post(&format!("{REPLIES}?account={account}"), approving(reply(THREAD, text))).await
    };
    let (one, other) = tokio::join!(send("home", "Welcome"), send("cohost", "Welcome"));
    assert_eq!(one.is("confirmed")["id"], other.is("confirmed")["id"]);

    world.site.someone_writes(THREAD, Direction::Outbound, "Sent by hand");
    let aborted = send("home", "Sent by hand").await.stopped("aborted", "duplicate");
    assert_eq!((world.site.copies("Welcome"), world.site.writes()), (1, vec![SEND]));
    let on_purpose = world.follow_up(&aborted, "retry", approved()).await.is("confirmed");
    assert_eq!((&on_purpose["copies"], world.site.copies("Sent by hand")), (&json!(1), 2));
}

#[tokio::test]
async fn a_callers_key_is_kept_on_a_repeat_and_an_approver_can_send_the_other_text() {
    let world = World::new().await;
    let keyed = async |text: &str| {
        let body = json!({ "thread_id": THREAD, "text": text, "dedupe_key": "welcome" });
        world.post(REPLIES, approving(body)).await
    };
    let first = world.send(THREAD, "Welcome").await.is("confirmed");
    assert_eq!(keyed("Welcome").await.is("confirmed")["id"], first["id"]);
    keyed("Welcome, in other words").await.refused(409, "duplicate", "retry");
    world.follow_up(&first, "retry", approving(json!({ "text": "WELCOME" }))).await.is("confirmed");
    assert_eq!((world.site.copies("WELCOME"), world.site.writes().len()), (1, 2));
}

#[tokio::test]
async fn the_same_words_answer_a_new_message() {
    const YES: &str = "Yes, of course!";
    let world = World::new().await;
    let send = async |last: Option<&str>| {
        let body = json!({ "thread_id": THREAD, "text": YES, "last_message_id": last });
        world.post(REPLIES, approving(body)).await.is("confirmed")
    };
    let dog = world.site.guest_writes(THREAD, "May we bring a dog?");
    let first = send(Some(&dog)).await;
    let cat = world.site.guest_writes(THREAD, "And a cat?");
    for last in [None, Some(&*dog), Some(text(&first["message_id"]))] {
        let repeat = send(last).await;
        assert!(repeat["id"] == first["id"] && text(&repeat["warnings"][0]).contains("no second copy"));
    }
    let told = world.tool("send_reply", reply(THREAD, YES)).await;
    assert!(text(&told["next"]).contains("do not report it as new"), "{told}");
    let shown = world.page(&format!("/operations/{}?repeated=1", id(&first))).await;
    assert!(shown.contains("Not sent again") && !shown.contains(" good"), "{shown}");
    assert_eq!(world.site.copies(YES), 1);

    let second = send(Some(&cat)).await;
    assert_eq!(json!([second["duplicate"], send(Some(&cat)).await["id"]]), json!([false, second["id"]]));
    assert_eq!(world.site.copies(YES), 2);

    let horse = world.site.guest_writes(THREAD, "And a horse?");
    let accounts = world.console(Method::GET, "/accounts").await;
    let cookie = accounts.try_clone().unwrap().build().unwrap().headers()["cookie"].clone();
    let csrf = body(accounts).await.split("name=\"csrf\" value=\"").nth(1).unwrap()[..64].to_owned();
    let form = world.request(Method::POST, &format!("/console/inbox/home/{THREAD}")).header("cookie", cookie);
    body(form.body(format!("text=Yes%2C+of+course%21&last_message_id={horse}&csrf={csrf}"))).await;
    let pending = world.get("/approvals/pending").await.is("ok");
    world.accept(&pending["approvals"][0]["operation"]).await.is("confirmed");
    assert_eq!((world.site.copies(YES), world.site.writes().len()), (3, 3));
}

#[tokio::test]
async fn an_equal_calendar_proposal_is_a_duplicate_and_of_two_that_overlap_only_the_first_is_written() {
    let world = World::new().await;
    let (start, wanted) = (world.site.record(), [price(100, 101, 200)]);
    let propose = async |changes: &[Value]| world.propose(changes).await.is("drafted");
    let (stale, twin) = tokio::join!(propose(&wanted), propose(&wanted));
    assert!(stale["id"] == twin["id"] && stale["duplicate"] != twin["duplicate"]);

    world.site.set_price(100, 199, PriceType::Custom);
    let current = propose(&wanted).await;
    world.ended(&stale).await.stopped("aborted", "replaced");
    let mistyped = propose(&[price(101, 102, 21)]).await;
    let amended = json!({ "changes": [price(101, 102, 210)] });
    let overlapping = world.decide(&mistyped, "edit", amended).await.is("drafted");

    assert_eq!(world.change(&wanted).await.is("confirmed")["id"], current["id"]);
    world.accept(&mistyped).await.refused(409, "conflict", "aborted");
    world.accept(&overlapping).await.stopped("aborted", "basis_changed");
    assert_eq!(world.site.changed_nights(&start), [100, 101].map(|night| changed(night, "open 200")));
}

#[tokio::test]
async fn an_idempotency_key_replays_its_operation_and_fits_no_other_request() {
    let world = World::new().await;
    let post = |amount| {
        let request = world.request(Method::POST, CHANGES).bearer_auth(&world.agent);
        Answer::to(
            request.header("Idempotency-Key", "one").json(&json!({ "changes": [price(3, 3, amount)] })),
        )
    };
    let (first, second) = tokio::join!(post(301), post(301));
    let draft = first.is("drafted");
    assert_eq!(second.is("drafted")["id"], draft["id"]);
    post(302).await.refused(422, "invalid_request", "Idempotency-Key");
    world.follow_up(&draft, "cancel", json!({})).await.stopped("aborted", "canceled");
}
