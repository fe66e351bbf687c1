//! What the host is told when a node goes down and comes back.

use super::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_outage_and_its_end_are_told_once_and_nothing_else_passes_for_one() {
    let ((all_url, all), (own_url, own), (phone_url, phone)) =
        (receiver().await, receiver().await, receiver().await);
    let secret = "A".repeat(32);
    let mut cluster = Cluster::with(&format!(
        "webhooks = [{{ url = '{all_url}', secret = '{secret}' }}, {{ url = '{own_url}', secret = '{secret}', account = 'east' }}]
         notify = [{{ ntfy = '{phone_url}', group_for = '0s' }}]"
    ));
    let told = |bodies: &Mutex<Vec<String>>| {
        let mut events =
            Vec::from_iter(bodies.lock().unwrap().iter().map(|body| body.parse::<Value>().unwrap()));
        events.dedup();
        Vec::from_iter(events.iter().map(|event| json!([event["type"], event["account"], event["data"]])))
    };
    let has_rung = |words: &str| phone.lock().unwrap().iter().any(|alert| alert.contains(words));

    // A restart is no outage. Nor is the database's absence, after which every heartbeat is old.
    cluster.serve(1, &[]);
    postgres("restart");
    let age = "UPDATE graphile_worker._private_workers SET last_heartbeat_at = now() - interval '1 hour'";
    sqlx::query(age).execute(&cluster.world.database().await).await.unwrap();
    eventually("all are up", async || cluster.world.run(&["node", "list"]).matches("  up  ").count() == 3)
        .await;

    // Two nodes see this one. When it wakes, it has seen nothing of them for as long.
    cluster.signal(0, Signal::STOP);
    let down =
        r#"The machine "one" does not answer. Until it is back, nothing is read or sent for east and north."#;
    eventually("the host is called", async || has_rung(down)).await;
    cluster.signal(0, Signal::CONT);
    let up = r#"The machine "one" was down and is back. Work goes on for east and north."#;
    eventually("the host hears that it is back", async || has_rung(up)).await;

    cluster.nodes[2] = None;
    eventually("a stop that lasts is told", async || has_rung(r#"The machine "three" was stopped."#)).await;
    cluster.serve(2, &[]);
    eventually("the webhook has all", async || told(&all).len() >= 4 && told(&own).len() >= 2).await;
    let (first, third) = (json!(["east", "north"]), json!(["lower", "west"]));
    let expected = [
        json!(["node.down", null, { "node": "one", "accounts": first, "reason": "silent" }]),
        json!(["node.up", null, { "node": "one", "accounts": first }]),
        json!(["node.down", null, { "node": "three", "accounts": third, "reason": "stopped" }]),
        json!(["node.up", null, { "node": "three", "accounts": third }]),
    ];
    assert_eq!(told(&all), expected);
    assert_eq!(
        Vec::from_iter(told(&own).iter().map(|event| event[2]["accounts"].clone())),
        [json!(["east"]), json!(["east"])]
    );

    let follow = http().get(format!("{}/events?after=0&types=node.down,node.up", cluster.url(1)));
    let (mut stream, mut streamed) =
        (follow.bearer_auth(&cluster.world.agent).send().await.unwrap(), String::new());
    while streamed.matches("event: node.up").count() < 2 {
        streamed += std::str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
    }
    assert_eq!(streamed.matches("event: node.down").count(), 2);

    // A later account of the same name learns nothing of these outages.
    cluster.world.run(&["account", "remove", "east"]);
    cluster.world.add_account("east");
    let limited = cluster.world.run(&["token", "create", "limited", "--scope", "read", "--account", "east"]);
    let follow = http().get(format!("{}/events?after=0", cluster.url(1))).bearer_auth(limited.trim());
    let (mut stream, mut streamed) = (follow.send().await.unwrap(), String::new());
    while !streamed.contains("event: account.changed") {
        streamed += std::str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
    }
    assert!(!streamed.contains("event: node."), "{streamed}");
}
