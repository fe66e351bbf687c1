//! Behind a real PgBouncer.

use std::{
    fs,
    net::TcpStream,
    process::{Command, Stdio},
};

use tempfile::TempDir;
use url::Url;

use super::*;

struct Pooler {
    process: Running,
    /// Of an empty database.
    url: String,
    folder: TempDir,
}

impl Pooler {
    /// Beside `settings`, it is told only where to listen and whom to let in.
    async fn start(settings: &str) -> Self {
        let (mut url, folder) = (Url::parse(&postgres("new")).unwrap(), TempDir::new().unwrap());
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let config = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_file = users.txt\n{settings}\n",
            url.port().unwrap()
        );
        fs::write(folder.path().join("pgbouncer.ini"), config).unwrap();
        fs::write(folder.path().join("users.txt"), "\"gateway\" \"secret\"\n").unwrap();
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres"));
        let process = Running(script.arg("pooler").arg(folder.path()).spawn().unwrap());
        eventually("PgBouncer listens", async || TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
        url.set_port(Some(port)).unwrap();
        url.set_password(Some("secret")).unwrap();
        Self { process, url: url.into(), folder }
    }

    fn reload_with(&self, setting: &str) {
        let file = self.folder.path().join("pgbouncer.ini");
        fs::write(&file, fs::read_to_string(&file).unwrap() + setting).unwrap();
        self.process.signal(Signal::HUP);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_store_is_copied_served_and_backed_up_through_a_stock_pgbouncer() {
    let pooler = Pooler::start("").await;
    let mut world = World::on(None, &["--signed-in"], "");
    use_postgres(world.dir(), &pooler.url);
    world.run(&["copy-store"]);
    world.serve(&[]);
    let thread = world.site.thread_id(0).await;
    world.send(&thread, "Through the pooler").await.is("confirmed");
    assert!(world.run(&["node", "list"]).contains("  up  "));
    assert!(world.run(&["evidence", "verify"]).starts_with("Intact"));
    world.run(&["backup", world.dir().join("copy.db").to_str().unwrap()]);
    world.stop();
    world.run(&["doctor"]);
    assert_eq!(world.site.writes().await, [SEND]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_pooler_that_shares_sessions_is_refused() {
    for settings in [
        "pool_mode = transaction",
        "pool_mode = transaction\nserver_round_robin = 1",
        "pool_mode = statement",
    ] {
        let (pooler, folder) = (Pooler::start(settings).await, TempDir::new().unwrap());
        use_postgres(folder.path(), &pooler.url);
        let said = refusal(binary(folder.path()).args(["serve", "--listen", "127.0.0.1:0"]));
        assert!(said.contains("pool_mode = session") && !said.contains("secret"), "{settings}: {said}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_ends_when_its_pooler_begins_to_share_sessions() {
    let (pooler, folder) = (Pooler::start("").await, TempDir::new().unwrap());
    use_postgres(folder.path(), &pooler.url);
    let (mut node, _) = Running::server(binary(folder.path()).arg("serve").stderr(Stdio::piped()));
    pooler.reload_with("pool_mode = transaction");
    eventually("the node has ended", async || node.0.try_wait().unwrap().is_some()).await;
    let said = std::io::read_to_string(node.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains("pool_mode = session"), "{said}");
}
