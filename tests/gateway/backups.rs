//! Backups and restores.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use serde_json::json;

use crate::harness::*;

/// As docs/backup.md has it.
fn restore(world: &mut World, backup: &Path) {
    world.stop();
    if let Some(empty) = new_postgres() {
        use_postgres(world.dir(), &empty);
        world.run(&["copy-store", backup.to_str().unwrap()]);
    } else {
        for name in ["gateway.db", "gateway.db-wal", "gateway.db-shm"] {
            fs::remove_file(world.dir().join(name)).ok();
        }
        fs::copy(backup, world.dir().join("gateway.db")).unwrap();
    }
    world.serve(&[]);
}

#[tokio::test]
async fn nothing_that_was_approved_in_a_backup_is_written_again_after_its_restore() {
    let mut world = World::new();
    let (start, thread) = (world.site.state().await, world.site.thread_id(0).await);
    let reply = world.draft(&thread, "The code is 4821").await.is("drafted");
    let block = json!({ "changes": [nights(COTTAGE, 100, 100, "state", "blocked")] });
    let block = world.post(CHANGES, block).await.is("drafted");
    let draft = world.draft(&world.site.thread_id(1).await, "Not yet approved").await.is("drafted");
    world.site.faults(json!({ "latency_ms": 5000 })).await;
    for operation in [&reply, &block] {
        let accept = format!("/approvals/{}/accept?wait=0", text(&operation["id"]));
        assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.status, 202);
    }
    let leaked = world.run(&["token", "create", "leaked"]);
    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join("it's a backup.db");
    let command = ["backup", backup.to_str().unwrap()];
    assert!(world.run(&command).contains("3 open now"));
    assert!(!world.try_run(&command).status.success());
    let files = fs::read_dir(folder.path()).unwrap().count();
    assert_eq!((files, backup.metadata().unwrap().permissions().mode() & 0o777), (1, 0o600));

    world.site.faults(json!({})).await;
    world.ended(&reply).await.is("confirmed");
    world.ended(&block).await.is("confirmed");
    world.follow_up(&block, "undo", json!({ "approval": "APPROVED" })).await.is("confirmed");
    world.site.control("guest-message", json!({ "thread_id": thread, "text": "Thank you" })).await;

    world.run(&["token", "revoke", "leaked"]);

    restore(&mut world, &backup);
    world.get_as(&leaked, "/operations").await.refused(401, "unauthorized", "revoked");
    for operation in [&reply, &block, &draft] {
        let void = world.ended(operation).await.stopped("expired", "restored");
        assert_eq!([&void["human_action_needed"], &void["unresolved"]], [true, true]);
        assert!(each(&void["results"], "result").iter().all(|night| night == "unconfirmed"));
        assert_eq!(world.try_run(&["approve", text(&void["id"])]).status.code(), Some(4));
        world.accept(operation).await.refused(409, "conflict", "expired");
    }
    let retried = world.follow_up(&reply, "retry", json!({ "approval": "APPROVED" })).await.is("aborted");
    assert_eq!(retried["steps"][0]["detail"], reply["steps"][0]["detail"], "it keeps the old basis");
    world.send(&thread, "The code is 4821").await.stopped("aborted", "duplicate");
    assert_eq!((world.site.writes().await.len(), world.site.changed_nights(&start).await), (3, vec![]));
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact"));
}

#[test]
fn a_directory_that_holds_nothing_is_not_backed_up() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("backup.db");
    let output = binary(&folder.path().join("mistyped")).arg("backup").arg(&file).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("nothing to back up"));
    assert!(!output.status.success() && !file.exists());
}
