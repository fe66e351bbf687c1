//! The tabs of one press. A load that was made for the draft, or as the last press's proof, serves as
//! the next reading too, if the account's write queue has been held since before it began.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use crate::{
    domain::{Code, Edit},
    pages::writing::Pages,
    runtime::{Browser, Failure, Loads, Result, Session},
    store::{Mark, Store},
};

/// How long a page may lie between its reading and the press's turn.
pub const FRESH_FOR: Duration = Duration::from_secs(2);

/// What a press needs beside the page that it reads.
#[derive(Clone, Copy, Default)]
pub struct ExtraTabs<'a> {
    /// For a page that does not say who is signed in. The inbox does.
    pub inbox: bool,
    pub price_form: Option<&'a Edit>,
}

pub struct Tabs {
    pub main: Box<dyn Pages>,
    pub form: Option<Box<dyn Pages>>,
    pub person: PersonCheck,
    /// The ledger's end before anything was loaded.
    pub read_from: Mark,
    pub browser: Arc<dyn Browser>,
}

impl Tabs {
    /// The caller paces the main tab's load. The others' count towards the pace but do not wait for it.
    pub async fn open(session: &Session<'_>, store: &Store, extra: ExtraTabs<'_>) -> Result<Self> {
        let read_from = store.mark().await?;
        let tab = async |is_wanted: bool| match is_wanted {
            true => {
                session.count_load()?;
                session.tab(Loads::AtOnce).await.map(Some)
            }
            false => Ok(None),
        };
        let (main, inbox, form) = tokio::try_join!(biased; session.tab(Loads::AtOnce), tab(extra.inbox), tab(extra.price_form.is_some()))?;
        if let Some((form, edit)) = form.as_ref().zip(extra.price_form) {
            form.preload_price_form(edit);
        }
        let person = PersonCheck { inbox, verdict: None, read_at: Instant::now() };
        Ok(Self { main, form, person, read_from, browser: session.browser.clone() })
    }
}

/// Asks the inbox who is signed in, while the main tab is read.
pub struct PersonCheck {
    /// Until it has been asked.
    inbox: Option<Box<dyn Pages>>,
    verdict: Option<Result<()>>,
    read_at: Instant,
}

impl PersonCheck {
    pub async fn during<T>(&mut self, session: &Session<'_>, read: impl Future<Output = T>) -> T {
        let check = async {
            let Some(inbox) = self.inbox.take() else { return };
            let verdict = async { session.require_person(&inbox.viewer().await?).await }.await;
            self.verdict = Some(session.end(inbox, verdict).await);
        };
        let read = async {
            let value = read.await;
            self.read_at = Instant::now();
            value
        };
        tokio::join!(biased; read, check).0
    }

    /// Whether the reading that it went with has only just ended.
    pub fn is_reading_fresh(&self) -> bool {
        self.read_at.elapsed() < FRESH_FOR
    }

    pub fn require(&mut self) -> Result<()> {
        self.verdict
            .take()
            .unwrap_or_else(|| Err(Failure::new(Code::Internal, "nobody asked who is signed in")))
    }
}
