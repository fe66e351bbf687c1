//! A node dies, stands still or is replaced, and an account moves.

use super::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn while_a_node_is_down_its_accounts_say_so_their_work_waits_and_the_others_go_on() {
    let mut cluster = Cluster::new();
    let (waits, goes) =
        (cluster.reply(0, "It waited", false).await, cluster.reply(1, "It went on", true).await);
    let draft = cluster.at(0).post(&send("south"), waits.clone()).await.is("drafted");
    cluster.kill(1);

    let world = cluster.at(0);
    let down = world.get(&format!("{MESSAGES}?account=south")).await.refused(409, "node_down", "node `two`");
    assert_eq!([&down["retry_safe"], &down["human_action_needed"]], [true, true]);
    world.post(&send("south"), goes.clone()).await.refused(409, "node_down", "node `two`");
    let reply = ["send", text(&goes["thread_id"]), "It went on", "--account", "south"];
    let line =
        [&reply[..], &["--approval", "APPROVED", "--url", &world.url, "--token", &world.owner]].concat();
    let doubted = world.try_run(&line);
    assert!(String::from_utf8_lossy(&doubted.stderr).contains("node `two`"));
    assert_eq!(doubted.status.code(), Some(4), "the node may have taken it before it fell silent");
    assert_eq!(world.get("/tools/browser/status?account=south").await.body["account_state"], "node_down");
    let accept = format!("/approvals/{}/accept?wait=0", text(&draft["id"]));
    assert_eq!(world.post(&accept, json!({ "approval": "APPROVED" })).await.body["enqueued"], true);
    world.post(&send("west"), goes).await.is("confirmed");
    eventually("the account says so", async || world.account_state("south") == "node_down").await;
    assert_eq!(world.account_state("west"), "ready");
    let repeated = world.post(&format!("{}&wait=0", send("south")), waits).await.body;
    assert_eq!([&repeated["id"], &repeated["state"]], [&draft["id"], &json!("approved")]);

    cluster.serve(1, &[]);
    cluster.at(2).ended(&draft).await.is("confirmed");
    assert_eq!(cluster.world.site.writes().await, [SEND, SEND]);
    cluster.nodes[2] = None;
    assert!(
        cluster.world.run(&["evidence", "verify"]).contains("Not checked: 3 screenshots on node `three`")
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_new_node_of_a_moved_account_only_verifies_what_the_old_one_attempted() {
    let mut cluster = Cluster::new();
    let world = cluster.at(2);
    world.site.faults(json!({ "latency_ms": 700 })).await;
    let changes =
        [nights(COTTAGE, 100, 100, "state", "blocked"), nights(COTTAGE, 110, 110, "state", "blocked")];
    let body = json!({ "changes": changes, "approval": "APPROVED" });
    let run = world.post(&format!("{CHANGES}?account=north&wait=0"), body).await.body;
    eventually("the site has the first", async || !world.site.writes().await.is_empty()).await;
    cluster.kill(0);

    let world = cluster.at(2);
    world.site.faults(json!({})).await;
    let to_nowhere = refusal(binary(world.dir()).args(["account", "move", "north", "nowhere"]));
    assert!(to_nowhere.contains("there is no node"));
    world.run(&["account", "move", "north", "two"]);
    assert_eq!(world.account_state("north"), "signed_out");
    let ended = world.ended(&run).await.stopped("partial", "canceled");
    assert_eq!(each(&ended["presses"], "state"), ["confirmed", "planned"]);

    let profile = world.node_dir(0).join("profiles/north");
    assert!(profile.exists());
    cluster.serve(0, &[]);
    eventually("the old sign-in is gone", async || !profile.exists()).await;
    assert_eq!(cluster.world.site.writes().await.len(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_that_wakes_after_its_account_has_moved_presses_nothing() {
    let mut cluster = Cluster::new();
    let body = cluster.reply(0, "From the new node", true).await;
    let world = cluster.at(2);
    world.get(&format!("{MESSAGES}?account=north")).await.is("ok");
    world.site.faults(json!({ "latency_ms": 1500 })).await;
    let reply = world.post(&format!("{}&wait=0", send("north")), body).await.body;
    let drafted = world.site.loads().await;
    eventually("the old node has begun", async || world.site.loads().await > drafted).await;
    cluster.signal(0, Signal::STOP);

    let world = cluster.at(2);
    world.site.faults(json!({})).await;
    world.get(&format!("{MESSAGES}?account=east")).await.refused(409, "node_down", "node `one`");
    world.run(&["account", "move", "north", "two"]);
    let sent = world.ended(&reply).await.is("confirmed");
    cluster.signal(0, Signal::CONT);
    let profile = cluster.world.node_dir(0).join("profiles/north");
    eventually("the old node has let go", async || !profile.exists()).await;
    assert_eq!(cluster.at(0).ended(&reply).await.body["steps"], sent["steps"]);
    assert_eq!(cluster.world.site.writes().await, [SEND]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_account_that_is_removed_from_afar_loses_its_sign_in() {
    let mut cluster = Cluster::new();
    let world = cluster.at(0);
    assert_eq!(world.get(&format!("{MESSAGES}?account=south")).await.status, 200);
    let profile = world.node_dir(1).join("profiles/south");
    assert!(profile.exists());
    world.run(&["account", "remove", "south"]);
    eventually("the profile is gone", async || !profile.exists()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_name_belongs_to_one_directory_and_one_process() {
    let mut cluster = Cluster::new();
    let (first, stranger) = (cluster.world.node_dir(0), cluster.world.dir().to_owned());
    let serve = |dir, name| refusal(binary(dir).args(["serve", "--listen", "127.0.0.1:0", "--node", name]));
    assert!(serve(&stranger, "one").contains("is another data directory"));
    let copy = refusal(binary(&stranger).args(["copy-store", "--node", "one"]));
    assert!(copy.contains("is another data directory"));
    let behind = ["serve", "--listen", "127.0.0.1:0", "--node-url", "http://127.0.0.1:1/four"];
    assert!(refusal(binary(&stranger).args(behind)).contains("has no path"));
    assert!(serve(&first, "four").contains("this directory is node `one`"));
    let alone = refusal(binary(&first).args(["token", "list"]).env_remove("AIRBNB_GATEWAY_DATABASE_URL"));
    assert!(alone.contains("give --database-url"));
    assert!(refusal(binary(&first).args(["account", "login", "south"])).contains("lives on node `two`"));
    std::fs::write(stranger.join("config.toml"), "node = 'one'").unwrap();
    assert!(refusal(binary(&stranger).args(["account", "login", "north"])).contains("lives on node `one`"));
    assert!(refusal(binary(&first).args(["node", "forget", "one"])).contains("is up"));

    std::fs::copy(first.join("node.json"), stranger.join("node.json")).unwrap();
    let _clone = Running::server(binary(&stranger).arg("serve"));
    let (original, _) = cluster.nodes[0].as_mut().unwrap();
    eventually("the first has given way", async || original.0.try_wait().unwrap().is_some()).await;

    cluster.nodes[1] = None;
    cluster.world.run(&["node", "forget", "two"]);
    std::fs::remove_file(cluster.world.node_dir(1).join("node.json")).unwrap();
    cluster.serve(1, &[]);
    assert_eq!(cluster.world.run(&["node", "list"]).matches("  up  ").count(), 3);
}
