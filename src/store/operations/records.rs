//! Reading and writing an operation's record. A long run's record holds one hash in place of its [`Parts`], so
//! a step writes only the parts that it changes, and the ledger's hash of the record still covers them all.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
};

use serde::Deserialize;
use serde_json::{Map, Value};
use sqlx::{Any, AnyConnection, Row as _, any::AnyArguments, query, query::Query, query_as};

use super::parts::{Parts, Row};
use crate::{
    domain::{Operation, State},
    store::{Result, Store, Transaction, accounts::former::is_former, database::Sql, parsed},
};

/// A run whose record would have more bytes is kept in parts from then on.
const LONGEST_RECORD: usize = 16 << 10;
/// Rows to a statement.
const BATCH: usize = 500;
const MOST_CACHED: usize = 64;
/// For a record that does not say. Its retry had the same changes, and only what was never pressed could be edited.
const IS_UNDO: &str =
    "SELECT 1 FROM operations AS later, operations AS linked WHERE later.id = $1 AND linked.id = $2
     AND linked.dedupe_key <> later.dedupe_key AND linked.state NOT IN ('aborted', 'declined', 'expired')";

/// An operation as the database has it.
pub struct Stored {
    pub record: String,
    pub operation: Operation,
    parts: Option<Parts>,
    /// Its parts, if it has any, are those that its record names.
    pub has_its_parts: bool,
}

impl Stored {
    /// Never from the cache.
    pub async fn read(connection: &mut AnyConnection, id: &str, mut record: String) -> Result<Self> {
        let mut parts = None;
        if parts_sha256(&record)?.is_some() {
            // One statement, so that a step which commits meanwhile cannot come between the record and its parts.
            let select = query_as::<_, (String, i64, String)>(
                "SELECT list, place, body FROM operation_parts WHERE operation_id = $1
                 UNION ALL SELECT '', seq, record FROM operations WHERE id = $1",
            );
            let mut rows = Vec::<Row>::new();
            for (list, place, body) in select.bind(id).fetch_all(connection).await? {
                match list.as_str() {
                    "" => record = body,
                    list => rows.push((parsed(list)?, place as usize, body)),
                }
            }
            rows.sort_unstable();
            parts = Some(Parts::default().with(&rows)?);
        }
        Self::of(record, parts)
    }

    pub fn is_in_parts(&self) -> bool {
        self.parts.is_some()
    }

    fn of(record: String, parts: Option<Parts>) -> Result<Self> {
        let (operation, has_its_parts) = match &parts {
            None => (serde_json::from_str(&record)?, true),
            Some(parts) => {
                let mut head: Map<String, Value> = serde_json::from_str(&record)?;
                let is_named = head.remove("parts_sha256") == Some(parts.sha256().into());
                head.insert("presses".into(), Value::Array(Vec::new()));
                let mut operation = serde_json::from_value(head.into())?;
                parts.put_into(&mut operation)?;
                (operation, is_named)
            }
        };
        Ok(Self { record, operation, parts, has_its_parts })
    }
}

fn parts_sha256(record: &str) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Head {
        parts_sha256: Option<String>,
    }
    Ok(serde_json::from_str::<Head>(record)?.parts_sha256)
}

/// The long runs that are under way, newest first. One is served only for the very record that the database
/// has just given, which fixes all its parts. So no writer's step is missed, and none that was rolled back is seen.
#[derive(Clone, Default)]
pub struct Cache(Arc<Mutex<VecDeque<Arc<Stored>>>>);

impl Cache {
    fn runs(&self) -> MutexGuard<'_, VecDeque<Arc<Stored>>> {
        self.0.lock().expect("no code panics while it holds the cache")
    }

    pub async fn load(
        &self,
        connection: &mut AnyConnection,
        id: &str,
        record: String,
    ) -> Result<Arc<Stored>> {
        let known = self.runs().iter().find(|run| run.operation.id == id && run.record == record).cloned();
        match known {
            Some(known) => Ok(known),
            None => Ok(self.keep(Stored::read(connection, id, record).await?)),
        }
    }

    fn keep(&self, mut stored: Stored) -> Arc<Stored> {
        let is_wanted = stored.is_in_parts()
            && stored.has_its_parts
            && matches!(stored.operation.state, State::Approved | State::Attempted);
        if is_wanted {
            stored.operation.remember_content();
        }
        let (stored, mut runs) = (Arc::new(stored), self.runs());
        // Readers go on asking for the one before, until this one is committed.
        let mut keeps_one = is_wanted;
        runs.retain(|run| run.operation.id != stored.operation.id || std::mem::take(&mut keeps_one));
        if is_wanted {
            runs.push_front(stored.clone());
            runs.truncate(MOST_CACHED);
        }
        stored
    }

    async fn select(&self, connection: &mut AnyConnection, select: Select<'_>) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for row in select.fetch_all(&mut *connection).await? {
            let (id, record, account): (String, String, String) =
                (row.try_get(0)?, row.try_get(1)?, row.try_get(2)?);
            let mut operation = self.load(connection, &id, record).await?.operation.clone();
            if let (None, Some(_), Some(linked)) =
                (operation.undoes, operation.calendar(), &operation.linked_to)
            {
                let select = query(IS_UNDO).bind(&id).bind(linked);
                operation.undoes = Some(select.fetch_optional(&mut *connection).await?.is_some());
            }
            operations.push(Operation { of_former_account: is_former(&account), ..operation });
        }
        Ok(operations)
    }
}

/// Of `id`, `record` and `account`.
type Select<'q> = Query<'q, Any, AnyArguments>;

impl Store {
    pub(in crate::store) async fn select(&self, select: Select<'_>) -> Result<Vec<Operation>> {
        let mut connection = self.0.acquire().await?;
        self.3.select(&mut connection, select).await
    }
}

impl Transaction {
    pub(in crate::store) async fn select(&mut self, select: Select<'_>) -> Result<Vec<Operation>> {
        self.2.select(&mut self.0, select).await
    }

    /// The operation's new record, and whether the parts that were written over for it were as `stored` has them.
    pub(super) async fn encode(
        &mut self,
        operation: &Operation,
        stored: Option<&Stored>,
    ) -> Result<(String, bool)> {
        let earlier = stored.and_then(|stored| stored.parts.as_ref());
        if earlier.is_none() {
            let record = serde_json::to_string(operation)?;
            if record.len() <= LONGEST_RECORD || !operation.is_a_run() {
                return Ok((record, true));
            }
        }
        let (mut rest, id) = (operation.clone(), operation.id.as_str());
        let parts = Parts::take_from(&mut rest);
        let earlier = earlier.filter(|earlier| parts.covers(earlier));
        let base = earlier.cloned().unwrap_or_default();
        let (rows, mut were_intact) = (parts.rows_changed_from(&base)?, true);
        if earlier.is_none() {
            query("DELETE FROM operation_parts WHERE operation_id = $1")
                .bind(id)
                .execute(&mut *self.0)
                .await?;
        }
        for rows in rows.chunk_by(|a, b| a.0 == b.0).flat_map(|list| list.chunks(BATCH)) {
            // What the cache has spared us from reading may have been altered.
            let (name, first, last) = (rows[0].0, rows[0].1, rows[rows.len() - 1].1);
            let select = query_as::<_, (i64, String)>(
                "SELECT place, body FROM operation_parts WHERE operation_id = $1 AND list = $2 AND place BETWEEN $3 AND $4",
            );
            let select = select.bind(id).bind(name.to_string()).bind(first as i64).bind(last as i64);
            let found = HashMap::<_, _>::from_iter(select.fetch_all(&mut *self.0).await?);
            were_intact &=
                rows.iter().all(|(_, place, _)| base.has(name, *place, found.get(&(*place as i64))));

            let mut insert = Sql::new("INSERT INTO operation_parts (operation_id, list, place, body) ");
            insert.push_rows(rows, |row, (_, place, body)| {
                row.push_bind(id).push(", ").push_bind(name.to_string()).push(", ");
                row.push_bind(*place as i64).push(", ").push_bind(body.as_str());
            });
            insert.push(" ON CONFLICT (operation_id, list, place) DO UPDATE SET body = excluded.body");
            insert.build().execute(&mut *self.0).await?;
        }
        // From the rows, so that the cache holds no more than the database does: a night's note is never stored.
        let parts = base.with(&rows)?;
        let mut head: Map<String, Value> = serde_json::from_value(serde_json::to_value(&rest)?)?;
        // Whatever knows nothing of parts must fail to read this, and not take it for an empty run.
        head.shift_remove("presses");
        head.insert("parts_sha256".into(), parts.sha256().into());
        let record = Value::from(head).to_string();
        let mut written = Stored::of(record.clone(), Some(parts))?;
        written.operation.hashed = rest.hashed;
        self.2.keep(written);
        Ok((record, were_intact))
    }
}
