//! Reading for a draft. If its approval came with it and nothing is queued, that is the first press's reading too.

use backon::Retryable;
use futures_util::future::BoxFuture;
use tokio::sync::OwnedMutexGuard;

use super::tabs::{Beside, Tabs};
use crate::{
    domain::{Account, AccountName},
    operations::{
        Gateway, Result,
        reading::may_pass,
        session::{Session, second_tries},
    },
    pages::{Purpose, Visit, calendar::Kept},
};

/// The account's turn to press, with the pages that were loaded during it.
pub struct HeadStart {
    pub(super) turn: OwnedMutexGuard<()>,
    /// The account's turn for a calendar operation.
    pub(super) lane: Option<OwnedMutexGuard<()>>,
    pub(super) tabs: Tabs,
}

pub(super) fn turn(account: &AccountName) -> String {
    format!("press {account}")
}

pub(super) fn lane(account: &AccountName) -> String {
    format!("calendar {account}")
}

impl Gateway {
    /// `press` is what the first press will need, if it is to follow at once.
    pub(in crate::operations) async fn read_for_draft<'g, T>(
        &'g self,
        account: &Account,
        press: Option<Beside<'_>>,
        look: impl for<'a> Fn(&'a Session<'g>, &'a Visit) -> BoxFuture<'a, Result<(T, Option<Kept>)>>,
    ) -> Result<(T, Option<HeadStart>)> {
        let read = || async {
            let session = self.session(&account.name).await?;
            session.pace_read().await?;
            // On a node the queue gives the turns.
            let turns = press.filter(|_| self.node.is_none()).and_then(|beside| {
                let lane = if beside.inbox { Some(self.locks.try_take(lane(&account.name))?) } else { None };
                Some((beside, lane, self.locks.try_take(turn(&account.name))?))
            });
            let Some((beside, lane, turn)) = turns else {
                let visit = session.begin(Purpose::Fresh, true).await?;
                let outcome = look(&session, &visit).await;
                return Ok((session.end(visit, outcome).await?.0, None));
            };
            let mut tabs = Tabs::open(&session, beside).await?;
            let outcome = tabs.ahead.during(&session, look(&session, &tabs.main)).await;
            let (value, calendar) = session.note(&tabs.main, outcome).await?;
            Ok((value, Some(HeadStart { turn, lane, tabs: tabs.kept(calendar) })))
        };
        read.retry(second_tries()).when(may_pass).await
    }
}
