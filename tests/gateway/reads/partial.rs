//! A partial reading says so in REST, on the command line and in the console, and a whole one says nothing.

use serde_json::{Value, json};

use crate::harness::*;

fn verdict(read: &Value) -> Value {
    json!([read["partial"], read["human_action_needed"]])
}

#[tokio::test]
#[ignore = "wide"]
async fn a_read_names_what_was_blocked_and_says_if_the_inbox_breaks_off_or_has_no_times() {
    let world = World::with(&["--signed-in", "--threads", "40", "--listings", "1"], IMPATIENT);
    let waiting = format!("{MESSAGES}?filter=awaiting_reply");
    let whole = world.get(&waiting).await.is("ok");
    assert_eq!((verdict(&whole), &whole["warnings"]), (json!([[], false]), &json!([])));
    world.get(&format!("{MESSAGES}?filtre=unread")).await.refused(400, "invalid_request", "\"filtre\"");
    world.get(&format!("{MESSAGES}?Limit=5")).await.refused(400, "invalid_request", "limit, offset, filter");

    // The page marks a thread as read a moment after drawing it, which a quick read can miss.
    let thread = format!("{MESSAGES}?thread_id={}&screenshot=true", world.site.thread_id(0).await);
    for (is_renamed, name) in
        [(false, "CreateLastMessageReadViaductMutation"), (true, "AdvanceConversationMarker")]
    {
        world.site.faults(json!({ "writes_renamed": is_renamed })).await;
        eventually("a read names the blocked request", async || {
            let read = world.get(&thread).await.is("ok");
            let is_named = items(&read["blocked_requests"]).contains(&json!(name));
            assert_eq!(read["warnings"].to_string().contains(name), is_named && is_renamed, "{read:#}");
            assert_eq!(verdict(&read), json!([[], false]));
            is_named
        })
        .await;
    }

    world.site.faults(json!({ "markup": "unknown" })).await;
    let cut = world.get(&waiting).await.is("ok");
    assert!(items(&cut["threads"]).len() < items(&whole["threads"]).len());
    assert_eq!(verdict(&cut), json!([["threads"], true]));
    let noted = String::from_utf8(world.try_run(&["inbox"]).stderr).unwrap();
    assert!(noted.contains("latest 15 threads") && !noted.contains("--limit"), "{noted}");
    let page = world.console_page("/inbox").await;
    assert!(page.contains("latest 15 threads") && page.contains("More guests may be waiting"), "{page}");

    world.site.faults(json!({ "responses_reshaped": true })).await;
    let page = world.console_page("/inbox").await;
    assert!(page.contains("no time is shown") && !page.contains("longest first"), "{page}");
    let mut oldest_first = items(&whole["threads"]).to_vec();
    oldest_first.sort_by_key(|thread| text(&thread["at"]).to_owned());
    let listed = page.split("Waiting for a reply").nth(1).unwrap().split("Other threads").next().unwrap();
    let place = |thread: &Value| listed.find(&format!("/home/{}\"", text(&thread["thread_id"])));
    let places = Vec::from_iter(oldest_first.iter().filter_map(place));
    assert!(places.len() > 5 && places.is_sorted(), "{places:?}");
}

#[tokio::test]
#[ignore = "wide"]
async fn a_calendar_gives_gaps_notes_and_nicknames_and_without_its_responses_says_what_is_missing() {
    let world = World::with(&["--signed-in", "--listings", "2"], "");
    let (truth, days) = (world.site.state().await, format!("from={}&to={}", day(5), day(65)));
    let route = format!("/tools/airbnb/calendar?{days}&nights=true");
    let whole = world.get(&route).await.is("ok");
    assert_eq!((verdict(&whole), &whole["warnings"]), (json!([[], false]), &json!([])));
    for night in items(&whole["nights"]).iter().filter(|night| night["listing_id"] == COTTAGE) {
        let expected = &truth["listings"][0]["nights"][text(&night["date"])];
        let fields = ["state", "bookable", "min_nights", "note"];
        assert!(fields.iter().all(|field| night[field] == expected[field]), "{night} is not {expected}");
    }
    let gap = items(&whole["spans"]).iter().find(|span| span["from"] == json!(day(62))).unwrap();
    assert_eq!(json!([gap["to"], gap["state"], gap["bookable"]]), json!([day(64), "open", false]));
    assert_eq!(whole["listing_names"][STUDIO], "Sunny Harbour Studio (Upstairs)");
    let [first, last] = [62, 63].map(|night| day(night).to_string());
    let table = world.run(&["calendar", "--listing", COTTAGE, "--from", &first, "--to", &last]);
    assert!(table.contains("too short to book  Offer to the guest before"), "{table}");

    world.site.faults(json!({ "calendars_reshaped": true })).await;
    assert_eq!(verdict(&world.get(&route).await.is("ok")), json!([["stays", "prices"], true]));
    let page = world.console_page("/calendar").await;
    assert!(
        page.contains("a double booking would not show") && !page.contains("Nothing stands out"),
        "{page}"
    );
}
