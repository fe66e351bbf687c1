//! Writes stop trying a page whose markup keeps letting them down, until `doctor` finds what they need.

use strum::VariantArray;

use crate::{
    domain::{AccountName, Code, WritePage},
    runtime::{Failure, Result, Runtime},
    store::Store,
};
use std::sync::Arc;

const IN_A_ROW: i64 = 3;

pub struct Suspensions {
    store: Store,
}

impl Suspensions {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { store, .. } = runtime.clone();
        Arc::new(Self { store })
    }

    pub async fn is_suspended(&self, account: &AccountName, page: WritePage) -> Result<bool> {
        Ok(self.store.markup_failures(account, page).await? >= IN_A_ROW)
    }

    pub async fn check(&self, account: &AccountName, pages: &[WritePage]) -> Result<()> {
        for page in WritePage::VARIANTS.iter().filter(|page| pages.contains(page)) {
            if self.is_suspended(account, *page).await? {
                let why = format!(
                    "{IN_A_ROW} writes in a row met markup that we do not know, so `{account}` is suspended from {}; \
                     `airbnb-gateway doctor --mend --account {account}`, or Mend in the console, looks for what is missing, \
                     and ends this once it is found",
                    page.writes()
                );
                return Err(Failure::new(Code::Suspended, why));
            }
        }
        Ok(())
    }

    /// Counts a write that failed for the page's markup, and starts afresh after one that was pressed.
    pub async fn note<T>(&self, account: &AccountName, page: WritePage, outcome: &Result<T>) {
        let noted = match outcome {
            Ok(_) => self.store.clear_markup_failures(account, page).await,
            Err(failure) if failure.problem.code == Code::MarkupChanged => {
                self.store.add_markup_failure(account, page).await
            }
            Err(_) => Ok(()),
        };
        // The write's own outcome matters more.
        if let Err(error) = noted {
            tracing::warn!(%account, %error, "the count of markup failures could not be stored");
        }
    }
}
