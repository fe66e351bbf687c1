//! A forgetful agent, and the host who approves for it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    intent::Intent,
    judge::Asked,
    plan::{Manner, Planned},
    rig::Rig,
};
use crate::harness::*;

/// Returns what was asked for, and its operations as they ended.
pub async fn carry_out(rig: &Rig, planned: &Planned, since: i64) -> (Vec<Asked>, Vec<Value>) {
    let Planned { intent, account, manner, .. } = planned;
    let (owner, approval) = (&rig.world.owner, json!({ "approval": "APPROVED", "also": true }));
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
            if let Some(id) = draft["id"].as_str() {
                if *manner == Manner::Declined {
                    rig.ask(owner, &format!("/approvals/{id}/decline"), Some(&json!({}))).await;
                }
                // For a declined draft this comes too late.
                if *manner != Manner::NeverApproved {
                    rig.ask(owner, &format!("/approvals/{id}/accept?wait=0"), Some(&approval)).await;
                }
            }
            answers.push(draft);
        }
    }
    let operations = rig.settled(intent, since).await;
    let approved = !matches!(manner, Manner::NeverApproved | Manner::Declined);
    let mut asked = vec![Asked { intent: intent.clone(), approved, told_of: ids(&answers) }];
    if let Some(last) = operations
        .last()
        .filter(|last| approved && (last["unresolved"] == true || last["state"] == "confirmed"))
    {
        asked.extend(reword(rig, planned, last, since).await);
    }
    rig.resolve(intent, &operations).await;
    (asked, operations)
}

/// Asks again in capitals after a confirmed reply, and in other words after a doubtful one. Neither
/// may be sent, unless the doubt has ended meanwhile.
async fn reword(rig: &Rig, planned: &Planned, original: &Value, since: i64) -> Option<Asked> {
    let Intent::Reply { thread, text: words } = &planned.intent else { return None };
    let was_doubtful = original["unresolved"] == true;
    let words = if was_doubtful { format!("In other words: {words}") } else { words.to_uppercase() };
    let intent = Intent::Reply { thread: thread.clone(), text: words };
    let told_of = ids(&[submit(rig, &intent, planned.account, true).await]);
    let mut approved = false;
    if !told_of.is_empty() {
        let now = rig.ask(&rig.world.owner, &format!("/operations/{}", text(&original["id"])), None).await;
        approved = was_doubtful && now["state"] == "confirmed";
        rig.resolve(&intent, &rig.settled(&intent, since).await).await;
    }
    Some(Asked { intent, approved, told_of })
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

fn ids(answers: &[Value]) -> BTreeSet<String> {
    answers.iter().filter_map(|answer| Some(answer["id"].as_str()?.to_owned())).collect()
}
