//! Copying a whole store between SQLite and PostgreSQL.

use std::pin::pin;

use futures_util::TryStreamExt;
use sqlx::{Row, any::AnyRow, query, query_as};

use crate::{
    domain::NodeName,
    store::{Result, Store, StoreError, Transaction, database::Sql},
};

const BATCH: usize = 100;

/// Tables that refer to others come last, and none refers to one of those. Nodes announce themselves anew,
/// and each database keeps its own index of the texts.
const COLUMNS: &str = "SELECT t.name, c.name, c.type FROM sqlite_master AS t, pragma_table_info(t.name) AS c
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.name NOT LIKE 'text_index%'
    AND t.name NOT IN ('_sqlx_migrations', 'nodes', 'node_passes')
    ORDER BY EXISTS (SELECT 1 FROM pragma_foreign_key_list(t.name)), t.name, c.cid";

/// Its table, its name and its type.
type Column = (String, String, String);

impl Store {
    /// Puts one snapshot into `target`. What names no node yet becomes `node`'s.
    /// Returns the transaction that is left to commit, and how many rows it holds.
    pub(in crate::store) async fn copy_into(
        &self,
        target: &Self,
        node: Option<&NodeName>,
    ) -> Result<(Transaction, usize)> {
        // The tables are named by SQLite's own schema, so a later migration cannot be forgotten here.
        let sqlite = if self.is_shared() { target } else { self };
        let columns: Vec<Column> = query_as(COLUMNS).fetch_all(&sqlite.0).await?;
        let (mut snapshot, mut transaction, mut copied) = (self.snapshot().await?, target.begin().await?, 0);
        for columns in columns.chunk_by(|a, b| a.0 == b.0) {
            let table = &columns[0].0;
            let any = Sql::new(format!("SELECT 1 FROM \"{table}\" LIMIT 1")).build();
            if any.fetch_optional(&mut *transaction.0).await?.is_some() {
                return Err(StoreError::NotEmpty(table.clone()));
            }
            let values = columns.iter().map(|(_, name, kind)| match kind.as_str() {
                "BOOLEAN" => format!("CASE WHEN \"{name}\" THEN 1 ELSE 0 END"),
                _ => format!("\"{name}\""),
            });
            let select = Sql::new(format!("SELECT {} FROM \"{table}\"", Vec::from_iter(values).join(", ")));
            let mut batches = pin!(select.build().fetch(&mut *snapshot).try_chunks(BATCH));
            while let Some(rows) = batches.try_next().await.map_err(|error| error.1)? {
                transaction.insert(columns, &rows).await?;
                copied += rows.len();
            }
        }
        for adopt in [
            "UPDATE accounts SET node = $1 WHERE node IS NULL",
            "UPDATE screenshots SET node = $1 WHERE node IS NULL",
        ] {
            query(adopt).bind(node.map(NodeName::as_str)).execute(&mut *transaction.0).await?;
        }
        Ok((transaction, copied))
    }
}

impl Transaction {
    async fn insert(&mut self, columns: &[Column], rows: &[AnyRow]) -> Result<()> {
        let names = Vec::from_iter(columns.iter().map(|(_, name, _)| format!("\"{name}\"")));
        let (mut insert, mut read) =
            (Sql::new(format!("INSERT INTO \"{}\" ({})", columns[0].0, names.join(", "))), Vec::new());
        insert.push_rows(rows, |insert, row| read.push(push_values(insert, columns, row)));
        read.into_iter().collect::<Result<()>>()?;
        insert.build().execute(&mut *self.0).await?;
        Ok(())
    }
}

fn push_values(insert: &mut Sql, columns: &[Column], row: &AnyRow) -> Result<()> {
    for (place, (.., kind)) in columns.iter().enumerate() {
        insert.push(if place == 0 { "" } else { ", " });
        match kind.as_str() {
            "BOOLEAN" => insert.push_bind(row.try_get::<i64, _>(place)? == 1),
            "BIGINT" => insert.push_bind(row.try_get::<Option<i64>, _>(place)?),
            _ => insert.push_bind(row.try_get::<Option<String>, _>(place)?),
        };
    }
    Ok(())
}
