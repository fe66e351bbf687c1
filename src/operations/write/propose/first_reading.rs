//! Reading for a draft. If its approval came with it and nothing is queued, that is the first press's reading too.

use futures_util::future::BoxFuture;

use super::Proposal;
use crate::{
    domain::PersonId,
    operations::write::{
        Writes,
        consent::Clearance,
        queue::HeadStart,
        tabs::{ExtraTabs, Tabs},
    },
    pages::writing::Pages,
    runtime::{Loads, Result, Session, with_second_tries},
};

impl Writes {
    /// `for_press` is what the first press would need, if it can use this reading at all. `look` also says
    /// who is signed in, if its page does.
    pub(super) async fn first_reading<'s, T>(
        &'s self,
        Proposal { account, clearance, manual, .. }: Proposal<'_>,
        for_press: Option<ExtraTabs<'_>>,
        is_a_run: bool,
        look: impl for<'a> Fn(&'a (dyn Pages + 's)) -> BoxFuture<'a, Result<(T, Option<PersonId>)>>,
    ) -> Result<(T, Option<HeadStart>)> {
        let for_press = for_press.filter(|_| clearance != Clearance::Waits && !manual);
        let read = || async {
            let session = self.sessions.open_for_write(&account.name).await?;
            session.pace_read().await?;
            let turn =
                for_press.and_then(|extra| Some((extra, self.queue.free_turn(&account.name, is_a_run)?)));
            let Some((extra, turn)) = turn else {
                let tab = session.tab(Loads::Paced).await?;
                let outcome = noting_viewer(&session, look(&*tab)).await;
                return Ok((session.end(tab, outcome).await?, None));
            };
            let mut tabs = Tabs::open(&session, &self.store, extra).await?;
            let outcome = tabs.person.during(&session, noting_viewer(&session, look(&*tabs.main))).await;
            Ok((session.note(&*tabs.main, outcome).await?, Some(HeadStart { turn, tabs })))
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
