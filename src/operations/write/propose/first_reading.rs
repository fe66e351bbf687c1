//! Reading for a draft. If its approval came with it and nothing is queued, that is the first press's reading too.

use std::{future::pending, time::Duration};

use futures_util::future::BoxFuture;

use super::Proposal;
use crate::{
    domain::PersonId,
    operations::write::{Writes, consent::Clearance, open_tab::OpenTab, queue::HeadStart},
    pages::writing::Pages,
    runtime::{Loads, Result, Session, with_second_tries},
};

const POLL: Duration = Duration::from_millis(250);

impl Proposal<'_> {
    /// For the reading of a reply that has a time, which must not keep the account's turn until then.
    pub(super) fn without_a_press(self) -> Self {
        Self { clearance: Clearance::Waits, ..self }
    }
}

impl Writes {
    /// `look` also says who is signed in, if its page does.
    pub(super) async fn first_reading<'s, T>(
        &'s self,
        Proposal { account, clearance, manual, .. }: Proposal<'_>,
        is_a_run: bool,
        look: impl for<'a> Fn(&'a (dyn Pages + 's)) -> BoxFuture<'a, Result<(T, Option<PersonId>)>>,
    ) -> Result<(T, Option<HeadStart>)> {
        let is_pressed_at_once = clearance != Clearance::Waits && !manual;
        let read = || async {
            let session = self.sessions.open_for_write(&account.name).await?;
            session.pace_read().await?;
            let mut turn =
                is_pressed_at_once.then(|| self.queue.free_turn(&account.name, is_a_run)).flatten();
            let tab = OpenTab::new(&session, &self.store, Loads::Paced).await?;
            // A run's reading can take minutes, which no reply should wait for.
            let give_way = async {
                while is_a_run && turn.is_some() {
                    tokio::time::sleep(POLL).await;
                    turn.take_if(|turn| turn.is_awaited());
                }
                pending().await
            };
            let outcome = tokio::select! {
                outcome = noting_viewer(&session, look(&*tab.pages)) => outcome,
                never = give_way => never,
            };
            Ok(match turn {
                Some(turn) => (
                    session.note(&*tab.pages, outcome).await?,
                    Some(HeadStart { turn, tab: tab.handed_on() }),
                ),
                None => (session.end(tab.pages, outcome).await?, None),
            })
        };
        with_second_tries(account, read).await
    }
}

/// A draft may be made while another person is signed in. Its press may not.
async fn noting_viewer<T>(
    session: &Session<'_>,
    look: BoxFuture<'_, Result<(T, Option<PersonId>)>>,
) -> Result<T> {
    let (value, viewer) = look.await?;
    session.warnings(viewer.as_ref(), Vec::new()).await.map(|_| value)
}
