use super::*;

#[tokio::test]
async fn navigation_waits_for_no_stalled_image_no_fragment_and_no_empty_answer() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    tab.navigate(&format!("{}/#part", bench.url)).await.unwrap();
    assert!(tab.location().await.unwrap().0.ends_with("#part"));
    let empty = tab.navigate(&format!("{}/nothing", bench.url)).await;
    assert!(matches!(empty, Err(BrowserError::Unreachable(_))), "{empty:?}");
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_tab_behind_another_still_draws_takes_clicks_and_gives_screenshots() {
    let bench = Bench::new().await;
    let (_lease, behind) = bench.page().await;
    let _front = bench.page().await;
    behind.navigate(&bench.url).await.unwrap();
    element(&behind, "#frames:not(:empty)").await;
    behind.click(&element(&behind, "#write").await.handle).await.unwrap();
    assert!(behind.screenshot().await.unwrap().starts_with(b"\x89PNG"));
    bench.pool.stop().await;
}

#[tokio::test]
async fn an_alert_and_a_leave_prompt_hang_nothing() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    let button = element(&tab, "#alert").await;
    tab.click(&button.handle).await.unwrap();
    assert_eq!(element(&tab, "#alert").await.text, "Answered");
    tab.navigate(&format!("{}/sign-in", bench.url)).await.unwrap();
    eventually("the next page shows", async || tab.html().await.is_ok_and(|html| html.contains("Signed in")))
        .await;
    assert_eq!(tab.aim(&button.handle).await, Err(BrowserError::Stale));
    bench.pool.stop().await;
}

#[tokio::test]
async fn half_an_emoji_costs_one_character_and_a_response_outlives_its_page() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    let half: String =
        tab.run(Script("function () { return 'a😀'.slice(0, 2); }"), json!(null)).await.unwrap();
    assert_eq!(half, "a\u{fffd}");
    eventually("the read is in", async || !tab.responses(|_| true).is_empty()).await;
    tab.navigate(&format!("{}/sign-in", bench.url)).await.unwrap();
    assert_eq!(tab.responses(|topic| topic.name == "read")[0]["snippet"], "cut \u{fffd}");
    bench.pool.stop().await;
}

#[tokio::test]
async fn any_text_reads_back_exactly_however_it_was_put_in() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    let (field, text) = (element(&tab, "#box").await.handle, "Olá 🎉\n\n\n東京 <b>&amp;</b>\nend");
    tab.fill(&field, text).await.unwrap();
    assert_eq!(element(&tab, "#box").await.value, text);
    tab.fill_by_lines(&field, text).await.unwrap();
    assert_eq!(element(&tab, "#box").await.value, text);
    tab.fill(&field, "").await.unwrap();
    assert_eq!(element(&tab, "#box").await.value, "");
    bench.pool.stop().await;
}

#[tokio::test]
async fn input_that_would_go_astray_is_an_error() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    for (css, obstacle) in [("#under", "covered by something else"), ("#off", "disabled")] {
        let outcome = tab.click(&element(&tab, css).await.handle).await;
        assert_eq!(outcome, Err(BrowserError::NotPressable(obstacle.into())));
    }
    tab.fill(&element(&tab, "#box").await.handle, "Mine").await.unwrap();
    assert!(tab.fill(&element(&tab, "#frames").await.handle, "Astray").await.is_err());
    assert_eq!(element(&tab, "#box").await.value, "Mine");
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_page_that_never_answers_times_out_and_can_be_closed() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    let forever = chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams::new("while (true);");
    let outcome = tab.connection.call_within(Duration::from_millis(200), forever).await;
    assert!(matches!(outcome, Err(BrowserError::Timeout(_))));
    let page = tab.connection.clone();
    tab.close().await;
    assert!(!page.is_open());
    bench.page().await;
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_crashed_renderer_is_an_error_and_the_next_tab_works() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    tab.connection.notify(chromiumoxide_cdp::cdp::browser_protocol::page::CrashParams::default());
    eventually("the crash is seen", async || !tab.is_open()).await;
    assert_eq!(tab.html().await, Err(BrowserError::Gone));
    let pending = bench.profile("one").join(process::command::CRASH_DUMPS).join("pending");
    let has_a_dump = async || std::fs::read_dir(&pending).is_ok_and(|mut dumps| dumps.next().is_some());
    // The headless shell has no crash handler.
    if !std::env::var("AIRBNB_GATEWAY_CHROME").is_ok_and(|chrome| chrome.contains("headless")) {
        eventually("the dump is in the profile", has_a_dump).await;
    }
    bench.page().await;
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_fresh_tab_takes_no_document_and_no_data_from_the_cache() {
    let bench = Bench::new().await;
    let load = async || {
        let (_lease, tab) = bench.open("one", "/kept/page", "#data:not(:empty)").await;
        let parts = tab.find(&["p".to_owned()], None).await.unwrap();
        tab.close().await;
        parts.into_iter().map(|part| part.text)
    };
    let same: Vec<_> = load().await.zip(load().await).map(|(first, second)| first == second).collect();
    assert_eq!(same, [false, true, false], "the page, its script and its data");
    bench.pool.stop().await;
}
