//! Drafting a schedule's message to a stay.

use chrono::{DateTime, Utc};

use super::{Proposal, reply::quotes};
use crate::{
    domain::{
        Account, Caller, Code, MessageId, Occasion, Operation, Planned, Press, Problem, Reply, ReplyText,
        State, Thread, Work, WritePage,
    },
    operations::write::{
        Writes,
        consent::{Clearance, Consent, Link, Submitted},
    },
    pages::Need,
    runtime::{Failure, Result},
    store::clock,
};

const MAY_HAVE_IT: &str = "the guest may already have this message; approving this sends it all the same";

/// What a person asks of a scheduled message, in place of what its schedule would do.
#[derive(Clone, Copy, Default)]
pub struct Wish {
    pub consent: Consent,
    /// Without it the message keeps its time, unless that has passed.
    pub at_once: bool,
    /// They have been told that the thread may hold it, and want it sent all the same.
    pub repeat: bool,
}

impl Writes {
    /// It loads the thread, and is refused unless the message's operations still stand as `message` has them.
    pub async fn draft_scheduled(
        &self,
        caller: &Caller,
        account: &Account,
        message: &Planned,
        wish: Option<Wish>,
    ) -> Result<Submitted> {
        let Wish { consent, at_once, repeat } = wish.unwrap_or_default();
        consent.check(caller, account, &self.settings)?;
        message.check_not_edited_elsewhere()?;
        self.suspensions.check(&account.name, &[WritePage::Thread]).await?;
        let (text, mut occasion) = (message.check_can_go()?.clone(), message.occasion.clone());
        occasion.standing_approval.take_if(|_| wish.is_some());
        let clearance =
            if occasion.standing_approval.is_some() { Clearance::Standing } else { consent.into() };
        let earlier =
            message.operation.as_ref().filter(|last| last.account == account.name && !last.of_former_account);
        let link = earlier.map(|last| Link::Retry(last.id.clone()));
        let proposal = Proposal { caller, account, link: link.as_ref(), clearance, manual: false };
        let thread = self.read_thread_of(proposal, message, &text, repeat).await?;
        let no_message = || Problem::markup_changed("the thread's responses name no message");
        let send_at: DateTime<Utc> = match wish {
            Some(_) if at_once => clock::now(),
            Some(_) => message.send_at.max(clock::now()),
            None => message.send_at,
        };
        let reply = Reply {
            thread_id: thread.thread_id.clone().ok_or_else(no_message)?,
            text,
            caller_key: None,
            guest: thread.guest.clone().or(message.followed.stay.guest.clone()),
            reservation_id: Some(occasion.reservation_id.clone()),
            basis: thread.landmark().ok_or_else(no_message)?.clone(),
            replace_draft: false,
            repeat,
            listing_id: occasion.listing_id.clone(),
            context: quotes(&thread),
            new_after: None,
            send_at: Some(send_at),
            occasion: Some(occasion.clone()),
            since: Default::default(),
        };

        let mut transaction = self.store.begin().await?;
        let mut others = transaction.scheduled_for(&account.site.key(), &occasion.reservation_id).await?;
        occasion.check_is_unsent(&others)?;
        others.retain(|other| other.occasion().is_some_and(|its| occasion.is_same_as(its)));
        let standing = |last: &Operation| (last.id.clone(), last.state);
        if others.first().map(standing) != message.operation.as_ref().map(standing) {
            return Err(Failure::new(Code::Conflict, "this message has been dealt with meanwhile"));
        }
        for open in others.iter_mut().filter(|other| !other.state.has_ended()) {
            if wish.is_none() || open.account != account.name {
                return Err(Failure::new(
                    Code::Conflict,
                    "another account or schedule has this message in hand",
                ));
            }
            proposal.replace(&mut transaction, open).await?;
        }
        self.check_room(&mut transaction, &account.name, clearance).await?;
        let key = (occasion.reservation_id.as_str(), &occasion.schedule);
        transaction.owe(&account.name, key, |owed| owed.raised = None).await?;
        let mut operation = proposal.draft(Work::Reply(Box::new(reply)), vec![Press::default()]);
        operation.warnings.extend(repeat.then(|| MAY_HAVE_IT.to_owned()));
        self.submit(transaction, operation, proposal, None, &[]).await
    }

    /// The stay's own thread, which does not hold the message yet.
    async fn read_thread_of(
        &self,
        proposal: Proposal<'_>,
        message: &Planned,
        text: &ReplyText,
        repeat: bool,
    ) -> Result<Thread> {
        let (account, stay, occasion) = (proposal.account, &message.followed.stay, &message.occasion);
        let id = match &stay.thread_id {
            Some(id) => Some(id.clone()),
            None => self.timetables.look_up(account, &stay.reservation_id).await?.thread_id,
        };
        let why = format!("no thread was found for the stay {}", stay.reservation_id);
        let (id, blanks) =
            (&id.ok_or_else(|| Failure::new(Code::StayUnsure, why))?, self.store.blanks().await?);
        // No message has this id, so the thread is read back to its start.
        let (start, is_restored): (&MessageId, _) = (&"0".parse()?, !blanks.is_empty());
        let read = self.first_reading(proposal.without_a_press(), false, |pages| {
            let (id, start) = (id.clone(), start.clone());
            Box::pin(async move {
                let page = pages.thread(&id).await?;
                let reading = page.read(Need::Responses, Vec::new()).await?;
                let reads_on = is_restored && reading.value.has_older;
                Ok((if reads_on { page.read_back_to(&start).await? } else { reading.value }, reading.viewer))
            })
        });
        let thread = Thread { thread_id: Some(id.clone()), ..read.await?.0 };
        self.timetables.check_no_stranger(account).await?;
        stay.check_has(&thread)?;
        if !repeat {
            let replies = self.store.replies_to(&account.site.key(), id).await?;
            occasion.check_is_unsent(&replies)?;
            occasion.check_no_copy(text, &thread, &replies)?;
            if is_restored {
                let others = self.timetables.timetable(account).await?.other_texts(message);
                occasion.check_not_forgotten(&thread, &replies, (&blanks, &others))?;
            }
        }
        Ok(thread)
    }

    /// An edit or a retry of a scheduled reply is still its schedule's one message to that stay.
    pub(in crate::operations::write) async fn redraft_scheduled(
        &self,
        caller: &Caller,
        (earlier, occasion): (&Operation, &Occasion),
        text: Option<ReplyText>,
        consent: Consent,
    ) -> Result<Submitted> {
        let account = &self.accounts.of(earlier).await?;
        consent.check(caller, account, &self.settings)?;
        let (schedule, code) = (&occasion.schedule, occasion.reservation_id.as_str());
        let text = text.map(ReplyText::without_fields).transpose()?;
        let mut message = self.timetables.message(account, schedule, code).await?;
        occasion.check_is_unsent(message.operation.as_slice())?;
        if message.operation.as_ref().is_none_or(|last| last.id != earlier.id) {
            return Err(Failure::new(Code::Conflict, "a later operation stands for this scheduled message"));
        }
        if let Some(text) = &text {
            // It was made from the earlier text, and may hold that one's door code or dates.
            message.check_is_as_in(earlier).map_err(|changed| {
                Failure::new(Code::Conflict, format!("{}; edit this message under Upcoming", changed.detail))
            })?;
            self.timetables.timetable(account).await?.fill(text.as_str(), &message.followed)?;
        }
        // An approval that is shown on no card covers only what the first approver saw.
        if consent.approval.is_some() {
            message.check_is_as_in(earlier).map_err(super::review_first)?;
        }
        message.check_not_edited_elsewhere()?;
        let mut transaction = self.store.begin().await?;
        transaction.revive(&account.name, &message, text.as_ref()).await?;
        transaction.commit().await?;
        message = self.timetables.message(account, schedule, code).await?;
        message.check_not_skipped()?;
        let was_a_repeat =
            earlier.state == State::Drafted && earlier.reply().is_some_and(|reply| reply.repeat);
        let repeat = was_a_repeat || earlier.was_stopped_by(Code::Duplicate) && consent.approval.is_none();
        self.draft_scheduled(caller, account, &message, Some(Wish { consent, at_once: false, repeat })).await
    }
}
