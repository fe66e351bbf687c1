//! The write path's steps for a reply.

use chrono::Utc;

use super::press::Stage;
use crate::{
    domain::{
        Baseline, Code, MessageId, Operation, PersonId, Problem, Reaction, Reply, ReplySighting, State,
        copies,
    },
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
    let mut reading = page.read(need).await?;
    let earlier = stage.session.gateway.store.replies_to(&stage.operation.site, &reply.thread_id).await?;
    let lost: Vec<_> = earlier.iter().filter_map(lost_message).collect();
    if !lost.is_empty() {
        reading = page.disregarding(lost).read(need).await?;
    }
    let (Some(sender), Some(last_message)) = (reading.viewer, reading.value.landmark().cloned()) else {
        return Err(Failure::new(Code::MarkupChanged, "the thread's responses name no viewer or no message"));
    };
    stage.session.require_person(&sender).await?;
    if let Some(other) = earlier.iter().find(|other| other.is_unresolved()) {
        return Err(Problem::thread_unresolved(&other.id).into());
    }

    let ours = Vec::from_iter(earlier.iter().filter_map(Operation::message_id).cloned());
    // The page may show a colleague's reply that came after the responses.
    let shown = reading.dom.iter().filter(|shown| shown.holds(&reply.basis));
    for thread in shown.chain([&reading.value]) {
        reply.check_basis(thread, &ours, Utc::now())?;
    }
    if !reading.disagreements.is_empty() {
        let what = reading.disagreements.join("; ");
        return Err(Failure::new(
            Code::MarkupChanged,
            format!("the page and its responses disagree: {what}"),
        ));
    }
    Ok((Baseline::Thread { last_message, sender }, earlier))
}

/// The id that the site gave to a reply which it then did not store. The page's cache may still show it.
fn lost_message(operation: &Operation) -> Option<MessageId> {
    match operation.presses.first()?.reaction.as_ref()? {
        Reaction::Accepted { message_id } if operation.state != State::Confirmed => message_id.clone(),
        _ => None,
    }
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
    let not_seen = |why| Failure::new(Code::NotSeen, why);
    let sighting = reply
        .find(&thread, last, sender, id)
        .ok_or_else(|| not_seen("the thread's latest messages no longer reach back to the press"))?;
    let since =
        thread.messages.rsplit(|message| message.id.as_ref() == Some(last)).next().unwrap_or_default();
    // That is neither a proof nor an absence.
    if sighting.copies == 0 && copies(since, &reply.text).any(|copy| copy.sender_id.is_none()) {
        return Err(not_seen(
            "the page shows the reply from its own cache, and none of the site's answers has it",
        ));
    }
    Ok(sighting)
}
