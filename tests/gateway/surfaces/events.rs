//! Who gets which events, and the settings of webhooks. `tests/agent` follows the watcher's.

use crate::harness::*;

struct Stream(reqwest::Response, String);

impl Stream {
    async fn open(world: &World, token: &str, query: &str, last_id: &str) -> Self {
        let request = http().get(format!("{}/events?{query}", world.url)).header("last-event-id", last_id);
        Self(request.bearer_auth(token).send().await.unwrap().error_for_status().unwrap(), String::new())
    }

    /// The next event's id, and its account with its state. `None` at the stream's end.
    async fn next(&mut self) -> Option<(String, String)> {
        loop {
            while let Some((line, rest)) = self.1.clone().split_once('\n') {
                self.1 = rest.into();
                if let Some(data) = line.strip_prefix("data: ") {
                    let event: serde_json::Value = serde_json::from_str(data).unwrap();
                    return Some((
                        text(&event["id"]).into(),
                        format!("{} {}", text(&event["account"]), text(&event["data"]["state"])),
                    ));
                }
            }
            self.1 += std::str::from_utf8(&self.0.chunk().await.unwrap()?).unwrap();
        }
    }
}

#[tokio::test]
async fn a_stream_resumes_after_its_last_id_shows_only_its_account_and_ends_with_its_token() {
    let world = World::new();
    world.add_account("other");
    let limited = world.run(&["token", "create", "limited", "--scope", "read", "--account", "other"]);
    let mut live = Stream::open(&world, &limited, "", "").await;
    for (command, account) in [("pause", "home"), ("pause", "home"), ("pause", "other")] {
        world.run(&["account", command, account]);
    }
    assert_eq!(live.next().await.unwrap().1, "other paused");
    world.get_as(&limited, "/events?account=home").await.refused(404, "not_found", "no account");
    world.get_as(&limited, "/metrics").await.refused(403, "forbidden", "all accounts");
    world.run(&["token", "revoke", "limited"]);
    assert_eq!(live.next().await, None);

    let (first, told) = Stream::open(&world, &world.agent, "after=0", "").await.next().await.unwrap();
    assert_eq!(told, "home ready");
    let mut resumed =
        Stream::open(&world, &world.agent, "after=0&types=Account.Changed,+operation.ended", &first).await;
    for expected in ["other ready", "home paused", "other paused"] {
        assert_eq!(resumed.next().await.unwrap().1, expected);
    }
    world.get("/events?types=message.sent").await.refused(422, "invalid_request", "message.received");
    world.get("/events?after=soon").await.refused(400, "invalid_request", "id");
}

#[test]
fn a_bad_webhook_is_refused_by_its_line_and_without_its_secret() {
    let folder = tempfile::tempdir().unwrap();
    for (url, secret, cause) in [
        ("ftp://127.0.0.1/hidden", &*"hidden00".repeat(4), "line 2: a webhook's `url`"),
        ("http://127.0.0.1/", "whsec_hidden", "line 3: a webhook's `secret`"),
    ] {
        let settings = format!("[[webhooks]]\nurl = \"{url}\"\nsecret = \"{secret}\"");
        std::fs::write(folder.path().join("config.toml"), settings).unwrap();
        let said = String::from_utf8(binary(folder.path()).args(["token", "list"]).output().unwrap().stderr)
            .unwrap();
        assert!(said.contains(cause) && !said.contains("hidden"), "{said}");
    }
}

#[test]
fn the_skill_has_its_front_matter_and_fits_a_screen() {
    let printed = binary(tempfile::tempdir().unwrap().path()).arg("skill").output().unwrap().stdout;
    let skill = String::from_utf8(printed).unwrap();
    assert!(
        skill.starts_with("---\nname: airbnb-gateway\ndescription: ") && skill.lines().count() <= 40,
        "{skill}"
    );
}
