//! Messaging in the languages of the pack, and in one that it has no words for.

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn french_is_read_and_replied_to_behind_its_notices() {
    assert_is_read_and_replied_to("fr", 2).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn german_is_read_and_replied_to_behind_its_notices() {
    assert_is_read_and_replied_to("de", 6).await;
}

async fn assert_is_read_and_replied_to(locale: &str, thread: usize) {
    let world = World::with(&["--signed-in", "--threads", "10"], "");
    let truth = world.site.state().await;
    world.site.faults(json!({ "locale": locale, "responses_reshaped": true })).await;
    world.assert_inbox("", items(&truth["threads"]), "dom").await;
    world.assert_thread(&truth, thread, "dom").await;
    world.site.faults(json!({ "locale": locale, "overlays": true })).await;
    world.send(&world.site.thread_id(thread).await, locale).await.is("confirmed");
    assert_eq!(world.site.copies(locale).await, 1);
    assert_eq!(world.site.writes().await, [SEND]);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_language_without_words_is_read_from_the_responses_and_replied_to_and_the_rest_names_it() {
    let world = World::with(&["--signed-in", "--threads", "10"], "");
    let truth = world.site.state().await;
    world.site.faults(json!({ "locale": "it" })).await;
    world.assert_inbox("", items(&truth["threads"]), "responses").await;
    world.assert_thread(&truth, 0, "responses").await;
    world.send(&world.site.thread_id(0).await, "Ciao").await.is("confirmed");
    assert_eq!(world.site.copies("Ciao").await, 1);

    world.site.faults(json!({ "locale": "it", "responses_reshaped": true })).await;
    world.get(MESSAGES).await.refused(502, "markup_changed", "selectors/it.toml");
}
