//! The tabs of one press. A load that was made for the draft, or as the last press's proof, serves as
//! the next reading too, if the account's write queue has been held since before it began.

use std::{sync::Arc, time::Duration};

use tokio::time::Instant;

use crate::{
    browser::Lease,
    domain::{Code, Edit, Operation, Setting},
    operations::{Failure, Result, session::Session},
    pages::{
        InboxPage, Purpose, Visit,
        calendar::{Kept, Way, price_form},
    },
    store::Mark,
};

/// How long a page may lie between its reading and the press's turn.
pub const FRESH_FOR: Duration = Duration::from_secs(2);

/// How old a reading may be at its press's commit, from the start of its load.
const READING_LIFETIME: Duration = Duration::from_secs(30);

impl Session<'_> {
    /// Longer on a machine that has been given longer for a page.
    pub(super) fn reading_lifetime(&self) -> Duration {
        READING_LIFETIME.max(self.gateway.settings.page_timeout * 3 / 2)
    }
}

/// What a press needs beside the page that it reads.
#[derive(Clone, Copy, Default)]
pub struct Beside<'a> {
    /// The calendars do not say who is signed in, and the inbox does.
    pub inbox: bool,
    pub price_form: Option<&'a Edit>,
}

impl<'a> Beside<'a> {
    pub fn press(operation: &'a Operation, index: usize) -> Self {
        let edit = operation.presses.get(index).and_then(|press| press.edit.as_ref());
        Self {
            inbox: operation.calendar().is_some(),
            price_form: edit.filter(|edit| matches!(edit.setting, Setting::Price(_)) && !operation.manual),
        }
    }

    pub fn going(self, way: Way) -> Self {
        Self { price_form: self.price_form.filter(|_| way == Way::Usual), ..self }
    }
}

pub struct Tabs {
    pub main: Visit,
    pub form: Option<Visit>,
    pub ahead: Ahead,
    /// The ledger's end before anything was loaded.
    pub read_from: Mark,
    pub lease: Arc<Lease>,
}

/// What the reading before a calendar's press uses up.
pub struct Ahead {
    /// For asking who is signed in, until that has been done.
    inbox: Option<Visit>,
    person: Option<Result<()>>,
    /// What the main tab has shown already.
    pub calendar: Option<Kept>,
    read_at: Instant,
}

impl Ahead {
    /// Runs `read`, and meanwhile finds out who is signed in.
    pub async fn during<T>(&mut self, session: &Session<'_>, read: impl Future<Output = T>) -> T {
        let check = async {
            let Some(inbox) = self.inbox.take() else { return };
            let person =
                async { session.require_person(&InboxPage::open(&inbox).await?.viewer().await?).await }.await;
            self.person = Some(session.end(inbox, person).await);
        };
        let read = async {
            let value = read.await;
            self.read_at = Instant::now();
            value
        };
        tokio::join!(biased; read, check).0
    }

    pub fn is_fresh(&self) -> bool {
        self.read_at.elapsed() < FRESH_FOR
    }

    pub fn require_person(&mut self) -> Result<()> {
        self.person
            .take()
            .unwrap_or_else(|| Err(Failure::new(Code::Internal, "nobody asked who is signed in")))
    }
}

impl Tabs {
    /// The caller paces the main tab's load. The others' count towards the pace but do not wait for it.
    pub async fn open(session: &Session<'_>, beside: Beside<'_>) -> Result<Self> {
        let read_from = session.gateway.store.mark().await?;
        let visit = async |is_wanted: bool| match is_wanted {
            true => {
                session.count_load()?;
                session.unpaced_visit(Purpose::Fresh).await.map(Some)
            }
            false => Ok(None),
        };
        let (main, inbox, form) = tokio::try_join!(
            biased;
            session.unpaced_visit(Purpose::Fresh),
            visit(beside.inbox),
            visit(beside.price_form.is_some())
        )?;
        if let Some((form, edit)) = form.as_ref().zip(beside.price_form) {
            price_form::set_out(form, edit);
        }
        let ahead = Ahead { inbox, person: None, calendar: None, read_at: Instant::now() };
        Ok(Self { main, form, ahead, read_from, lease: session.lease.clone() })
    }

    /// Notes that the main tab has just been read, and is to serve again.
    pub fn kept(mut self, calendar: Option<Kept>) -> Self {
        if calendar.is_none() {
            self.main.keep_page();
        }
        self.ahead.calendar = calendar;
        self
    }
}
