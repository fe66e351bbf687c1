use super::*;

fn permit(lifetime: Duration) -> Permit {
    let inspect =
        |name: &str, body: Option<&serde_json::Value>| match body.and_then(|body| body["text"].as_str()) {
            _ if name == "other" => Inspection::Unrelated,
            Some("approved") => Inspection::Completes,
            Some("part") => Inspection::Part,
            _ => Inspection::Differs("another text".into()),
        };
    Permit { inspect: Box::new(inspect), defer: Box::new(|_, _| false), lifetime }
}

const LONG: Duration = Duration::from_secs(600);
const ASK: Script = Script("function (detail) { dispatchEvent(new CustomEvent('ask', { detail })); }");

#[tokio::test]
async fn a_permit_lets_out_the_parts_of_one_write_and_nothing_else() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    assert!(!posts(&tab, "write", "approved").await);
    tab.permit(permit(Duration::ZERO));
    assert!(!posts(&tab, "write", "approved").await);

    tab.permit(permit(LONG));
    assert!(!posts(&tab, "other", "").await && !posts(&tab, "write", "wrong").await);
    assert!(posts(&tab, "write", "part").await && !tab.passage().is_complete);
    assert!(posts(&tab, "write", "approved").await);
    assert!(!posts(&tab, "write", "approved").await && !posts(&tab, "write", "part").await);

    eventually("the answers are in", async || !tab.passage().awaits_an_answer()).await;
    let passage = tab.passage();
    assert_eq!(
        passage.sent[1].answer,
        Some(Answer::Received { status: 200, body: json!({ "stored": true }) })
    );
    assert_eq!((passage.is_complete, passage.difference.as_deref()), (true, Some("another text")));
    assert_eq!(
        (Vec::from_iter(tab.blocked()), bench.writes().len()),
        (vec!["other".into(), "write".into()], 2)
    );
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_tab_hears_the_answers_that_its_workers_get() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.open("one", "/routes/", "#ready").await;
    for (heard, route) in ["worker", "shared", "service"].into_iter().enumerate() {
        tab.run::<()>(ASK, json!(format!("{route} reading"))).await.unwrap();
        eventually(route, async || tab.responses(|topic| topic.name == "read").len() > heard).await;
        tab.permit(permit(LONG));
        tab.run::<()>(ASK, json!(format!("{route} approved"))).await.unwrap();
        eventually(route, async || tab.passage().is_complete && !tab.passage().awaits_an_answer()).await;
    }
    element(&tab, "#ready[data-done='6']").await;
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_service_worker_hangs_nothing_and_smuggles_no_write() {
    let bench = Bench::new().await;
    drop(bench.open("one", "/?worker", "#worker:not(:empty)").await);
    let (_lease, tab) = bench.open("one", "/?worker", "#worker:not(:empty)").await;
    assert!(!posts(&tab, "write", "approved").await);
    assert!(bench.writes().is_empty());
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_click_that_lands_after_the_permit_is_revoked_writes_nothing() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    let button = element(&tab, "#hang").await;
    tab.permit(permit(LONG));
    let click = async { tab.click(&button.handle).await.unwrap() };
    let revoke_while_the_page_hangs = async {
        bench.held.wait().await;
        tab.revoke();
        bench.held.wait().await;
    };
    tokio::join!(click, revoke_while_the_page_hangs);
    element(&tab, "#hang.blocked").await;
    assert!(tab.passage().sent.is_empty());
    tab.close().await;
    assert!(bench.writes().is_empty());
    bench.pool.stop().await;
}

#[tokio::test]
async fn by_every_route_out_of_chrome_only_the_approved_write_leaves() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.open("one", "/routes/", "#ready").await;
    let routes = ["keepalive", "beacon", "form", "worker", "shared", "service", "frame", "foreign", "popup"];
    for (passed, route) in routes.into_iter().enumerate() {
        for (text, differs) in [("wrong", true), ("approved", false)] {
            tab.permit(permit(LONG));
            tab.run::<()>(ASK, json!(format!("{route} {text}"))).await.unwrap();
            if route == "popup" {
                tab.click(&element(&tab, "#ready").await.handle).await.unwrap();
            }
            eventually(route, async || tab.passage().is_complete || tab.passage().difference.is_some()).await;
            assert_eq!(tab.passage().is_complete, !differs, "{route}");
        }
        eventually(route, async || bench.writes().len() > passed).await;
    }
    tab.revoke();
    for route in ["worker", "shared", "service"] {
        tab.run::<()>(ASK, json!(format!("{route} approved"))).await.unwrap();
    }
    element(&tab, "#ready[data-done='9']").await;
    tab.run::<()>(ASK, json!("leaving approved")).await.unwrap();
    tab.navigate(&format!("{}/sign-in", bench.url)).await.unwrap();
    tab.close().await;
    drop(bench.page().await);
    assert!(bench.writes().iter().all(|body| body.contains("approved")));
    assert_eq!(bench.writes().len(), routes.len());
    bench.pool.stop().await;
}
