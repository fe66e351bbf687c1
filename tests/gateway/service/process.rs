//! The service as a process: it, or its Chrome, ends at a bad moment, or the machine sets it limits.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn a_kill_leaves_no_chrome_and_the_press_that_it_met_is_only_verified() {
    let mut world = World::new();
    world.add_account("other");
    world.get("/tools/airbnb/listings?account=other").await.is("ok");
    let body = json!({ "thread_id": world.site.thread_id(0).await, "text": "Only once" });
    let draft = world.post(&format!("{MESSAGES}/draft?account=home"), body).await.is("drafted");
    let browsers =
        Vec::from_iter(chromes(world.dir()).into_iter().filter(|process| process.pid == process.group));
    assert_eq!(browsers.len(), 2);
    for forbidden in ["remote-debugging-port", "ignore-certificate-errors"] {
        assert!(browsers.iter().all(|browser| !browser.arguments.contains(forbidden)));
    }

    world.site.faults(json!({ "latency_ms": 400 })).await;
    let accept = format!("/approvals/{}/accept?wait=0", text(&draft["id"]));
    assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.body["enqueued"], true);
    eventually("the site has the reply", async || world.site.copies("Only once").await == 1).await;
    world.kill();
    let is_left = || {
        living_processes().iter().any(|process| browsers.iter().any(|browser| browser.group == process.group))
    };
    eventually("every Chrome process has gone", async || !is_left()).await;

    world.site.faults(json!({})).await;
    world.serve(&[]);
    world.ended(&draft).await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND]);
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact"));
}

#[tokio::test]
#[ignore = "wide"]
async fn a_lost_press_is_not_repeated_after_a_kill() {
    // So that the kill comes before the verdict.
    let mut world = World::with(&["--signed-in"], "verify_after = [\"10m\"]");
    world.site.faults(json!({ "send_lost": true })).await;
    let body = json!({ "thread_id": world.site.thread_id(1).await, "text": "Lost", "approval": "APPROVED" });
    let lost = world.post(&format!("{MESSAGES}/send?wait=0"), body).await.body;
    eventually("the site has the request", async || world.site.writes().await == [SEND]).await;
    world.kill();
    world.site.faults(json!({})).await;
    world.configure("");
    world.ended(&lost).await.stopped("unconfirmed", "not_seen");
    assert_eq!((world.site.copies("Lost").await, world.site.writes().await.len()), (0, 1));
}

#[tokio::test]
#[ignore = "wide"]
async fn a_chrome_that_dies_before_or_after_the_press_is_replaced() {
    let world = World::new();
    world.site.faults(json!({ "latency_ms": 500 })).await;
    let kill_chrome = || {
        let browser = chromes(world.dir()).into_iter().find(|process| process.pid == process.group).unwrap();
        kill_process(Pid::from_raw(browser.pid).unwrap(), Signal::KILL).unwrap();
    };
    let body =
        json!({ "thread_id": world.site.thread_id(0).await, "text": "Still once", "approval": "APPROVED" });
    let operation = world.post(&format!("{MESSAGES}/send?wait=0"), body).await.body;
    kill_chrome();
    eventually("the site has the reply", async || world.site.copies("Still once").await == 1).await;
    kill_chrome();
    world.ended(&operation).await.is("confirmed");
    assert_eq!(world.site.writes().await, [SEND]);
}

#[test]
fn a_second_service_on_one_data_directory_or_one_database_is_refused() {
    let world = World::on_sqlite();
    let second = world.try_run(&["serve", "--listen", "127.0.0.1:0"]);
    assert!(!second.status.success() && String::from_utf8_lossy(&second.stderr).contains("already serving"));

    let elsewhere = tempfile::tempdir().unwrap();
    let link = elsewhere.path().join("linked.db");
    std::os::unix::fs::symlink(world.dir().join("gateway.db"), &link).unwrap();
    let arguments =
        ["serve", "--listen", "127.0.0.1:0", "--database-url", &format!("sqlite:{}", link.display())];
    let third = binary(elsewhere.path()).args(arguments).output().unwrap();
    assert!(
        !third.status.success() && String::from_utf8_lossy(&third.stderr).contains("serving this database")
    );
}

#[test]
fn commands_that_start_together_on_a_new_data_directory_all_succeed() {
    let dir = tempfile::tempdir().unwrap();
    let start = |_| binary(dir.path()).args(["account", "list"]).stdout(std::process::Stdio::null()).spawn();
    for command in Vec::from_iter((0..6).map(start)) {
        assert!(command.unwrap().wait().unwrap().success());
    }
}

#[tokio::test]
async fn the_sign_in_window_does_not_outlive_a_killed_login() {
    let world = World::unserved(&[], "");
    let wrapper = world.dir().join("screenless-chrome");
    let script =
        format!("#!/bin/sh\nunset DISPLAY\nexec '{}' --headless \"$@\"\n", chrome_binary().display());
    std::fs::write(&wrapper, script).unwrap();
    std::fs::set_permissions(&wrapper, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let mut command = binary(world.dir());
    command.args(["account", "login", "home", "--chrome"]).arg(wrapper).env("DISPLAY", "none");
    let (mut login, _) = Running::start(&mut command);
    let is_drawing =
        async || chromes(world.dir()).iter().any(|process| process.arguments.contains("--type=renderer"));
    eventually("the window is open", is_drawing).await;
    login.0.kill().unwrap();
    eventually("the window has gone", async || chromes(world.dir()).is_empty()).await;
}

#[test]
fn a_missing_chrome_gets_the_command_that_installs_it() {
    let world = World::unserved(&[], "");
    for command in ["serve", "demo"] {
        let output = world.try_run(&[command, "--chrome", "/nowhere/chrome"]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains("Install it with `"), "{said}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_snap_that_cannot_open_the_data_directory_gets_the_steps_that_help() {
    let world = World::unserved(&[], "");
    let stub = world.dir().join("chromium-browser");
    std::fs::write(&stub, "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n").unwrap();
    std::fs::set_permissions(&stub, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    for words in [&["serve"][..], &["doctor"], &["account", "login", "home"]] {
        let mut command = binary(world.dir());
        command.args(words).args(["--chrome", "chromium-browser"]);
        command.env("PATH", world.dir()).env("HOME", "/home/ana").env("DISPLAY", "none");
        let output = command.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        let steps = ["is a snap", "google.com/chrome", "--data-dir /home/ana/airbnb-gateway-data"];
        assert!(!output.status.success() && steps.iter().all(|step| said.contains(step)), "{said}");
    }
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
