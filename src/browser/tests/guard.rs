use super::*;

fn permit(lifetime: Duration) -> Permit {
    let inspect = |body: &serde_json::Value| match body["text"].as_str() {
        Some("approved") => Inspection::Matches,
        Some("garbled") | None => Inspection::Unreadable,
        Some(_) => Inspection::Differs("another text".into()),
    };
    Permit { names: vec!["write".into()], inspect: Box::new(inspect), lifetime }
}

const LONG: Duration = Duration::from_secs(600);

#[tokio::test]
async fn a_permit_lets_one_write_out_and_other_requests_do_not_spend_it() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    assert!(!posts(&tab, "write", "approved").await);

    tab.permit(permit(LONG));
    assert!(posts(&tab, "other", "").await);
    assert!(posts(&tab, "write", "approved").await);
    assert!(!posts(&tab, "write", "approved").await);

    eventually("the answer is in", async || tab.passage().answer.is_some()).await;
    let passage = tab.passage();
    assert_eq!(passage.answer, Some(Answer::Received { status: 200, body: json!({ "stored": true }) }));
    assert_eq!((passage.unchecked, Vec::from_iter(passage.unknown)), (false, vec!["other".to_owned()]));
    assert_eq!(bench.writes().len(), 1);
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_wrong_or_late_write_is_blocked_and_an_unreadable_one_passes_unchecked() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    tab.permit(permit(LONG));
    assert!(!posts(&tab, "write", "wrong").await);
    assert!(!posts(&tab, "write", "approved").await, "a blocked request spends the permit");
    assert_eq!(tab.passage().blocked.as_deref(), Some("another text"));

    tab.permit(permit(Duration::ZERO));
    assert!(!posts(&tab, "write", "approved").await);
    assert!(bench.writes().is_empty());

    tab.permit(permit(LONG));
    assert!(posts(&tab, "write", "garbled").await);
    assert!(tab.passage().unchecked);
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
    assert!(!tab.passage().left);
    tab.close().await;
    assert!(bench.writes().is_empty());
    bench.pool.stop().await;
}

#[tokio::test]
async fn by_every_route_out_of_chrome_only_the_approved_write_leaves() {
    const ASK: Script = Script("function (detail) { dispatchEvent(new CustomEvent('ask', { detail })); }");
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
            eventually(route, async || tab.passage().left || tab.passage().blocked.is_some()).await;
            assert_eq!((tab.passage().left, tab.passage().unchecked), (!differs, false), "{route}");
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
