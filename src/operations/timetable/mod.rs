//! Following an account's stays, working out its scheduled messages, and the live check before one is pressed.

pub mod stays;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use backon::{ExponentialBuilder, Retryable};
use chrono::{DateTime, Days, TimeDelta, Utc};
use tokio::sync::watch;

use self::stays::{Stays, StaysRead};
use crate::{
    domain::{
        Account, Code, FollowedStay, MOST_DAYS, Noticed, Occasion, Operation, Planned, Problem, Reservation,
        ScheduleName, Timetable,
    },
    runtime::{Accounts, Failure, Locks, Result, Runtime},
    store::{Bookmark, Store, clock},
};

/// After its checkout. By then its last message has had a week in which to be dealt with.
const FOLLOWED_FOR: Days = Days::new(MOST_DAYS as u64 + 7);

pub struct Timetables {
    store: Store,
    accounts: Accounts,
    stays: Arc<dyn Stays>,
    /// An account's readings are taken in one at a time.
    locks: Locks,
    changed: watch::Sender<()>,
}

impl Timetables {
    pub fn new(runtime: &Runtime, stays: Arc<dyn Stays>) -> Arc<Self> {
        let Runtime { store, accounts, .. } = runtime.clone();
        Arc::new(Self { store, accounts, stays, locks: Locks::default(), changed: watch::Sender::new(()) })
    }

    /// Has this node's scheduler look at once. Another node's looks within half a minute.
    pub fn note_change(&self) {
        self.changed.send_replace(());
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub async fn read_at(&self, account: &Account) -> Result<Option<DateTime<Utc>>> {
        Ok(self.store.bookmark(&Bookmark::Followed(account.name.clone())).await?)
    }

    /// Takes in the latest reading of the stays, and makes one if that is older than `max_age` or than a schedule.
    pub async fn follow(&self, account: &Account, max_age: TimeDelta) -> Result<()> {
        let _alone = self.locks.take(account.name.to_string()).await;
        let schedules = self.store.schedules(&account.name).await?;
        let Some(newest) = schedules.iter().map(|schedule| schedule.created_at).max() else { return Ok(()) };
        let (mut read_at, wanted) = (self.read_at(account).await?, newest.max(clock::now() - max_age));
        if let Some(stored) = self.stays.stored(account, read_at.or(Some(wanted))).await? {
            self.take_in(account, read_at.replace(stored.0), stored).await?;
        }
        if read_at < Some(wanted) {
            self.take_in(account, read_at, self.stays.all(account).await?).await?;
        }
        Ok(())
    }

    async fn take_in(
        &self,
        account: &Account,
        after: Option<DateTime<Utc>>,
        (at, stays): StaysRead,
    ) -> Result<()> {
        self.check_no_stranger(account).await?;
        let (name, noticed, oldest) =
            (&account.name, Noticed { at, after }, account.today(at) - FOLLOWED_FOR);
        let listings = self.store.listings(Some(name)).await?;
        let mut shown =
            BTreeMap::from_iter(stays.into_iter().map(|stay| (stay.reservation_id.clone(), stay)));
        // The table alone gives only a title.
        for stay in shown.values_mut().filter(|stay| stay.listing_id.is_none()) {
            let titled = listings.iter().filter(|listing| stay.listing_name.as_ref() == Some(&listing.name));
            if let [only] = Vec::from_iter(titled)[..] {
                stay.listing_id = Some(only.listing_id.clone());
            }
        }
        // By id, or by title where there is none.
        let listing_of = |stay: &Reservation| {
            stay.listing_id.as_ref().map(ToString::to_string).or(stay.listing_name.clone())
        };
        let ids = listings.iter().map(|listing| listing.listing_id.to_string());
        let (watched, bookmark) = (
            BTreeSet::from_iter(ids.chain(shown.values().filter_map(listing_of))),
            Bookmark::Watched(name.clone()),
        );
        let watched_before: BTreeSet<String> = self.store.bookmark(&bookmark).await?.unwrap_or_default();
        let mut transaction = self.store.begin().await?;
        if transaction.schedules(name).await?.is_empty() {
            return Ok(());
        }
        for before in transaction.followed_stays(name).await? {
            let mut followed = before.clone();
            match shown.remove(&before.stay.reservation_id) {
                _ if before.looked_up_at > Some(at) => {}
                Some(stay) => followed.see(&stay, noticed, account.timezone),
                None => followed.is_missing = true,
            }
            if followed.stay.check_out < oldest {
                transaction.forget_followed(name, &followed.stay.reservation_id).await?;
            } else if followed != before {
                transaction.put_followed(name, &followed).await?;
            }
        }
        for stay in shown.values().filter(|stay| stay.check_out >= oldest) {
            let was_watched = listing_of(stay).is_some_and(|listing| watched_before.contains(&listing));
            transaction
                .put_followed(name, &FollowedStay::new(stay, noticed, was_watched, account.timezone))
                .await?;
        }
        transaction.move_bookmark(&bookmark, &watched).await?;
        transaction.move_bookmark(&Bookmark::Followed(name.clone()), &at).await?;
        Ok(transaction.commit().await?)
    }

    /// Reads one stay live. Fails if the site does not show it.
    pub async fn look_up(&self, account: &Account, code: &str) -> Result<Reservation> {
        let noticed = Noticed { at: clock::now(), after: self.read_at(account).await? };
        let is_busy = |failure: &Failure| failure.busy || failure.problem.code == Code::Overloaded;
        let read = || self.stays.one(account, code);
        let stay = read.retry(ExponentialBuilder::new().with_max_times(6)).when(is_busy).await?;
        self.check_no_stranger(account).await?;
        let mut transaction = self.store.begin().await?;
        let followed = transaction.followed_stays(&account.name).await?;
        if let Some(mut followed) = followed.into_iter().find(|known| known.stay.reservation_id == code) {
            match &stay {
                Some(stay) => followed.see(stay, noticed, account.timezone),
                None => followed.is_missing = true,
            }
            followed.looked_up_at = Some(noticed.at);
            transaction.put_followed(&account.name, &followed).await?;
        }
        transaction.commit().await?;
        let why = format!("the stay {code} is missing from the reservations, and may be canceled");
        stay.ok_or_else(|| Failure::new(Code::StayUnsure, why))
    }

    pub async fn check_no_stranger(&self, account: &Account) -> Result<()> {
        match self.store.has_a_stranger(&account.name).await? {
            true => Err(Failure::new(
                Code::WrongPerson,
                format!("someone else is signed in to `{}`", account.name),
            )),
            false => Ok(()),
        }
    }

    pub async fn timetable(&self, account: &Account) -> Result<Timetable> {
        let (name, mut templates) = (&account.name, self.store.templates(None).await?);
        templates.retain(|template| template.account.as_ref().is_none_or(|own| own == name));
        let (schedules, own) = (self.store.schedules(name).await?, self.store.owed(name).await?);
        let (mut owed, mut edited_elsewhere) = (own.clone(), BTreeSet::new());
        let mut said = vec![(false, own)];
        for other in self.accounts.all().await? {
            if other.name != *name && other.site.key() == account.site.key() {
                said.push((true, self.store.owed(&other.name).await?));
            }
        }
        for (is_elsewhere, messages) in said {
            for ((code, stored_as), theirs) in messages {
                let is_edit = is_elsewhere && theirs.text.is_some();
                if theirs.skipped_by.is_none() && !is_edit {
                    continue;
                }
                for schedule in schedules.iter().filter(|own| theirs.is_for(&stored_as, &own.identity())) {
                    let key = (code.clone(), schedule.name.clone());
                    if theirs.skipped_by.is_some() {
                        owed.entry(key).or_default().skipped_by.clone_from(&theirs.skipped_by);
                    } else {
                        edited_elsewhere.insert(key);
                    }
                }
            }
        }
        Ok(Timetable {
            account: account.clone(),
            schedules,
            // Its own come after the general ones, and so take their place.
            templates: templates.into_iter().map(|template| (template.name, template.text)).collect(),
            facts: self.store.facts(name).await?,
            stays: self.store.followed_stays(name).await?,
            owed,
            edited_elsewhere,
        })
    }

    /// As they stand, in the order of their times.
    pub async fn messages(&self, account: &Account) -> Result<Vec<Planned>> {
        if self.store.schedules(&account.name).await?.is_empty() {
            return Ok(Vec::new());
        }
        self.settled(account, self.timetable(account).await?.messages()).await
    }

    pub async fn message(&self, account: &Account, schedule: &ScheduleName, code: &str) -> Result<Planned> {
        let mut messages = self.timetable(account).await?.messages();
        messages.retain(|its| its.occasion.schedule == *schedule && its.occasion.reservation_id == code);
        let why =
            format!("`{}` has no schedule `{schedule}` with a message for the stay {code}", account.name);
        self.settled(account, messages).await?.pop().ok_or_else(|| Failure::new(Code::NotFound, why))
    }

    async fn settled(&self, account: &Account, mut messages: Vec<Planned>) -> Result<Vec<Planned>> {
        let mut codes =
            Vec::from_iter(messages.iter().map(|message| message.occasion.reservation_id.as_str()));
        codes.sort_unstable();
        codes.dedup();
        let mut by_stay = BTreeMap::<_, Vec<_>>::new();
        for operation in self.store.scheduled_for(&account.site.key(), &codes).await? {
            let code = operation.occasion().map(|occasion| occasion.reservation_id.clone());
            by_stay.entry(code.unwrap_or_default()).or_default().push(operation);
        }
        for message in &mut messages {
            message.settle(
                by_stay.get(&message.occasion.reservation_id).map_or(&[], Vec::as_slice),
                clock::now(),
            );
        }
        Ok(messages)
    }

    /// For a scheduled reply: reads its stay live, and checks that it would still be made just as it is.
    pub async fn check_before_press(&self, operation: &Operation) -> Result<()> {
        let Some(Occasion { schedule, reservation_id: code, .. }) = operation.occasion() else {
            return Ok(());
        };
        let account = self.accounts.of(operation).await?;
        self.look_up(&account, code).await?;
        let message = match self.message(&account, schedule, code).await {
            Err(failure) if failure.problem.code == Code::NotFound => return Err(no_longer_owed().into()),
            message => message?,
        };
        message.check_current(operation)?;
        Ok(message.check_can_go().map(drop)?)
    }
}

pub fn no_longer_owed() -> Problem {
    Problem::new(Code::Outdated, "its schedule has been removed, or no longer covers this stay")
}
