//! A second request, draft or try for the same thing, and approved work that was not done.

use serde_json::{Value, json};

use crate::harness::*;

fn approved() -> Value {
    json!({ "approval": "APPROVED" })
}

async fn now(world: &World, operation: &Value) -> Value {
    world.get(&format!("/operations/{}", text(&operation["id"]))).await.body
}

async fn page(world: &World, path: &str) -> String {
    let session = Session::begin(world, ("token", &world.owner)).await;
    session.get(world, path).send().await.unwrap().text().await.unwrap()
}

async fn page_of(world: &World, operation: &Value) -> String {
    page(world, &format!("/operations/{}", text(&operation["id"]))).await
}

/// A tool's result, or its refusal.
async fn tool(world: &World, name: &str, arguments: Value) -> Value {
    let call = json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments },
    });
    let request = http().post(format!("{}/mcp", world.url)).bearer_auth(&world.owner).json(&call);
    let answer = request.header("accept", "application/json, text/event-stream").send().await.unwrap();
    let answer = answer.text().await.unwrap();
    let answer = answer.lines().find_map(|line| line.get(line.find('{')?..)).unwrap();
    let answer: Value = serde_json::from_str(answer).unwrap();
    serde_json::from_str(text(&answer["result"]["content"][0]["text"])).unwrap()
}

/// Returns the message's id.
async fn guest_writes(world: &World, thread: usize, words: &str) -> Value {
    let message = json!({ "thread_id": world.site.thread_id(thread).await, "text": words });
    world.site.control("guest-message", message).await;
    items(&world.site.state().await["threads"][thread]["messages"]).last().unwrap()["id"].clone()
}

#[tokio::test]
async fn a_request_approves_no_draft_that_it_did_not_make() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let sent = world.send(&thread, "Welcome").await.is("confirmed");
    let retry = world.follow_up(&sent, "retry", json!({})).await.is("drafted");
    let replayed = world.send(&thread, "Welcome").await.is("confirmed");
    assert_eq!(json!([replayed["id"], replayed["duplicate"]]), json!([sent["id"], true]));
    world.run(&["template", "set", "welcome", "Welcome"]);
    world.run(&["send", &thread, "--template", "welcome", "--approval", "APPROVED"]);
    assert_eq!(
        (&now(&world, &retry).await["state"], world.site.copies("Welcome").await),
        (&json!("drafted"), 1)
    );

    world.add_account("cohost");
    let reply = json!({ "thread_id": world.site.thread_id(1).await, "text": "From the co-host" });
    let block = json!({ "changes": [nights(COTTAGE, 100, 100, "state", "blocked")] });
    for (route, mut body) in [(format!("{MESSAGES}/send"), reply), (CHANGES.into(), block)] {
        let homes = world.post(&format!("{route}?account=home"), body.clone()).await.is("drafted");
        body["approval"] = "APPROVED".into();
        let own = world.post(&format!("{route}?account=cohost"), body).await.is("confirmed");
        assert_eq!(json!([own["account"], now(&world, &homes).await["state"]]), json!(["cohost", "drafted"]));
    }
    assert_eq!(world.site.writes().await, [SEND, SEND, "UpdateCalendarsForHost"]);
}

#[tokio::test]
async fn of_drafts_that_answer_one_question_a_second_goes_only_with_also() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let mut drafts = Vec::new();
    for words in ["Yes", "Certainly", "Gladly", "By all means"] {
        drafts.push(world.draft(&thread, words).await.is("drafted"));
    }
    let (one, other) = tokio::join!(world.accept(&drafts[0]), world.accept(&drafts[1]));
    let (sent, refused, second) =
        if one.status == 200 { (one, other, &drafts[1]) } else { (other, one, &drafts[0]) };
    let sent = sent.is("confirmed");
    refused.refused(409, "answered_since", text(&sent["id"]));

    let waiting = now(&world, second).await;
    assert_eq!(json!([waiting["state"], waiting["answered_since"]]), json!(["drafted", [sent["id"]]]));
    assert_eq!(items(&waiting["context"]).last().unwrap()["text"], sent["text"]);
    let card = page_of(&world, second).await;
    assert!(
        card.contains(&format!(">{}<", text(&sent["text"]))) && card.contains("Send this as well"),
        "{card}"
    );
    let id = text(&second["id"]);
    let reworded = json!({ "text": "Of course", "approval": "APPROVED" });
    world.post(&format!("/approvals/{id}/edit"), reworded).await.refused(409, "answered_since", "");
    assert!(world.run(&["approvals"]).contains("ANSWERED SINCE"));
    assert_eq!(world.try_run(&["approve", id, "--approval", "APPROVED"]).status.code(), Some(1));
    let mut decision = json!({ "slug": drafts[2]["id"], "decision": "accept", "approval": "APPROVED" });
    assert_eq!(tool(&world, "decide_approval", decision.clone()).await["code"], "answered_since");
    assert_eq!(world.site.writes().await, [SEND]);

    world.run(&["approve", id, "--approval", "APPROVED", "--also"]);
    decision["also"] = true.into();
    assert_eq!(tool(&world, "decide_approval", decision).await["enqueued"], true);
    world.ended(&drafts[2]).await.is("confirmed");
    assert_eq!((world.site.copies("Gladly").await, world.site.writes().await.len()), (1, 3));

    guest_writes(&world, 0, "And the sauna?").await;
    world.send(&thread, "It is heated").await.is("confirmed");
    let overtaken = now(&world, &drafts[3]).await;
    assert!(
        each(&overtaken["context"], "text")
            .ends_with(&["Gladly", "And the sauna?", "It is heated"].map(Value::from))
    );
    let card = page_of(&world, &drafts[3]).await;
    assert!(card.contains("Review it with the new messages") && !card.contains("APPROVED"), "{card}");
}

#[tokio::test]
async fn a_mistaken_word_is_corrected_and_what_was_retried_or_undone_is_not_so_again() {
    let world = World::with(&["--signed-in"], "rechecks = []");
    let thread = world.site.thread_id(0).await;
    world.site.faults(json!({ "send_lost": true })).await;
    let lost = world.send(&thread, "The code is 4821").await.is("unconfirmed");
    world.site.faults(json!({})).await;
    let resolve = async |outcome| world.follow_up(&lost, "resolve", json!({ "outcome": outcome })).await;
    resolve("happened").await.is("unconfirmed");
    resolve("happened").await.refused(409, "conflict", "already resolved");
    assert!(page_of(&world, &lost).await.contains("Correct this: it did not go through"));
    assert_eq!(resolve("did_not_happen").await.is("unconfirmed")["resolution"]["outcome"], "did_not_happen");
    assert!(page_of(&world, &lost).await.contains("Try again"));

    let retry = async |words| world.follow_up(&lost, "retry", json!({ "text": words })).await;
    let (one, other) = tokio::join!(retry("Code: 4821"), retry("Use 4821"));
    let (draft, refused) = if one.status == 202 { (one, other) } else { (other, one) };
    let draft = draft.is("drafted");
    refused.refused(409, "conflict", text(&draft["id"]));
    let edit = format!("/approvals/{}/edit", text(&draft["id"]));
    let sent =
        world.post(&edit, json!({ "text": "It is 4821", "approval": "APPROVED" })).await.is("confirmed");
    // The texts differ, so no duplicate's 24 hours are at work here.
    for (earlier, kind, later) in [(&lost, "retry", &draft), (&draft, "replacement", &sent)] {
        world.follow_up(earlier, "retry", approved()).await.refused(409, "duplicate", "went through");
        let expected = json!([{ "kind": kind, "operation_id": later["id"], "outcome": "done" }]);
        assert_eq!(now(&world, earlier).await["follow_ups"], expected);
        assert!(!page_of(&world, earlier).await.contains("Try again"));
    }
    assert!(world.run(&["operations"]).contains("unconfirmed, retried"));
    assert_eq!((world.site.copies("It is 4821").await, world.site.writes().await.len()), (1, 2));

    let (start, block) = (world.site.state().await, [nights(COTTAGE, 100, 100, "state", "blocked")]);
    let blocked = world.change(&block).await.is("confirmed");
    let undo = world.follow_up(&blocked, "undo", json!({})).await.is("drafted");
    assert_eq!(world.follow_up(&blocked, "undo", approved()).await.is("confirmed")["id"], undo["id"]);
    world.change(&block).await.is("confirmed");
    for action in ["undo", "retry"] {
        world.follow_up(&blocked, action, approved()).await.refused(409, "conflict", "its undo");
    }
    let shown = page_of(&world, &blocked).await;
    assert!(shown.contains("Confirmed, undone") && !shown.contains("Review an undo"));
    assert_eq!((world.site.changed_nights(&start).await.len(), world.site.writes().await.len()), (1, 5));
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact"));
}

#[tokio::test]
async fn approved_work_that_is_aborted_needs_a_person_until_it_is_retried_or_dismissed() {
    let world = World::new();
    let mut aborted = Vec::new();
    for (thread, words) in ["See you at 3pm!", "Never mind"].into_iter().enumerate() {
        let draft = world.draft(&world.site.thread_id(thread).await, words).await.is("drafted");
        guest_writes(&world, thread, "We will be late").await;
        aborted.push(world.accept(&draft).await.stopped("aborted", "basis_changed"));
    }
    let (id, waiting) = (text(&aborted[0]["id"]), async || world.get("/approvals/pending").await.is("ok"));
    assert_eq!(
        json!([aborted[0]["human_action_needed"], waiting().await["human_action_needed"]]),
        json!([true, true])
    );
    assert_eq!(tool(&world, "pending_approvals", json!({})).await["needs_a_person"][1]["id"], id);
    assert!(
        text(&tool(&world, "report_status", json!({ "id": id })).await["next"]).contains("Tell the owner")
    );
    assert!(world.run(&["approvals"]).contains(id));
    assert!(world.run(&["operations", id]).contains(&format!("airbnb-gateway retry {id}")));
    let approvals = page(&world, "").await;
    assert!(approvals.contains("Look at 2 operations") && !approvals.contains("Nothing is waiting"));
    let events = http().get(format!("{}/events?after=0&types=operation.ended", world.url));
    let (mut events, mut heard) = (events.bearer_auth(&world.owner).send().await.unwrap(), String::new());
    while !heard.contains("human_action_needed") {
        heard += &String::from_utf8_lossy(&events.chunk().await.unwrap().unwrap());
    }
    drop(events);
    assert!(heard.contains(id) && heard.contains("\"human_action_needed\":true"), "{heard}");
    assert_eq!(world.site.writes().await, [""; 0]);

    world.run(&["resolve", text(&aborted[1]["id"]), "happened"]);
    assert_eq!(now(&world, &aborted[1]).await["resolution"]["outcome"], "did_not_happen");
    let withdrawn = world.follow_up(&aborted[0], "retry", json!({})).await.is("drafted");
    assert_eq!(waiting().await["needs_a_person"], json!([]));
    world.follow_up(&withdrawn, "cancel", json!({})).await.is("aborted");
    assert_eq!(each(&waiting().await["needs_a_person"], "id"), [id]);
    world.follow_up(&aborted[0], "retry", approved()).await.refused(
        409,
        "basis_changed",
        "without the approval",
    );
    let reviewed = world.follow_up(&aborted[0], "retry", json!({})).await.is("drafted");
    world.accept(&reviewed).await.is("confirmed");
    assert!(page(&world, "").await.contains("Nothing is waiting"));
    assert_eq!((world.site.copies("See you at 3pm!").await, world.site.writes().await.len()), (1, 1));
}

#[tokio::test]
async fn the_same_words_answer_a_new_message_and_an_edit_rests_on_what_its_card_shows() {
    const YES: &str = "Yes, of course!";
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let send = async |last: &Value| {
        let body =
            json!({ "thread_id": thread, "text": YES, "last_message_id": last, "approval": "APPROVED" });
        world.post(&format!("{MESSAGES}/send"), body).await.is("confirmed")
    };
    let dog = guest_writes(&world, 0, "May we bring a dog?").await;
    let first = send(&dog).await;
    let cat = guest_writes(&world, 0, "And a cat?").await;
    for last in [&Value::Null, &dog, &first["message_id"]] {
        let repeat = send(last).await;
        assert!(repeat["id"] == first["id"] && text(&repeat["warnings"][0]).contains("no second copy"));
    }
    let printed = world.run(&["send", &thread, YES, "--approval", "APPROVED"]);
    assert!(printed.contains("Nothing new was made") && !printed.contains(": confirmed"), "{printed}");
    let told = tool(&world, "send_reply", json!({ "thread_id": thread, "text": YES })).await;
    assert!(text(&told["next"]).contains("do not report it as new"), "{told}");
    let shown = page(&world, &format!("/operations/{}?repeated=1", text(&first["id"]))).await;
    assert!(shown.contains("Not sent again") && !shown.contains(" good"), "{shown}");
    assert_eq!(world.site.copies(YES).await, 1);

    let second = send(&cat).await;
    assert_eq!(json!([second["duplicate"], send(&cat).await["id"]]), json!([false, second["id"]]));
    assert_eq!(world.site.copies(YES).await, 2);

    let draft = world.draft(&thread, "Anything else?").await.is("drafted");
    guest_writes(&world, 0, "And a parrot?").await;
    let news = format!("/operations/{}/news", text(&draft["id"]));
    assert!(page_of(&world, &draft).await.contains(&news));
    let news = page(&world, &news).await;
    assert!(news.contains("And a parrot?") && !news.contains("And a cat?"), "{news}");
    let edit = format!("/approvals/{}/edit", text(&draft["id"]));
    let edited = world.post(&edit, json!({ "text": "Any pet is fine" })).await.is("drafted");
    assert_eq!(items(&edited["context"]).last().unwrap()["text"], "And a parrot?");
    assert!(text(&edited["warnings"][0]).contains("still fits"));
    world.accept(&edited).await.is("confirmed");

    let horse = guest_writes(&world, 0, "And a horse?").await;
    let session = Session::begin(&world, ("token", &world.owner)).await;
    let fields = [("text", YES), ("last_message_id", text(&horse))];
    session.post(&world, &format!("/inbox/home/{thread}"), &fields).send().await.unwrap();
    let pending = world.get("/approvals/pending").await.is("ok");
    world.accept(&pending["approvals"][0]["operation"]).await.is("confirmed");
    assert_eq!((world.site.copies(YES).await, world.site.writes().await.len()), (3, 4));
}

#[tokio::test]
async fn a_retry_that_no_card_shows_rests_on_the_old_basis_and_an_edited_undo_is_not_the_whole() {
    let world = World::new();
    let (thread, start) = (world.site.thread_id(0).await, world.site.state().await);
    let price = json!({ "changes": [nights(COTTAGE, 100, 100, "price", 150)] });
    let drafts = [
        world.draft(&thread, "Yes you can").await.is("drafted"),
        world.post(CHANGES, price).await.is("drafted"),
    ];
    for draft in &drafts {
        world.follow_up(draft, "cancel", json!({})).await.is("aborted");
    }
    let answer = world.send(&thread, "Sorry, no").await.is("confirmed");
    let edit =
        json!({ "listing_id": COTTAGE, "first_night": day(100), "last_night": day(100), "price": 200 });
    world.site.control("calendar-edit", edit).await;
    world.follow_up(&drafts[0], "retry", approved()).await.refused(
        409,
        "answered_since",
        text(&answer["id"]),
    );
    world.follow_up(&drafts[1], "retry", approved()).await.refused(
        409,
        "basis_changed",
        &day(100).to_string(),
    );
    assert_eq!(world.site.writes().await, [SEND]);

    let blocked = world.change(&[nights(COTTAGE, 110, 112, "state", "blocked")]).await.is("confirmed");
    let undo = world.follow_up(&blocked, "undo", json!({})).await.is("drafted");
    let less = json!({ "changes": [nights(COTTAGE, 110, 110, "state", "open")], "approval": "APPROVED" });
    world.post(&format!("/approvals/{}/edit", text(&undo["id"])), less).await.is("confirmed");
    assert!(!page_of(&world, &blocked).await.contains("Confirmed, undone"));
    world.follow_up(&blocked, "undo", approved()).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start).await, [format!("{COTTAGE} {} open 200", day(100))]);
}
