//! Messages and names, under each database's own full-text index.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use sqlx::{Row, any::AnyRow, query, raw_sql};

use super::{BATCH, of_account};
use crate::{
    domain::{AccountName, Direction, MessageId, ThreadId},
    store::{Result, Store, Transaction, column, database::Sql},
};

/// A row is replaced and never updated, so two triggers keep the index. What is deleted leaves it at once.
const ON_SQLITE: &str = "
    CREATE VIRTUAL TABLE text_index USING fts5(words, content = known_texts, content_rowid = id, tokenize = ascii, detail = none);
    INSERT INTO text_index (text_index, rank) VALUES ('secure-delete', 1);
    INSERT INTO text_index (text_index) VALUES ('rebuild');
    CREATE TRIGGER text_added AFTER INSERT ON known_texts
        BEGIN INSERT INTO text_index (rowid, words) VALUES (new.id, new.words); END;
    CREATE TRIGGER text_deleted AFTER DELETE ON known_texts
        BEGIN INSERT INTO text_index (text_index, rowid, words) VALUES ('delete', old.id, old.words); END";
/// Without PostgreSQL's parser, whose words depend on the server's locale.
const ON_POSTGRES: &str =
    "CREATE INDEX text_index ON known_texts USING GIN (array_to_tsvector(string_to_array(words, ' ')))";
/// How many bits of an id tell the messages of one second apart.
const SALT_BITS: u32 = 30;

#[derive(Debug, Clone, PartialEq)]
pub struct KnownText {
    pub thread_id: ThreadId,
    /// Of `search_words`, with a space between them.
    pub words: String,
    /// `None` for the row of the guest's name.
    pub said: Option<Said>,
}

/// This is a stored record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Said {
    pub message_id: MessageId,
    pub at: DateTime<Utc>,
    pub direction: Direction,
    pub text: String,
}

impl KnownText {
    fn message_id(&self) -> &str {
        self.said.as_ref().map_or("", |said| said.message_id.as_str())
    }

    /// By time, so that the index gives the newest first. Names come before all messages.
    fn id(&self, account: &AccountName) -> i64 {
        let hash = Sha256::digest(format!("{account} {} {}", self.thread_id, self.message_id()));
        let salt = hash[..8].iter().fold(0, |salt, byte| salt << 8 | u64::from(*byte));
        match &self.said {
            Some(said) => first_id_at(said.at) | (salt >> (64 - SALT_BITS)).cast_signed(),
            None => (salt >> 2 | 1 << 62).cast_signed(),
        }
    }

    fn of(row: &AnyRow) -> Result<Self> {
        let said = serde_json::from_str(row.try_get("body")?)?;
        Ok(Self { thread_id: column(row, "thread_id")?, words: row.try_get("words")?, said })
    }
}

fn first_id_at(at: DateTime<Utc>) -> i64 {
    at.timestamp().clamp(0, u32::MAX.into()) << SALT_BITS
}

impl Store {
    pub(in crate::store) async fn prepare_text_index(&self) -> Result<()> {
        let (is_there, create) = match self.is_shared() {
            true => ("SELECT 1 WHERE to_regclass('text_index') IS NOT NULL", ON_POSTGRES),
            false => ("SELECT 1 FROM sqlite_master WHERE name = 'text_index'", ON_SQLITE),
        };
        // Most calls find it, and need not wait for the write lock to learn that.
        if query(is_there).fetch_optional(&self.0).await?.is_none() {
            let mut transaction = self.begin().await?;
            if query(is_there).fetch_optional(&mut *transaction.0).await?.is_none() {
                raw_sql(create).execute(&mut *transaction.0).await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }

    pub async fn texts_of(&self, account: &AccountName, thread: &ThreadId) -> Result<Vec<KnownText>> {
        let mut select = of_account("SELECT thread_id, words, body FROM known_texts", account);
        select.push(" AND thread_id = ").push_bind(thread.to_string());
        select.build().fetch_all(&self.0).await?.iter().map(KnownText::of).collect()
    }

    /// Names, and then the newest messages, in which each of `words` begins a word. They hold only letters and digits.
    pub async fn find_texts(
        &self,
        account: &AccountName,
        words: &[String],
        most: u32,
    ) -> Result<Vec<KnownText>> {
        let asked = |each: fn(&String) -> String, and| Vec::from_iter(words.iter().map(each)).join(and);
        let (select, asked) = match self.is_shared() {
            true => (
                "SELECT thread_id, words, body FROM known_texts
                 WHERE array_to_tsvector(string_to_array(words, ' ')) @@ CAST($1 AS tsquery) AND account = $2
                 ORDER BY id + 0 DESC LIMIT $3",
                asked(|word| format!("'{word}':*"), " & "),
            ),
            false => (
                "SELECT t.thread_id, t.words, t.body FROM text_index CROSS JOIN known_texts AS t
                 WHERE text_index MATCH $1 AND t.id = text_index.rowid AND t.account = $2
                 ORDER BY text_index.rowid DESC LIMIT $3",
                asked(|word| format!("\"{word}\"*"), " AND "),
            ),
        };
        let select = query(select).bind(asked).bind(account.as_str()).bind(i64::from(most));
        select.fetch_all(&self.0).await?.iter().map(KnownText::of).collect()
    }
}

impl Transaction {
    /// `old` goes, and `new` comes.
    pub async fn replace_texts(
        &mut self,
        account: &AccountName,
        old: &[KnownText],
        new: &[KnownText],
    ) -> Result<()> {
        for text in old {
            let delete =
                query("DELETE FROM known_texts WHERE account = $1 AND thread_id = $2 AND message_id = $3");
            let delete = delete.bind(account.as_str()).bind(text.thread_id.as_str()).bind(text.message_id());
            delete.execute(&mut *self.0).await?;
        }
        for texts in new.chunks(BATCH) {
            let mut insert =
                Sql::new("INSERT INTO known_texts (id, account, thread_id, message_id, words, body)");
            insert.push_rows(texts, |insert, text| {
                insert.push_bind(text.id(account));
                let (thread, message, body) =
                    (text.thread_id.as_str(), text.message_id(), json!(text.said).to_string());
                for value in [account.as_str(), thread, message, &text.words, &body] {
                    insert.push(", ").push_bind(value.to_owned());
                }
            });
            insert.push(" ON CONFLICT DO NOTHING");
            insert.build().execute(&mut *self.0).await?;
        }
        Ok(())
    }

    pub(super) async fn forget_texts_before(
        &mut self,
        account: &AccountName,
        oldest: DateTime<Utc>,
    ) -> Result<()> {
        let delete = query("DELETE FROM known_texts WHERE id < $1 AND account = $2");
        delete.bind(first_id_at(oldest)).bind(account.as_str()).execute(&mut *self.0).await?;
        Ok(())
    }
}
