//! Tokens.

pub mod console;
mod revocations;

use std::sync::Arc;

use crate::{
    domain::{Caller, Code, TokenName},
    runtime::{Accounts, Address, DataDir, Failure, Result, Runtime, hash, secret},
    store::{Store, TokenRecord},
};

/// Who may ask: tokens, and the console's links and sessions.
pub struct Access {
    dir: DataDir,
    store: Store,
    accounts: Accounts,
    address: Arc<Address>,
}

impl Access {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { dir, store, accounts, address, .. } = runtime.clone();
        Arc::new(Self { dir, store, accounts, address })
    }

    /// Returns the token, which is never seen again.
    pub async fn create_token(&self, mut caller: Caller) -> Result<String> {
        if let Some(account) = &caller.account {
            self.accounts.get(account).await?;
        }
        caller.scopes.sort();
        caller.scopes.dedup();
        let token = format!("agw_{}", secret()?);
        if !self.store.add_token(&caller, &hash(&token)).await? {
            let why = format!(
                "the name `{}` is taken; a revoked token keeps its name, for the ledger's sake",
                caller.name
            );
            return Err(Failure::new(Code::Conflict, why));
        }
        Ok(token)
    }

    pub async fn tokens(&self) -> Result<Vec<TokenRecord>> {
        self.share_revocations().await?;
        Ok(self.store.tokens().await?)
    }

    pub async fn revoke_token(&self, name: &TokenName) -> Result<()> {
        let found = self.store.revoke_token(name).await?;
        self.share_revocations().await?;
        found.then_some(()).ok_or_else(|| Failure::new(Code::NotFound, format!("there is no token `{name}`")))
    }

    pub async fn authenticate(&self, token: &str) -> Result<Caller> {
        let hash = hash(token);
        if let Some(caller) = self.address.local_caller(&hash) {
            return Ok(caller);
        }
        let caller = self.store.caller(&hash).await?;
        caller.ok_or_else(|| Failure::new(Code::Unauthorized, "this token is unknown or revoked"))
    }
}
