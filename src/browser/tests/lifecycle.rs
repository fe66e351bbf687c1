use super::{process::profile::Profile, *};

const COOKIES: Script = Script("function () { return document.cookie.split('; ').sort().join(' '); }");

async fn cookies(bench: &Bench, profile: &str) -> String {
    let (_lease, tab) = bench.open(profile, "/", "#box").await;
    tab.run(COOKIES, json!(null)).await.unwrap()
}

async fn is_free(bench: &Bench, profile: &str) -> bool {
    Profile::at(&bench.profile(profile)).hold(Duration::ZERO).await.is_ok()
}

#[tokio::test]
async fn cookies_stay_in_their_profile_and_survive_making_room_for_another() {
    let bench = Bench::with(1, Duration::from_secs(600)).await;
    let (lease, tab) = bench.open("one", "/sign-in", "p").await;
    tab.close().await;
    drop(lease);
    assert_eq!(cookies(&bench, "two").await, "");
    eventually("the first Chrome has ended", async || is_free(&bench, "one").await).await;
    assert_eq!(cookies(&bench, "one").await, "brief=1 lasting=1");
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_tab_that_was_open_when_chrome_closed_does_not_come_back_unguarded() {
    let mut bench = Bench::new().await;
    let left_open = bench.page().await;
    bench.pool.stop().await;
    drop(left_open);
    bench.pool = Bench::new().await.pool;
    let (_lease, tab) = bench.open("one", "/sign-in", "p").await;
    let targets = chromiumoxide_cdp::cdp::browser_protocol::target::GetTargetsParams::default();
    let targets = tab.connection.call(targets).await.unwrap().target_infos;
    let pages: Vec<_> =
        targets.iter().filter(|target| target.url.starts_with("http")).map(|target| &target.url).collect();
    assert_eq!(pages, [&format!("{}/sign-in", bench.url)]);
    bench.pool.stop().await;
}

#[tokio::test]
async fn an_idle_chrome_is_stopped_but_never_a_leased_one() {
    let bench = Bench::with(2, Duration::ZERO).await;
    let (lease, tab) = bench.page().await;
    drop(bench.open("two", "/", "#box").await);
    eventually("the idle Chrome has ended", async || is_free(&bench, "two").await).await;
    assert!(tab.html().await.is_ok() && !is_free(&bench, "one").await);
    drop(lease);
    eventually("the other has ended too", async || is_free(&bench, "one").await).await;
}

#[tokio::test]
async fn a_dead_chrome_fails_its_calls_and_is_started_again() {
    let bench = Bench::new().await;
    let (_lease, tab) = bench.page().await;
    let owner = std::fs::read_link(bench.profile("one").join("SingletonLock")).unwrap();
    let pid = owner.to_str().unwrap().rsplit('-').next().unwrap().parse().unwrap();
    rustix::process::kill_process(
        rustix::process::Pid::from_raw(pid).unwrap(),
        rustix::process::Signal::KILL,
    )
    .unwrap();
    eventually("the death is seen", async || tab.html().await == Err(BrowserError::Gone)).await;
    bench.page().await;
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_lock_left_by_another_machine_is_cleared_and_no_port_is_opened() {
    let bench = Bench::new().await;
    std::fs::create_dir_all(bench.profile("one")).unwrap();
    std::os::unix::fs::symlink("another-machine-1234", bench.profile("one").join("SingletonLock")).unwrap();
    let _open = bench.page().await;
    assert!(!bench.profile("one").join("DevToolsActivePort").exists());
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_claim_from_another_pool_takes_the_profile_until_that_pool_stops() {
    let (bench, other) = (Bench::new().await, Bench::new().await);
    drop(bench.page().await);
    other.pool.claim(&bench.profile("one")).await.unwrap();
    eventually("the profile is given up", async || is_free(&bench, "one").await).await;
    assert_eq!(bench.pool.lease(&bench.profile("one")).await.err(), Some(BrowserError::SigningIn));
    other.pool.stop().await;
    eventually("the claim has gone", async || bench.pool.lease(&bench.profile("one")).await.is_ok()).await;
    bench.page().await;
    bench.pool.stop().await;
}

#[tokio::test]
async fn a_chrome_that_is_never_without_work_still_gives_way() {
    let bench = Bench::with(1, Duration::from_secs(600)).await;
    let (held, tab) = bench.page().await;
    tab.close().await;
    let busy = async {
        eventually("later work is held back", async || held.is_awaited()).await;
        let (next, ()) = tokio::join!(biased; bench.page(), async { drop(held) });
        assert!(is_free(&bench, "two").await, "the other profile has had its turn");
        drop(next);
    };
    let ((), cookies) = tokio::join!(busy, cookies(&bench, "two"));
    assert_eq!(cookies, "");
    bench.pool.stop().await;
}
