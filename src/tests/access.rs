//! Tokens and their scopes.

use reqwest::Method;

use super::harness::*;

#[tokio::test]
async fn every_route_but_two_needs_a_token() {
    let world = World::new().await;
    let document = Answer::to(world.request(Method::GET, "/openapi.json")).await.body;
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let request =
                world.request(method.to_uppercase().parse().unwrap(), &path.replace(['{', '}'], ""));
            let expected = if ["/health", "/openapi.json"].contains(&path.as_str()) { 200 } else { 401 };
            assert_eq!(
                Answer::to(request.bearer_auth("agw_guess")).await.status,
                expected,
                "{method} {path}"
            );
        }
    }
}

#[tokio::test]
async fn a_token_opens_only_its_scopes_and_its_account_until_it_is_revoked() {
    let world = World::new().await;
    let sent = world.send(THREAD, "Welcome").await.is("confirmed");
    let draft = world.draft(THREAD, "Hello").await.is("drafted");
    world.add_account("other").await;
    let reader = world.token("reader", "read", Some("other")).await;
    world.get(MESSAGES).await.refused(422, "invalid_request", "home, other");

    world.post_as(&reader, DRAFTS, reply(THREAD, "Hello")).await.refused(403, "forbidden", "propose");
    let picture = text(&sent["screenshots"][0]["url"]);
    for path in [&format!("{MESSAGES}?account=home"), &format!("/operations/{}", id(&draft)), picture] {
        world.get_as(&reader, path).await.refused(404, "not_found", "no");
    }
    assert_eq!(world.get_as(&reader, "/approvals/pending").await.is("ok")["approvals"], json!([]));
    world.gateway().access.revoke_token(&"reader".parse().unwrap()).await.unwrap();
    world.get_as(&reader, "/operations").await.refused(401, "unauthorized", "revoked");
}

#[tokio::test]
async fn a_proposer_reads_no_messages() {
    let world = World::new().await;
    let proposer = world.token("proposer", "propose", None).await;
    let draft = world.post_as(&proposer, DRAFTS, reply(THREAD, "Hello")).await.is("drafted");
    assert_eq!(draft["context"], json!([]));
    assert_ne!(world.now(&draft).await["context"], json!([]));
    let template = json!({ "thread_id": THREAD, "template": "{guest}" });
    world.post_as(&proposer, DRAFTS, template).await.refused(403, "forbidden", "read");
}

#[tokio::test]
async fn an_agent_drafts_and_only_an_approver_sends_once() {
    let world = World::new().await;
    let self_approved = approving(reply(THREAD, "Hello"));
    world.post_as(&world.agent, REPLIES, self_approved.clone()).await.refused(403, "forbidden", "approve");

    let replaced = world.post(DRAFTS, self_approved).await.is("drafted");
    let draft = world.draft(THREAD, "HELLO").await.is("drafted");
    let declined = world.draft(THREAD, "Something else").await.is("drafted");
    for action in ["accept", "decline"] {
        let answer = world.post_as(&world.agent, &decision(&draft, action), approved()).await;
        answer.refused(403, "forbidden", "approve");
    }
    let say = async |word| world.decide(&draft, "accept", json!({ "approval": word })).await;
    say("not APPROVED").await.refused(422, "invalid_request", "alone");
    world.decide(&declined, "decline", json!({})).await.is("declined");
    assert_eq!(each(&world.get("/approvals/pending").await.is("ok")["approvals"], "slug"), [id(&draft)]);
    assert_eq!(world.site.writes(), [""; 0]);

    world.accept(&replaced).await.refused(409, "conflict", "aborted");
    world.accept(&declined).await.refused(409, "conflict", "declined");
    let sent = say(" approve ").await.is("confirmed");
    assert_eq!(
        json!([sent["enqueued"], sent["operator"], sent["approved_by"]]),
        json!([true, "agent", "owner"])
    );
    world.accept(&draft).await.refused(409, "conflict", "confirmed");
    assert_eq!((world.site.copies("HELLO"), world.site.writes()), (1, vec![SEND]));
    let listed = world.get("/operations").await.is("ok");
    assert_eq!(each(&listed["operations"], "state"), ["declined", "confirmed", "aborted"]);
}
