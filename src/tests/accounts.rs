//! An account's states, and what approved work does while its account is stopped.

use super::harness::*;

#[tokio::test]
async fn approved_work_waits_out_a_sign_out_a_challenge_and_a_pause_also_across_a_restart() {
    let mut world = World::new().await;
    let draft = world.draft(THREAD, "When you are back").await.is("drafted");
    let waits_for = async |world: &World, code: &str| {
        eventually(code, async || world.now(&draft).await["error"]["code"] == code).await;
        let waiting = world.now(&draft).await;
        assert_eq!(json!([waiting["state"], waiting["human_action_needed"]]), json!(["approved", true]));
    };
    world.site.gate(Code::Challenged);
    assert_eq!(world.accept(&draft).await.status, 202);
    waits_for(&world, "challenged").await;

    world.site.gate(Code::SignedOut);
    world.resume().await;
    waits_for(&world, "signed_out").await;

    world.site.sign_in("77");
    world.site.gate(None);
    world.look().await.is("ok");
    assert_eq!(world.account_state().await, "signed_out", "someone else's sign-in puts nothing right");
    world.site.gate(Code::SignedOut);
    world.site.sign_in(HOST);

    world.pause().await;
    world.serve("").await;
    world.site.gate(None);
    world.look().await.is("ok");
    waits_for(&world, "paused").await;
    assert_eq!(world.site.writes(), [""; 0]);

    world.resume().await;
    assert_eq!(world.ended(&draft).await.is("confirmed")["error"], json!(null));
    assert_eq!((world.site.copies("When you are back"), world.site.writes()), (1, vec![SEND]));
}

#[tokio::test]
async fn all_that_waits_says_so_and_replies_keep_their_order() {
    let (world, mut drafts) = (World::new().await, Vec::new());
    let replies = ["The code is 1234", "No, 5678", "No, 9012"];
    for words in replies {
        drafts.push(world.draft(THREAD, words).await.is("drafted"));
    }
    for night in [100, 110, 120] {
        drafts.push(world.post(CHANGES, json!({ "changes": [block(night, night)] })).await.is("drafted"));
    }
    world.site.gate(Code::SignedOut);
    for draft in &drafts {
        let answer = world.decide(draft, "accept", approving(json!({ "also": true }))).await;
        assert_eq!(answer.stopped("approved", "signed_out")["human_action_needed"], true);
    }
    let cancel = format!("/operations/{}/cancel", id(&drafts.pop().unwrap()));
    let canceled = world.post_as(&world.agent, &cancel, json!({})).await.stopped("aborted", "canceled");
    assert_eq!(
        (&canceled["human_action_needed"], &*world.account_state().await),
        (&json!(true), "signed_out")
    );

    world.site.gate(None);
    world.look().await.is("ok");
    for draft in &drafts {
        world.ended(draft).await.is("confirmed");
    }
    assert_eq!(world.site.texts(THREAD)[1..], replies);
    assert_eq!((world.site.writes().len(), &*world.account_state().await), (5, "ready"));
}

#[tokio::test]
async fn a_rate_limit_rests_a_paced_account() {
    let world = World::with("[pacing]\npractice = true").await;
    world.site.gate(Code::RateLimited);
    world.look().await.refused(429, "rate_limited", "a gate");
    world.site.gate(None);
    world.look().await.refused(429, "rate_limited", "rests");
    assert_eq!((&*world.account_state().await, world.site.loads()), ("rate_limited", 1));
}

#[tokio::test]
async fn nothing_is_written_as_someone_else() {
    let world = World::new().await;
    world.draft(OTHER_THREAD, "The first person seen is remembered").await.is("drafted");
    world.site.sign_in("77");
    world.send(THREAD, "Hello").await.stopped("aborted", "wrong_person");
    world.change(&[block(100, 100)]).await.stopped("aborted", "wrong_person");
    assert_eq!(world.site.writes(), [""; 0]);
}

#[tokio::test]
async fn a_pause_and_read_only_stop_writes() {
    let mut world = World::new().await;
    let draft = world.draft(THREAD, "Hello").await.is("drafted");
    world.pause().await;
    assert_eq!(world.account_state().await, "paused");
    world.accept(&draft).await.refused(409, "paused", "account resume home");

    world.resume().await;
    world.serve("read_only = true").await;
    world.accept(&draft).await.refused(403, "read_only", "read-only");
    world.change(&[price(100, 100, 200)]).await.refused(403, "read_only", "read-only");
    let mark_read = format!("{MESSAGES}?thread_id={THREAD}&mark_read=true");
    world.get(&mark_read).await.refused(403, "read_only", "read-only");
    assert_eq!(world.site.writes(), [""; 0]);
}
