use super::*;

#[tokio::test]
async fn a_window_that_is_used_again_keeps_nothing_of_its_page_and_no_permit() {
    const LITTER: Script = Script(
        "function () {
            sessionStorage.sent = 'yes';
            addEventListener('pagehide', () => navigator.sendBeacon('/api/write', '{\"text\":\"approved\"}'));
        }",
    );
    const TRACES: Script = Script("function () { return [sessionStorage.length, innerWidth]; }");
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    tab.run::<()>(LITTER, json!(null)).await.unwrap();
    tab.resize((2000, 2000)).await.unwrap();
    let permit = Permit {
        inspect: Box::new(|_, _| Inspection::Completes),
        defer: Box::new(|_, _| false),
        lifetime: Duration::from_secs(600),
    };
    tab.permit(permit);
    let window = tab.target.clone();
    tab.leave();

    let (_lease, tab) = bench.page().await;
    assert_eq!((&tab.target, tab.run(TRACES, json!(null)).await), (&window, Ok((0, VIEWPORT.0))));
    assert!(!posts(&tab, "write", "approved").await && bench.writes().is_empty());
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_service_worker_that_comes_later_answers_nothing_in_any_window() {
    let bench = Bench::new().await;
    bench.page().await.1.leave();
    bench.open("one", "/?caching", "#worker:not(:empty)").await.1.leave();
    for is_closed in [false, false, true, true, false, false, false] {
        let (_lease, tab) = bench.open("one", "/kept/page", "#data:not(:empty)").await;
        assert!(!element(&tab, "#data").await.text.contains("stale"));
        if is_closed { tab.close().await } else { tab.leave() }
    }
    bench.pool.stop().await;
}

#[tokio::test]
async fn pictures_are_left_out_only_of_the_tab_that_asks_for_that() {
    let bench = Bench::new().await;
    for (loading, outcome) in [(Loading::WithoutMedia, "omitted"), (Loading::Ordinary, "shown")] {
        let (_lease, tab) = bench.open_with(loading, "one", "/picture", "img[id]").await;
        assert_eq!(element(&tab, "img").await.attribute("id"), outcome);
        tab.leave();
    }
    bench.pool.stop().await;
}
