//! What every new operation goes through: who may ask, the approval, and the queue.

use chrono::Utc;

use super::{Failure, Gateway, Result, write::HeadStart};
use crate::{
    domain::{
        Account, Approval, Caller, Code, Event, Fate, FollowUp, Operation, Press, Problem, Scope, State,
        Work, check_not_declined,
    },
    store::Transaction,
};

const LONGEST_KEY: usize = 255;
/// In place of the approver's name. No token can have it.
pub(super) const WAIVED: &str = "(waived)";
const BY_HAND: &str =
    "once this is approved, an agent has ten minutes to click it through; only exactly this can leave Chrome";

/// What an approver may add to a request.
#[derive(Debug, Clone, Copy, Default)]
pub struct Consent {
    pub approval: Option<Approval>,
    /// Lets a reply replace what a person left in the composer.
    pub replace_draft: bool,
}

/// What becomes of a draft once it is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Clearance {
    Waits,
    /// `also` sends a reply although the thread has been answered since its draft.
    Approved {
        replace_draft: bool,
        also: bool,
    },
    Waived,
}

impl From<Consent> for Clearance {
    fn from(Consent { approval, replace_draft }: Consent) -> Self {
        approval.map_or(Self::Waits, |_| Self::Approved { replace_draft, also: false })
    }
}

/// The operation that a new one follows from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Link {
    Retry(String),
    Undo(String),
    /// That draft is withdrawn as the new one is stored.
    Edit(String),
}

impl Link {
    pub(super) fn id(&self) -> String {
        let (Self::Retry(id) | Self::Undo(id) | Self::Edit(id)) = self;
        id.clone()
    }
}

/// What a request does with an equal draft that is waiting. It approves only one that it would itself have made.
#[derive(PartialEq, Eq)]
pub(super) enum EqualDraft {
    Own,
    /// Another account's, which would go out as that account.
    LeftAlone,
    /// A retry, an undo or an edit, which answers a request that carries no approver's word.
    Shown,
    Replaced,
}

impl EqualDraft {
    pub fn of(draft: &Operation, account: &Account, link: Option<&Link>, clearance: Clearance) -> Self {
        match (link, clearance) {
            _ if draft.account != account.name => Self::LeftAlone,
            _ if draft.linked_to == link.map(Link::id) => Self::Own,
            (None, Clearance::Waits | Clearance::Waived) => Self::Shown,
            _ => Self::Replaced,
        }
    }
}

pub struct Submitted {
    pub operation: Operation,
    /// The operation was there already.
    pub duplicate: bool,
}

impl Gateway {
    /// Refuses a write that could not be made, before any page is loaded for it.
    pub(super) fn check_writable(&self, caller: &Caller, account: &Account, consent: Consent) -> Result<()> {
        if consent.approval.is_some() || consent.replace_draft {
            caller.require(Scope::Approve)?;
        }
        caller.require_any(&[Scope::Propose, Scope::Approve])?;
        if consent.replace_draft && consent.approval.is_none() {
            return Err(Failure::new(Code::InvalidRequest, "`replace_draft` belongs with the `approval`"));
        }
        Ok(self.check_not_stopped(account)?)
    }

    pub(super) fn check_not_stopped(&self, account: &Account) -> std::result::Result<(), Problem> {
        if self.settings.read_only {
            return Err(Problem::new(Code::ReadOnly, "the gateway is running read-only"));
        }
        if account.paused {
            let name = &account.name;
            return Err(Problem::new(
                Code::Paused,
                format!("`{name}` is paused; `airbnb-gateway account resume {name}` ends that"),
            ));
        }
        Ok(())
    }

    /// The bounds are asked again at the approval and at each press: a restart may have changed them.
    pub(super) fn check_prices(&self, operation: &Operation) -> std::result::Result<(), Problem> {
        let mut changes = operation.calendar().into_iter().flat_map(|work| &work.changes);
        changes.try_for_each(|change| self.settings.check_price(&operation.account, change))
    }

    /// The transaction that may store a proposal, with the other operations of this site that have
    /// its key, newest first. Refuses what was declined.
    pub(super) async fn begin_proposal(
        &self,
        caller: &Caller,
        account: &Account,
        key: &str,
        link: Option<&Link>,
    ) -> Result<(Transaction, Vec<Operation>)> {
        let mut transaction = self.store.begin().await?;
        if let Some(Link::Edit(id)) = link {
            let mut edited = Self::load_in(&mut transaction, id).await?;
            edited.require(&[State::Drafted], "edited")?;
            Self::replace(&mut transaction, &mut edited, caller).await?;
        }
        let mut equal = transaction.operations_with_key(key).await?;
        equal.retain(|other| other.site == account.site.key());
        if caller.require(Scope::Approve).is_err() {
            check_not_declined(&equal, Utc::now())?;
        }
        Ok((transaction, equal))
    }

    pub(super) async fn replace(
        transaction: &mut Transaction,
        draft: &mut Operation,
        caller: &Caller,
    ) -> Result<()> {
        draft.stop(Problem::new(Code::Replaced, "a newer draft took its place"))?;
        transaction.record(draft, caller.name.as_str(), "aborted", "replaced by a newer draft").await?;
        Ok(())
    }

    /// Refuses a retry or an undo of an operation that has had one, in the transaction that would store it.
    pub(super) async fn check_not_followed(transaction: &mut Transaction, link: Option<&Link>) -> Result<()> {
        let Some(link @ (Link::Retry(id) | Link::Undo(id))) = link else { return Ok(()) };
        let original = Self::load_in(transaction, id).await?;
        let is_retry = matches!(link, Link::Retry(_));
        for follow_up in [original.undo(), original.successor().filter(|_| is_retry)] {
            if let Some(later) = transaction.in_force(follow_up).await? {
                return Err(followed(&original, &later));
            }
        }
        Ok(())
    }

    /// Answers a request with the operation that it repeats, which it clears if that is a draft.
    pub(super) async fn repeat(
        &self,
        mut transaction: Transaction,
        earlier: Operation,
        (caller, link): (&Caller, Option<&Link>),
        clearance: Clearance,
    ) -> Result<Submitted> {
        Self::keep_key(&mut transaction, caller, &earlier).await?;
        if let Some(Link::Edit(id)) = link {
            let mut edited = Self::load_in(&mut transaction, id).await?;
            transaction.follow(&mut edited, &earlier, false, caller.name.as_str()).await?;
        }
        let operation = if earlier.state == State::Drafted {
            self.commit_draft(transaction, earlier, caller, clearance, None).await?
        } else {
            transaction.commit().await?;
            earlier
        };
        Ok(Submitted { operation, duplicate: true })
    }

    pub(super) fn new_draft(
        caller: &Caller,
        account: &Account,
        work: Work,
        presses: Vec<Press>,
    ) -> Operation {
        let id = format!("op_{}", uuid::Uuid::new_v4().simple());
        Operation::draft(id, account, caller.name.as_str(), work, presses, Utc::now())
    }

    /// Stores a new draft, and approves it if it is cleared.
    pub(super) async fn submit(
        &self,
        mut transaction: Transaction,
        mut operation: Operation,
        (caller, link): (&Caller, Option<&Link>),
        clearance: Clearance,
        head_start: Option<HeadStart>,
    ) -> Result<Submitted> {
        operation.linked_to = link.map(Link::id);
        let detail = match operation.reply() {
            Some(reply) => format!("a reply to thread {}, after message {}", reply.thread_id, reply.basis),
            None => operation.draft_text(),
        };
        let mut names = transaction.listing_names(&operation.account).await?;
        operation.listing_names =
            operation.listings().into_iter().filter_map(|id| names.remove_entry(id)).collect();
        operation.warnings.extend(operation.manual.then(|| BY_HAND.to_owned()));
        operation.seal();
        transaction.record(&mut operation, caller.name.as_str(), "drafted", &detail).await?;
        Self::keep_key(&mut transaction, caller, &operation).await?;
        transaction.link(&operation, matches!(link, Some(Link::Undo(_))), caller.name.as_str()).await?;
        if clearance == Clearance::Waits {
            transaction.add_event(&Event::approval_pending(&operation, self.page_of(&operation))).await?;
        }
        Ok(Submitted {
            operation: self.commit_draft(transaction, operation, caller, clearance, head_start).await?,
            duplicate: false,
        })
    }

    /// Commits, first approving the draft if it is cleared. Approved means durably queued.
    pub(super) async fn commit_draft(
        &self,
        mut transaction: Transaction,
        mut operation: Operation,
        caller: &Caller,
        clearance: Clearance,
        head_start: Option<HeadStart>,
    ) -> Result<Operation> {
        let name = caller.name.as_str();
        if let Some(reply) = operation.reply() {
            let replies = transaction.replies_to(&operation.site, &reply.thread_id).await?;
            operation.catch_up(&replies);
        }
        let approval = match clearance {
            Clearance::Waits => None,
            Clearance::Approved { replace_draft: false, also } => Some((name, false, also, "APPROVED")),
            Clearance::Approved { replace_draft: true, also } => {
                Some((name, true, also, "APPROVED, also in place of a draft in the composer"))
            }
            Clearance::Waived => {
                Some((WAIVED, false, false, "config.toml waives approval for this account's replies"))
            }
        };
        if let Some((by, replace_draft, also, detail)) = approval {
            let detail = match operation.check_unanswered() {
                Ok(()) => detail.to_owned(),
                Err(_) if also => format!("{detail}, though the thread has been answered since"),
                Err(problem) => return Err(problem.into()),
            };
            operation.approve(by, replace_draft, Utc::now())?;
            self.check_prices(&operation)?;
            if let Some(reply) = operation.reply()
                && let Some(other) = transaction.unresolved_send(&operation.site, &reply.thread_id).await?
            {
                return Err(Problem::thread_unresolved(&other).into());
            }
            self.check_room(&mut transaction, &operation.account, clearance).await?;
            let detail = format!("{detail}; content {}", operation.content_sha256());
            transaction.record(&mut operation, name, "approved", &detail).await?;
            if self.node.is_some() {
                transaction.enqueue_turn(&operation).await?;
            }
        }
        // On a task of its own: a caller who hangs up between these two would strand an approval.
        let gateway = self.clone();
        let queue = self.tasks.spawn(async move {
            transaction.commit().await?;
            gateway.changed.send_replace(());
            if operation.state == State::Approved && gateway.node.is_none() {
                gateway.start(&operation, head_start);
            }
            Ok(operation)
        });
        queue.await.map_err(|error| Failure::new(Code::Internal, error.to_string()))?
    }
}

pub(super) fn followed(original: &Operation, later: &FollowUp) -> Failure {
    let is_sent = original.reply().is_some() && later.outcome == Fate::Done;
    let why =
        format!("operation {} has been followed up: {}; go on from that one", original.id, later.told());
    Failure::new(if is_sent { Code::Duplicate } else { Code::Conflict }, why)
}

/// For a retry that carries its approval, and so is shown on no card.
pub(super) fn review_first(Problem { code, detail }: Problem) -> Failure {
    Failure::new(code, format!("{detail}; retry without the approval, and look at the draft"))
}

pub(super) fn check_key(name: &str, key: &str) -> Result<()> {
    if (1..=LONGEST_KEY).contains(&key.len()) && !key.contains(char::is_control) {
        return Ok(());
    }
    Err(Failure::new(Code::InvalidRequest, format!("{name} must be 1 to {LONGEST_KEY} bytes of plain text")))
}
