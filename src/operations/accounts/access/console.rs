//! Signing in to the console: one-time links, and the sessions that they and tokens open.

use chrono::{TimeDelta, Utc};

use super::Access;
use crate::{
    domain::{Caller, Code, TokenName},
    runtime::{Failure, Result, hash, secret},
    store::Pass,
};

const LINK_LIFETIME: TimeDelta = TimeDelta::minutes(15);
pub const SESSION_LIFETIME: TimeDelta = TimeDelta::days(30);

/// Names a console session without being able to act for it, so nodes may pass it on.
#[derive(Debug, Clone)]
pub struct SessionId(pub String);

impl SessionId {
    pub fn of(session: &str) -> Self {
        Self(hash(session))
    }
}

impl Access {
    /// The secret of a link that signs in as that token, or else as the serving machine's user.
    pub async fn create_link(&self, token: Option<TokenName>) -> Result<String> {
        if let Some(name) = &token
            && !self
                .tokens()
                .await?
                .iter()
                .any(|known| known.caller.name == *name && known.revoked_at.is_none())
        {
            return Err(Failure::new(
                Code::NotFound,
                format!("there is no token `{name}`, or it is revoked"),
            ));
        }
        self.create_pass(Pass::Link, &token.unwrap_or_else(TokenName::local), LINK_LIFETIME).await
    }

    pub async fn use_link(&self, link: &str) -> Result<Caller> {
        let why = "this link has been used or has expired; `airbnb-gateway console` makes another";
        self.store
            .use_pass(Pass::Link, &hash(link))
            .await?
            .ok_or_else(|| Failure::new(Code::Unauthorized, why))
    }

    /// The secret of a new session, which ends with its token.
    pub async fn begin_console_session(&self, caller: &Caller) -> Result<String> {
        caller.require_sight()?;
        if caller.name == TokenName::local_agent() {
            return Err(Failure::new(Code::Forbidden, "this token is for `mcp` alone"));
        }
        self.create_pass(Pass::Session, &caller.name, SESSION_LIFETIME).await
    }

    pub async fn console_session(&self, session: &str) -> Result<Caller> {
        let caller = self.store.use_pass(Pass::Session, &hash(session)).await?;
        with_sight(
            caller
                .ok_or_else(|| Failure::new(Code::Unauthorized, "your session has ended; sign in again"))?,
        )
    }

    /// Whoever asks for a page with a token, in place of a session.
    pub async fn console_bearer(&self, token: &str) -> Result<Caller> {
        with_sight(self.authenticate(token).await?)
    }

    /// Whether a token is still good, and the session that was opened with it.
    pub async fn is_still_in(&self, token: &TokenName, session: Option<&SessionId>) -> Result<bool> {
        let caller = match session {
            Some(SessionId(id)) => self.store.use_pass(Pass::Session, id).await?,
            None => self.store.caller_named(token.as_str()).await?,
        };
        Ok(caller.is_some())
    }

    /// Ends one session, or else every session and link. Returns how many.
    pub async fn end_console_sessions(&self, session: Option<&str>) -> Result<u64> {
        Ok(self.store.remove_passes(session.map(hash).as_deref()).await?)
    }

    async fn create_pass(&self, kind: Pass, holder: &TokenName, lifetime: TimeDelta) -> Result<String> {
        let secret = secret()?;
        self.store.add_pass(kind, &hash(&secret), holder, Utc::now() + lifetime).await?;
        Ok(secret)
    }
}

/// Every page of the console can show what guests wrote.
fn with_sight(caller: Caller) -> Result<Caller> {
    caller.require_sight()?;
    Ok(caller)
}
