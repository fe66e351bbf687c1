//! The tab in which presses are made. A load that was made for the draft, or as the last proof, serves as
//! the next reading too, if the account's write queue has been held since before it began.

use std::sync::Arc;

use tokio::{sync::Mutex, time::Instant};

use crate::{
    domain::PersonId,
    pages::writing::{FRESH_FOR, Pages},
    runtime::{Browser, Loads, Result, Session},
    store::{Mark, Store},
};

pub struct OpenTab {
    pub pages: Box<dyn Pages>,
    pub person: PersonCheck,
    /// The ledger's end before anything was loaded.
    pub read_from: Mark,
    pub browser: Arc<dyn Browser>,
    read_at: Instant,
}

impl OpenTab {
    /// The caller paces its first load.
    pub async fn new(session: &Session<'_>, store: &Store, loads: Loads) -> Result<Self> {
        let read_from = store.mark().await?;
        let (pages, browser) = (session.tab(loads).await?, session.browser.clone());
        Ok(Self { pages, person: PersonCheck::default(), read_from, browser, read_at: Instant::now() })
    }

    /// Its reading has just ended, and the next thing is a press.
    pub fn handed_on(self) -> Self {
        self.pages.hurry();
        Self { read_at: Instant::now(), ..self }
    }

    pub fn is_fresh(&self) -> bool {
        self.read_at.elapsed() < FRESH_FOR
    }
}

/// For a page whose answers do not say who is signed in. It holds what the page had been told when that last proved right.
#[derive(Default)]
pub struct PersonCheck(Mutex<Option<Option<PersonId>>>);

impl PersonCheck {
    /// The site's word to its page can only agree with the person whom we know. Otherwise the inbox decides.
    pub async fn require(&self, session: &Session<'_>, pages: &dyn Pages) -> Result<()> {
        let (told, mut proved) = (pages.signed_in().await, self.0.lock().await);
        match &told {
            _ if proved.as_ref() == Some(&told) => {}
            Some(person) if told == session.account.person => session.require_person(person).await?,
            _ => {
                session.count_load()?;
                let inbox = session.tab(Loads::AtOnce).await?;
                let verdict = async { session.require_person(&inbox.viewer().await?).await }.await;
                session.end(inbox, verdict).await?;
            }
        }
        *proved = Some(told);
        Ok(())
    }
}
