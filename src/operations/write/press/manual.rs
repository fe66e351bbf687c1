//! The same press, where an agent has clicked and the page's request is held in Chrome.

use super::{Pressed, Presser, patience::SITE_ERRORS};
use crate::{
    domain::{Attempt, Operation, Reaction},
    operations::write::{
        kinds::{Stage, kind_of},
        open_tab::PersonCheck,
    },
    pages::{fallback::HeldWrite, writing::Pages},
    runtime::Result,
};

impl Presser {
    /// Reads the basis in a tab of our own, and commits. `None` if the page has given its request up.
    pub async fn commit_held(
        &self,
        operation: &Operation,
        index: usize,
        tab: &dyn Pages,
        write: &HeldWrite,
    ) -> Result<Option<Attempt>> {
        self.clear(operation, index).await?;
        let read = || async {
            let (session, own) = self.tab_for(operation, None).await?;
            let baseline = kind_of(operation).read_basis(self.stage(&session, &own, operation, index)).await;
            let read_from = own.read_from.good_until(own.pages.read_since() + session.reading_lifetime());
            Ok(((session.end(own.pages, baseline).await?, read_from), session))
        };
        let (basis, session) = self.patiently(&operation.id, SITE_ERRORS, read).await?;
        if !write.is_wanted() {
            return Ok(None);
        }
        let (person, ledger, store) = (&PersonCheck::default(), &*self.ledger, &self.store);
        let stage = Stage { session: &session, pages: tab, person, operation, index, ledger, store };
        self.commit(stage, basis, || write.is_wanted()).await
    }

    pub async fn verify_released(
        &self,
        operation: &Operation,
        index: usize,
        reaction: Reaction,
    ) -> Result<()> {
        let note = "one request left the fallback tab, checked against the approval".into();
        self.verify(&self.record_press(operation, index, Pressed { reaction, note, picture: None }).await?)
            .await
    }
}
