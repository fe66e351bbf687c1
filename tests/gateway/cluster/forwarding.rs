//! Any node answers for any account.

use std::{
    io::{self, Write},
    net::TcpStream,
};

use futures_util::future::join_all;
use sha2::{Digest, Sha256};

use super::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn one_send_posted_to_all_three_nodes_at_once_arrives_once_and_its_screenshots_load_from_each() {
    let mut cluster = Cluster::new();
    let owner = cluster.world.owner.clone();
    let (body, spread) =
        (cluster.reply(0, "Only once", true).await, cluster.reply(1, "Also once", true).await);
    let post = |node, account, body| {
        let url = format!("{}{}&wait=600", cluster.url(node), send(account));
        Answer::to(http().post(url).bearer_auth(&owner).json(body))
    };
    let answers = join_all((0..3).map(|node| post(node, "south", &body))).await;
    let sent = Value::from_iter(answers.into_iter().map(|answer| answer.is("confirmed")));
    assert_eq!(each(&sent, "id"), [&sent[0]["id"]; 3].map(Value::clone));
    assert_eq!(each(&sent, "duplicate").iter().filter(|duplicate| **duplicate == false).count(), 1);
    // Now each node drafts it itself, for an account of its own.
    for answer in join_all((0..3).map(|node| post(node, ACCOUNTS[node], &spread))).await {
        answer.is("confirmed");
    }
    assert_eq!(cluster.world.site.writes().await, [SEND, SEND]);

    for (node, answer) in items(&sent).iter().enumerate() {
        assert_eq!(items(&answer["screenshots"]).len(), 3);
        for shot in items(&answer["screenshots"]) {
            let request = http().get(format!("{}{}", cluster.url(node), text(&shot["url"])));
            let png = request.bearer_auth(&owner).send().await.unwrap().bytes().await.unwrap();
            assert_eq!(hex::encode(Sha256::digest(&png)), shot["sha256"]);
            assert_eq!(
                (std::fs::read(text(&shot["path"])).unwrap(), &shot["node"]),
                (png.into(), &json!("two"))
            );
        }
    }
    assert!(cluster.world.run(&["evidence", "verify"]).contains("and 6 screenshots.\nThe last"));
    let picture = &sent[0]["screenshots"][0];
    std::fs::write(text(&picture["path"]), "altered").unwrap();
    let audit = cluster.world.try_run(&["evidence", "verify"]);
    assert!(!audit.status.success() && audit.stdout.starts_with(text(&sent[0]["id"]).as_bytes()));
    cluster.at(0).get(text(&picture["url"])).await.refused(500, "internal", "altered");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_forwarded_request_has_its_callers_rights_and_no_more() {
    let mut cluster = Cluster::new();
    let body = cluster.reply(0, "Not by the agent", true).await;
    let world = cluster.at(0);
    let limited = world.run(&["token", "create", "limited", "--scope", "read", "--account", "west"]);
    assert_eq!(world.get_as(&limited, MESSAGES).await.is("ok")["account"], "west");
    world.get_as(&limited, &format!("{MESSAGES}?account=south")).await.refused(404, "not_found", "south");
    world.post_as(&world.agent, &send("west"), body.clone()).await.refused(403, "forbidden", "approve");
    let guess =
        http().get(format!("{}{MESSAGES}?account=north", world.url)).header("gateway-node-pass", "guess");
    Answer::to(guess).await.refused(401, "unauthorized", "pass");
    // `(local)` is known only to the node whose directory the command can read.
    let listed = binary(&world.node_dir(0)).args(["listings", "--account", "west"]).output().unwrap();
    assert!(String::from_utf8_lossy(&listed.stdout).contains(COTTAGE), "{listed:?}");
    assert!(!world.node_dir(0).join("profiles/west").exists());
    let passes = sqlx::query("SELECT 1 FROM node_passes").fetch_all(&world.database().await).await.unwrap();
    assert!(passes.is_empty());

    cluster.serve(0, &["--read-only"]);
    cluster.at(0).post(&send("west"), body.clone()).await.refused(403, "read_only", "read-only");
    // By hand, since a client would tidy the path.
    let (address, body) = (cluster.url(0).trim_start_matches("http://"), body.to_string());
    let request = format!(
        "POST {MESSAGES}/x/../send?account=west HTTP/1.0\r\nhost: {address}\r\n\
         authorization: Bearer {}\r\ncontent-length: {}\r\n\r\n{body}",
        cluster.world.owner,
        body.len()
    );
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    assert!(io::read_to_string(stream).unwrap().starts_with("HTTP/1.0 404"));
    assert_eq!(cluster.world.site.writes().await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn the_console_shows_and_steers_another_nodes_account() {
    let mut cluster = Cluster::new();
    let world = cluster.at(0);
    let host = world.run(&["token", "create", "host", "--scope", "read,approve", "--account", "south"]);
    let (session, thread) = (Session::begin(world, ("token", &host)).await, world.site.thread_id(0).await);
    for (page, holds) in [
        ("/inbox".to_owned(), format!("/console/inbox/south/{thread}")),
        ("/calendar".into(), format!("south/{COTTAGE}")),
        (format!("/inbox/south/{thread}"), "bubble inbound".into()),
    ] {
        let page = world.console_page_as(&host, &page).await;
        assert!(page.contains(&holds) && !page.contains("role=\"alert\""), "{page}");
    }
    let status = async |request: reqwest::RequestBuilder| request.send().await.unwrap().status().as_u16();
    let (path, reply) = (format!("/inbox/south/{thread}"), [("text", "From the console")]);
    assert_eq!(status(session.post(world, &path, &[reply[0], ("csrf", "another page's")])).await, 403);
    assert_eq!(status(session.post(world, &path, &reply)).await, 303);
    let draft = world.get("/approvals/pending").await.body["approvals"][0]["operation"].clone();
    assert_eq!(draft["operator"], "host");
    let sent = world.accept(&draft).await.is("confirmed");
    let small = format!("{}/small", text(&sent["screenshots"][0]["url"]));
    assert_eq!(status(session.get(world, &small)).await, 200);

    world.site.faults(json!({ "signed_out": true })).await;
    assert_eq!(status(session.post(world, "/live/south/open", &[("width", "400")])).await, 204);
    let frame = session.get(world, "/live/south/frame").send().await.unwrap();
    assert_eq!(frame.headers()["page-origin"], world.site.url);
    assert!(frame.bytes().await.unwrap().starts_with(b"\xff\xd8"));
    world.site.faults(json!({})).await;
    assert_eq!(status(session.post(world, "/live/south/finish", &[])).await, 303);
    assert!(chromes(&world.node_dir(0)).is_empty());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_webhook_that_every_node_has_gets_each_event_once_and_in_order() {
    let (url, bodies) = receiver().await;
    let account_of = |body: &String| serde_json::from_str::<Value>(body).unwrap()["account"].clone();
    let told = || Vec::from_iter(bodies.lock().unwrap().iter().map(account_of).filter(Value::is_string));
    let mut cluster = Cluster::with(&format!("[[webhooks]]\nurl = '{url}'\nsecret = '{}'", "A".repeat(32)));
    for (count, account) in ACCOUNTS.iter().enumerate() {
        if count == 3 {
            cluster.nodes[0] = None;
        }
        cluster.world.run(&["account", "pause", account]);
        eventually("it is told", async || told().contains(&json!(account))).await;
    }
    assert_eq!(told(), ACCOUNTS);
}
