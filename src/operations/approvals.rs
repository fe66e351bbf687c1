//! Drafts that wait for a person: listing, accepting, editing, declining and expiring them.

use chrono::Utc;

use super::{
    Basis, Consent, Failure, Gateway, Link, ReplyRequest, Result, Submitted, Terms, submission::Clearance,
};
use crate::{
    domain::{
        AccountName, Approval, Caller, Change, Code, MessageId, Operation, ReplyText, Scope, State, Work,
    },
    store::GATEWAY,
};

/// What takes the place of a draft's content.
pub enum Amendment {
    Reply { text: ReplyText, last_message_id: Option<MessageId> },
    Calendar(Vec<Change>),
}

/// What an approver may say with the word.
#[derive(Clone, Copy)]
pub struct Acceptance<'a> {
    pub replace_draft: bool,
    /// Sends a reply although its thread has been answered since the draft was made.
    pub also: bool,
    /// That of the draft which the approver was shown.
    pub content_sha256: Option<&'a str>,
}

impl Gateway {
    /// Oldest first.
    pub async fn pending_approvals(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
    ) -> Result<Vec<Operation>> {
        let mut drafts = self.store.drafts(self.accounts_to_list(caller, account).await?.0.as_ref()).await?;
        drafts.reverse();
        self.catch_up(&mut drafts).await?;
        Ok(drafts)
    }

    /// Adds to each reply's draft what we have sent to its thread since.
    pub(super) async fn catch_up(&self, operations: &mut [Operation]) -> Result<()> {
        for draft in operations.iter_mut().filter(|operation| operation.state == State::Drafted) {
            if let Some(reply) = draft.reply() {
                let replies = self.store.replies_to(&draft.site, &reply.thread_id).await?;
                draft.catch_up(&replies);
            }
        }
        Ok(())
    }

    pub async fn accept(
        &self,
        caller: &Caller,
        id: &str,
        _: Approval,
        Acceptance { replace_draft, also, content_sha256 }: Acceptance<'_>,
    ) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        self.check_not_stopped(&self.account_of(&self.operation(caller, id).await?).await?)?;
        let mut transaction = self.store.begin().await?;
        let operation = Self::load_in(&mut transaction, id).await?;
        content_sha256.map_or(Ok(()), |shown| operation.check_content(shown))?;
        Self::keep_key(&mut transaction, caller, &operation).await?;
        self.commit_draft(transaction, operation, caller, Clearance::Approved { replace_draft, also }, None)
            .await
    }

    /// Makes a new, linked draft and withdraws the old one, both or neither.
    pub async fn edit(
        &self,
        caller: &Caller,
        id: &str,
        amendment: Amendment,
        consent: Consent,
    ) -> Result<Submitted> {
        let draft = self.operation(caller, id).await?;
        let unanswered = draft.check_unanswered();
        let (account, link) = (self.account_of(&draft).await?, Some(Link::Edit(draft.id)));
        match (draft.work, amendment) {
            (Work::Reply(old), Amendment::Reply { text, last_message_id }) => {
                let read = last_message_id.clone().unwrap_or(old.basis.clone());
                let basis = match consent.approval {
                    None => Basis::AsShown(Some(read)),
                    // No card is shown, and whoever edits may have seen no more than the old one.
                    Some(_) if read == old.basis => unanswered.map(|()| Basis::Kept(read))?,
                    Some(_) => Basis::Kept(read),
                };
                let request = ReplyRequest {
                    thread_id: old.thread_id,
                    text: text.without_fields()?,
                    last_message_id: last_message_id.or(old.new_after),
                    basis,
                    dedupe_key: old.caller_key,
                    link,
                    draft_only: true,
                    manual: false,
                };
                self.send_reply(caller, &account, request, consent).await
            }
            (Work::Calendar(_), Amendment::Calendar(changes)) => {
                self.change_calendar(caller, &account, changes, Terms { link, ..Terms::default() }, consent)
                    .await
            }
            _ => Err(Failure::new(
                Code::InvalidRequest,
                "a reply is edited with `text`, and a calendar change with `changes`",
            )),
        }
    }

    pub async fn decline(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        self.operation(caller, id).await?;
        self.update(id, caller.name.as_str(), |operation| {
            operation.require(&[State::Drafted, State::Approved], "declined")?;
            operation.state = State::Declined;
            Ok(("declined".into(), String::new()))
        })
        .await
    }

    pub(super) async fn expire_overdue(&self) -> Result<()> {
        // Most calls find none, and need not wait for the write lock to learn that.
        if !self.store.has_overdue(Utc::now()).await? {
            return Ok(());
        }
        let mut transaction = self.store.begin().await?;
        let overdue = transaction.overdue(Utc::now()).await?;
        let any = !overdue.is_empty();
        for mut operation in overdue {
            let detail = match operation.lends_its_permit() {
                true => "its permit went unused for ten minutes".into(),
                false => format!("it stayed {} for 24 hours", operation.state),
            };
            operation.state = State::Expired;
            transaction.record(&mut operation, GATEWAY, "expired", &detail).await?;
        }
        transaction.commit().await?;
        self.changed.send_if_modified(|()| any);
        Ok(())
    }
}
