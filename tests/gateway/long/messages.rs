//! With 86 threads, the inbox and every thread equal the site's record, however the site is served.

use serde_json::{Value, json};

use crate::harness::*;

/// Reads the first `count` threads, two at a time. Twelve hold every kind of conversation.
async fn all_is_read(faults: Value, count: usize) -> World {
    let world = World::with(&["--signed-in", "--threads", "86"], "");
    let source = if faults["responses_reshaped"] == true { "dom" } else { "both" };
    world.site.faults(faults).await;
    let truth = world.site.state().await;
    world.assert_inbox("", items(&truth["threads"]), source).await;
    for index in (0..count).step_by(2) {
        tokio::join!(
            world.assert_thread(&truth, index, source),
            world.assert_thread(&truth, index + 1, source)
        );
    }
    world.assert_no_trace(&truth).await;
    world
}

macro_rules! read_under {
    ($($name:ident: $faults:tt,)*) => {$(
        #[tokio::test]
        #[ignore = "long"]
        async fn $name() {
            all_is_read(json!($faults), 86).await;
        }
    )*};
}

read_under! {
    all_is_read_in_septembers_markup_and_american_english: { "markup": "2026-09", "locale": "en-US" },
    all_is_read_in_aprils_markup: { "markup": "2026-04" },
    all_is_read_behind_overlays: { "overlays": true },
    all_is_read_from_the_dom_alone: { "responses_reshaped": true },
    all_is_read_in_british_english: { "locale": "en-GB" },
    all_is_read_in_french: { "locale": "fr" },
    all_is_read_in_german: { "locale": "de" },
}

#[tokio::test]
#[ignore = "long"]
async fn each_language_is_read_from_the_dom_alone_and_its_warning_is_known() {
    for (locale, warning) in
        [("en-GB", "can’t send"), ("fr", "pas encore envoyer"), ("de", "noch nicht senden")]
    {
        let world =
            all_is_read(json!({ "locale": locale, "responses_reshaped": true, "markup": "2026-04" }), 12)
                .await;
        let thread = world.site.thread_id(7).await;
        world.site.faults(json!({ "locale": locale, "send_withheld": true })).await;
        let withheld = world.send(&thread, "Call me").await.stopped("failed", "withheld");
        assert!(text(&withheld["error"]["detail"]).contains(warning), "{withheld:#}");
        world.site.faults(json!({ "locale": locale })).await;
        world.send(&thread, "Welcome").await.is("confirmed");
    }
}
