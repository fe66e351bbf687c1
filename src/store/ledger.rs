//! The ledger: a row for every step of every operation, each holding the hash of the one before.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use sha2::{Digest, Sha256};
use sqlx::{FromRow, query, query_as};

use super::{Result, Store, Transaction, time};
use crate::domain::{Operation, Shot, Step};

#[derive(FromRow)]
struct Entry {
    seq: i64,
    operation_id: String,
    at: String,
    actor: String,
    step: String,
    state: String,
    detail: String,
    /// Of the whole operation after this step: its content, its approval and its screenshots' hashes.
    record_sha256: String,
    previous_hash: String,
    hash: String,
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
    pub(super) async fn append(&mut self, operation: &Operation, step: &Step, record: &str) -> Result<i64> {
        let last = query_as("SELECT seq, hash FROM ledger ORDER BY seq DESC LIMIT 1")
            .fetch_optional(&mut *self.0)
            .await?;
        let (last_seq, previous_hash): (i64, String) = last.unwrap_or_default();
        let entry = Entry {
            seq: last_seq + 1,
            operation_id: operation.id.clone(),
            at: time(step.at),
            actor: step.actor.clone(),
            step: step.step.clone(),
            state: operation.state.to_string(),
            detail: step.detail.clone(),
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
}

impl Store {
    /// Follows the chain, and compares each operation with its last row.
    pub async fn audit(&self) -> Result<Audit> {
        // One snapshot, without the write lock, so that a running service goes on.
        let mut snapshot = self.0.begin().await?;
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
            (audit.rows, audit.head) = (audit.rows + 1, entry.hash);
            recorded.insert(entry.operation_id, entry.record_sha256);
        }
        drop(entries);
        let mut records = query_as::<_, (String, String)>("SELECT id, record FROM operations ORDER BY seq")
            .fetch(&mut *snapshot);
        while let Some((id, record)) = records.try_next().await? {
            let is_intact = recorded.remove(&id) == Some(sha256(&record));
            match serde_json::from_str::<Operation>(&record) {
                Ok(operation) if is_intact => {
                    audit.screenshots.extend(operation.screenshots.into_iter().map(|shot| (id.clone(), shot)))
                }
                _ => damaged(&id, "its record is not the one that its last ledger row describes".into()),
            }
        }
        recorded.keys().for_each(|id| damaged(id, "its record was removed".into()));
        Ok(audit)
    }
}

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
