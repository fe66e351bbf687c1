//! The commands that back up and restore.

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
async fn a_backup_is_one_private_file_and_what_was_open_in_it_cannot_be_approved() {
    let mut world = World::new();
    let draft = world.draft(&world.site.thread_id(0).await, "The code is 4821").await.is("drafted");
    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join("it's a backup.db");
    let command = ["backup", backup.to_str().unwrap()];
    assert!(world.run(&command).contains("1 open now"));
    assert!(!world.try_run(&command).status.success());
    let files = fs::read_dir(folder.path()).unwrap().count();
    assert_eq!((files, backup.metadata().unwrap().permissions().mode() & 0o777), (1, 0o600));

    restore(&mut world, &backup);
    world.ended(&draft).await.stopped("expired", "restored");
    assert_eq!(world.try_run(&["approve", text(&draft["id"])]).status.code(), Some(4));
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

#[tokio::test]
async fn a_read_only_directory_is_unhealthy_and_is_verified_and_backed_up_without_a_change() {
    let mut world = World::on_sqlite();
    world.send(&world.site.thread_id(0).await, "On record").await.is("confirmed");
    let (dir, backups) = (world.dir().to_owned(), tempfile::tempdir().unwrap());
    let set_mode = |mode| fs::set_permissions(&dir, fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o500);
    let health = world.get("/health").await;
    assert_eq!(health.status, 503);
    assert_eq!(health.body["problems"], json!(["the data directory cannot be written: permission denied"]));

    // Beside the service, then with the log that a crash leaves, and then without one.
    for round in ["served", "killed", "closed"] {
        match round {
            "killed" => world.kill(),
            "closed" => {
                set_mode(0o700);
                world.run(&["token", "list"]);
                set_mode(0o500);
            }
            _ => {}
        }
        let state = || (dir.metadata().unwrap().permissions(), fs::read(dir.join("gateway.db")).unwrap());
        let (before, backup) = (state(), backups.path().join(round));
        assert!(world.run(&["evidence", "verify"]).contains("3 screenshots"), "{round}");
        assert!(world.run(&["evidence", "export", "csv"]).contains("On record"), "{round}");
        assert!(world.run(&["backup", backup.to_str().unwrap()]).contains("Operations  1,"), "{round}");
        assert!(round == "served" || state() == before, "{round}");
    }
    assert_eq!(fs::read_dir(backups.path()).unwrap().count(), 3);
    set_mode(0o700);
    fs::remove_file(dir.join("gateway.db")).unwrap();
    fs::copy(backups.path().join("killed"), dir.join("gateway.db")).unwrap();
    world.serve(&[]);
    assert_eq!(world.get("/health").await.body["status"], "ok");
    assert!(world.run(&["evidence", "export", "csv"]).contains("On record"));
}
