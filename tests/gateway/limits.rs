//! The stated limits, and the pace.

use std::time::Duration;

use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_request_past_a_limit_is_refused_before_chrome_is_started() {
    let world = World::new();
    world.send("1", &"é".repeat(10_001)).await.refused(422, "invalid_request", "10000 characters");
    let changes = Vec::from_iter((1..=21).map(|listing| nights(&listing.to_string(), 1, 1000, "price", 99)));
    world.change(&changes).await.refused(422, "invalid_request", "20000 nights");
    let far = format!("/tools/airbnb/calendar?to={}", day(1200));
    world.get(&far).await.refused(422, "invalid_request", "can be read from");
    world.get("/operations?limit=1001").await.refused(422, "invalid_request", "1000");
    world.post(&format!("{CHANGES}?wait=3601"), json!({})).await.refused(400, "invalid_request", "3600");
    assert_eq!(chromes(world.dir()).len(), 0);
}

#[tokio::test]
async fn a_second_send_waits_for_the_pace_and_a_full_queue_answers_429_with_retry_after() {
    let settings = "[limits]\nqueued_writes = 1\npending_drafts = 1\n\
                    [pacing]\npractice = true\nsends_per_five_minutes = 1";
    let world = World::with(&["--signed-in"], settings);
    let (one, other) = (world.site.thread_id(0).await, world.site.thread_id(1).await);
    world.send(&one, "First").await.is("confirmed");
    let held = json!({ "thread_id": other, "text": "Second", "approval": "APPROVED" });
    let held = world.post(&format!("{MESSAGES}/send?wait=0"), held).await.body;
    let draft = world.draft(&one, "Third").await.is("drafted");

    // From here on, a refusal that needed a page would be too slow.
    world.site.faults(json!({ "latency_ms": 60_000 })).await;
    world.send(&other, "Second, reworded").await.refused(409, "thread_unresolved", text(&held["id"]));
    world.accept(&draft).await.refused(429, "overloaded", "1 writes queued");
    world.draft(&one, "Fourth").await.refused(429, "overloaded", "1 drafts");
    assert_eq!(world.draft(&one, "Third").await.is("drafted")["duplicate"], true);
    let change = json!({ "changes": [nights(COTTAGE, 3, 3, "price", 200)], "approval": "APPROVED" });
    let request = http().post(format!("{}{CHANGES}", world.url)).bearer_auth(&world.owner).json(&change);
    let refusal = request.timeout(Duration::from_secs(15)).send().await.unwrap();
    assert_eq!((refusal.status().as_u16(), refusal.headers()["retry-after"].to_str().unwrap()), (429, "60"));

    let waiting = world.follow_up(&held, "cancel", json!({})).await.stopped("aborted", "canceled");
    assert_eq!(each(&waiting["steps"], "step"), ["drafted", "approved", "aborted"]);
    assert_eq!(world.site.writes().await, [SEND]);
}

/// `serve`, after a line of the shell.
#[cfg(target_os = "linux")]
fn serve_after(line: &str, dir: &std::path::Path) -> (Running, String) {
    let (ours, mut shell) = (binary(dir), std::process::Command::new("sh"));
    for (name, value) in ours.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.args(["-c", &format!("{line}; exec \"$0\" \"$@\"")]).arg(ours.get_program());
    // Its log may be a file too.
    Running::server(shell.arg("serve").stderr(std::process::Stdio::null()))
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn more_silent_connections_than_it_may_open_files_lock_nobody_out_and_a_disk_that_takes_no_more_is_unhealthy()
 {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit, setrlimit};

    let dir = tempfile::tempdir().unwrap();
    let (service, url) = serve_after("trap '' XFSZ; ulimit -Sn 256; ulimit -Hn 1024", dir.path());
    let health = async || Answer::to(http().get(format!("{url}/health"))).await;
    assert_eq!(health().await.status, 200);
    let limit = |resource, current, maximum| {
        prlimit(Some(Pid::from_child(&service.0)), resource, Rlimit { current, maximum }).unwrap()
    };
    assert_eq!(limit(Resource::Nofile, Some(1024), Some(1024)).current, Some(1024), "it raised its limit");

    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();
    let connect = |_| std::net::TcpStream::connect(url.trim_start_matches("http://")).unwrap();
    let silent = Vec::from_iter((0..1050).map(connect));
    assert_eq!(health().await.body["status"], "ok");
    drop(silent);

    limit(Resource::Fsize, Some(0), None);
    eventually("the disk and the database are both named", async || {
        let answer = health().await;
        assert_eq!(answer.status, 503);
        items(&answer.body["problems"]).len() == 2
    })
    .await;
    limit(Resource::Fsize, None, None);
    assert_eq!(health().await.status, 200);
}
