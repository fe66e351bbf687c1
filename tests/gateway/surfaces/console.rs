//! Who gets into the console, and what they may do there. `tests/console` uses its pages in a browser.

use reqwest::RequestBuilder;
use serde_json::json;

use crate::harness::{
    console::{header, request},
    *,
};

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn only_our_own_pages_on_our_own_host_can_act_for_a_session() {
    let world = World::with(&["--signed-in"], "public_url = \"https://gateway.example\"");
    let (owner, other) = (
        Session::begin(&world, ("token", &world.owner)).await,
        Session::begin(&world, ("token", &world.owner)).await,
    );
    let pause = "/accounts/home/pause";
    for forged in [
        request(&world, pause, Some(&[])).header("cookie", &owner.cookie),
        request(&world, pause, Some(&[("csrf", &other.csrf)])).header("cookie", &owner.cookie),
        owner.post(&world, pause, &[]).header("origin", &world.site.url),
        owner.post(&world, pause, &[]).header("origin", "null"),
        owner.post(&world, pause, &[]).header("host", "rebound.example"),
        owner.get(&world, "").header("host", "rebound.example"),
        request(&world, "/sign-in", Some(&[("token", &world.owner)]))
            .header("origin", "https://elsewhere.example"),
    ] {
        assert_eq!(status(forged).await, 403);
    }
    for (key, file, answer, why) in [
        (&other.csrf, "listing".into(), 403, "earlier sign-in"),
        (&owner.csrf, "no header".into(), 422, "No row is a header"),
        (&owner.csrf, "x".repeat((16 << 20) + (65 << 10)), 422, "larger than 16 MiB"),
    ] {
        let part = |name, value| {
            format!("--b\r\ncontent-disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
        };
        let upload =
            owner.post(&world, "/sheets/home", &[]).header("content-type", "multipart/form-data; boundary=b");
        let refusal = upload.body(part("csrf", key) + &part("file", &file) + "--b--").send().await.unwrap();
        assert_eq!(
            (refusal.status().as_u16(), refusal.text().await.unwrap().contains(why)),
            (answer, true),
            "{why}"
        );
    }
    assert_eq!(status(owner.get(&world, pause)).await, 404);
    assert_eq!(world.account_state("home"), "ready");
    assert_eq!(status(owner.post(&world, pause, &[]).header("origin", "https://gateway.example")).await, 303);
    assert_eq!(world.account_state("home"), "paused");

    let page = request(&world, "", None)
        .bearer_auth(&world.agent)
        .header("host", "gateway.example")
        .send()
        .await
        .unwrap();
    assert_eq!((page.status().as_u16(), header(&page, "cache-control")), (200, "no-store".into()));
    let policy = header(&page, "content-security-policy");
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    let by_cookie = http().get(format!("{}/operations", world.url)).header("cookie", &owner.cookie);
    assert_eq!(status(by_cookie).await, 401, "the API takes no cookie");
}

#[tokio::test]
async fn a_session_outlasts_a_restart_and_ends_with_its_token_or_on_request() {
    let mut world = World::new();
    let link = world.run(&["console", "--as", "agent"]);
    let link = link.strip_prefix(&format!("{}/console/sign-in?link=", world.url)).unwrap();
    assert_eq!(status(request(&world, &format!("/sign-in?link={link}"), None)).await, 200);
    assert_eq!(status(request(&world, "", None).bearer_auth(link)).await, 401);
    let (agent, owner) =
        (Session::begin(&world, ("link", link)).await, Session::begin(&world, ("token", &world.owner)).await);
    assert_eq!(status(request(&world, "/sign-in", Some(&[("link", link)]))).await, 401);

    let listen = world.url.trim_start_matches("http://").to_owned();
    world.serve(&[]);
    let visit = async |session: &Session| status(session.get(&world, "").header("host", &listen)).await;
    assert_eq!((visit(&agent).await, visit(&owner).await), (200, 200));
    world.run(&["token", "revoke", "agent"]);
    assert_eq!((visit(&agent).await, visit(&owner).await), (401, 200));
    world.run(&["console", "--sign-out"]);
    assert_eq!(visit(&owner).await, 401);
}

#[tokio::test]
async fn an_agent_can_do_none_of_an_approvers_actions_and_a_limited_token_sees_one_account() {
    let world = World::new();
    let draft = world.draft(&world.site.thread_id(0).await, "Only for an approver").await.is("drafted");
    let (id, agent) = (text(&draft["id"]), Session::begin(&world, ("token", &world.agent)).await);
    let fields = [
        ("approval", "APPROVED"),
        ("content_sha256", text(&draft["content_sha256"])),
        ("outcome", "happened"),
        ("name", "a"),
        ("text", "b"),
        ("understood", "on"),
        ("timezone", "UTC"),
        ("site", &world.site.url),
        ("gesture", r#"{"key":"Enter"}"#),
    ];
    let actions = "accounts approvals/accept approvals/ID/accept approvals/ID/decline operations/ID/resolve operations/ID/retry templates \
        accounts/home/pause accounts/home/resume live/home/open live/home/gesture live/home/finish live/home/close";
    for path in actions.split_whitespace().map(|path| format!("/{}", path.replace("ID", id))) {
        assert_eq!(status(agent.post(&world, &path, &fields)).await, 403, "{path}");
        assert_eq!(
            status(request(&world, &path, Some(&fields)).bearer_auth(&world.agent)).await,
            403,
            "{path}"
        );
        assert_eq!(status(request(&world, &path, Some(&fields))).await, 401, "{path}");
    }
    for path in ["/live/home", "/live/home/frame"] {
        assert_eq!(status(agent.get(&world, path)).await, 403, "{path}");
    }
    let accept = format!("/approvals/{id}/accept");
    let unseen = request(&world, &accept, Some(&[("approval", "APPROVED"), ("content_sha256", "0")]));
    assert_eq!(status(unseen.bearer_auth(&world.owner)).await, 409);

    world.add_account("other");
    let limited = world.run(&["token", "create", "limited", "--scope", "read,approve", "--account", "other"]);
    let limited = Session::begin(&world, ("token", &limited)).await;
    for path in ["", "/operations", "/export/report.html", "/export/ledger.csv", "/export/ledger.jsonl"] {
        let holds_it = async |session: &Session| {
            let page = session.get(&world, path).send().await.unwrap().error_for_status().unwrap();
            page.text().await.unwrap().contains("Only for an approver")
        };
        assert_eq!((holds_it(&agent).await, holds_it(&limited).await), (true, false), "{path}");
    }
    assert_eq!(status(limited.get(&world, &format!("/operations/{id}"))).await, 404);
    assert_eq!(status(limited.post(&world, &accept, &fields)).await, 404);
    assert_eq!(status(limited.post(&world, "/live/home/open", &[])).await, 404);
    let owner = Session::begin(&world, ("token", &world.owner)).await;
    for session in [&limited, &owner] {
        assert_eq!(
            status(session.post(&world, "/accounts", &fields)).await,
            403,
            "only a link may add a practice site"
        );
    }
    for (session, account, text, answer) in [
        (&owner, "home", "Code 4821", 303),
        (&owner, "", "Code 7733", 303),
        (&limited, "other", "Code 9154", 303),
        (&limited, "home", "Code 0000", 404),
        (&limited, "", "Code 0000", 403),
    ] {
        let template = [("name", "door"), ("account", account), ("text", text)];
        assert_eq!(status(session.post(&world, "/templates", &template)).await, answer, "{account}");
    }
    for (session, seen) in [(&owner, [true, true, true]), (&limited, [false, false, true])] {
        let page = session.get(&world, "/templates").send().await.unwrap().text().await.unwrap();
        assert_eq!(["Code 4821", "Code 7733", "Code 9154"].map(|text| page.contains(text)), seen);
    }
    assert_eq!(world.get(&format!("/operations/{id}")).await.body["state"], "drafted");
    assert_eq!(world.site.state().await["writes"], json!([]));
}
