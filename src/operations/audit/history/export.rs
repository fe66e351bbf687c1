//! The ledger as CSV or JSON Lines, a piece at a time.

use std::{collections::HashMap, sync::Arc};

use futures_util::{Stream, StreamExt, stream};
use serde_json::{Map, Value, json};

use super::{History, SearchRequest};
use crate::{
    domain::{Caller, Operation, Search, harmless_lines},
    runtime::Result,
    store::{Entry, StoreError},
};

const PIECE: usize = 500;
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

impl History {
    /// Every row of every operation that the search finds, oldest first. Its limit does not apply.
    pub async fn export(
        self: &Arc<Self>,
        caller: &Caller,
        request: SearchRequest,
        format: LedgerFormat,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let (search, zone) = self.understand(caller, request).await?;
        let numbers = self.store.search_ledger(&search, zone).await?;
        let (history, search) = (self.clone(), Arc::new(search));
        // Without the mark, Excel reads accents in another encoding.
        let header = (format == LedgerFormat::Csv).then(|| format!("\u{feff}{}\r\n", COLUMNS.join(",")));
        let rows = stream::iter(numbers).chunks(PIECE).then(move |numbers| {
            let (history, search) = (history.clone(), search.clone());
            async move { history.piece(&search, &numbers, format).await }
        });
        Ok(stream::iter(header.map(|header| Ok(header.into_bytes()))).chain(rows))
    }

    async fn piece(&self, search: &Search, numbers: &[i64], format: LedgerFormat) -> Result<Vec<u8>> {
        let (entries, mut subjects) = (self.store.ledger_rows(numbers).await?, HashMap::new());
        let mut text = String::new();
        for entry in &entries {
            if !subjects.contains_key(&entry.operation_id) {
                let operation = match self.store.operation(&entry.operation_id).await {
                    // The rows of a damaged operation are the ones that are wanted most.
                    Err(StoreError::Unreadable(_)) => None,
                    found => found?,
                };
                subjects.insert(&entry.operation_id, Subject::of(operation.as_ref(), search));
            }
            let values = subjects[&entry.operation_id].values(entry);
            text += &match format {
                LedgerFormat::Csv => csv_line(&values),
                LedgerFormat::Jsonl => {
                    let row = Map::from_iter(COLUMNS.map(str::to_owned).into_iter().zip(values));
                    harmless_lines(&format!("{}\n", Value::Object(row)))
                }
            };
        }
        Ok(text.into_bytes())
    }
}

/// What each row of one operation repeats.
struct Subject {
    account: Value,
    guest: Value,
    guest_message: Value,
    content: Value,
    /// Its details may name listings that the search did not ask for.
    hides_details: bool,
}

impl Subject {
    fn of(operation: Option<&Operation>, search: &Search) -> Self {
        let reply = operation.and_then(Operation::reply);
        let excerpt = operation.and_then(|operation| search.excerpt(operation));
        let content = |operation: &Operation| match (&excerpt, reply) {
            (Some(excerpt), _) => excerpt.text(),
            (None, Some(_)) => operation.draft_text(),
            (None, None) => operation.title(),
        };
        Self {
            account: json!(operation.map(|operation| &operation.account)),
            guest: json!(reply.and_then(|reply| reply.guest.as_ref())),
            guest_message: json!(reply.and_then(|reply| reply.answers())),
            content: json!(operation.map(content)),
            hides_details: excerpt.is_some() || operation.is_none() && search.names_someone(),
        }
    }

    fn values(&self, entry: &Entry) -> [Value; 14] {
        [
            json!(entry.seq),
            json!(entry.at),
            self.account.clone(),
            json!(entry.operation_id),
            json!(entry.actor),
            json!(entry.step),
            json!(entry.state),
            json!((!self.hides_details).then_some(&entry.detail)),
            self.guest.clone(),
            self.guest_message.clone(),
            self.content.clone(),
            json!(entry.record_sha256),
            json!(entry.previous_hash),
            json!(entry.hash),
        ]
    }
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
