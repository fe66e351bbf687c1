//! What is remembered of readings: answering from it, searching it, and never writing by it.

use serde_json::{Value, json};

use crate::harness::*;

const CALENDAR: &str = "/tools/airbnb/calendar";

async fn guest_writes(world: &World, thread: &str, words: &str) {
    world.site.control("guest-message", json!({ "thread_id": thread, "text": words })).await;
}

async fn row(world: &World, thread: &str, query: &str) -> Value {
    let inbox = world.get(&format!("{MESSAGES}?{query}")).await.is("ok");
    let mut row = items(&inbox["threads"]).iter().find(|row| row["thread_id"] == thread).unwrap().clone();
    row["waits"] = items(&inbox["needs_attention"]).contains(&json!(thread)).into();
    row
}

async fn found(world: &World, words: &str) -> Value {
    world.get(&format!("{MESSAGES}?q={words}")).await.is("ok")
}

#[tokio::test]
async fn a_stored_reading_answers_without_a_load_and_no_write_rests_on_it() {
    let world = World::new();
    let thread = world.site.thread_id(1).await;
    let nights_at = format!("{CALENDAR}?listing_id={COTTAGE}&from=today%2B120&to={}&nights=true", day(123));
    let routes = [format!("{MESSAGES}?thread_id={thread}"), nights_at];
    let stored = async |route: &String| {
        let mut read = world.get(&format!("{route}&max_age=3600")).await.is("ok");
        read["blocked_requests"].take();
        read
    };
    let (messages, calendar) = (stored(&routes[0]).await, stored(&routes[1]).await);
    guest_writes(&world, &thread, "May we bring a dog?").await;
    world.site.control("calendar-edit", nights(COTTAGE, 120, 120, "price", 333)).await;
    world
        .site
        .control("booking", json!({ "listing_id": COTTAGE, "check_in": day(122), "check_out": day(123) }))
        .await;
    let loads = world.site.loads().await;
    assert_eq!((&stored(&routes[0]).await, &stored(&routes[1]).await), (&messages, &calendar));
    assert_eq!(world.site.loads().await, loads);

    let last = &items(&messages["messages"]).last().unwrap()["id"];
    let late =
        json!({ "thread_id": thread, "text": "Welcome!", "last_message_id": last, "approval": "APPROVED" });
    world.post(&format!("{MESSAGES}/send"), late).await.stopped("aborted", "basis_changed");
    world.change(&[nights(COTTAGE, 122, 122, "state", "blocked")]).await.refused(
        422,
        "night_not_editable",
        "booked",
    );
    assert_eq!(world.site.writes().await, [""; 0]);
    // By the stored reading this would need no press.
    let priced = world.change(&[nights(COTTAGE, 120, 120, "price", 180)]).await.is("confirmed");
    assert_eq!((&priced["before"][0]["price"], world.site.writes().await.len()), (&json!(333), 1));

    let live = world.get(&routes[1]).await.is("ok");
    assert!(text(&live["read_at"]) > text(&calendar["read_at"]));
    let history = world.get(&format!("{CALENDAR}/history?listing_id={COTTAGE}")).await.is("ok");
    let told = |change: &Value| ["date", "field", "before", "after", "by"].map(|field| change[field].clone());
    assert_eq!(
        json!(Vec::from_iter(items(&history["changes"]).iter().map(told))),
        json!([
            [day(122), "state", "open", "booked", "outside"],
            [day(120), "price", 333, 180, priced["id"]],
            [day(120), "price", 180, 333, "outside"],
        ])
    );
    assert!(
        world.run(&["history", "--from", "today+120", "--to", "today+120"]).contains(text(&priced["id"]))
    );
}

#[tokio::test]
#[ignore = "wide"]
async fn a_guest_waits_from_the_first_unanswered_message_until_a_reply_or_a_word_that_none_is_needed() {
    let world = World::new();
    let truth = world.site.state().await;
    let [chaser, asker] = [0, 4].map(|place| text(&truth["threads"][place]["id"]));
    let request = row(&world, asker, "").await;
    assert_eq!(json!([request["last"], request["request"], request["waits"]]), json!(["system", true, true]));

    let said = world.get(&format!("{MESSAGES}?thread_id={chaser}")).await.is("ok");
    let unanswered =
        items(&said["messages"]).iter().rev().take_while(|message| message["direction"] == "inbound");
    guest_writes(&world, chaser, "Hello? Is anybody there?").await;
    let chased = row(&world, chaser, "").await;
    assert_eq!(chased["waiting_since"], unanswered.last().unwrap()["at"]);
    assert_ne!(chased["waiting_since"], chased["at"]);

    let (done, reader) =
        (format!("{MESSAGES}/done"), world.run(&["token", "create", "reader", "--scope", "read"]));
    world.post_as(&reader, &done, json!({ "thread_id": chaser })).await.refused(403, "forbidden", "propose");
    let unseen = json!({ "thread_id": chaser, "last_at": chased["waiting_since"] });
    world.post(&done, unseen).await.refused(409, "basis_changed", "written since");
    assert!(world.run(&["done", chaser]).contains("needs no reply"));
    assert_eq!(row(&world, chaser, "").await["waits"], false);
    let today = world.run(&["today"]);
    let (_, waiting) = today.split_once("WAITING").unwrap();
    assert!(waiting.contains(asker) && !waiting.contains(chaser), "{today}");
    guest_writes(&world, chaser, "One more thing").await;
    let again = row(&world, chaser, "").await;
    assert_eq!(json!([again["waits"], again["waiting_since"]]), json!([true, again["at"]]));
    assert_eq!(world.site.writes().await, [""; 0]);

    world.send(chaser, "Here I am").await.is("confirmed");
    let loads = world.site.loads().await;
    let answered = row(&world, chaser, "max_age=600").await;
    assert_eq!(
        json!([answered["waits"], answered["snippet"], world.site.loads().await]),
        json!([false, "Here I am", loads])
    );
}

#[tokio::test]
#[ignore = "wide"]
async fn any_day_has_the_sites_arrivals_departures_and_turnovers_and_a_collision_is_told_once() {
    let world = World::new();
    let book = async |from, to| {
        let stay = json!({ "listing_id": COTTAGE, "check_in": day(from), "check_out": day(to) });
        world.site.control("booking", stay).await["code"].clone()
    };
    let (leaving, arriving) = (book(100, 102).await, book(102, 105).await);
    let that_day = world.get(&format!("/tools/airbnb/today?date={}", day(102))).await.is("ok");
    let codes = ["departures", "arrivals", "turnovers"].map(|list| each(&that_day[list], "reservation_id"));
    assert_eq!(json!(codes), json!([[leaving], [arriving], [arriving]]));
    let since = Vec::from_iter(items(&that_day["waiting"]).iter().map(|row| text(&row["waiting_since"])));
    assert!(since.len() > 3 && since.is_sorted(), "{since:?}");
    let loads = world.site.loads().await;
    assert_eq!(
        world.get("/tools/airbnb/today?date=Tomorrow&max_age=600").await.is("ok")["date"],
        json!(day(1))
    );
    assert!(world.run(&["today", "today+102", "--max-age", "600"]).contains("arrives, same-day turnover"));
    assert_eq!(world.site.loads().await, loads);

    world
        .site
        .control("alteration", json!({ "code": leaving, "check_in": day(100), "check_out": day(104) }))
        .await;
    for route in ["/tools/airbnb/reservations".into(), format!("{CALENDAR}?from={}", day(99))] {
        world.get(&route).await.is("ok");
    }
    let told = sqlx::query_scalar("SELECT data FROM events WHERE type = 'reservation.doubled'");
    let told: Vec<String> = told.fetch_all(&world.database().await).await.unwrap();
    assert!(
        matches!(&told[..], [only] if only.contains(text(&leaving)) && only.contains(text(&arriving))),
        "{told:?}"
    );
}

#[tokio::test]
#[ignore = "wide"]
async fn the_watcher_fetches_every_thread_for_the_search_and_retention_and_removal_take_them_away() {
    let watching = "[pacing]\nwatch_every = \"100ms\"\n[accounts.home]\nwatch = true";
    let mut world = World::unserved(&["--signed-in", "--threads", "17"], watching);
    let (long, newest) = (world.site.thread_id(11).await, world.site.thread_id(0).await);
    guest_writes(&world, &newest, "Is the Café Zoë near? 駐車場はありますか").await;
    world.serve(&[]);
    let is_whole = async || {
        found(&world, "a").await["searched"] == json!({ "threads": 17, "of": 17, "inbox_has_more": false })
    };
    eventually("every thread has been read", is_whole).await;
    world.configure("");
    let guest = row(&world, &newest, "").await["guest"].clone();
    for words in ["CAFE+zo", "駐車場", &format!("{}+caf", text(&guest))] {
        let found = found(&world, words).await;
        assert_eq!(
            (each(&found["threads"], "thread_id"), &found["partial"]),
            (vec![json!(newest)], &json!([])),
            "{words}"
        );
        assert!(text(&found["threads"][0]["matches"][0]["text"]).starts_with("Is the Café"));
    }
    assert!(each(&found(&world, text(&guest)).await["threads"], "thread_id").contains(&json!(newest)));
    assert!(world.run(&["search", "café"]).contains(&newest));
    assert_eq!(found(&world, "%22)+OR+NEAR(*").await["threads"], json!([]));
    world.get(&format!("{MESSAGES}?q=%3F")).await.refused(422, "invalid_request", "no word");

    // Its code is only on its first message, a hundred and twenty-three back.
    let draft = json!({ "thread_id": long, "template": "Your code is {reservation_id}" });
    let code = &world.site.state().await["threads"][11]["reservation_code"];
    assert_eq!(
        world.post(&format!("{MESSAGES}/draft"), draft).await.is("drafted")["text"],
        format!("Your code is {}", text(code))
    );

    let stranger = world.site.thread_id(1).await;
    world.site.control("viewer", json!({ "name": "Sample Stranger" })).await;
    guest_writes(&world, &stranger, "A zeppelin has landed").await;
    world.get(MESSAGES).await.is("ok");
    world.get(&format!("{MESSAGES}?thread_id={stranger}")).await.is("ok");
    assert_eq!(found(&world, "zeppelin").await["threads"], json!([]));

    world.configure("[retention]\nreadings = \"1ms\"");
    eventually("the messages have gone", async || found(&world, "café").await["threads"] == json!([])).await;
    let database = world.database().await;
    let count =
        async |select: &'static str| sqlx::query_scalar::<_, i64>(select).fetch_one(&database).await.unwrap();
    assert_eq!(count("SELECT COUNT(*) FROM known_threads WHERE body LIKE '%Caf%'").await, 0);
    world.run(&["account", "remove", "home"]);
    let left = "SELECT COUNT(*) FROM (SELECT account FROM looks UNION ALL SELECT account FROM known_threads
        UNION ALL SELECT account FROM known_texts UNION ALL SELECT account FROM known_stays) AS all_of_them";
    assert_eq!(count(left).await, 0);
}

#[tokio::test]
#[ignore = "wide"]
async fn an_account_that_is_held_up_keeps_no_other_off_the_console() {
    let world = World::with(&["--threads", "3"], "");
    world.add_account("held");
    let session = Session::begin(&world, ("token", &world.owner)).await;
    let post = async |path: &str, fields: &[(&str, &str)]| {
        session.post(&world, path, fields).send().await.unwrap().error_for_status().unwrap()
    };
    for name in ["held", "home"] {
        post(&format!("/live/{name}/open"), &[]).await;
    }
    let is_signed_in = async || {
        for gesture in [r#"{"text": "sample"}"#, r#"{"key": "Enter"}"#] {
            session.post(&world, "/live/home/gesture", &[("gesture", gesture)]).send().await.unwrap();
        }
        !items(&world.site.state().await["sessions"]).is_empty()
    };
    eventually("home is signed in", is_signed_in).await;
    let shows_one_and_awaits_the_other = async || {
        let page = session.get(&world, "/inbox").send().await.unwrap().text().await.unwrap();
        page.contains("/console/inbox/home/") && page.contains("Waiting for a sign-in to end")
    };
    eventually("one account is shown", shows_one_and_awaits_the_other).await;
}
