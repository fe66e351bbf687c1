//! One guarded tab on the site, and the finding that every page object shares.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use serde_json::Value;
use url::Url;

pub(super) use super::watch::Watch;
use super::{
    PageError, Unreadable, calendar::Shown, error::Result, fallback::SiteFence, guard::SiteRules,
    mend::Memory,
};
use crate::{
    browser::{BrowserError, Element, Handle, Lease, Loading, Tab},
    domain::{Code, PersonId, Site},
    selectors::{Entry, Pack},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    /// A read of which no picture is taken.
    PlainRead,
    /// A read that may mark the thread as read.
    MarkRead,
    /// Part of a write, or its proof: nothing may come from a cache.
    Fresh,
    /// A person signs in, or answers a challenge.
    SignIn,
    /// The fallback tools steer it.
    Fallback,
}

/// Books one more page load, and returns when it is due.
pub type Pace = Box<dyn Fn() -> tokio::time::Instant + Send + Sync>;

pub struct Visit {
    pub(super) tab: Tab,
    pub(super) pack: Arc<Pack>,
    pub(super) rules: Arc<SiteRules>,
    pub(super) site: Site,
    pub(super) patience: Duration,
    pub(super) memory: Box<dyn Memory>,
    /// A reading has had to do without the markup of its rows.
    pub(super) met_unknown_markup: AtomicBool,
    pace: Pace,
    /// Its loads count towards the pace, and do not wait for it.
    is_in_a_hurry: AtomicBool,
    has_loaded: AtomicBool,
    /// The path that was last asked for, and whether its page is to serve the next who asks for it.
    asked: Mutex<(String, bool)>,
    /// By the wall clock, which unlike the other goes on while the machine sleeps.
    read_since: Mutex<DateTime<Utc>>,
    kept_calendar: Mutex<Option<Shown>>,
    /// When the gates were last checked on this load, and how many answers the tab had had by then.
    gates_checked: Mutex<Option<(Instant, usize)>>,
}

impl Visit {
    /// `patience` bounds each single wait.
    pub async fn begin(
        lease: &Lease,
        pack: Arc<Pack>,
        site: Site,
        purpose: Purpose,
        patience: Duration,
        pace: Pace,
        memory: Box<dyn Memory>,
    ) -> Result<Self> {
        let mut rules = SiteRules::new(pack.clone(), site.clone(), purpose);
        rules.fence =
            (purpose == Purpose::Fallback).then(|| Arc::new(SiteFence::new(pack.clone(), site.clone())));
        let rules = Arc::new(rules);
        let loading = match purpose {
            Purpose::Fresh => Loading::Fresh,
            Purpose::PlainRead => Loading::WithoutMedia,
            _ => Loading::Ordinary,
        };
        let tab = lease.tab(rules.clone(), loading).await?;
        Ok(Self {
            tab,
            pack,
            rules,
            site,
            patience,
            memory,
            met_unknown_markup: AtomicBool::new(false),
            pace,
            is_in_a_hurry: AtomicBool::new(false),
            has_loaded: AtomicBool::new(false),
            asked: Mutex::default(),
            kept_calendar: Mutex::default(),
            gates_checked: Mutex::default(),
            read_since: Mutex::new(Utc::now()),
        })
    }

    /// Nothing that a write is about to rest on is older than this.
    pub fn read_since(&self) -> DateTime<Utc> {
        *self.read_since.lock().expect("no code panics while noting a time")
    }

    /// For a page that has asked again, `since` then, for all that will be acted on.
    pub(super) fn was_read_again(&self, since: DateTime<Utc>) {
        *self.read_since.lock().expect("no code panics while noting a time") = since;
    }

    /// Who the site has told its page is signed in, if it has.
    pub(super) async fn signed_in(&self) -> Option<PersonId> {
        let cookie = self.tab.open_cookie(&self.pack.entry("person.cookie").filled(&[])).await.ok()??;
        self.pack.entry("person.cookie").note_match(0);
        self.pack.entry("person.id").captures(&cookie)?.name("person")?.as_str().parse().ok()
    }

    /// Forgets the answers so far, before a new load.
    pub(super) fn start_afresh(&self) {
        self.was_read_again(Utc::now());
        self.tab.forget_responses(&self.tab.responses(|_| true));
    }

    /// The page that is loaded serves once more, if the next one asked for is the same.
    pub(super) fn keep_page(&self) {
        self.asked().1 = true;
    }

    /// Goes to an address of the pack, and returns its path. The tab's first load was paced before it opened.
    pub(super) async fn go(&self, address: &Entry, values: &[(&str, &str)]) -> Result<String> {
        let path = address.filled(values).swap_remove(0);
        let (last, is_kept) = std::mem::replace(&mut *self.asked(), (path.clone(), false));
        if !(is_kept && last == path && !self.path().await?.is_empty()) {
            if self.has_loaded.swap(true, Ordering::Relaxed) {
                self.keep_pace().await;
            }
            self.rules.note_page(&path);
            *self.gates_checked() = None;
            self.tab.navigate(&self.site.url(&path)).await?;
        }
        address.note_match(0);
        Ok(path)
    }

    fn asked(&self) -> std::sync::MutexGuard<'_, (String, bool)> {
        self.asked.lock().expect("no code panics while noting a path")
    }

    pub(super) fn kept_calendar(&self) -> std::sync::MutexGuard<'_, Option<Shown>> {
        self.kept_calendar.lock().expect("no code panics while keeping a calendar")
    }

    pub(super) fn gates_checked(&self) -> std::sync::MutexGuard<'_, Option<(Instant, usize)>> {
        self.gates_checked.lock().expect("no code panics while noting a time")
    }

    /// Waits for the turn of one more load.
    pub(super) async fn keep_pace(&self) {
        let due = (self.pace)();
        if !self.is_in_a_hurry.load(Ordering::Relaxed) {
            tokio::time::sleep_until(due).await;
        }
    }

    /// For a write or its proof, where what was read must not grow old.
    pub fn hurry(&self) {
        self.is_in_a_hurry.store(true, Ordering::Relaxed);
    }

    /// A quick page can be read between two looks at the gates.
    pub async fn check_is_on_the_site(&self) -> Result<()> {
        self.path().await.map(drop)
    }

    /// The path that the tab is at. Empty between two documents, and an error off the site.
    pub(super) async fn path(&self) -> Result<String> {
        let (address, _) = between_documents(self.tab.location().await)?;
        match Url::parse(&address).ok().filter(|url| url.scheme().starts_with("http")) {
            Some(url) if self.site.covers(&url) => Ok(url.path().trim_end_matches('/').to_owned()),
            Some(url) => Err(PageError::new(
                Code::UnknownHost,
                format!(
                    "the tab was sent to {}, which is neither {} nor another of its known hosts",
                    url.origin().ascii_serialization(),
                    self.site
                ),
            )),
            None => Ok(String::new()),
        }
    }

    /// The answers so far that are filed under an entry, oldest first.
    pub(super) fn responses(&self, operation: &Entry) -> Vec<Arc<Value>> {
        // A list does not say whose filter it answers, so one that may be another tab's is left out.
        let is_a_list = ["operation.inbox", "operation.reservations"].contains(&operation.name.as_str());
        self.tab.responses(|topic| topic.name == operation.name && !(is_a_list && topic.is_shared))
    }

    pub(super) fn is_loading(&self, operation: &Entry) -> bool {
        self.tab.is_loading(|topic| topic.name == operation.name)
    }

    pub(super) fn watch(&self) -> Watch<'_> {
        Watch::new(self)
    }

    pub(super) async fn all(&self, entry: &Entry) -> Result<Vec<Element>> {
        self.all_with(entry, &[]).await
    }

    /// How many there are, with only the highest and the lowest.
    pub(super) async fn ends(&self, entry: &Entry) -> Result<(usize, Vec<Element>)> {
        let (count, ends) = between_documents(self.tab.find_ends(&entry.filled(&[])).await)?;
        Ok((count, noted(entry, ends)))
    }

    /// For an entry with placeholders.
    pub(super) async fn all_with(&self, entry: &Entry, values: &[(&str, &str)]) -> Result<Vec<Element>> {
        Ok(noted(entry, self.matching(&entry.filled(values)).await?))
    }

    pub(super) async fn matching(&self, candidates: &[String]) -> Result<Vec<Element>> {
        between_documents(self.tab.find(candidates, None).await)
    }

    pub(super) async fn within(&self, scope: &Handle, entry: &Entry) -> Result<Vec<Element>> {
        Ok(noted(entry, between_documents(self.tab.find(&entry.filled(&[]), Some(scope)).await)?))
    }

    /// The entry's element, if it is there. Two are an error: an action never picks.
    pub(super) async fn single(&self, entry: &Entry) -> Result<Option<Element>> {
        only(entry, self.all(entry).await?)
    }

    /// Waits for the entry's one element.
    pub(super) async fn one(&self, entry: &Entry, doing: &str) -> Result<Element> {
        let mut watch = self.watch();
        while watch.again().await? {
            if let Some(element) = self.single(entry).await? {
                return Ok(element);
            }
        }
        Err(missing(entry, doing).into())
    }
}

fn noted(entry: &Entry, found: Vec<Element>) -> Vec<Element> {
    found.iter().take(1).for_each(|element| entry.note_match(element.candidate));
    found
}

pub(super) fn only(entry: &Entry, mut found: Vec<Element>) -> Result<Option<Element>> {
    if found.len() > 1 {
        return Err(Unreadable::new(
            &entry.name,
            format!("{} elements match, where one is needed", found.len()),
        )
        .into());
    }
    Ok(found.pop())
}

pub(super) fn missing(entry: &Entry, doing: &str) -> Unreadable {
    Unreadable::new(&entry.name, format!("not found while {doing}"))
}

/// A page that is being replaced holds nothing yet.
pub(super) fn between_documents<T: Default>(outcome: std::result::Result<T, BrowserError>) -> Result<T> {
    match outcome {
        Err(BrowserError::Stale) => Ok(T::default()),
        other => Ok(other?),
    }
}

/// For input that commits nothing, inside a wait: a control that is covered, disabled or being
/// redrawn is tried again at the next look.
pub(super) fn not_yet(outcome: std::result::Result<(), BrowserError>) -> Result<()> {
    match outcome {
        Err(BrowserError::NotPressable(_)) => Ok(()),
        other => between_documents(other),
    }
}
