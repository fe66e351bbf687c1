//! Drafting and previewing a calendar change.

use backon::Retryable;
use chrono::Utc;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Consent, Gateway, Result, Submitted, session::second_tries};
use crate::{
    domain::{
        Account, CalendarWork, Caller, Change, Effect, Night, NightMap, Operation, Press, Scope, Work,
        check_changes,
    },
    pages::{Purpose, calendar::Grid},
};

/// A body for `POST /tools/airbnb/calendar/changes`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CalendarRequest {
    pub changes: Vec<Change>,
}

#[derive(Serialize, ToSchema)]
pub struct CalendarPreview {
    pub before: Vec<Night>,
    /// As planned until the operation ends, and then as seen. A night that was pressed and never
    /// seen again is left out.
    pub after: Vec<Night>,
    /// Restores each night's own earlier value. Null if nothing was, or would be, written.
    pub inverse: Option<CalendarRequest>,
}

impl CalendarPreview {
    /// The preview, and its warnings.
    pub(super) fn of(effect: Effect) -> (Self, Vec<String>) {
        let inverse =
            Some(CalendarRequest { changes: effect.inverse }).filter(|inverse| !inverse.changes.is_empty());
        (Self { before: effect.before.into(), after: effect.after.into(), inverse }, effect.warnings)
    }
}

impl Gateway {
    /// Stores nothing.
    pub async fn preview_calendar(
        &self,
        caller: &Caller,
        account: &Account,
        changes: Vec<Change>,
    ) -> Result<(CalendarPreview, Vec<String>)> {
        caller.require_any(&[Scope::Read, Scope::Propose, Scope::Approve])?;
        let (work, presses) = self.plan_calendar(account, changes).await?;
        Ok(CalendarPreview::of(work.effect(&presses, false)))
    }

    pub async fn change_calendar(
        &self,
        caller: &Caller,
        account: &Account,
        changes: Vec<Change>,
        linked_to: Option<String>,
        consent: Consent,
    ) -> Result<Submitted> {
        self.check_writable(caller, account, consent)?;
        let (work, presses) = self.plan_calendar(account, changes).await?;
        let operation =
            Operation { linked_to, ..Self::new_draft(caller, account, Work::Calendar(work), presses) };
        self.submit(self.store.begin().await?, operation, caller, consent).await
    }

    async fn plan_calendar(
        &self,
        account: &Account,
        changes: Vec<Change>,
    ) -> Result<(CalendarWork, Vec<Press>)> {
        check_changes(&changes, account.today(Utc::now()))?;
        let drafted = self.read_named_nights(account, &changes).await?;
        Ok(CalendarWork::plan(changes, &drafted)?)
    }

    pub(super) async fn read_named_nights(&self, account: &Account, changes: &[Change]) -> Result<NightMap> {
        let read = || async {
            let session = self.session(&account.name).await?;
            let visit = session.visit(Purpose::Fresh).await?;
            let outcome = async { Ok(Grid::open(&visit).await?.named_nights(changes).await?) }.await;
            session.end(visit, outcome).await
        };
        read.retry(second_tries()).when(|failure| failure.passing).await
    }
}
