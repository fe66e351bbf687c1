//! The ledger: a row for every step of every operation, each holding the hash of the one before.

use std::{collections::HashMap, sync::Arc};

use futures_util::TryStreamExt;
use sha2::{Digest, Sha256};
use sqlx::{FromRow, query, query_as};

use super::records::Stored;
use crate::{
    domain::{Operation, Shot, Step, StepKind},
    store::{GATEWAY, Result, Store, Transaction, database::Sql, readable, time},
};

#[derive(FromRow)]
pub struct Entry {
    pub seq: i64,
    pub operation_id: String,
    pub at: String,
    pub actor: String,
    pub step: String,
    pub state: String,
    pub detail: String,
    /// Of the whole operation after this step: its content, its approval and its screenshots' hashes.
    pub record_sha256: String,
    pub previous_hash: String,
    pub hash: String,
}

impl Entry {
    fn texts(&self) -> [&str; 8] {
        let Self { operation_id, at, actor, step, state, detail, record_sha256, previous_hash, .. } = self;
        [operation_id, at, actor, step, state, detail, record_sha256, previous_hash].map(String::as_str)
    }

    fn computed_hash(&self) -> String {
        sha256(&serde_json::json!([self.seq, self.texts()]).to_string())
    }
}

/// Something that is not as the ledger recorded it.
#[derive(Debug, PartialEq, Eq)]
pub struct Damage {
    pub operation_id: String,
    pub what: String,
}

/// What following the chain found.
#[derive(Default)]
pub struct Audit {
    pub rows: usize,
    /// The last row's hash. Kept elsewhere, it shows later that no row up to it was rewritten.
    pub head: String,
    pub damage: Vec<Damage>,
    /// The screenshots of each intact operation, by its id.
    pub screenshots: Vec<(String, Shot)>,
}

impl Transaction {
    /// A row vouches for the whole record, so an `altered` one that it would cover gets a row of its own first.
    pub(in crate::store) async fn append(
        &mut self,
        operation: &Operation,
        step: &Step,
        record: &str,
        altered: Option<&str>,
    ) -> Result<i64> {
        if let Some(altered) = altered {
            let found = Step {
                at: step.at,
                step: StepKind::FoundAltered,
                actor: GATEWAY.into(),
                detail: String::new(),
            };
            self.add_row(operation, &found, altered).await?;
        }
        self.add_row(operation, step, record).await
    }

    async fn add_row(&mut self, operation: &Operation, step: &Step, record: &str) -> Result<i64> {
        let last = query_as("SELECT seq, hash FROM ledger ORDER BY seq DESC LIMIT 1")
            .fetch_optional(&mut *self.0)
            .await?;
        let (last_seq, previous_hash): (i64, String) = last.unwrap_or_default();
        let entry = Entry {
            seq: last_seq + 1,
            operation_id: operation.id.clone(),
            at: time(step.at),
            actor: step.actor.clone(),
            step: step.step.to_string(),
            state: operation.state.to_string(),
            // PostgreSQL takes no NUL. The record has it, escaped.
            detail: step.detail.replace('\0', "\u{FFFD}"),
            record_sha256: sha256(record),
            previous_hash,
            hash: String::new(),
        };
        let insert = query(
            "INSERT INTO ledger (seq, hash, operation_id, at, actor, step, state, detail, record_sha256, previous_hash)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        );
        let insert = entry
            .texts()
            .into_iter()
            .fold(insert.bind(entry.seq).bind(entry.computed_hash()), |insert, text| insert.bind(text));
        insert.execute(&mut *self.0).await?;
        Ok(entry.seq)
    }

    /// The operation, unless it is altered or was ever found so.
    pub async fn intact_operation(&mut self, id: &str) -> Result<Option<Operation>> {
        let found = query("SELECT 1 FROM ledger WHERE operation_id = $1 AND step = $2")
            .bind(id)
            .bind(StepKind::FoundAltered.to_string());
        let was_altered = found.fetch_optional(&mut *self.0).await?.is_some();
        let intact = self.stored(id).await?.filter(|(_, is_intact)| *is_intact && !was_altered);
        Ok(intact.map(|(stored, _)| stored.operation.clone()))
    }

    /// With whether it is as its last row describes it. `None` also if it cannot be read.
    pub(super) async fn stored(&mut self, id: &str) -> Result<Option<(Arc<Stored>, bool)>> {
        let select = query_as::<_, (String, Option<String>)>(
            "SELECT record, (SELECT record_sha256 FROM ledger WHERE operation_id = $1 ORDER BY seq DESC LIMIT 1)
             FROM operations WHERE id = $1",
        );
        let Some((record, recorded)) = select.bind(id).fetch_optional(&mut *self.0).await? else {
            return Ok(None);
        };
        Ok(readable(self.2.load(&mut self.0, id, record).await)?.map(|stored| {
            let is_intact = stored.has_its_parts && Some(sha256(&stored.record)) == recorded;
            (stored, is_intact)
        }))
    }
}

impl Store {
    /// The rows with these numbers, of which there is at least one, oldest first.
    pub async fn ledger_rows(&self, numbers: &[i64]) -> Result<Vec<Entry>> {
        let mut sql = Sql::new("SELECT * FROM ledger WHERE seq IN ");
        for (place, number) in numbers.iter().enumerate() {
            sql.push(if place == 0 { "(" } else { ", " }).push_bind(*number);
        }
        sql.push(") ORDER BY seq");
        Ok(sql.build().try_map(|row| Entry::from_row(&row)).fetch_all(&self.0).await?)
    }

    /// Follows the chain, and compares each operation with its last row.
    pub async fn audit(&self) -> Result<Audit> {
        let mut snapshot = self.snapshot().await?;
        let (mut audit, mut recorded) = (Audit::default(), HashMap::new());
        let mut damaged = |operation_id: &str, what: String| {
            audit.damage.push(Damage { operation_id: operation_id.into(), what })
        };
        let mut entries = query_as::<_, Entry>("SELECT * FROM ledger ORDER BY seq").fetch(&mut *snapshot);
        while let Some(entry) = entries.try_next().await? {
            if entry.hash != entry.computed_hash() {
                damaged(&entry.operation_id, format!("ledger row {} was altered", entry.seq));
            } else if entry.previous_hash != audit.head {
                damaged(
                    &entry.operation_id,
                    format!("the row before ledger row {} was removed or replaced", entry.seq),
                );
            }
            if entry.step == StepKind::FoundAltered.to_string() {
                damaged(
                    &entry.operation_id,
                    format!("its record was altered before ledger row {}", entry.seq),
                );
            }
            (audit.rows, audit.head) = (audit.rows + 1, entry.hash);
            recorded.insert(entry.operation_id, entry.record_sha256);
        }
        drop(entries);
        let mut after = i64::MIN;
        loop {
            let batch = query_as::<_, (i64, String, String)>(
                "SELECT seq, id, record FROM operations WHERE seq > $1 ORDER BY seq LIMIT 100",
            );
            let batch = batch.bind(after).fetch_all(&mut *snapshot).await?;
            let Some((last, ..)) = batch.last() else { break };
            after = *last;
            for (_, id, record) in batch {
                let is_intact = recorded.remove(&id) == Some(sha256(&record));
                match readable(Stored::read(&mut snapshot, &id, record).await)? {
                    Some(Stored { operation, has_its_parts: true, .. }) if is_intact => audit
                        .screenshots
                        .extend(operation.screenshots.into_iter().map(|shot| (id.clone(), shot))),
                    _ => damaged(&id, "its record is not the one that its last ledger row describes".into()),
                }
            }
        }
        recorded.keys().for_each(|id| damaged(id, "its record was removed".into()));
        Ok(audit)
    }
}

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
