//! Retries, undos and a person's word, and approved work that was not done.

use reqwest::Method;

use super::harness::*;

#[tokio::test]
async fn a_mistaken_word_is_corrected_and_what_was_retried_is_not_so_again() {
    let world = World::with("rechecks = []").await;
    world.site.handle(Handling::Withhold);
    let lost = world.send(THREAD, "The code is 4821").await.is("unconfirmed");
    world.site.handle(Handling::Store);
    let resolve = async |outcome| world.follow_up(&lost, "resolve", json!({ "outcome": outcome })).await;
    resolve("happened").await.is("unconfirmed");
    resolve("happened").await.refused(409, "conflict", "already resolved");
    assert!(world.page_of(&lost).await.contains("Correct this: it did not go through"));
    assert_eq!(resolve("did_not_happen").await.is("unconfirmed")["resolution"]["outcome"], "did_not_happen");
    assert!(world.page_of(&lost).await.contains("Try again"));

    let retry = async |words| world.follow_up(&lost, "retry", json!({ "text": words })).await;
    let (one, other) = tokio::join!(retry("Code: 4821"), retry("Use 4821"));
    let (draft, refused) = if one.status == 202 { (one, other) } else { (other, one) };
    let draft = draft.is("drafted");
    refused.refused(409, "conflict", id(&draft));
    let sent = world.decide(&draft, "edit", approving(json!({ "text": "It is 4821" }))).await.is("confirmed");
    // The texts differ, so no duplicate's 24 hours are at work here.
    for (earlier, kind, later) in [(&lost, "retry", &draft), (&draft, "replacement", &sent)] {
        world.follow_up(earlier, "retry", approved()).await.refused(409, "duplicate", "went through");
        let expected = json!([{ "kind": kind, "operation_id": later["id"], "outcome": "done" }]);
        assert_eq!(world.now(earlier).await["follow_ups"], expected);
        assert!(!world.page_of(earlier).await.contains("Try again"));
    }
    assert_eq!((world.site.copies("It is 4821"), world.site.writes().len()), (1, 2));
    assert_eq!(world.damage().await, "");
}

#[tokio::test]
async fn what_was_undone_is_neither_undone_nor_retried_again() {
    let world = World::new().await;
    let (start, wanted) = (world.site.record(), [block(100, 100)]);
    let blocked = world.change(&wanted).await.is("confirmed");
    let undo = world.follow_up(&blocked, "undo", json!({})).await.is("drafted");
    assert_eq!(world.follow_up(&blocked, "undo", approved()).await.is("confirmed")["id"], undo["id"]);
    world.change(&wanted).await.is("confirmed");
    for action in ["undo", "retry"] {
        world.follow_up(&blocked, action, approved()).await.refused(409, "conflict", "its undo");
    }
    let shown = world.page_of(&blocked).await;
    assert!(shown.contains("Confirmed, undone") && !shown.contains("Review an undo"));
    assert_eq!((world.site.changed_nights(&start).len(), world.site.writes().len()), (1, 3));
    assert_eq!(world.damage().await, "");
}

#[tokio::test]
async fn approved_work_that_is_aborted_needs_a_person_until_it_is_retried_or_dismissed() {
    let world = World::new().await;
    let abort = async |thread, words| {
        let draft = world.draft(thread, words).await.is("drafted");
        world.site.guest_writes(thread, "We will be late");
        world.accept(&draft).await.stopped("aborted", "basis_changed")
    };
    let (aborted, dismissed) =
        (abort(THREAD, "See you at 3pm!").await, abort(OTHER_THREAD, "Never mind").await);
    let (id, waiting) = (id(&aborted), async || world.get("/approvals/pending").await.is("ok"));
    assert_eq!([&aborted["human_action_needed"], &waiting().await["human_action_needed"]], [true, true]);
    assert_eq!(world.tool("pending_approvals", json!({})).await["needs_a_person"][1]["id"], id);
    assert!(text(&world.tool("report_status", json!({ "id": id })).await["next"]).contains("Tell the owner"));
    let approvals = world.page("").await;
    assert!(approvals.contains("Look at 2 operations") && !approvals.contains("Nothing is waiting"));
    let events = world.request(Method::GET, "/events?after=0&types=operation.ended");
    let (mut events, mut heard) = (events.bearer_auth(&world.owner).send().await.unwrap(), String::new());
    while !heard.contains("human_action_needed") {
        heard += &String::from_utf8_lossy(&events.chunk().await.unwrap().unwrap());
    }
    assert!(heard.contains(id) && heard.contains("\"human_action_needed\":true"), "{heard}");
    assert_eq!(world.site.writes(), [""; 0]);

    let resolved = world.follow_up(&dismissed, "resolve", json!({ "outcome": "happened" })).await;
    assert_eq!(resolved.is("aborted")["resolution"]["outcome"], "did_not_happen");
    let retry = async |body| world.follow_up(&aborted, "retry", body).await;
    let withdrawn = retry(json!({})).await.is("drafted");
    assert_eq!(waiting().await["needs_a_person"], json!([]));
    world.follow_up(&withdrawn, "cancel", json!({})).await.is("aborted");
    assert_eq!(each(&waiting().await["needs_a_person"], "id"), [id]);
    retry(approved()).await.refused(409, "basis_changed", "without the approval");
    world.accept(&retry(json!({})).await.is("drafted")).await.is("confirmed");
    assert!(world.page("").await.contains("Nothing is waiting"));
    assert_eq!((world.site.copies("See you at 3pm!"), world.site.writes()), (1, vec![SEND]));
}

#[tokio::test]
async fn a_retry_that_no_card_shows_rests_on_the_old_basis_and_an_edited_undo_is_not_the_whole() {
    let world = World::new().await;
    let start = world.site.record();
    let reply = world.draft(THREAD, "Yes you can").await.is("drafted");
    let priced = world.post(CHANGES, json!({ "changes": [price(100, 100, 150)] })).await.is("drafted");
    for draft in [&reply, &priced] {
        world.follow_up(draft, "cancel", json!({})).await.is("aborted");
    }
    let answer = world.send(THREAD, "Sorry, no").await.is("confirmed");
    world.site.set_price(100, 200, PriceType::Custom);
    world.follow_up(&reply, "retry", approved()).await.refused(409, "answered_since", id(&answer));
    world.follow_up(&priced, "retry", approved()).await.refused(409, "basis_changed", &day(100).to_string());
    assert_eq!(world.site.writes(), [SEND]);

    let blocked = world.change(&[block(110, 112)]).await.is("confirmed");
    let undo = world.follow_up(&blocked, "undo", json!({})).await.is("drafted");
    let less = approving(json!({ "changes": [nights(COTTAGE, 110, 110, "state", "open")] }));
    world.decide(&undo, "edit", less).await.is("confirmed");
    assert!(!world.page_of(&blocked).await.contains("Confirmed, undone"));
    world.follow_up(&blocked, "undo", approved()).await.is("confirmed");
    assert_eq!(world.site.changed_nights(&start), [changed(100, "open 200")]);
}

#[tokio::test]
async fn activity_finds_an_undo_a_short_id_and_a_new_nickname_and_names_a_word_that_it_does_not_know() {
    let world = World::new().await;
    let blocked = world.change(&[block(100, 101)]).await.is("confirmed");
    world.send(OTHER_THREAD, "Welcome").await.is("confirmed");
    let undo = world.follow_up(&blocked, "undo", approved()).await.is("confirmed");
    let (listing_id, name, nickname) =
        (COTTAGE.parse().unwrap(), "Cottage".into(), Some("Blue Heron".into()));
    let renamed = crate::domain::Listing { listing_id, name, nickname, currency: None };
    world.gateway().listing_names.remember(&"home".parse().unwrap(), &[renamed]).await;
    let both = vec![undo["id"].clone(), blocked["id"].clone()];
    for (question, expected) in [
        ("undo", &both[..]),
        ("blue+heron", &both),
        (&id(&blocked)[..11], &both[1..]),
        (&id(&undo)[3..11], &both[..1]),
        ("blocks+in+the+last+7+days", &both[1..]),
    ] {
        let found = world.get(&format!("/operations?q={question}")).await.is("ok");
        assert_eq!(each(&found["operations"], "id"), expected, "{question}");
    }
    assert!(world.page("/operations?q=blocked+xylophone").await.contains("did not understand “xylophone”"));
}
