//! The write path's steps for a reply.

use chrono::Utc;

use super::press::Stage;
use crate::{
    domain::{Baseline, Code, MessageId, Operation, PersonId, Problem, Reply, ReplySighting, State},
    operations::{Failure, Result},
    pages::{Composer, Need, Ready, ThreadPage, Visit},
};

pub async fn prepare(stage: &Stage<'_>, reply: &Reply) -> Result<(Ready, Baseline)> {
    let page = ThreadPage::open(stage.visit, &reply.thread_id).await?;
    let (before, earlier) = check_basis(stage, reply, &page, Need::Everything).await?;
    let composer = Composer::of(&page).await?;
    let held = composer.text().await?;
    let mut approved_texts =
        earlier.iter().filter(|other| other.approved_by.is_some()).filter_map(|other| other.reply());
    let mut detail = format!("nobody has written since message {}", reply.basis);
    if !held.is_empty() && !approved_texts.any(|other| other.text.is_like(&held)) {
        if !reply.replace_draft {
            let why =
                "a person left a draft in the composer; send or clear it, or approve with `replace_draft`";
            return Err(Failure::new(Code::DraftInComposer, why));
        }
        detail += &format!("; this draft in the composer is being replaced: {held}");
    }
    let write = async { Ok(composer.write(&reply.text).await?) };
    if held.is_empty() {
        return Ok((stage.record_during("read", "before", detail, write).await?, before));
    }
    // What a person wrote is on record before it is replaced.
    stage.record("read", "before", detail).await?;
    Ok((write.await?, before))
}

/// For a reply that an agent has typed: the composer holds its text, and the markup need not be known.
pub async fn read_again(stage: &Stage<'_>, reply: &Reply) -> Result<Baseline> {
    let page = ThreadPage::open(stage.visit, &reply.thread_id).await?;
    let (before, _) = check_basis(stage, reply, &page, Need::Responses).await?;
    stage.record("read", "before", format!("nobody has written since message {}", reply.basis)).await?;
    Ok(before)
}

/// Also returns every account's replies to the thread.
async fn check_basis(
    stage: &Stage<'_>,
    reply: &Reply,
    page: &ThreadPage<'_>,
    need: Need,
) -> Result<(Baseline, Vec<Operation>)> {
    let reading = page.read(need).await?;
    let last_message = reading.value.messages.iter().rev().find_map(|message| message.id.clone());
    let (Some(sender), Some(last_message)) = (reading.viewer, last_message) else {
        return Err(Failure::new(Code::MarkupChanged, "the thread's responses name no viewer or no message"));
    };
    stage.session.require_person(&sender).await?;
    if !reading.disagreements.is_empty() {
        let what = reading.disagreements.join("; ");
        return Err(Failure::new(
            Code::MarkupChanged,
            format!("the page and its responses disagree: {what}"),
        ));
    }

    let earlier = stage.session.gateway.store.replies_to(&stage.operation.site, &reply.thread_id).await?;
    if let Some(other) = earlier.iter().find(|other| other.is_unresolved()) {
        return Err(Problem::thread_unresolved(&other.id).into());
    }
    let confirmed = earlier.iter().filter(|other| other.state == State::Confirmed);
    let ours: Vec<_> =
        confirmed.filter_map(|other| other.presses.first()?.reply_sighting()?.message_id.clone()).collect();
    reply.check_basis(&reading.value, &ours, Utc::now())?;
    Ok((Baseline::Thread { last_message, sender }, earlier))
}

pub async fn look(
    visit: &Visit,
    reply: &Reply,
    last: &MessageId,
    sender: &PersonId,
    id: Option<&MessageId>,
) -> Result<ReplySighting> {
    let thread = ThreadPage::open(visit, &reply.thread_id)
        .await?
        .read_back(Need::Responses, |thread| thread.holds(last))
        .await?
        .value;
    let too_far =
        || Failure::new(Code::NotSeen, "the thread's latest messages no longer reach back to the press");
    reply.find(&thread, last, sender, id).ok_or_else(too_far)
}
