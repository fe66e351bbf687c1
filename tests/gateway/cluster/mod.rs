//! Three nodes and six accounts on one PostgreSQL. `make test-cluster` runs these, one at a time.

mod copying;
mod forwarding;
mod lookout;
mod outages;
mod pooler;

use std::sync::{Arc, Mutex};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{chaos, harness::*};

/// `north` and `east` live on node 0, `south` on node 1 and `west` on node 2.
struct Cluster {
    nodes: Vec<Option<(Running, String)>>,
    world: World,
}

impl Cluster {
    fn new() -> Self {
        Self::with("")
    }

    fn with(settings: &str) -> Self {
        let world = World::of_nodes(3, &["--signed-in"], settings);
        let nodes = (0..3).map(|node| Some(Running::server(&mut world.serve_node(node)))).collect();
        Self { nodes, world }
    }

    fn url(&self, node: usize) -> &str {
        &self.nodes[node].as_ref().unwrap().1
    }

    /// The world, as a client of that node.
    fn at(&mut self, node: usize) -> &World {
        self.world.url = self.url(node).to_owned();
        &self.world
    }

    fn serve(&mut self, node: usize, flags: &[&str]) {
        self.nodes[node] = None;
        self.nodes[node] = Some(Running::server(self.world.serve_node(node).args(flags)));
    }

    fn kill(&mut self, node: usize) {
        self.nodes[node].take().unwrap().0.kill();
    }

    fn signal(&self, node: usize, signal: Signal) {
        self.nodes[node].as_ref().unwrap().0.signal(signal);
    }

    async fn reply(&self, thread: usize, words: &str, is_approved: bool) -> Value {
        let approval = is_approved.then_some("APPROVED");
        json!({ "thread_id": self.world.site.thread_id(thread).await, "text": words, "approval": approval })
    }
}

/// A receiver on loopback: its address, and the bodies that it has been sent.
async fn receiver() -> (String, Arc<Mutex<Vec<String>>>) {
    let (bodies, listener) =
        (Arc::new(Mutex::new(Vec::new())), tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (url, log) = (format!("http://{}/topic", listener.local_addr().unwrap()), bodies.clone());
    let receive = move |body: String| async move { log.lock().unwrap().push(body) };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(receive)).into_future());
    (url, bodies)
}

fn refusal(command: &mut std::process::Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn send(account: &str) -> String {
    format!("{MESSAGES}/send?account={account}")
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_short_chaos_run_writes_nothing_wrong() {
    chaos::run(chaos::Size { writes: 16, seed: 3, mishap_every: 2, nodes: 3 }).await;
}
