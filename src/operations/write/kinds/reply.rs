//! A reply to a guest.

use async_trait::async_trait;

use super::{Kind, Seen, Stage, never_made};
use crate::{
    domain::{
        Baseline, Code, MessageId, Operation, Press, Problem, Reaction, Reply, ShotKind, Sighting, State,
        StepKind, copies, scheduled_messages,
    },
    pages::{
        Need,
        calendar::Way,
        writing::{Button, Conversation, Pages, Picture},
    },
    runtime::{Failure, Result},
    store::clock,
};

#[async_trait]
impl Kind for Reply {
    /// The message box holds the agent's text, and the markup need not be known.
    async fn read_basis(&self, stage: Stage<'_>) -> Result<Baseline> {
        let page = stage.pages.thread(&self.thread_id).await?;
        let (before, _) = check_basis(stage, self, &*page, Need::Responses).await?;
        stage.record(StepKind::Read, ShotKind::Before, as_drafted(self)).await?;
        Ok(before)
    }

    async fn prepare<'a>(&'a self, stage: Stage<'a>, _: Way) -> Result<(Box<dyn Button + 'a>, Baseline)> {
        let page = stage.pages.thread(&self.thread_id).await?;
        let (before, earlier) = check_basis(stage, self, &*page, Need::Everything).await?;
        let (held, mut detail) = (page.unsent_text().await?, as_drafted(self));
        let write = async { Ok(page.write(&self.text).await?) };
        if held.is_empty() {
            let picture = (ShotKind::Before, stage.picture().await?);
            return Ok((stage.record_during(StepKind::Read, picture, detail, write).await?, before));
        }
        let approved = earlier.iter().filter(|other| other.approved_by.is_some());
        if !approved.filter_map(Operation::reply).any(|other| other.text.is_like(&held)) {
            if !self.replace_draft {
                let why = "a person left a draft in the composer; send or clear it, or approve with `replace_draft`";
                return Err(Failure::new(Code::DraftInComposer, why));
            }
            detail += &format!("; this draft in the composer is being replaced: {held}");
        }
        // What a person wrote is on record before it is replaced.
        stage.record(StepKind::Read, ShotKind::Before, detail).await?;
        Ok((write.await?, before))
    }

    /// If this fails, the next reply to the thread knows the text from the ledger.
    async fn withdraw(&self, pages: &dyn Pages) {
        pages.withdraw(&self.text).await.ok();
    }

    async fn prove(
        &self,
        pages: &dyn Pages,
        presses: &[&Press],
        _: Option<&Press>,
        seen: &mut Vec<Option<Seen>>,
    ) -> Result<()> {
        let [press @ Press { baseline: Some(Baseline::Thread { last_message: last, sender, .. }), .. }] =
            presses
        else {
            return Err(never_made());
        };
        let id = match &press.reaction {
            Some(Reaction::Accepted { message_id }) => message_id.as_ref(),
            _ => None,
        };
        let thread = pages.thread(&self.thread_id).await?.read_back_to(last).await?;
        let not_seen = |why| Failure::new(Code::NotSeen, why);
        let sighting = self
            .find(&thread, last, sender, id)
            .ok_or_else(|| not_seen("the thread's latest messages no longer reach back to the press"))?;
        let since =
            thread.messages.rsplit(|message| message.id.as_ref() == Some(last)).next().unwrap_or_default();
        // That is neither a proof nor an absence.
        if sighting.copies == 0 && copies(since, &self.text).any(|copy| copy.sender_id.is_none()) {
            return Err(not_seen(
                "the page shows the reply from its own cache, and none of the site's answers has it",
            ));
        }
        seen.push(Some((Sighting::Reply(sighting), Picture::now(pages.screenshot().await?))));
        Ok(())
    }

    fn describe(&self, _: &Press, sighting: &Sighting) -> (String, Option<&'static str>) {
        (format!("the reply is {}in the thread", if sighting.confirms() { "" } else { "not " }), None)
    }
}

fn as_drafted(reply: &Reply) -> String {
    match &reply.occasion {
        Some(its) => format!(
            "the stay {} was just read as confirmed, from {} to {}",
            its.reservation_id, its.check_in, its.check_out
        ),
        None => format!("nobody has written since message {}", reply.basis),
    }
}

/// Also returns every account's replies to the thread.
async fn check_basis(
    stage: Stage<'_>,
    reply: &Reply,
    page: &dyn Conversation<'_>,
    need: Need,
) -> Result<(Baseline, Vec<Operation>)> {
    let mut reading = page.read(need, Vec::new()).await?;
    let earlier = stage.store.replies_to(&stage.operation.site, &reply.thread_id).await?;
    let lost: Vec<_> = earlier.iter().filter_map(lost_message).collect();
    if !lost.is_empty() {
        reading = page.read(need, lost).await?;
    }
    let (Some(sender), Some(last_message)) = (reading.viewer, reading.value.landmark().cloned()) else {
        return Err(Problem::markup_changed("the thread's responses name no viewer or no message").into());
    };
    stage.session.require_person(&sender).await?;
    if let Some(other) = earlier.iter().find(|other| other.is_unresolved()) {
        return Err(Problem::thread_unresolved(&other.id).into());
    }

    let ours = Vec::from_iter(earlier.iter().filter_map(Operation::message_id).cloned());
    // The page may show a colleague's reply that came after the responses.
    let shown = reading.dom.iter().filter(|shown| shown.holds(&reply.basis));
    let mut unanswered = Vec::new();
    if let Some(occasion) = &reply.occasion {
        // Whatever has been written since, it is still due.
        occasion.check_is_unsent(&earlier)?;
        occasion.check_panel(&reading.value)?;
        for thread in shown.chain([&reading.value]).filter(|_| !reply.repeat) {
            occasion.check_no_copy(&reply.text, thread, &earlier)?;
        }
        unanswered = reading.value.unanswered(&scheduled_messages(&earlier));
    } else {
        for thread in shown.chain([&reading.value]) {
            reply.check_basis(thread, &ours, clock::now())?;
        }
    }
    if !reading.disagreements.is_empty() {
        let what = reading.disagreements.join("; ");
        return Err(Problem::markup_changed(format!("the page and its responses disagree: {what}")).into());
    }
    Ok((Baseline::Thread { last_message, sender, unanswered }, earlier))
}

/// The id that the site gave to a reply which it then did not store. The page's cache may still show it.
fn lost_message(operation: &Operation) -> Option<MessageId> {
    match operation.presses.first()?.reaction.as_ref()? {
        Reaction::Accepted { message_id } if operation.state != State::Confirmed => message_id.clone(),
        _ => None,
    }
}
