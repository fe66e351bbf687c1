//! What the command line says of a reply that is repeated, answered, held or aborted, and of a large run.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
#[ignore = "wide"]
async fn a_repeat_makes_nothing_and_a_second_answer_needs_also_and_says_that_it_waits() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let second = world.draft(&thread, "Certainly").await.is("drafted");
    let sent = world.send(&thread, "Welcome").await.is("confirmed");
    let retry = world.follow_up(&sent, "retry", json!({})).await.is("drafted");
    world.run(&["template", "set", "welcome", "Welcome"]);
    for words in [&["Welcome"][..], &["--template", "welcome"]] {
        let printed = world.run(&[&["send", &thread, "--approval", "APPROVED"], words].concat());
        assert!(printed.contains("Nothing new was made") && !printed.contains(": confirmed"), "{printed}");
    }
    assert_eq!(world.ended(&retry).await.body["state"], "drafted");

    let approve = ["approve", text(&second["id"]), "--approval", "APPROVED", "--also"];
    assert!(world.run(&["approvals"]).contains("ANSWERED SINCE"));
    assert_eq!(world.try_run(&approve[..4]).status.code(), Some(1));
    world.site.faults(json!({ "signed_out": true })).await;
    let told = world.try_run(&approve);
    let printed = String::from_utf8_lossy(&told.stdout);
    assert!(told.status.code() == Some(4) && printed.contains("waits"), "{printed}");
    assert_eq!(world.site.writes().await, [SEND]);

    world.site.faults(json!({})).await;
    world.get(MESSAGES).await.is("ok");
    world.ended(&second).await.is("confirmed");
    assert_eq!((world.site.copies("Certainly").await, world.site.writes().await.len()), (1, 2));
}

#[tokio::test]
async fn a_message_after_the_draft_is_shown_as_news_and_aborts_it_until_a_person_has_looked() {
    let world = World::new();
    let thread = world.site.thread_id(0).await;
    let write = async |words| {
        world.site.control("guest-message", json!({ "thread_id": thread, "text": words })).await
    };
    write("And a cat?").await;
    let draft = world.draft(&thread, "Yes").await.is("drafted");
    write("And a parrot?").await;
    let id = text(&draft["id"]);
    let news = http().get(format!("{}/console/operations/{id}/news", world.url)).bearer_auth(&world.owner);
    let news = news.send().await.unwrap().text().await.unwrap();
    assert!(news.contains("And a parrot?") && !news.contains("And a cat?"), "{news}");

    world.accept(&draft).await.stopped("aborted", "basis_changed");
    assert!(world.run(&["approvals"]).contains(id));
    assert!(world.run(&["operations", id]).contains(&format!("airbnb-gateway retry {id}")));
    world.run(&["resolve", id, "happened"]);
    assert_eq!(world.ended(&draft).await.body["resolution"]["outcome"], "did_not_happen");
    let retry = world.follow_up(&draft, "retry", json!({})).await.is("drafted");
    assert!(world.run(&["operations"]).contains("aborted, retried"));
    world.run(&["decline", text(&retry["id"])]);
    world.ended(&retry).await.is("declined");
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn a_large_run_is_listed_by_the_sentence_of_the_whole() {
    let world = World::new();
    let changes = Vec::from_iter((0..101).map(|n| nights(COTTAGE, 100 + n, 100 + n, "price", 401 + n)));
    world.post(CHANGES, json!({ "changes": changes })).await.is("drafted");
    assert!(world.run(&["approvals"]).contains("101 nights"));
}
