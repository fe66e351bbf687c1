//! Each operation's retry, replacement and undo, kept in its own record by the transaction that changes them.

use std::collections::BTreeSet;

use sqlx::{query, query_as, query_scalar};

use crate::{
    domain::{Code, Event, Fate, FollowUp, Operation, StepKind, follow_up_tag},
    store::{Bookmark, GATEWAY, Result, Store, Transaction, readable},
};

/// Older operations to a transaction.
const BATCH: i64 = 200;

impl Transaction {
    /// The first of `follow_up` and its successors that is open, or has written or may have.
    pub async fn in_force(&mut self, follow_up: Option<&FollowUp>) -> Result<Option<FollowUp>> {
        let Some(FollowUp { kind, operation_id, .. }) = follow_up.cloned() else { return Ok(None) };
        let (mut next, mut seen, mut was_edited) = (Some(operation_id), BTreeSet::new(), false);
        while let Some(operation_id) = next.take().filter(|id| seen.insert(id.clone())) {
            let Some(later) = self.operation(&operation_id).await? else { break };
            was_edited |= later.was_stopped_by(Code::Replaced);
            let found = FollowUp { kind, operation_id, outcome: kind.outcome(later.fate(), was_edited) };
            if found.is_in_force() && !later.was_stopped_by(Code::Replaced) {
                return Ok(Some(found));
            }
            next = later.successor().map(|next| next.operation_id.clone());
        }
        Ok(None)
    }

    /// Notes `later` on the operation that it is linked to, and on the equal ones that did not go through.
    pub async fn link(&mut self, later: &Operation, is_undo: bool, actor: &str) -> Result<()> {
        let mut earlier = self.operations_with_key(&later.proposal_key()).await?;
        if let Some(key) = later.reply().and_then(|reply| reply.caller_key.as_deref()) {
            let keyed = self.operations_with_key(key).await?;
            earlier.extend(keyed.into_iter().filter(|other| other.was_stopped_by(Code::Replaced)));
        }
        earlier.retain(|other| other.site == later.site && !other.went_through());
        if let Some(id) = &later.linked_to
            && let Some(mut linked) = self.operation(id).await?
        {
            if is_undo {
                self.follow(&mut linked, later, true, actor).await?;
                earlier.retain(|other| other.id != linked.id);
            } else {
                earlier.push(linked);
            }
        }
        let mut seen = BTreeSet::new();
        while let Some(other) = earlier.pop() {
            if !other.state.has_ended()
                || other.created_at >= later.created_at
                || !seen.insert(other.id.clone())
            {
                continue;
            }
            // Following another may have changed it.
            let Some(mut other) = self.operation(&other.id).await? else { continue };
            let next = other.successor().map(|next| next.operation_id.clone());
            if next.as_ref() == Some(&later.id) {
                continue;
            }
            if other.awaits_a_successor() {
                self.follow(&mut other, later, false, actor).await?;
            }
            if let Some(next) = next {
                earlier.extend(self.operation(&next).await?.filter(|next| !next.went_through()));
            }
        }
        Ok(())
    }

    pub async fn follow(
        &mut self,
        earlier: &mut Operation,
        later: &Operation,
        is_undo: bool,
        actor: &str,
    ) -> Result<()> {
        let detail = earlier.follow_with(later, is_undo).told();
        self.record(earlier, actor, StepKind::FollowedUp, &detail).await.map(drop)
    }

    /// Tells the operations that `ended` follows, and theirs in turn, what became of it.
    pub(in crate::store) async fn pass_back(&mut self, ended: &Operation) -> Result<()> {
        let mut news = vec![(ended.id.clone(), ended.fate(), ended.was_stopped_by(Code::Replaced))];
        while let Some((id, fate, was_edited)) = news.pop() {
            let select = query_scalar(
                "SELECT o.id FROM operation_tags AS t CROSS JOIN operations AS o WHERE o.seq = t.seq AND t.tag = $1",
            );
            let followed: Vec<String> = select.bind(follow_up_tag(&id)).fetch_all(&mut *self.0).await?;
            for earlier in followed {
                // One that cannot be read is the audit's to name, and must not keep a verdict from the disk.
                let Some(mut earlier) = readable(self.operation(&earlier).await)?.flatten() else { continue };
                let is_outdated = |next: &&mut FollowUp| {
                    next.operation_id == id && next.outcome != next.kind.outcome(fate, was_edited)
                };
                let Some(follow_up) = earlier.follow_ups.iter_mut().find(is_outdated) else { continue };
                follow_up.outcome = follow_up.kind.outcome(fate, was_edited);
                let detail = follow_up.told();
                self.save(&mut earlier, GATEWAY, StepKind::FollowedUp, &detail).await?;
                if fate == Fate::Lapsed && !earlier.of_former_account && earlier.escalation().is_some() {
                    self.add_event(&Event::operation_ended(&earlier)).await?;
                }
                news.push((earlier.id.clone(), earlier.fate(), earlier.was_stopped_by(Code::Replaced)));
            }
        }
        Ok(())
    }

    /// An earlier release noted only `linked_to`, and asked for a person less often.
    async fn link_older(&mut self, id: &str) -> Result<()> {
        let Some(operation) = self.operation(id).await? else { return Ok(()) };
        query("UPDATE operations SET needs_a_person = $2 WHERE id = $1")
            .bind(id)
            .bind(operation.escalation().is_some())
            .execute(&mut *self.0)
            .await?;
        let linked = match &operation.linked_to {
            Some(linked) => self.operation(linked).await?,
            None => None,
        };
        let is_undo = linked.is_some_and(|linked| {
            linked.calendar().is_some()
                && linked.attempted_at().is_some()
                && linked.proposal_key() != operation.proposal_key()
        });
        self.link(&operation, is_undo, GATEWAY).await
    }
}

impl Store {
    /// Once, for a store that began before operations knew their follow-ups.
    pub(in crate::store) async fn link_older_operations(&self) -> Result<()> {
        const NOT_PLAIN: &str = r#"SELECT seq, id FROM operations AS o WHERE seq > $1
            AND (state <> 'confirmed' OR record NOT LIKE '%"linked_to":null%'
                 OR EXISTS (SELECT 1 FROM operations WHERE dedupe_key = o.dedupe_key AND seq < o.seq))
            ORDER BY seq LIMIT $2"#;
        let oldest: Option<String> = query_scalar("SELECT record FROM operations ORDER BY seq LIMIT 1")
            .fetch_optional(&self.0)
            .await?;
        // Linking rewrites records, perhaps the oldest too, so the bookmark is set before it begins.
        let mut after: Option<i64> = match self.bookmark(&Bookmark::FollowUps).await? {
            Some(after) => after,
            None if oldest.is_none_or(|record| record.contains(r#""follow_ups":"#)) => None,
            None => self.move_bookmark(&Bookmark::FollowUps, &0, &[]).await.map(|()| Some(0))?,
        };
        while let Some(seq) = after {
            let mut transaction = self.begin().await?;
            let select = query_as::<_, (i64, String)>(NOT_PLAIN).bind(seq).bind(BATCH);
            let batch = select.fetch_all(&mut *transaction.0).await?;
            for (_, id) in &batch {
                readable(transaction.link_older(id).await)?;
            }
            transaction.commit().await?;
            after = batch.last().map(|(seq, _)| *seq);
            self.move_bookmark(&Bookmark::FollowUps, &after, &[]).await?;
        }
        Ok(())
    }
}
