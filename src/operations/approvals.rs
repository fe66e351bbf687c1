//! Drafts that wait for a person: listing, accepting, editing, declining and expiring them.

use chrono::Utc;

use super::{Consent, Failure, Gateway, Link, ReplyRequest, Result, Submitted, Terms, submission::Clearance};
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

impl Gateway {
    /// Oldest first.
    pub async fn pending_approvals(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
    ) -> Result<Vec<Operation>> {
        let mut drafts = self.store.drafts(self.accounts_to_list(caller, account).await?.0.as_ref()).await?;
        drafts.reverse();
        Ok(drafts)
    }

    /// `content_sha256` is that of the draft which the approver was shown.
    pub async fn accept(
        &self,
        caller: &Caller,
        id: &str,
        _: Approval,
        replace_draft: bool,
        content_sha256: Option<&str>,
    ) -> Result<Operation> {
        caller.require(Scope::Approve)?;
        self.check_not_stopped(&self.account_of(&self.operation(caller, id).await?).await?)?;
        let mut transaction = self.store.begin().await?;
        let operation = Self::load_in(&mut transaction, id).await?;
        content_sha256.map_or(Ok(()), |shown| operation.check_content(shown))?;
        Self::keep_key(&mut transaction, caller, &operation).await?;
        self.commit_draft(transaction, operation, caller, Clearance::Approved { replace_draft }, None).await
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
        let (account, link) = (self.account_of(&draft).await?, Some(Link::Edit(draft.id)));
        match (draft.work, amendment) {
            (Work::Reply(old), Amendment::Reply { text, last_message_id }) => {
                let request = ReplyRequest {
                    thread_id: old.thread_id,
                    text: text.without_fields()?,
                    // Whoever edits has seen the draft, and not always what the guest wrote after it.
                    last_message_id: last_message_id.or(Some(old.basis)),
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
