//! The gateway's database, as a test sees it.

use std::{fs, path::Path, process::Command};

use sqlx::{AnyPool, Executor, any::AnyPoolOptions};

use super::World;

/// Ours, not the gateway's. It has every command on that directory given `--database-url`.
const ADDRESS: &str = "test-database-url";

/// Runs `scripts/postgres`.
pub fn postgres(action: &str) -> String {
    let output =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres")).arg(action).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// An empty database, if the tests have a server.
pub fn new_postgres() -> Option<String> {
    std::env::var_os("TEST_POSTGRES").map(|_| postgres("new"))
}

pub fn use_postgres(data_dir: &Path, url: &str) {
    fs::write(data_dir.join(ADDRESS), url).unwrap();
}

pub(super) fn postgres_of(data_dir: &Path) -> Option<String> {
    fs::read_to_string(data_dir.join(ADDRESS)).ok()
}

impl World {
    pub fn postgres(&self) -> Option<String> {
        postgres_of(self.dir())
    }

    pub async fn database(&self) -> AnyPool {
        sqlx::any::install_default_drivers();
        let pool = match self.postgres() {
            Some(url) => AnyPool::connect(&url).await,
            None => {
                let patient = AnyPoolOptions::new().after_connect(|connection, _| {
                    Box::pin(async { connection.execute("PRAGMA busy_timeout = 60000").await.map(drop) })
                });
                patient.connect(&format!("sqlite:{}", self.dir().join("gateway.db").display())).await
            }
        };
        pool.unwrap()
    }
}
