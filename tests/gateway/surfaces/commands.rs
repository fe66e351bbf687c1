//! The commands that are clients of the API, on the serving machine and without flags.

use serde_json::{Value, json};

use crate::harness::*;

/// Standard output and standard error, once the exit code is as expected.
#[track_caller]
fn exits(world: &World, code: i32, arguments: &[&str]) -> (String, String) {
    let output = world.try_run(arguments);
    let [printed, noted] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{arguments:?}: {printed}{noted}");
    (printed, noted)
}

#[track_caller]
fn answer(world: &World, code: i32, arguments: &[&str]) -> Value {
    serde_json::from_str(&exits(world, code, &[arguments, &["--json"]].concat()).0).unwrap()
}

#[tokio::test]
async fn a_replys_exit_code_tells_a_draft_from_confirmed_unconfirmed_and_refused() {
    let world = World::with(&["--signed-in"], "rechecks = []\n[accounts.home]\nwaive_reply_approval = true");
    let state = world.site.state().await;
    let has_a_stay = |wanted| {
        items(&state["threads"])
            .iter()
            .find(|thread| thread["reservation_code"].is_string() == wanted)
            .unwrap()
    };
    let [booked, inquiry] = [true, false].map(|wanted| text(&has_a_stay(wanted)["id"]));
    world.run(&["template", "set", "Your Code", "Hello {First Name}, your code is {reservation_id}."]);
    assert!(
        exits(&world, 1, &["send", inquiry, "--template", "your-code"])
            .1
            .contains("nothing for the template's {reservation_id}")
    );
    assert_eq!(answer(&world, 1, &["send", booked, "--template", "your-cod"])["code"], "invalid_request");

    let draft = answer(&world, 3, &["send", booked, "--template", "your-code", "--token", &world.agent]);
    let (id, reply) = (text(&draft["id"]), text(&draft["text"]));
    assert!(
        reply.ends_with(&format!(", your code is {}.", text(&has_a_stay(true)["reservation_code"]))),
        "{reply}"
    );
    assert!(
        exits(&world, 1, &["approve", id, "--approval", "APPROVED", "--token", &world.agent])
            .1
            .contains("lacks the `approve` scope")
    );
    assert!(exits(&world, 1, &["approve", id, "--dry-run"]).1.contains("has no dry run"));
    for _ in 0..2 {
        assert!(
            exits(&world, 0, &["approve", id, "--approval", "APPROVED"])
                .0
                .contains(&format!("Operation {id}: confirmed"))
        );
    }
    assert!(exits(&world, 0, &["recheck", id]).0.contains("the reply is in the thread"));
    assert_eq!(answer(&world, 0, &["send", booked, reply, "--approval", "approved"])["duplicate"], true);
    assert_eq!((world.site.copies(reply).await, world.site.writes().await.len()), (1, 1));

    exits(&world, 3, &["send", booked, "A waiver does not answer for the person at the terminal"]);

    world.site.faults(json!({ "send_lost": true })).await;
    assert!(
        exits(&world, 4, &["send", inquiry, "Lost", "--approval", "APPROVED"])
            .0
            .contains("airbnb-gateway resolve op_")
    );
    let doubtful = answer(&world, 0, &["operations", "--needs-a-person"]);
    let id = text(&doubtful["operations"][0]["id"]);
    assert_eq!(
        answer(&world, 1, &["send", inquiry, "Reworded", "--approval", "APPROVED"])["code"],
        "thread_unresolved"
    );
    exits(&world, 4, &["recheck", id]);
    exits(&world, 0, &["resolve", id, "did-not-happen"]);
    let again = answer(&world, 3, &["retry", id]);
    assert_eq!(answer(&world, 0, &["decline", text(&again["id"])])["state"], "declined");
    assert_eq!(world.site.writes().await.len(), 2);
}

#[tokio::test]
#[ignore = "wide"]
async fn nights_are_named_as_people_name_them_and_a_change_takes_the_word() {
    let world = World::new();
    let start = world.site.state().await;
    let name =
        text(&items(&start["listings"]).iter().find(|listing| listing["id"] == COTTAGE).unwrap()["name"]);
    let (first, last) = (day(120).format("%-d %B %Y").to_string(), day(121).to_string());
    assert!(
        exits(&world, 0, &["price", COTTAGE, &first, "--price", "245", "--dry-run"])
            .0
            .contains("This is a preview")
    );
    assert!(exits(&world, 1, &["open", COTTAGE, &last, &first]).1.contains("reversed"));
    assert!(exits(&world, 1, &["block", "Sunny Harbour Studio", &last]).1.contains("is ambiguous"));
    assert!(
        exits(&world, 3, &["block", "upstairs", &day(200).to_string()])
            .0
            .contains("Harbour Studio (Upstairs)")
    );
    assert!(exits(&world, 2, &["block", COTTAGE, "3/4/2030"]).1.contains("ambiguous"));

    let draft = answer(&world, 3, &["block", &name.to_uppercase(), &first, &last]);
    let id = text(&draft["id"]);
    assert!(exits(&world, 3, &["approve", id]).0.contains(&format!("{name}  {} to {last}", day(120))));
    assert_eq!(world.site.writes().await.len(), 0);
    exits(&world, 0, &["approve", id, "--approval", "APPROVED"]);
    assert_eq!(world.site.changed_nights(&start).await.len(), 2);
    let calendar = world.run(&["calendar", "--listing", COTTAGE, "--from", &first, "--to", &last]);
    let row = calendar.lines().nth(1).unwrap();
    assert!(row.starts_with(&format!("{name}  {}   {last}  2       blocked", day(120))), "{calendar}");
    assert!(world.run(&["operations", "who", "blocked", &first]).contains(id));
    assert!(!world.run(&["operations", "who", "priced", &first]).contains(id));

    exits(&world, 0, &["undo", id, "--approval", "APPROVED"]);
    assert_eq!(world.site.changed_nights(&start).await, [""; 0]);
    let code = text(&start["reservations"][0]["code"]);
    assert!(world.run(&["reservations", &code.to_lowercase()]).lines().nth(1).unwrap().starts_with(code));
}

#[tokio::test]
async fn the_data_directorys_token_goes_only_to_its_running_service() {
    let mut world = World::new();
    assert_eq!(world.run(&["approvals"]), "Nothing is waiting for approval.");
    assert!(exits(&world, 1, &["approvals", "--url", &world.site.url]).1.contains("give --url and --token"));
    let token: Value =
        serde_json::from_slice(&std::fs::read(world.dir().join("service.json")).unwrap()).unwrap();
    world.kill();
    assert!(exits(&world, 1, &["approvals"]).1.contains("start `airbnb-gateway serve`"));
    world.serve(&[]);
    world.get_as(text(&token["token"]), "/operations").await.refused(401, "unauthorized", "unknown");

    let by_variable =
        binary(world.dir()).arg("approvals").env("AIRBNB_GATEWAY_JSON", "yes").output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&by_variable.stdout).unwrap()["approvals"], json!([]));
    assert!(world.run(&["completions", "bash"]).contains("--needs-a-person"));
}
