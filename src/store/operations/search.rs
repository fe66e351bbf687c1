//! Finding operations. Each search walks one index from its newest end, so its time does not grow with the ledger.

use std::collections::BTreeMap;

use chrono_tz::Tz;
use futures_util::TryStreamExt;
use sqlx::{Row, query, query_as};

use crate::{
    domain::{AccountName, Dates, FollowUpKind, Operation, Search, State, UNDO_TAG},
    store::{
        Result, Store, Transaction, accounts::former::is_former, clock, database::Sql, parsed, readable, time,
    },
};

/// Rows to a statement, and older operations to a transaction.
const BATCH: usize = 500;

/// How many of an account's operations wait for something.
#[derive(Debug, Clone, Copy, Default)]
pub struct Backlog {
    pub drafts: i64,
    pub queued: i64,
    pub needing_a_person: i64,
}

impl Store {
    /// Newest first. `zone` says when the period's days begin.
    pub async fn search(&self, search: &Search, zone: Tz, limit: u32) -> Result<Vec<Operation>> {
        let mut sql = Sql::new("SELECT o.id, o.record, o.account FROM ");
        let seq = push_matches(&mut sql, search, zone);
        sql.push(format!(" ORDER BY {seq} DESC LIMIT ")).push_bind(i64::from(limit));
        self.select(sql.build()).await
    }

    /// The numbers of the ledger's rows for the operations that it finds, in order. An empty search also gives
    /// the rows whose operation is lost.
    pub async fn search_ledger(&self, search: &Search, zone: Tz) -> Result<Vec<i64>> {
        let mut sql = Sql::new("SELECT seq FROM ledger");
        if *search != (Search { dates: search.dates, ..Search::default() }) {
            push_matches(sql.push(" WHERE operation_id IN (SELECT o.id FROM "), search, zone);
            sql.push(")");
        }
        sql.push(" ORDER BY seq");
        Ok(sql.build().try_map(|row| row.try_get::<i64, _>(0)).fetch(&self.0).try_collect().await?)
    }

    /// Accounts with nothing waiting are left out.
    pub async fn backlogs(&self) -> Result<BTreeMap<AccountName, Backlog>> {
        let select = query_as::<_, (String, String, i64)>(
            "SELECT account, what, COUNT(*) FROM (
                 SELECT account, state AS what FROM operations WHERE state IN ('drafted', 'approved', 'attempted')
                     AND (state <> 'approved' OR send_at IS NULL OR send_at <= $1)
                 UNION ALL SELECT account, 'person' FROM operations WHERE needs_a_person = TRUE) AS waiting
             GROUP BY account, what",
        );
        let mut backlogs = BTreeMap::<_, Backlog>::new();
        for (account, what, count) in select.bind(time(clock::now())).fetch_all(&self.0).await? {
            if is_former(&account) {
                continue;
            }
            let backlog = backlogs.entry(parsed(&account)?).or_default();
            match what.as_str() {
                "drafted" => backlog.drafts += count,
                "person" => backlog.needing_a_person += count,
                _ => backlog.queued += count,
            }
        }
        Ok(backlogs)
    }

    /// Indexes what an earlier format stored. A record that cannot be read is left for the audit to name.
    pub(in crate::store) async fn index_older_operations(&self) -> Result<()> {
        const OLDER: &str =
            "SELECT seq, id FROM operations WHERE created_at IS NULL AND seq > $1 ORDER BY seq LIMIT $2";
        let older = |after: i64| query_as::<_, (i64, String)>(OLDER).bind(after).bind(BATCH as i64);
        let mut after = 0;
        // Most calls find none, and need not wait for the write lock to learn that.
        while older(after).fetch_optional(&self.0).await?.is_some() {
            let mut transaction = self.begin().await?;
            for (seq, id) in older(after).fetch_all(&mut *transaction.0).await? {
                after = seq;
                let Some(operation) = readable(transaction.operation(&id).await)?.flatten() else { continue };
                transaction.add_tags(seq, &operation).await?;
                transaction.add_nights(seq, &operation).await?;
                let update =
                    query("UPDATE operations SET created_at = $2, needs_a_person = $3 WHERE seq = $1");
                let update =
                    update.bind(seq).bind(time(operation.created_at)).bind(operation.escalation().is_some());
                update.execute(&mut *transaction.0).await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }
}

/// What follows `FROM`, with the operations as `o`. Returns the column that orders them.
fn push_matches(sql: &mut Sql, search: &Search, zone: Tz) -> &'static str {
    let mut tags = search.tags();
    let is_rare =
        search.needs_a_person == Some(true) || search.state.is_some_and(|state| state != State::Confirmed);
    // CROSS JOIN keeps SQLite to this order of the tables.
    let seq = if let Some(period) = search.period {
        // Adding 0 keeps the planner from walking a whole table in the order of `seq`.
        sql.push("(");
        if search.dates != Dates::Nights {
            let (start, end) = period.moments(zone);
            sql.push("SELECT seq + 0 AS seq FROM operations WHERE created_at >= ").push_bind(time(start));
            sql.push(" AND created_at < ").push_bind(time(end));
        }
        if search.dates == Dates::Either {
            sql.push(" UNION ");
        }
        if search.dates != Dates::Made {
            sql.push("SELECT DISTINCT seq + 0 AS seq FROM operation_nights WHERE last_night >= ")
                .push_bind(period.first().to_string());
            sql.push(" AND first_night <= ").push_bind(period.last().to_string());
            of_the_same_change(sql, search);
        }
        sql.push(") AS t CROSS JOIN operations AS o WHERE o.seq = t.seq");
        "t.seq"
    } else if !is_rare && !tags.is_empty() {
        sql.push("operation_tags AS t CROSS JOIN operations AS o WHERE o.seq = t.seq AND t.tag = ");
        sql.push_bind(tags.remove(0));
        "t.seq"
    } else {
        sql.push("operations AS o WHERE TRUE");
        "o.seq"
    };
    for tag in tags {
        sql.push(" AND EXISTS (SELECT 1 FROM operation_tags WHERE seq = o.seq AND tag = ")
            .push_bind(tag)
            .push(")");
    }
    if search.listing.is_some() && search.action.is_some() {
        sql.push(" AND (o.thread_id IS NOT NULL OR EXISTS (SELECT 1 FROM operation_nights WHERE seq = o.seq");
        of_the_same_change(sql, search);
        sql.push("))");
    }
    if let Some(start) = &search.id_start {
        sql.push(" AND o.id LIKE ").push_bind(format!("op_{start}%"));
    }
    if let Some(account) = &search.account {
        sql.push(" AND o.account = ").push_bind(account.to_string());
    }
    if let Some(state) = search.state {
        sql.push(" AND o.state = ").push_bind(state.to_string());
    }
    if let Some(needs) = search.needs_a_person {
        sql.push(if needs { " AND o.needs_a_person = TRUE" } else { " AND NOT o.needs_a_person" });
    }
    if search.hides_scheduled {
        sql.push(" AND o.scheduled_for IS NULL");
    }
    if let Some(id) = &search.before {
        sql.push(format!(" AND {seq} < (SELECT seq FROM operations WHERE id = "))
            .push_bind(id.clone())
            .push(")");
    }
    seq
}

/// A run that blocks one listing and prices another is no block of the other.
fn of_the_same_change(sql: &mut Sql, search: &Search) {
    if let Some(listing) = &search.listing {
        sql.push(" AND listing_id = ").push_bind(listing.to_string());
    }
    if let Some(action) = search.action {
        sql.push(" AND action = ").push_bind(action.to_string());
    }
}

impl Transaction {
    pub(in crate::store) async fn add_tags(&mut self, seq: i64, operation: &Operation) -> Result<()> {
        for tags in Vec::from_iter(operation.tags()).chunks(BATCH) {
            let mut insert = Sql::new("INSERT INTO operation_tags (tag, seq) ");
            insert.push_rows(tags, |row, tag| {
                row.push_bind(tag.as_str()).push(", ").push_bind(seq);
            });
            insert.push(" ON CONFLICT DO NOTHING");
            insert.build().execute(&mut *self.0).await?;
        }
        // An undo's own record does not say that it is one.
        for undo in operation.follow_ups.iter().filter(|later| later.kind == FollowUpKind::Undo) {
            let tag = query(
                "INSERT INTO operation_tags (tag, seq) SELECT $1, seq FROM operations WHERE id IN ($2, $3)
                 ON CONFLICT DO NOTHING",
            );
            tag.bind(UNDO_TAG).bind(&operation.id).bind(&undo.operation_id).execute(&mut *self.0).await?;
        }
        Ok(())
    }

    pub(in crate::store) async fn add_nights(&mut self, seq: i64, operation: &Operation) -> Result<()> {
        for named in Vec::from_iter(operation.named_nights()).chunks(BATCH) {
            let mut insert =
                Sql::new("INSERT INTO operation_nights (seq, listing_id, action, first_night, last_night) ");
            insert.push_rows(named, |row, (listing, action, nights)| {
                row.push_bind(seq);
                for text in [
                    listing.to_string(),
                    action.to_string(),
                    nights.first().to_string(),
                    nights.last().to_string(),
                ] {
                    row.push(", ").push_bind(text);
                }
            });
            insert.push(" ON CONFLICT DO NOTHING");
            insert.build().execute(&mut *self.0).await?;
        }
        Ok(())
    }
}
