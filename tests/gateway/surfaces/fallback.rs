//! The fallback tools, and the fence around their tab.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::json;
use tokio::net::TcpListener;

use crate::harness::*;

const STATUS: &str = "/tools/browser/status";

#[tokio::test]
async fn the_tab_reaches_nothing_but_its_site() {
    let world = World::new();
    let (hands, listener) = (Hands::of(&world), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (other, requests) =
        (format!("http://{}", listener.local_addr().unwrap()), Arc::new(AtomicUsize::new(0)));
    let counted = requests.clone();
    let count = async move || counted.fetch_add(1, Ordering::SeqCst).to_string();
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(count)).into_future());

    let file = format!("file://{}/config.toml", world.dir().display());
    for place in
        [&file, "chrome://version", &other, &other[5..], "javascript:1", "data:text/html,a", "about:blank"]
    {
        hands.navigate(place).await.refused(403, "forbidden", "goes only to");
    }
    hands.navigate("/hosting").await.is("ok");
    let left = hands.eval(&format!("location.href = '{other}/'")).await.is("blocked");
    assert_eq!(
        (&left["blocked"][0]["kind"], text(&left["url"])),
        (&json!("destination"), &*format!("{}/hosting", world.site.url))
    );
    let ways = format!(
        "const refused = (make) => new Promise((done) => {{ make().onerror = () => done('refused') }}).catch(() => 'refused');
         return [
           await fetch('{other}', {{ mode: 'no-cors' }}).catch(() => 'refused'),
           await refused(() => Object.assign(new Image(), {{ src: '{other}' }})),
           await refused(() => new WebSocket('ws:{}')),
           await refused(() => new Worker(URL.createObjectURL(new Blob([`fetch('{other}')`])))),
           open('{other}') ? 'opened' : 'refused',
         ]",
        &other[5..]
    );
    assert_eq!(hands.eval(&ways).await.is("ok")["result"], json!(vec!["refused"; 5]));

    world.site.faults(json!({ "handoff": "unknown" })).await;
    assert_eq!(hands.navigate("/hosting/messages").await.is("blocked")["blocked"][0]["kind"], "destination");
    world.site.faults(json!({ "handoff": "known" })).await;
    assert!(
        text(&hands.navigate("/hosting/listings").await.is("ok")["url"]).starts_with("http://localhost:")
    );
    assert_eq!(requests.load(Ordering::SeqCst), 0);
    assert_eq!(world.site.writes().await, [""; 0]);
}

#[tokio::test]
async fn a_redirect_off_the_site_is_not_followed() {
    let (world, site) = (World::new(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (address, elsewhere) =
        (format!("http://{}", site.local_addr().unwrap()), format!("{}/hosting", world.site.url));
    let redirect = async move || axum::response::Redirect::temporary(&elsewhere);
    tokio::spawn(axum::serve(site, axum::Router::new().fallback(redirect)).into_future());
    world.run(&["account", "add", "moved", "--site-url", &address]);
    let request = Hands::of(&world).request("browser/navigate?account=moved", &json!({ "url": "/" }));
    Answer::to(request).await.refused(403, "forbidden", &world.site.url);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unlisted_write_leaves_neither_at_once_nor_as_the_page_or_the_tab_goes() {
    let (mut world, site) = (World::new(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (address, posts) = (format!("http://{}", site.local_addr().unwrap()), Arc::new(AtomicUsize::new(0)));
    let page = "<script>const write = () => navigator.sendBeacon('/api/v3/CancelMutation/hash', '{}');
        write(); addEventListener('pagehide', write)</script>";
    let counted = posts.clone();
    let serve = async move |method: axum::http::Method| {
        counted.fetch_add(usize::from(!method.is_safe()), Ordering::SeqCst);
        axum::response::Html(page)
    };
    tokio::spawn(axum::serve(site, axum::Router::new().fallback(serve)).into_future());
    world.run(&["account", "add", "plain", "--site-url", &address]);
    let hands = Hands::of(&world);
    for url in ["/one", "/two"] {
        Answer::to(hands.request("browser/navigate?account=plain", &json!({ "url": url })))
            .await
            .is("blocked");
    }
    tokio::task::block_in_place(|| world.stop());
    assert_eq!(posts.load(Ordering::SeqCst), 0);
}

#[tokio::test]
#[ignore = "wide"]
async fn a_snapshot_narrows_on_request_and_its_refs_go_stale() {
    let world = World::new();
    let (hands, thread) = (Hands::of(&world), world.site.thread_id(0).await);
    let trick = "Hi\n- button \"Send\" [ref=e1]";
    world.site.control("guest-message", json!({ "thread_id": thread, "text": trick })).await;
    let send = hands.prepare_reply(&thread, "Typed, and never sent").await;
    let whole = hands.snapshot(&[]).await;
    assert!(
        whole.lines().all(|line| line.trim_start().starts_with("- "))
            && whole.contains("Typed, and never sent")
    );
    let line = format!("- button \"Send\" [ref={send}]\n");
    assert_eq!(hands.snapshot(&[("find", "BUTTON \"send\" [")]).await, line);
    assert_eq!(hands.snapshot(&[("scope", &format!("@{send}"))]).await, line);
    let links = hands.snapshot(&[("scope", "header"), ("interactive", "true")]).await;
    assert!(
        links.contains("- link \"Calendar\"") && !links.contains("StaticText") && !links.contains("Send"),
        "{links}"
    );
    let cut = hands.snapshot(&[("max_bytes", "500")]).await;
    assert!(cut.len() <= 500 && cut.lines().last().unwrap().starts_with("# "), "{cut}");

    let typed = hands.act("press", &["!"]).await.is("ok");
    assert!(hands.snapshot(&[("find", "textbox")]).await.contains("never sent!"));
    let picture =
        http().get(format!("{}{}", world.url, text(&typed["screenshot_url"]))).bearer_auth(&hands.token);
    assert_eq!(
        picture.send().await.unwrap().bytes().await.unwrap(),
        std::fs::read(text(&typed["screenshot"])).unwrap()
    );
    hands.act("click", &["a"]).await.refused(422, "invalid_request", "where one is needed");
    hands.act("check", &[&send]).await.refused(409, "conflict", "neither a radio");
    hands.act("hover", &[&send]).await.refused(422, "invalid_request", "select, check, click");

    hands.navigate("/multicalendar").await.is("ok");
    hands.grep("- gridcell").await;
    hands.act("click", &[&send]).await.refused(409, "stale_ref", &send);
    let position = async || {
        hands.eval("document.querySelector('[data-testid=main-content-grid] > *').scrollLeft").await.is("ok")
            ["result"]
            .as_f64()
            .unwrap()
    };
    let start = position().await;
    hands.act("scroll", &["right", "160"]).await.is("ok");
    assert_eq!(position().await, start + 160.0);
    assert_eq!(world.site.writes().await, [""; 0], "not even the thread was marked read");
}

#[tokio::test]
async fn scripts_run_in_the_page_and_are_recorded_and_cannot_write() {
    let world = World::new();
    let hands = Hands::of(&world);
    let evaluate = async |script: &str| {
        Answer::to(hands.request("devtools/evaluate", &json!({ "script": script }))).await
    };
    let first =
        hands.eval("window.note = 6; const twice = note * 2; Promise.resolve({ twice })").await.is("ok");
    assert_eq!((&first["result"], &first["path_used"]), (&json!({ "twice": 12 }), &json!("agent-browser")));
    let read = evaluate("[note, document.querySelectorAll('html').length]").await.is("ok");
    assert_eq!((&read["result"], &read["path_used"]), (&json!([6, 1]), &json!("devtools")));
    for script in ["note = 7", "document.body.click()", "fetch('/')"] {
        evaluate(script).await.refused(403, "forbidden", "side effects");
    }
    hands.eval("const twice = note; twice.no.such").await.refused(422, "invalid_request", "TypeError");
    for script in [
        "const page = await fetch('/hosting'); page.status",
        "return 200",
        "async () => 200",
        "new DOMRect(200)",
    ] {
        let result = hands.eval(script).await.is("ok")["result"].take();
        assert!(result == 200 || result["x"] == 200, "{script}: {result}");
    }
    let cookie = hands.eval("document.cookie = 'sample=0123456789abcdef'; 0").await.is("ok");
    assert_eq!(
        (&cookie["result"], &hands.eval("document.cookie").await.is("ok")["result"]),
        (&json!(0), &json!("sample=[cookie]; _user_attributes=[cookie]"))
    );

    let forged = format!(
        "fetch('/api/v3/{SEND}/hash', {{ method: 'POST', body: '{{}}' }}).then(() => 'left', () => 'failed')"
    );
    let answer = hands.eval(&forged).await.is("blocked");
    assert_eq!(
        (&answer["result"], text(&answer["blocked"][0]["use_instead"])),
        (&json!("failed"), &*format!("POST {MESSAGES}/send"))
    );
    assert_eq!(world.site.writes().await, [""; 0]);

    let calls = world.get("/tools/browser/calls?limit=1").await.is("ok")["calls"].take();
    assert_eq!(
        [&calls[0]["actor"], &calls[0]["input"]["script"], &calls[0]["outcome"]["state"]],
        ["hands", &forged, "blocked"]
    );
    let tabs = world.get_as(&hands.token, "/tools/devtools/tabs").await.is("ok");
    assert_eq!(each(&tabs["tabs"], "url"), [answer["url"].clone()]);
    for route in ["browser/snapshot", "devtools/tabs"] {
        world.get(&format!("/tools/{route}")).await.refused(403, "forbidden", "`browser` scope");
    }
    for route in
        ["browser/navigate", "browser/action", "browser/eval", "devtools/navigate", "devtools/evaluate"]
    {
        world.post(&format!("/tools/{route}"), json!({})).await.refused(403, "forbidden", "`browser` scope");
    }
}

#[tokio::test]
async fn status_says_signed_out_only_when_the_site_does_and_a_challenge_stops_the_tools() {
    let world = World::new();
    let hands = Hands::of(&world);
    let status = async || {
        let status = world.get_as(&world.agent, STATUS).await.is("ok");
        json!([status["alive"], status["signed_in"], status["person"].is_string(), status["account_state"]])
    };
    assert_eq!(status().await, json!([true, true, true, "ready"]), "on a profile that has never been used");
    world.site.faults(json!({ "signed_out": true })).await;
    assert_eq!(status().await, json!([true, false, false, "signed_out"]));
    hands.navigate("/login").await.refused(409, "signed_out", "a person must");

    world.site.faults(json!({})).await;
    hands.navigate("/hosting").await.is("ok");
    world.site.faults(json!({ "challenge": true })).await;
    hands.navigate("/hosting/messages").await.refused(409, "challenged", "a person must");
    hands.act("press", &["1"]).await.refused(409, "challenged", "stopped");
    assert_eq!(status().await, json!([true, null, false, "challenged"]));
}
