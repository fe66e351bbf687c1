//! Searching the operations.

pub mod export;

use std::sync::Arc;

use chrono::{NaiveDate, Utc};
use chrono_tz::Tz;

use crate::{
    domain::{Account, AccountName, Caller, Code, Operation, Search, ThreadId, UNDO_TAG},
    operations::{Ledger, ledger::MAY_SEE},
    runtime::{Accounts, Failure, Result, Runtime},
    store::Store,
};

const DEFAULT_LIMIT: u32 = 50;
const LARGEST_LIMIT: u32 = 1000;

#[derive(Clone, Default)]
pub struct SearchRequest {
    pub search: Search,
    /// In a person's words.
    pub question: String,
    pub limit: Option<u32>,
}

pub struct Found {
    /// Newest first.
    pub operations: Vec<Operation>,
    pub has_more: bool,
    /// The search, with what the question added.
    pub understood: Search,
    /// The question's words that are no date, kind or state, and in no operation's names.
    pub not_understood: Vec<String>,
}

/// The operations and the ledger, as lists and exports.
pub struct History {
    store: Store,
    accounts: Accounts,
    ledger: Arc<Ledger>,
}

impl History {
    pub fn new(runtime: &Runtime, ledger: Arc<Ledger>) -> Arc<Self> {
        let Runtime { store, accounts, .. } = runtime.clone();
        Arc::new(Self { store, accounts, ledger })
    }

    /// Oldest first.
    pub async fn pending_approvals(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
    ) -> Result<Vec<Operation>> {
        let mut drafts = self.store.drafts(self.accounts_to_list(caller, account).await?.0.as_ref()).await?;
        drafts.retain(|draft| caller.sees_operation(draft));
        drafts.reverse();
        self.ledger.catch_up(&mut drafts).await?;
        Ok(drafts)
    }

    /// The account's replies to a thread that are drafts or on their way, oldest first.
    pub async fn open_replies(
        &self,
        caller: &Caller,
        account: &Account,
        thread: &ThreadId,
    ) -> Result<Vec<Operation>> {
        caller.require_any(&MAY_SEE)?;
        let replies = self.store.replies_to(&account.site.key(), thread).await?.into_iter().rev();
        Ok(replies
            .filter(|reply| {
                !reply.state.has_ended() && reply.account == account.name && caller.sees_operation(reply)
            })
            .collect())
    }

    /// Over every account that the caller sees, unless one is named.
    pub async fn search(&self, caller: &Caller, request: SearchRequest) -> Result<Found> {
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=LARGEST_LIMIT).contains(&limit) {
            return Err(Failure::new(Code::InvalidRequest, format!("`limit` is from 1 to {LARGEST_LIMIT}")));
        }
        let (search, zone) = self.understand(caller, request).await?;
        let mut operations = self.store.search(&search, zone, limit + 1).await?;
        let has_more = operations.len() > limit as usize;
        operations.truncate(limit as usize);
        self.ledger.catch_up(&mut operations).await?;
        let not_understood =
            if operations.is_empty() { self.unknown_words(&search).await? } else { Vec::new() };
        Ok(Found { operations, has_more, understood: search, not_understood })
    }

    /// The day from which a list's `today` and `tomorrow` count.
    pub async fn today(&self, caller: &Caller, account: Option<&AccountName>) -> Result<NaiveDate> {
        Ok(Utc::now().with_timezone(&self.accounts_to_list(caller, account).await?.1).date_naive())
    }

    async fn unknown_words(&self, search: &Search) -> Result<Vec<String>> {
        let mut unknown = Vec::new();
        for word in search.words.iter().filter(|word| format!("word:{word}") != UNDO_TAG) {
            let alone = Search {
                account: search.account.clone(),
                words: vec![word.clone()],
                hides_scheduled: search.hides_scheduled,
                ..Search::default()
            };
            unknown.extend(self.store.search(&alone, Tz::UTC, 1).await?.is_empty().then(|| word.clone()));
        }
        Ok(unknown)
    }

    /// The search with what its question adds, kept to what the caller sees, and the zone of its days.
    async fn understand(&self, caller: &Caller, request: SearchRequest) -> Result<(Search, Tz)> {
        let SearchRequest { mut search, question, .. } = request;
        let (account, zone) = self.accounts_to_list(caller, search.account.as_ref()).await?;
        if let Some(id) = &search.before {
            self.ledger.operation(caller, id).await?;
        }
        search.understand(&question, Utc::now().with_timezone(&zone).date_naive())?;
        search.account = account;
        search.hides_scheduled = caller.require_sight().is_err();
        for word in self.unknown_words(&search).await? {
            search.reread(&word, &self.store.listings(search.account.as_ref()).await?);
        }
        Ok((search, zone))
    }

    /// The one account that a list is limited to, if any, and the zone in which its days begin:
    /// that of its accounts, or UTC if they differ.
    async fn accounts_to_list(
        &self,
        caller: &Caller,
        named: Option<&AccountName>,
    ) -> Result<(Option<AccountName>, Tz)> {
        caller.require_any(&MAY_SEE)?;
        self.ledger.expire_overdue().await?;
        let accounts = match named {
            Some(name) if caller.account.is_none() && self.was_removed(name).await? => Vec::new(),
            Some(_) => vec![self.accounts.choose(caller, named).await?],
            None => self.accounts.seen_by(caller).await?,
        };
        let shared = accounts.first().map(|first| first.timezone);
        let shared = shared.filter(|zone| accounts.iter().all(|account| account.timezone == *zone));
        Ok((named.or(caller.account.as_ref()).cloned(), shared.unwrap_or(Tz::UTC)))
    }

    /// Whether only operations still bear this name.
    async fn was_removed(&self, name: &AccountName) -> Result<bool> {
        let its_own = Search { account: Some(name.clone()), ..Search::default() };
        Ok(self.store.account(name).await?.is_none()
            && !self.store.search(&its_own, Tz::UTC, 1).await?.is_empty())
    }
}
