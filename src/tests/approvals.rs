//! What an approval covers: its content, its basis, edits, declines and the waiver.

use super::harness::*;
use crate::domain::Direction;

#[tokio::test]
async fn an_edit_is_a_new_draft_and_an_approval_covers_only_the_content_that_was_shown() {
    let world = World::new().await;
    let first = world.draft(THREAD, "Check-in is at 14:00").await.is("drafted");
    let edit = async |body| world.post_as(&world.agent, &decision(&first, "edit"), body).await;
    edit(json!({ "changes": [price(3, 3, 200)] })).await.refused(422, "invalid_request", "`text`");
    let second = edit(json!({ "text": "Check-in is at 15:00" })).await.is("drafted");
    assert_eq!(second["linked_to"], first["id"]);
    world.ended(&first).await.stopped("aborted", "replaced");
    edit(json!({ "text": "Again" })).await.refused(409, "conflict", "edited");

    let accept = async |shown: &Value| {
        world.decide(&second, "accept", approving(json!({ "content_sha256": shown["content_sha256"] }))).await
    };
    accept(&first).await.refused(409, "content_differs", "shown");
    let sent = accept(&second).await.is("confirmed");
    assert!(text(&sent["steps"][1]["detail"]).contains(text(&second["content_sha256"])));
    assert_eq!((world.site.copies("Check-in is at 15:00"), world.site.writes()), (1, vec![SEND]));

    let stale = world.draft(THREAD, "Yes").await.is("drafted");
    world.site.guest_writes(THREAD, "Never mind");
    let reworded = approving(json!({ "text": "Yes, gladly" }));
    world.decide(&stale, "edit", reworded).await.stopped("aborted", "basis_changed");
}

#[tokio::test]
async fn a_waiver_sends_replies_but_no_draft_no_calendar_change_and_nothing_that_was_declined() {
    let world = World::with("[accounts.home]\nwaive_reply_approval = true").await;
    let risky = "Ring me on +1 555 010 0199";
    let draft = world.post_as(&world.agent, DRAFTS, reply(INQUIRY, risky)).await.is("drafted");
    assert!(text(&draft["warnings"][0]).contains("a phone number"), "{draft:#}");
    for draft in [draft, world.propose(&[block(100, 101)]).await.is("drafted")] {
        world.decide(&draft, "decline", json!({})).await.is("declined");
    }
    world.draft(INQUIRY, &risky.to_uppercase()).await.refused(409, "declined", "only an approver");
    world.propose(&[block(101, 101), block(100, 100)]).await.refused(409, "declined", "only an approver");
    world.post(DRAFTS, reply(INQUIRY, risky)).await.is("drafted");
    assert_eq!(world.site.writes(), [""; 0]);

    let sent = world.draft(INQUIRY, "Welcome").await.is("confirmed");
    assert_eq!(
        json!([sent["operator"], sent["approved_by"], sent["warnings"]]),
        json!(["agent", "(waived)", []])
    );
    assert!(text(&sent["steps"][1]["detail"]).contains("waives approval"));
    let again = world.follow_up(&sent, "retry", json!({})).await.is("drafted");
    assert_eq!(world.draft(INQUIRY, "Welcome").await.is("confirmed")["id"], sent["id"]);
    assert_eq!((&world.now(&again).await["state"], world.site.writes()), (&json!("drafted"), vec![SEND]));
}

#[tokio::test]
async fn repeating_a_draft_with_an_approval_passes_no_check_that_accepting_it_would_meet() {
    let world = World::new().await;
    let wanted = [price(100, 100, 240)];
    let draft = world.post(CHANGES, json!({ "changes": wanted })).await.is("drafted");
    world.site.set_price(100, 400, PriceType::Custom);
    assert_eq!(world.change(&wanted).await.stopped("aborted", "basis_changed")["id"], draft["id"]);

    let first = world.draft(THREAD, "The code is 4821").await.is("drafted");
    world.draft(THREAD, "Your code: 4821").await.is("drafted");
    world.site.hang_at(Step::Load);
    world.enqueue(&first).await;
    world.send(THREAD, "Your code: 4821").await.refused(409, "thread_unresolved", id(&first));
    world.site.hang_at(None);
    world.ended(&first).await.is("confirmed");
    assert_eq!(world.site.writes(), [SEND]);
}

#[tokio::test]
async fn a_request_approves_no_draft_that_it_did_not_make() {
    let world = World::new().await;
    let sent = world.send(THREAD, "Welcome").await.is("confirmed");
    let retry = world.follow_up(&sent, "retry", json!({})).await.is("drafted");
    let replayed = world.send(THREAD, "Welcome").await.is("confirmed");
    assert_eq!(json!([replayed["id"], replayed["duplicate"]]), json!([sent["id"], true]));
    assert_eq!((&world.now(&retry).await["state"], world.site.copies("Welcome")), (&json!("drafted"), 1));

    world.add_account("cohost").await;
    for (route, body) in [
        (REPLIES, reply(OTHER_THREAD, "From the co-host")),
        (CHANGES, json!({ "changes": [block(100, 100)] })),
    ] {
        let homes = world.post(&format!("{route}?account=home"), body.clone()).await.is("drafted");
        let own = world.post(&format!("{route}?account=cohost"), approving(body)).await.is("confirmed");
        assert_eq!(json!([own["account"], world.now(&homes).await["state"]]), json!(["cohost", "drafted"]));
    }
    assert_eq!(world.site.writes(), [SEND, SEND, SAVE]);
}

#[tokio::test]
async fn a_draft_is_aborted_once_a_person_has_written_but_not_by_our_own_reply() {
    let world = World::new().await;
    let old = world.site.guest_writes(THREAD, "May we?");
    for side in [Direction::Inbound, Direction::Outbound] {
        let draft = world.draft(THREAD, "Yes, that is fine").await.is("drafted");
        world.site.someone_writes(THREAD, side, "One more thing");
        let aborted = world.accept(&draft).await.stopped("aborted", "basis_changed");
        assert_eq!(
            json!([aborted["sent"], each(&aborted["screenshots"], "step")]),
            json!([false, ["failure"]])
        );
    }
    let stale = approving(json!({ "thread_id": THREAD, "text": "Late", "last_message_id": old }));
    world.post(DRAFTS, stale.clone()).await.refused(409, "basis_changed", "read the thread again");
    world.post(REPLIES, stale).await.stopped("aborted", "basis_changed");
    assert_eq!(world.site.writes(), [""; 0]);

    let second = world.draft(THREAD, "Second").await.is("drafted");
    world.send(THREAD, "First").await.is("confirmed");
    world.send(THREAD, "Second").await.refused(409, "answered_since", "`also`");
    world.decide(&second, "accept", approving(json!({ "also": true }))).await.is("confirmed");
    assert_eq!(world.site.writes(), [SEND; 2]);
}

#[tokio::test]
async fn a_reading_that_has_grown_old_by_the_commit_is_made_again() {
    let world = World::new().await;
    let draft = world.draft(THREAD, "See you at 3pm!").await.is("drafted");
    world.site.hang_at(Step::Entry);
    world.enqueue(&draft).await;
    world.site.until_it_hangs().await;
    world.site.guest_writes(THREAD, "We must cancel");
    world.site.age_tabs();
    world.site.hang_at(None);
    world.ended(&draft).await.stopped("aborted", "basis_changed");
    assert_eq!(world.site.writes(), [""; 0]);
}

#[tokio::test]
async fn of_drafts_that_answer_one_question_a_second_goes_only_with_also() {
    let (world, mut drafts) = (World::new().await, Vec::new());
    for words in ["Yes", "Certainly", "Gladly", "By all means"] {
        drafts.push(world.draft(THREAD, words).await.is("drafted"));
    }
    let (one, other) = tokio::join!(world.accept(&drafts[0]), world.accept(&drafts[1]));
    let (sent, refused, second) =
        if one.status == 200 { (one, other, &drafts[1]) } else { (other, one, &drafts[0]) };
    let sent = sent.is("confirmed");
    refused.refused(409, "answered_since", id(&sent));

    let waiting = world.now(second).await;
    assert_eq!(json!([waiting["state"], waiting["answered_since"]]), json!(["drafted", [sent["id"]]]));
    assert_eq!(items(&waiting["context"]).last().unwrap()["text"], sent["text"]);
    let card = world.page_of(second).await;
    assert!(
        card.contains(&format!(">{}<", text(&sent["text"]))) && card.contains("Send this as well"),
        "{card}"
    );
    let reworded = approving(json!({ "text": "Of course" }));
    world.decide(second, "edit", reworded).await.refused(409, "answered_since", "");
    let mut call = approving(json!({ "slug": drafts[2]["id"], "decision": "accept" }));
    assert_eq!(world.tool("decide_approval", call.clone()).await["code"], "answered_since");
    assert_eq!(world.site.writes(), [SEND]);

    world.decide(second, "accept", approving(json!({ "also": true }))).await.is("confirmed");
    call["also"] = true.into();
    assert_eq!(world.tool("decide_approval", call).await["enqueued"], true);
    world.ended(&drafts[2]).await.is("confirmed");
    assert_eq!((world.site.copies("Gladly"), world.site.writes().len()), (1, 3));

    world.site.guest_writes(THREAD, "And the sauna?");
    world.send(THREAD, "It is heated").await.is("confirmed");
    let context = each(&world.now(&drafts[3]).await["context"], "text");
    assert!(context.ends_with(&["Gladly", "And the sauna?", "It is heated"].map(Value::from)));
    let card = world.page_of(&drafts[3]).await;
    assert!(card.contains("Review it with the new messages") && !card.contains("APPROVED"), "{card}");
}

#[tokio::test]
async fn an_edit_rests_on_what_its_card_shows() {
    let world = World::new().await;
    let draft = world.draft(THREAD, "Anything else?").await.is("drafted");
    world.site.guest_writes(THREAD, "And a parrot?");
    assert!(world.page_of(&draft).await.contains(&format!("/operations/{}/news", id(&draft))));
    let edited = world.decide(&draft, "edit", json!({ "text": "Any pet is fine" })).await.is("drafted");
    assert_eq!(items(&edited["context"]).last().unwrap()["text"], "And a parrot?");
    assert!(text(&edited["warnings"][0]).contains("still fits"));
    world.accept(&edited).await.is("confirmed");
    assert_eq!((world.site.copies("Any pet is fine"), world.site.writes()), (1, vec![SEND]));
}

#[tokio::test]
async fn several_drafts_are_approved_each_for_its_own_content_and_none_is_a_second_answer() {
    let world = World::new().await;
    let mut drafts = Vec::new();
    for (thread, words) in
        [(THREAD, "Yes"), (THREAD, "Of course"), (OTHER_THREAD, "At three"), (INQUIRY, "It is free")]
    {
        drafts.push(world.draft(thread, words).await.is("drafted"));
    }
    drafts.push(world.propose(&[block(100, 101)]).await.is("drafted"));
    let slugs = Vec::from_iter(drafts.iter().map(id).chain(["op_none"]));
    let body =
        approving(json!({ "slugs": slugs, "content_sha256": { slugs[3]: drafts[0]["content_sha256"] } }));
    world.post_as(&world.agent, "/approvals/accept", body.clone()).await.refused(403, "forbidden", "approve");
    world.post("/approvals/accept", approving(json!({ "slugs": [] }))).await.refused(
        422,
        "invalid_request",
        "1 to 100",
    );
    let outcomes = async || {
        let results = world.post("/approvals/accept", body.clone()).await.body["results"].take();
        let outcome = |result: &Value| {
            result["operation"]["state"].as_str().unwrap_or_else(|| text(&result["error"]["code"])).to_owned()
        };
        Vec::from_iter(items(&results).iter().map(outcome)).join(" ")
    };
    assert_eq!(outcomes().await, "confirmed answered_since confirmed content_differs confirmed not_found");
    assert_eq!(outcomes().await, "conflict answered_since conflict content_differs conflict not_found");
    assert_eq!(
        (world.site.copies("Yes"), world.site.copies("At three"), world.site.writes().len()),
        (1, 1, 3)
    );
}
