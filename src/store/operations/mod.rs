//! Operations. Every change to one is also a row of the ledger.

pub(super) mod attempts;
mod follow_ups;
mod idempotency;
pub(super) mod ledger;
mod parts;
pub(super) mod records;
mod screenshots;
pub(super) mod search;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use sqlx::{query, query_as, query_scalar};

use crate::{
    domain::{AccountName, Event, Operation, Search, State, Step, StepKind, ThreadId},
    store::{GATEWAY, Result, Store, Transaction, clock, time},
};

const BY_ID: &str = "SELECT id, record, account FROM operations WHERE id = $1";
const BY_KEY: &str = "SELECT id, record, account FROM operations WHERE dedupe_key = $1 OR caller_key = $1
     OR id IN (SELECT operation_id FROM caller_keys WHERE key = $1) ORDER BY seq DESC";
const BY_THREAD: &str =
    "SELECT id, record, account FROM operations WHERE thread_id = $1 AND site = $2 ORDER BY seq DESC";
const QUEUED: &str =
    "SELECT id, record, account FROM operations WHERE state IN ('approved', 'attempted') ORDER BY seq";
const UNRESOLVED: &str = "SELECT id, record, account FROM operations
     WHERE state IN ('unconfirmed', 'failed', 'partial') AND unresolved";
const OVERDUE: &str =
    "SELECT id, record, account FROM operations WHERE state IN ('drafted', 'approved') AND expires_at <= $1";
const ATTEMPTED: &str =
    "SELECT id, record, account FROM operations WHERE state = 'attempted' AND account = $1";
const COUNT_QUEUED: &str = "SELECT COUNT(*) FROM operations
     WHERE state IN ('approved', 'attempted') AND account = $1 AND (send_at IS NULL OR send_at <= $2)";
const COUNT_TIMED: &str =
    "SELECT COUNT(*) FROM operations WHERE state = 'approved' AND account = $1 AND send_at > $2";
const COUNT_DRAFTS: &str = "SELECT COUNT(*) FROM operations WHERE state = 'drafted' AND account = $1";

impl Store {
    pub async fn has_overdue(&self, now: DateTime<Utc>) -> Result<bool> {
        if self.2 == crate::store::Usage::Copy {
            return Ok(false);
        }
        Ok(query(OVERDUE).bind(time(now)).fetch_optional(&self.0).await?.is_some())
    }

    pub async fn operation(&self, id: &str) -> Result<Option<Operation>> {
        Ok(self.select(query(BY_ID).bind(id)).await?.pop())
    }

    /// Newest first.
    pub async fn drafts(&self, account: Option<&AccountName>) -> Result<Vec<Operation>> {
        let drafts = Search { account: account.cloned(), state: Some(State::Drafted), ..Search::default() };
        let mut drafts = self.search(&drafts, Tz::UTC, u32::MAX).await?;
        // A long run's parts are read a moment later, by when it may have been approved.
        drafts.retain(|draft| draft.state == State::Drafted);
        Ok(drafts)
    }

    /// Each account and state, with how many operations it has.
    pub async fn operation_counts(&self) -> Result<Vec<(String, String, i64)>> {
        let select = query_as("SELECT account, state, COUNT(*) FROM operations GROUP BY account, state");
        Ok(select.fetch_all(&self.0).await?)
    }

    /// Those that are approved or under way, oldest first.
    pub async fn queued_operations(&self) -> Result<Vec<Operation>> {
        self.select(query(QUEUED)).await
    }

    pub async fn attempted_operations(&self, account: &AccountName) -> Result<Vec<Operation>> {
        self.select(query(ATTEMPTED).bind(account.as_str())).await
    }

    /// Those that may have been written, and that nobody has settled.
    pub async fn unresolved_operations(&self) -> Result<Vec<Operation>> {
        self.select(query(UNRESOLVED)).await
    }

    /// Another operation that has since pressed on the thread or nights of press `index`.
    pub async fn pressed_over(&self, operation: &Operation, index: usize) -> Result<Option<String>> {
        for target in operation.targets(index) {
            let select = query_scalar(
                "SELECT operation_id FROM attempts WHERE site = $1 AND target = $2 ORDER BY ledger_seq DESC LIMIT 1",
            );
            let last: Option<String> =
                select.bind(&operation.site).bind(target).fetch_optional(&self.0).await?;
            if last.as_ref().is_some_and(|id| *id != operation.id) {
                return Ok(last);
            }
        }
        Ok(None)
    }

    /// Those with this proposal key, or a caller's own key, newest first.
    pub async fn operations_with_key(&self, key: &str) -> Result<Vec<Operation>> {
        self.select(query(BY_KEY).bind(key)).await
    }

    /// Every account's replies to a thread, newest first.
    pub async fn replies_to(&self, site: &str, thread: &ThreadId) -> Result<Vec<Operation>> {
        self.select(query(BY_THREAD).bind(thread.as_str()).bind(site)).await
    }
}

impl Transaction {
    pub async fn operation(&mut self, id: &str) -> Result<Option<Operation>> {
        Ok(self.select(query(BY_ID).bind(id)).await?.pop())
    }

    pub async fn operations_with_key(&mut self, key: &str) -> Result<Vec<Operation>> {
        self.select(query(BY_KEY).bind(key)).await
    }

    pub async fn replies_to(&mut self, site: &str, thread: &ThreadId) -> Result<Vec<Operation>> {
        self.select(query(BY_THREAD).bind(thread.as_str()).bind(site)).await
    }

    pub async fn queued_operations(&mut self) -> Result<Vec<Operation>> {
        self.select(query(QUEUED)).await
    }

    pub async fn unresolved_operations(&mut self) -> Result<Vec<Operation>> {
        self.select(query(UNRESOLVED)).await
    }

    pub async fn add_caller_key(&mut self, key: &str, operation: &str) -> Result<()> {
        let insert =
            query("INSERT INTO caller_keys (key, operation_id) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.bind(key).bind(operation).execute(&mut *self.0).await?;
        Ok(())
    }

    /// The id of a send to this thread that is approved and waits for its turn, and not for its time.
    pub async fn queued_send(&mut self, site: &str, thread: &ThreadId) -> Result<Option<String>> {
        let select = query_scalar(
            "SELECT id FROM operations WHERE thread_id = $1 AND site = $2 AND state = 'approved'
             AND scheduled_for IS NULL AND (send_at IS NULL OR send_at <= $3)",
        );
        Ok(select
            .bind(thread.as_str())
            .bind(site)
            .bind(time(clock::now()))
            .fetch_optional(&mut *self.0)
            .await?)
    }

    /// Drafts and approvals whose time is up.
    pub async fn overdue(&mut self, now: DateTime<Utc>) -> Result<Vec<Operation>> {
        self.select(query(OVERDUE).bind(time(now))).await
    }

    pub async fn queue_length(&mut self, account: &AccountName) -> Result<i64> {
        let count = query_scalar(COUNT_QUEUED);
        Ok(count.bind(account.as_str()).bind(time(clock::now())).fetch_one(&mut *self.0).await?)
    }

    /// How many approved replies wait for their time.
    pub async fn timed_count(&mut self, account: &AccountName) -> Result<i64> {
        let count = query_scalar(COUNT_TIMED);
        Ok(count.bind(account.as_str()).bind(time(clock::now())).fetch_one(&mut *self.0).await?)
    }

    pub async fn draft_count(&mut self, account: &AccountName) -> Result<i64> {
        let count = query_scalar(COUNT_DRAFTS);
        Ok(count.bind(account.as_str()).fetch_one(&mut *self.0).await?)
    }

    /// The id of a send to this thread that may or may not have arrived.
    pub async fn unresolved_send(&mut self, site: &str, thread: &ThreadId) -> Result<Option<String>> {
        let select =
            query_scalar("SELECT id FROM operations WHERE thread_id = $1 AND site = $2 AND unresolved");
        Ok(select.bind(thread.as_str()).bind(site).fetch_optional(&mut *self.0).await?)
    }

    /// Whether its state is another than the stored one.
    async fn is_news(&mut self, operation: &Operation) -> Result<bool> {
        let select = query("SELECT 1 FROM operations WHERE id = $1 AND state = $2");
        Ok(select
            .bind(&operation.id)
            .bind(operation.state.to_string())
            .fetch_optional(&mut *self.0)
            .await?
            .is_none())
    }

    /// Adds a step to the operation and saves both. Returns the step's place in the ledger.
    pub async fn record(
        &mut self,
        operation: &mut Operation,
        actor: &str,
        step: StepKind,
        detail: &str,
    ) -> Result<i64> {
        let seq = self.save(operation, actor, step, detail).await?;
        if operation.state.has_ended() {
            self.pass_back(operation).await?;
        }
        Ok(seq)
    }

    pub(in crate::store) async fn save(
        &mut self,
        operation: &mut Operation,
        actor: &str,
        step: StepKind,
        detail: &str,
    ) -> Result<i64> {
        let step = Step { at: clock::now(), step, actor: actor.into(), detail: detail.into() };
        operation.steps.push(step.clone());
        let stored = self.stored(&operation.id).await?;
        let (record, were_intact) =
            self.encode(operation, stored.as_ref().map(|(stored, _)| &**stored)).await?;
        let altered = stored.as_ref().filter(|(_, is_intact)| !(*is_intact && were_intact));
        let seq =
            self.append(operation, &step, &record, altered.map(|(stored, _)| stored.record.as_str())).await?;
        // A long run's key takes long to work out.
        let has_new_key =
            stored.is_none_or(|(stored, _)| !stored.is_in_parts() || stored.operation.work != operation.work);
        // The event would go to the followers of the account that now has the name.
        if operation.state.has_ended() && !operation.of_former_account && self.is_news(operation).await? {
            self.add_event(&Event::operation_ended(operation)).await?;
        }
        let reply = operation.reply();
        let first_seq = query_scalar(
            "INSERT INTO operations (id, seq, account, site, state, unresolved, expires_at, thread_id, dedupe_key, caller_key, record, created_at, needs_a_person, send_at, scheduled_for)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
             ON CONFLICT (id) DO UPDATE SET state = $5, unresolved = $6, expires_at = $7, dedupe_key = COALESCE($9, operations.dedupe_key),
                 caller_key = $10, record = $11, needs_a_person = $13
             RETURNING seq",
        )
        .bind(&operation.id)
        .bind(seq)
        .bind(operation.account.as_str())
        .bind(&operation.site)
        .bind(operation.state.to_string())
        .bind(operation.is_unresolved())
        .bind(time(operation.expires_at))
        .bind(reply.map(|reply| reply.thread_id.as_str()))
        .bind(has_new_key.then(|| operation.proposal_key()))
        .bind(reply.and_then(|reply| reply.caller_key.as_deref()))
        .bind(record)
        .bind(time(operation.created_at))
        .bind(operation.escalation().is_some())
        .bind(operation.send_at().map(time))
        .bind(operation.occasion().map(|occasion| occasion.reservation_id.as_str()))
        .fetch_one(&mut *self.0)
        .await?;
        // The steps in between add only pictures, and retention spares those of open work anyway.
        if actor != GATEWAY || operation.state.has_ended() {
            self.add_tags(first_seq, operation).await?;
        }
        if first_seq == seq {
            self.add_nights(first_seq, operation).await?;
        }
        Ok(seq)
    }
}
