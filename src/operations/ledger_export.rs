//! The ledger as CSV or JSON Lines, a piece at a time.

use std::collections::HashMap;

use chrono::{DateTime, NaiveDate, Utc};
use futures_util::{Stream, stream};
use serde_json::{Map, Value, json};

use super::{Gateway, Result};
use crate::{
    domain::{AccountName, Caller, Nights, Operation, harmless_lines, period},
    store::{Entry, StoreError},
};

const PIECE: u32 = 500;
const COLUMNS: [&str; 14] = [
    "seq",
    "at",
    "account",
    "operation_id",
    "actor",
    "step",
    "state",
    "detail",
    "guest",
    "guest_message",
    "content",
    "record_sha256",
    "previous_hash",
    "hash",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum LedgerFormat {
    Csv,
    Jsonl,
}

impl Gateway {
    /// The rows that the caller sees, oldest first, of the days in `days` or of all time.
    pub async fn export_ledger(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
        days: Option<Nights>,
        format: LedgerFormat,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let (account, zone) = self.accounts_to_list(caller, account).await?;
        let ever = period(Some(NaiveDate::default()), None)?.expect("it has a first day");
        let (gateway, moments) = (self.clone(), days.unwrap_or(ever).moments(zone));
        Ok(stream::try_unfold(Some(0), move |after| {
            let (gateway, account) = (gateway.clone(), account.clone());
            async move {
                let Some(after) = after else { return Ok(None) };
                gateway.piece(account.as_ref(), moments, after, format).await.map(Some)
            }
        }))
    }

    /// The rows after `after`, and where to go on if there may be more.
    async fn piece(
        &self,
        account: Option<&AccountName>,
        moments: (DateTime<Utc>, DateTime<Utc>),
        after: i64,
        format: LedgerFormat,
    ) -> Result<(Vec<u8>, Option<i64>)> {
        let (entries, mut operations) =
            (self.store.ledger_rows(account, moments, after, PIECE).await?, HashMap::new());
        let mut text = String::new();
        if after == 0 && format == LedgerFormat::Csv {
            // Without the mark, Excel reads accents in another encoding.
            text = format!("\u{feff}{}\r\n", COLUMNS.join(","));
        }
        for entry in &entries {
            if !operations.contains_key(&entry.operation_id) {
                let operation = match self.store.operation(&entry.operation_id).await {
                    // The rows of a damaged operation are the ones that are wanted most.
                    Err(StoreError::Unreadable(_)) => None,
                    found => found?,
                };
                operations.insert(&entry.operation_id, operation);
            }
            let values = values(entry, operations[&entry.operation_id].as_ref());
            text += &match format {
                LedgerFormat::Csv => csv_line(&values),
                LedgerFormat::Jsonl => {
                    let row = Map::from_iter(COLUMNS.map(str::to_owned).into_iter().zip(values));
                    harmless_lines(&format!("{}\n", Value::Object(row)))
                }
            };
        }
        Ok((text.into_bytes(), entries.last().map(|entry| entry.seq)))
    }
}

fn values(entry: &Entry, operation: Option<&Operation>) -> [Value; 14] {
    let reply = operation.and_then(Operation::reply);
    [
        json!(entry.seq),
        json!(entry.at),
        json!(operation.map(|operation| &operation.account)),
        json!(entry.operation_id),
        json!(entry.actor),
        json!(entry.step),
        json!(entry.state),
        json!(entry.detail),
        json!(reply.and_then(|reply| reply.guest.as_ref())),
        json!(reply.and_then(|reply| reply.answers())),
        json!(operation.map(|operation| reply.map_or_else(|| operation.title(), |_| operation.draft_text()))),
        json!(entry.record_sha256),
        json!(entry.previous_hash),
        json!(entry.hash),
    ]
}

/// Every cell is quoted, so that no spreadsheet splits one at a semicolon.
fn csv_line(values: &[Value]) -> String {
    let mut writer = csv::WriterBuilder::new();
    let mut writer =
        writer.quote_style(csv::QuoteStyle::Always).terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(values.iter().map(cell)).expect("memory takes any write");
    String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("it was text")
}

/// An apostrophe makes a spreadsheet show what it would otherwise run.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text)
            if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) =>
        {
            format!("'{}", harmless_lines(text))
        }
        Value::String(text) => harmless_lines(text),
        other => other.to_string(),
    }
}
