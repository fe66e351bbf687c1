//! Tokens. Each is 256 random bits, so a plain hash is enough to keep.

use sha2::{Digest, Sha256};

use super::{Failure, Gateway, Result};
use crate::{
    domain::{Caller, Code, TokenName},
    store::TokenRecord,
};

impl Gateway {
    /// Returns the token, which is never seen again.
    pub async fn create_token(&self, mut caller: Caller) -> Result<String> {
        if let Some(account) = &caller.account {
            self.account(account).await?;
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
        let (hash, mut local) =
            (hash(token), self.announced.get().into_iter().flat_map(|announced| &announced.callers));
        if let Some((_, caller)) = local.find(|(known, _)| *known == hash) {
            return Ok(caller.clone());
        }
        let caller = self.store.caller(&hash).await?;
        caller.ok_or_else(|| Failure::new(Code::Unauthorized, "this token is unknown or revoked"))
    }
}

pub(super) fn secret() -> Result<String> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|error| Failure::new(Code::Internal, error.to_string()))?;
    Ok(hex::encode(secret))
}

pub(super) fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
