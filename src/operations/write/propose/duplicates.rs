//! Finding that a reply was asked for before.

use std::ops::ControlFlow::{self, Break, Continue};

use super::{EqualDraft, Proposal, reply::ReplyRequest};
use crate::{
    domain::{Code, Message, NextAction, Operation, Problem, State, StepKind, Thread, ThreadId},
    operations::{
        Reader,
        write::{
            Writes,
            consent::{Clearance, Link, Submitted},
        },
    },
    runtime::{Failure, Result},
    store::{Transaction, clock},
    wire::DedupeResult,
};

impl ReplyRequest {
    /// Whether `sent` answered something earlier than this does. Without the `thread`, whether it may have.
    fn is_newer_than(&self, sent: &Operation, thread: Option<&Thread>) -> bool {
        let (Some(last), Some(reply)) = (&self.last_message_id, sent.reply()) else { return false };
        let marks = [Some(&reply.basis), sent.message_id()];
        let is_earlier = |message: &Message| {
            self.text.has_copy_in(message) || message.id.is_some() && marks.contains(&message.id.as_ref())
        };
        sent.went_through()
            && !marks.contains(&Some(last))
            && thread.is_none_or(|thread| thread.has_moved_on(last, is_earlier))
    }
}

impl Writes {
    /// Breaks with the operation that this request repeats. Otherwise continues with a transaction
    /// in which the drafts that it supersedes are withdrawn. The `thread` is given once it has been read.
    pub(super) async fn settle_duplicates(
        &self,
        proposal: Proposal<'_>,
        request: &ReplyRequest,
        thread: Option<&Thread>,
    ) -> Result<ControlFlow<Submitted, Transaction>> {
        let Proposal { account, link, clearance, .. } = proposal;
        let (site, now) = (account.site.key(), clock::now());
        let key = request.text.dedupe_key(&request.thread_id);
        let (mut transaction, mut known) = self.begin(proposal, &key).await?;
        known.retain(|earlier| !request.is_newer_than(earlier, thread));
        // A key of the caller's own means once, whatever the guest has written since.
        if let Some(key) = request.dedupe_key.as_ref().filter(|own| **own != key) {
            for other in transaction.operations_with_key(key).await? {
                if other.site == site && known.iter().all(|ours| ours.id != other.id) {
                    known.push(other);
                }
            }
        }
        // A request that was carried out is answered by that, whatever has been drafted since.
        known.sort_by_key(|earlier| earlier.state == State::Drafted);
        for mut earlier in known {
            let is_retried = matches!(link, Some(Link::Retry(id)) if *id == earlier.id)
                || link.is_some() && earlier.successor().is_some();
            let (is_draft, draft) = (earlier.state == State::Drafted, proposal.meets(&earlier));
            let is_apart = is_retried || earlier.reply().is_none() || draft == Some(EqualDraft::LeftAlone);
            if is_apart || !earlier.stands_against_duplicates(now) {
                continue;
            }
            proposal.check_may_share(&earlier, "another account already has this reply, sent or waiting")?;
            let reply = earlier.reply().filter(|reply| reply.thread_id == request.thread_id);
            let is_at_another_time = earlier.send_at() != request.send_at;
            check_time_fits(&earlier, request)?;
            // A draft made before the message that the caller names could only be aborted.
            let wanted =
                request.named_basis().or(request.last_message_id.as_ref().filter(|_| link.is_none()));
            let is_stale = reply.zip(wanted).is_some_and(|(reply, last)| reply.basis != *last);
            let is_outdated = is_draft
                && (is_stale || is_at_another_time || earlier.manual != request.manual)
                || draft == Some(EqualDraft::Replaced);
            match reply.map(|reply| reply.text == request.text && !is_outdated) {
                Some(true) => {
                    let clearance = if draft == Some(EqualDraft::Own) { clearance } else { Clearance::Waits };
                    if is_draft {
                        check_none_queued(&mut transaction, &site, &request.thread_id, clearance).await?;
                    }
                    if let Some(key) = &request.dedupe_key {
                        transaction.add_caller_key(key, &earlier.id).await?;
                    }
                    return Ok(Break(
                        self.repeat(transaction, earlier, Proposal { clearance, ..proposal }).await?,
                    ));
                }
                Some(false) if is_draft => proposal.replace(&mut transaction, &mut earlier).await?,
                _ => {
                    let why = format!(
                        "operation {} ({}) has the same dedupe key but not the same text",
                        earlier.id, earlier.state
                    );
                    let next = NextAction::RetryWithText { operation_id: earlier.id };
                    return Err(Problem::new(Code::Duplicate, why).then(next).into());
                }
            }
        }
        proposal.check_not_followed(&mut transaction).await?;
        if let Some(other) = transaction.unresolved_send(&site, &request.thread_id).await? {
            return Err(Problem::thread_unresolved(&other).into());
        }
        check_none_queued(&mut transaction, &site, &request.thread_id, clearance).await?;
        self.check_room(&mut transaction, &account.name, clearance).await?;
        Ok(Continue(transaction))
    }

    /// Looks across the accounts of the site, but names an operation only to a caller who sees it.
    pub async fn dedupe_check(&self, reader: &Reader, key: &str) -> Result<DedupeResult> {
        self.ledger.expire_overdue().await?;
        let mut known = self.store.operations_with_key(&key.trim().to_lowercase()).await?;
        known.retain(|operation| operation.site == reader.account().site.key());
        let sent = known.iter().find(|operation| {
            operation.attempted_at().is_some() && operation.stands_against_duplicates(clock::now())
                || operation.is_unknown_since_backup()
        });
        let last = sent.or(known.first());
        Ok(DedupeResult {
            already_sent: sent.is_some(),
            last_state: last.map(|operation| operation.state),
            last_at: last.and_then(|operation| {
                Some(operation.steps.iter().rfind(|step| step.step != StepKind::PicturesRemoved)?.at)
            }),
            operation_id: last
                .filter(|operation| reader.caller().sees_operation(operation))
                .map(|operation| operation.id.clone()),
        })
    }
}

/// Answering with `earlier` must not pass for a promise to send at the asked time. Nor does a plain request
/// approve or replace what a schedule has made.
fn check_time_fits(earlier: &Operation, request: &ReplyRequest) -> Result<()> {
    let (id, is_waiting) = (&earlier.id, matches!(earlier.state, State::Drafted | State::Approved));
    let why = match (earlier.occasion(), earlier.send_at()) {
        (Some(its), _) if is_waiting => {
            format!(
                "the schedule `{}` has this text for the thread, in operation {id}; send that one now, or skip it",
                its.schedule
            )
        }
        (_, at) if at == request.send_at || earlier.state == State::Drafted => return Ok(()),
        (_, Some(at)) if is_waiting => {
            format!(
                "operation {id} sends this text at {}; cancel it to choose another time",
                at.format("%F %R UTC")
            )
        }
        _ if request.send_at.is_some() => {
            format!("operation {id} has sent this text in the last 24 hours, or is about to")
        }
        _ => return Ok(()),
    };
    Err(Failure::new(Code::Duplicate, why))
}

/// A caller who grew tired of waiting for one reply may only have reworded it.
async fn check_none_queued(
    transaction: &mut Transaction,
    site: &str,
    thread: &ThreadId,
    clearance: Clearance,
) -> Result<()> {
    if clearance != Clearance::Waits
        && let Some(other) = transaction.queued_send(site, thread).await?
    {
        let why = format!(
            "the reply of operation {other} is about to go to this thread; wait for its end, or cancel it"
        );
        return Err(Failure::new(Code::ThreadUnresolved, why));
    }
    Ok(())
}
