//! A forgetful agent, and the host who approves for it.

use chrono::{SubsecRound, TimeDelta, Utc};
use serde_json::{Value, json};

use super::{
    plan::{Kind, Manner, Planned},
    schedules,
};
use crate::{
    chaos::{intent::Intent, judge::Asked, rig::Rig},
    harness::*,
};

/// Long enough that a timed reply is usually drafted and approved before its time.
const AHEAD: TimeDelta = TimeDelta::seconds(8);

/// Returns what was asked for, the planned write first, and that one's operations as they ended.
pub async fn carry_out(rig: &Rig, planned: &Planned, since: i64) -> (Vec<Asked>, Vec<Value>) {
    let mut asked = match planned.kind {
        Kind::Scheduled => schedules::follow(rig, planned, since).await,
        Kind::Timed => {
            let intent = planned.intent.at((Utc::now() + AHEAD).trunc_subsecs(3));
            vec![request(rig, planned, &intent, since).await]
        }
        _ => vec![request(rig, planned, &planned.intent, since).await],
    };
    let operations = rig.settled(&planned.intent, since).await;
    if let Some(last) = operations
        .last()
        .filter(|last| asked[0].approved && (last["unresolved"] == true || last["state"] == "confirmed"))
    {
        asked.extend(reword(rig, planned, last, since).await);
    }
    rig.resolve(&planned.intent, &operations).await;
    (asked, operations)
}

async fn request(rig: &Rig, planned: &Planned, intent: &Intent, since: i64) -> Asked {
    let Planned { account, manner, .. } = planned;
    let mut answers = Vec::new();
    match *manner {
        Manner::AtOnce => answers.push(submit(rig, intent, *account, true).await),
        Manner::Repeated => {
            let other = (account + 1) % rig.accounts.len();
            let both = tokio::join!(submit(rig, intent, *account, true), submit(rig, intent, other, true));
            answers.extend([both.0, both.1]);
            rig.settled(intent, since).await;
            answers.push(submit(rig, intent, *account, true).await);
        }
        Manner::HangsUp(after) => {
            answers.extend(tokio::time::timeout(after, submit(rig, intent, *account, true)).await);
            answers.push(submit(rig, intent, *account, true).await);
        }
        Manner::DraftFirst | Manner::NeverApproved | Manner::Declined => {
            let draft = submit(rig, intent, *account, false).await;
            decide(rig, *manner, &draft).await;
            answers.push(draft);
        }
    }
    Asked::new(intent.clone(), manner.approves(), &answers)
}

/// The host's word on a draft.
pub async fn decide(rig: &Rig, manner: Manner, draft: &Value) {
    let (owner, Some(id)) = (&rig.world.owner, draft["id"].as_str()) else { return };
    if manner == Manner::Declined {
        rig.ask(owner, &format!("/approvals/{id}/decline"), Some(&json!({}))).await;
    }
    // For a declined draft this comes too late.
    if manner != Manner::NeverApproved {
        let approval = json!({ "approval": "APPROVED", "also": true });
        rig.ask(owner, &format!("/approvals/{id}/accept?wait=0"), Some(&approval)).await;
    }
}

/// Asks again in capitals after a confirmed reply, and in other words after a doubtful one. Neither
/// may be sent, unless the doubt has ended meanwhile.
async fn reword(rig: &Rig, planned: &Planned, original: &Value, since: i64) -> Option<Asked> {
    let Intent::Reply { thread, text: words, .. } = &planned.intent else { return None };
    let was_doubtful = original["unresolved"] == true;
    let words = if was_doubtful { format!("In other words: {words}") } else { words.to_uppercase() };
    let intent = Intent::reply(thread, words);
    let answer = submit(rig, &intent, planned.account, true).await;
    let mut approved = false;
    if answer["id"].is_string() {
        let now = rig.ask(&rig.world.owner, &format!("/operations/{}", text(&original["id"])), None).await;
        approved = was_doubtful && now["state"] == "confirmed";
        rig.resolve(&intent, &rig.settled(&intent, since).await).await;
    }
    Some(Asked::new(intent, approved, &[answer]))
}

async fn submit(rig: &Rig, intent: &Intent, account: usize, approved: bool) -> Value {
    let (path, mut body) = intent.request();
    if approved {
        body["approval"] = "APPROVED".into();
    }
    let token = if approved { &rig.world.owner } else { &rig.world.agent };
    let path = format!("{path}?account={}&wait=600", ACCOUNTS[account]);
    let answer = rig.ask(token, &path, Some(&body)).await;
    if answer["retry_safe"] == true { rig.ask(token, &path, Some(&body)).await } else { answer }
}
