//! The live view is for signing in, and for nothing else.

use serde_json::{Value, json};

use crate::harness::*;

async fn open(world: &World, token: &str) -> Session {
    let session = Session::begin(world, ("token", token)).await;
    assert_eq!(
        session.post(world, "/live/home/open", &[("width", "1100")]).send().await.unwrap().status(),
        204
    );
    session
}

async fn gesture(world: &World, session: &Session, gesture: Value) {
    let sent = session.post(world, "/live/home/gesture", &[("gesture", &gesture.to_string())]).send();
    assert_eq!(sent.await.unwrap().status(), 200);
}

/// The account's other work waits while the view is open, so a read that answers proves its end.
async fn assert_ends(world: &World) {
    let status = world.get_as(&world.agent, "/tools/browser/status").await;
    assert_eq!(status.body["alive"], true, "{:#}", status.body);
}

#[tokio::test]
async fn no_control_of_the_site_writes_through_the_live_view() {
    let world = World::with(&["--signed-in", "--threads", "1"], "");
    world.get(MESSAGES).await.is("ok");
    // With someone else signed in, the view stays open on the host's pages.
    world.site.control("viewer", json!({ "name": "Sample Stranger" })).await;
    let start = world.site.state().await;
    let session = open(&world, &world.owner).await;
    let blocked = async || {
        let frame = session.get(&world, "/live/home/frame").send().await.unwrap();
        frame
            .headers()
            .get("blocked-requests")
            .map(|names| names.to_str().unwrap().to_owned())
            .unwrap_or_default()
    };
    let loads = world.site.loads().await;
    eventually("the page has been checked", async || world.site.loads().await > loads).await;
    for key in ["Tab"; 6].into_iter().chain(["Enter"]) {
        gesture(&world, &session, json!({ "key": key })).await;
    }
    // A space presses a button and fills a note, and follows no link.
    eventually("the page has tried to cancel the stay, ask for money and save a note", async || {
        for key in ["Tab", "Space"] {
            gesture(&world, &session, json!({ "key": key })).await;
        }
        let names = blocked().await;
        ["CancelReservation", "CreateResolution", "UpdateHostNote"].iter().all(|name| names.contains(name))
    })
    .await;
    world.assert_no_trace(&start).await;
}

#[tokio::test]
#[ignore = "wide"]
async fn the_live_view_ends_with_the_sign_in_its_session_or_its_token() {
    let world = World::with(&[], "");
    let session = open(&world, &world.owner).await;
    session.post(&world, "/sign-out", &[]).send().await.unwrap();
    assert_ends(&world).await;

    open(&world, &world.run(&["token", "create", "second", "--scope", "read,approve"])).await;
    world.run(&["token", "revoke", "second"]);
    assert_ends(&world).await;

    let session = open(&world, &world.owner).await;
    eventually("the site has a session", async || {
        for step in [json!({ "text": "sample@example.com" }), json!({ "key": "Enter" })] {
            session
                .post(&world, "/live/home/gesture", &[("gesture", &step.to_string())])
                .send()
                .await
                .unwrap();
        }
        !items(&world.site.state().await["sessions"]).is_empty()
    })
    .await;
    let frame = async || session.get(&world, "/live/home/frame").send().await.unwrap().status();
    eventually("the view has ended", async || frame().await == 404).await;
    assert_eq!(world.account_state("home"), "ready");
}
