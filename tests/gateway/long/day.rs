//! Benchmarks: the console's pages from the store, also during a run, and a search of many messages.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::*;

/// The median and the slowest of 41 answers, each of which must hold `sign`.
async fn time(world: &World, path: &str, sign: &str) -> [Duration; 2] {
    let (client, mut times) = (http(), Vec::new());
    for _ in 0..41 {
        let (began, request) = (Instant::now(), client.get(format!("{}{path}", world.url)));
        let answer = request.bearer_auth(&world.owner).send().await.unwrap().text().await.unwrap();
        times.push(began.elapsed());
        assert!(answer.contains(sign), "{path}: {answer}");
    }
    times.sort();
    [times[20], times[40]]
}

#[tokio::test]
#[ignore = "benchmark"]
async fn the_hosts_pages_with_30_listings_and_300_threads() {
    let world =
        World::with(&["--signed-in", "--listings", "30", "--threads", "300"], "[pacing]\npractice = true");
    let thread = format!("/console/inbox/home/{}", world.site.thread_id(11).await);
    let pages = [
        ("/console/inbox?folder=all", "Waiting "),
        ("/console/today", "Waiting "),
        ("/console/calendar", "/console/stays/"),
        (&thread, "bubble inbound"),
    ];
    for (page, _) in pages {
        world.console_page(page.trim_start_matches("/console")).await;
    }
    assert_eq!(world.get(&format!("{MESSAGES}?q=a")).await.is("ok")["searched"]["of"], 300);
    let measure = async |state: &str| {
        for (page, sign) in pages {
            let [median, slowest] = time(&world, page, sign).await;
            println!("{state}, {page}: median {median:.0?}, slowest {slowest:.0?}");
        }
    };
    measure("idle").await;
    let prices =
        Vec::from_iter((0..60).map(|night| nights(COTTAGE, 120 + night, 120 + night, "price", 200 + night)));
    let run = world
        .post(&format!("{CHANGES}?wait=0"), json!({ "changes": prices, "approval": "APPROVED" }))
        .await
        .body;
    eventually("the run is pressing", async || world.site.writes().await.len() > 1).await;
    measure("during a run").await;
    assert_eq!(world.get(&format!("/operations/{}", text(&run["id"]))).await.body["state"], "attempted");
}

#[tokio::test]
#[ignore = "benchmark"]
async fn a_search_of_a_hundred_thousand_messages() {
    const COMMON: &str =
        "the we is there a parking key door thanks arrive late wifi towels checkout dog beach";
    let world = World::new();
    let (database, common, mut random) =
        (world.database().await, Vec::from_iter(COMMON.split(' ')), fastrand::Rng::with_seed(1));
    let mut transaction = database.begin().await.unwrap();
    for thread in 1..=2000_i64 {
        let row = json!({ "thread_id": thread.to_string(), "guest": "Sample", "unread": false });
        let known = json!({ "row": row, "trip": {}, "seen_on": day(0), "changed_at": chrono::Utc::now(), "is_current": true, "is_whole": true });
        let add = sqlx::query("INSERT INTO known_threads VALUES ('home', $1, $2)");
        add.bind(thread.to_string()).bind(known.to_string()).execute(&mut *transaction).await.unwrap();
        for message in 50 * thread..50 * (thread + 1) {
            let words = Vec::from_iter((0..20).map(|place| match place % 4 {
                0 => format!("word{}", random.u32(..20_000)),
                _ => common[random.usize(..common.len())].to_owned(),
            }));
            let (words, at) = (words.join(" "), chrono::Utc::now());
            let said =
                json!({ "message_id": message.to_string(), "at": at, "direction": "inbound", "text": words });
            let add = sqlx::query("INSERT INTO known_texts VALUES ($1, 'home', $2, $3, $4, $5)")
                .bind(at.timestamp() << 30 | message);
            let add =
                add.bind(thread.to_string()).bind(message.to_string()).bind(words).bind(said.to_string());
            add.execute(&mut *transaction).await.unwrap();
        }
    }
    transaction.commit().await.unwrap();
    for words in ["word12345", "parking", "late+checkout+dog", "word1"] {
        let [median, slowest] = time(&world, &format!("{MESSAGES}?q={words}"), "message_id").await;
        println!("{words}: median {median:.0?}, slowest {slowest:.0?}");
    }
}
