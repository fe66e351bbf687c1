//! Drafting and previewing a calendar change.

use std::{
    collections::BTreeMap,
    ops::ControlFlow::{self, Break, Continue},
};

use chrono::{NaiveDate, Utc};

use super::{EqualDraft, Proposal, relative::day_key, review_first};
use crate::{
    domain::{
        Account, CalendarWork, Caller, Change, ChangeRequest, Code, List, ListingId, Moved, NightMap, Press,
        PriceBounds, Rows, Standing, State, Work, WritePage, changes_key, unplannable, with_detours,
    },
    operations::{
        ledger::{MAY_SEE, load_in},
        report::preview,
        write::{
            Writes,
            consent::{Clearance, Consent, Link, Submitted},
            queue::HeadStart,
        },
    },
    pages::calendar::View,
    runtime::{Failure, Read, Result, caveats_of},
    store::Transaction,
    wire::{Caveats, DryRun},
};

#[derive(Default)]
pub struct ChangeOptions {
    pub link: Option<Link>,
    pub manual: bool,
    /// An equal change that may have been written answers the request, as an open one does.
    pub unless_unresolved: bool,
}

/// How the named nights stand.
pub struct LiveNights {
    pub nights: NightMap,
    /// The account's listings, if the request means them all.
    all: Vec<ListingId>,
    today: NaiveDate,
    /// Empty if no presses are to be merged.
    rows: Rows,
    caveats: Caveats,
    bounds: BTreeMap<ListingId, PriceBounds>,
    head_start: Option<HeadStart>,
}

/// A run that is ready to be stored.
pub struct PlannedRun {
    pub work: CalendarWork,
    presses: List<Press>,
    head_start: Option<HeadStart>,
}

impl LiveNights {
    pub fn plan(self, changes: Vec<Change>) -> Result<PlannedRun> {
        Failure::unless_none(unplannable(&changes, &self.nights))?;
        let (work, presses) = CalendarWork::plan(changes, &self.nights, &self.rows)?;
        let presses = with_detours(presses, &self.nights, &self.bounds)?;
        Ok(PlannedRun { work, presses, head_start: self.head_start })
    }
}

impl Writes {
    /// Stores nothing.
    pub async fn preview_calendar(
        &self,
        caller: &Caller,
        account: &Account,
        request: ChangeRequest,
    ) -> Result<Read<DryRun>> {
        caller.require_any(&MAY_SEE)?;
        self.check_possible(account, &request, &[])?;
        let proposal = Proposal { caller, account, link: None, clearance: Clearance::Waits, manual: false };
        let live = self.read_named_nights(proposal, &request).await?;
        let mut caveats = live.caveats.clone();
        let PlannedRun { work, presses, .. } = self.plan_request(proposal, &request, live).await?;
        let mut listing_names = self.store.listing_names(Some(&account.name)).await?;
        let named = work.listings();
        listing_names.retain(|id, _| named.contains(id));
        let (preview, warnings) =
            preview(&work, &presses, State::Drafted, work.summary(&listing_names, false));
        caveats.warnings.splice(..0, warnings);
        Ok(Read::new(DryRun { dry_run: true, changes: work.changes, listing_names, preview }, caveats))
    }

    pub async fn change_calendar(
        &self,
        caller: &Caller,
        account: &Account,
        request: impl Into<ChangeRequest>,
        ChangeOptions { link, manual, unless_unresolved }: ChangeOptions,
        consent: Consent,
    ) -> Result<Submitted> {
        let request = request.into();
        consent.check(caller, account, &self.settings)?;
        let proposal = Proposal { caller, account, link: link.as_ref(), clearance: consent.into(), manual };
        // A percentage that is repeated after midnight may name a night that has passed, and is still a repeat.
        let lenient = ChangeRequest { skip_uneditable: true, ..request.clone() };
        let possible = self.check_possible(account, &request, &[]);
        if !request.is_relative() || possible.is_err() && self.check_possible(account, &lenient, &[]).is_err()
        {
            possible.clone()?;
        }
        let exact = request.exact();
        let key = exact.as_deref().map_or_else(|| request.key(&account.name, &[]), changes_key);
        // Equal requests made at once find the first one's operation.
        let _alone = self.locks.take(format!("draft {} {key}", account.site.key())).await;
        self.ledger.expire_overdue().await?;
        let mut keys = Vec::from_iter(request.is_relative().then_some(key));
        // Otherwise it is rolled back: a draft is replaced only once its successor is certain.
        let changes = exact.unwrap_or_default();
        if let Break(existing) =
            self.settle_equal_runs(proposal, &changes, &keys, None, unless_unresolved).await?
        {
            return Ok(existing);
        }
        possible?;
        if !manual {
            let to_read = request.to_read(&[], account.today(Utc::now()));
            self.check_pages(account, &to_read).await?;
        }
        let live = self.read_named_nights(proposal, &request).await?;
        keys.extend(
            (request.is_relative() && request.wants_all_listings())
                .then(|| request.key(&account.name, &live.all)),
        );
        let planned = self.plan_request(proposal, &request, live).await?;
        if !manual && request.wants_all_listings() {
            self.check_pages(account, &planned.work.changes).await?;
        }
        self.submit_run(proposal, planned, &keys, unless_unresolved).await
    }

    async fn check_pages(&self, account: &Account, changes: &[Change]) -> Result<()> {
        let pages = Vec::from_iter(changes.iter().flat_map(Change::settings).map(WritePage::of));
        self.suspensions.check(&account.name, &pages).await
    }

    async fn plan_request(
        &self,
        proposal: Proposal<'_>,
        request: &ChangeRequest,
        live: LiveNights,
    ) -> Result<PlannedRun> {
        let (account, changed) =
            (proposal.account, self.changed_since_the_stop(proposal, &live.nights).await?);
        let moved = if request.is_relative() { self.lately_moved(account).await? } else { Moved::default() };
        let resolved = request.resolve(&Standing {
            all: &live.all,
            nights: &live.nights,
            today: live.today,
            bounds: &|listing| self.settings.price_bounds(&account.name, listing),
            moved: &moved,
            changed: &changed,
        });
        let (changes, asked) =
            resolved.or_else(|faults| Failure::unless_none(faults).map(|()| Default::default()))?;
        let mut planned = live.plan(changes)?;
        planned.work.asked = asked;
        Ok(planned)
    }

    /// The nights that a retry must not take back. One that carries its approval is refused over them instead,
    /// and a confirmed run is retried for the sake of just such nights.
    async fn changed_since_the_stop(&self, proposal: Proposal<'_>, live: &NightMap) -> Result<NightMap> {
        let Some(Link::Retry(id)) = proposal.link else { return Ok(NightMap::default()) };
        let mut run = self.ledger.operation(proposal.caller, id).await?;
        let is_refused_instead = proposal.clearance != Clearance::Waits && !run.went_through();
        // A try that never pressed has finished nothing. The run that it took up has.
        while let Some(earlier) = run.linked_to.as_ref().filter(|_| run.attempted_at().is_none()) {
            run = self.ledger.load(earlier).await?;
        }
        let work = run.calendar().filter(|_| run.state != State::Confirmed && !is_refused_instead);
        Ok(work.map(|work| work.changed_in(live, &run.presses, run.state)).unwrap_or_default())
    }

    /// `keys` are those of a relative request.
    pub(in crate::operations::write) async fn submit_run(
        &self,
        proposal: Proposal<'_>,
        PlannedRun { mut work, presses, head_start }: PlannedRun,
        keys: &[String],
        unless_unresolved: bool,
    ) -> Result<Submitted> {
        let mut transaction = match self
            .settle_equal_runs(proposal, &work.changes, keys, Some(&work), unless_unresolved)
            .await?
        {
            Break(existing) => return Ok(existing),
            Continue(transaction) => transaction,
        };
        let mut follows_an_undo = false;
        if let Some(link @ (Link::Retry(id) | Link::Edit(id))) = proposal.link {
            if work.changes.is_empty() {
                return Err(Failure::new(Code::NightNotEditable, "no night is left that could be changed"));
            }
            let earlier = load_in(&mut transaction, id).await?;
            if matches!(link, Link::Retry(_)) && proposal.clearance != Clearance::Waits {
                earlier.check_retry_finds(&work).map_err(review_first)?;
            }
            earlier.calendar().inspect(|earlier| work.inherit(earlier));
            follows_an_undo = earlier.is_undo();
        }
        let keys = [keys, work.asked.is_relative().then(|| day_key(Utc::now())).as_slice()].concat();
        let mut draft = proposal.draft(Work::Calendar(work.into()), presses);
        draft.undoes = Some(follows_an_undo || draft.is_undo());
        self.submit(transaction, draft, proposal, head_start, &keys).await
    }

    /// Breaks with the open operation that sets the same things. An equal draft is that only if the
    /// nights still stand as it found them, which is known once the new request is `planned`; if
    /// not, it could only be aborted, and the transaction to continue with has withdrawn it,
    /// unless the request approves it. A relative request is answered first by what has its `keys`.
    async fn settle_equal_runs(
        &self,
        proposal: Proposal<'_>,
        changes: &[Change],
        keys: &[String],
        planned: Option<&CalendarWork>,
        unless_unresolved: bool,
    ) -> Result<ControlFlow<Submitted, Transaction>> {
        let (mut transaction, equal) = self.begin(proposal, &changes_key(changes)).await?;
        if let Some(first) = proposal.first_asked(&mut transaction, keys).await? {
            return Ok(Break(self.repeat_relative(transaction, first, proposal).await?));
        }
        for mut earlier in equal {
            let is_open = !earlier.state.has_ended() && earlier.canceled_by.is_none()
                || unless_unresolved && earlier.is_unresolved();
            let draft = proposal.meets(&earlier);
            let Some(work) = earlier.calendar().filter(|_| is_open && draft != Some(EqualDraft::LeftAlone))
            else {
                continue;
            };
            proposal.check_may_share(&earlier, "another account already has this change waiting")?;
            let is_current = planned.is_some_and(|planned| planned.has_the_basis_of(work));
            // That approval is for what the draft showed, so it must meet the changed nights and abort.
            let approves_it = planned.is_some() && proposal.clearance != Clearance::Waits;
            // A draft that does not know of the percentage could not keep the next one from compounding.
            let is_asked_alike =
                planned.is_none_or(|planned| work.asked.has_the_percentages_of(&planned.asked));
            let is_this_request =
                is_asked_alike && earlier.manual == proposal.manual && draft != Some(EqualDraft::Replaced);
            if (is_current || approves_it) && is_this_request || draft.is_none() {
                // The key leaves out the currency.
                Failure::unless_none(unplannable(changes, &work.drafted))?;
                if let Some(planned) = planned.filter(|_| !is_asked_alike) {
                    proposal.leave_percentages(&mut transaction, &mut earlier, &planned.asked).await?;
                }
                for key in keys {
                    transaction.add_caller_key(key, &earlier.id).await?;
                }
                return Ok(Break(self.repeat(transaction, earlier, proposal).await?));
            }
            proposal.replace(&mut transaction, &mut earlier).await?;
        }
        proposal.check_not_followed(&mut transaction).await?;
        self.check_room(&mut transaction, &proposal.account.name, proposal.clearance).await?;
        Ok(Continue(transaction))
    }

    /// Refuses whatever is wrong with the request that can be told without its nights.
    fn check_possible(&self, account: &Account, request: &ChangeRequest, all: &[ListingId]) -> Result<()> {
        let in_bounds = |change: &Change| self.settings.check_price(&account.name, change);
        Failure::unless_none(request.impossible(all, account.today(Utc::now()), in_bounds)?)
    }

    /// One reading serves all of the request's listings.
    pub(in crate::operations::write) async fn read_named_nights(
        &self,
        proposal: Proposal<'_>,
        request: &ChangeRequest,
    ) -> Result<LiveNights> {
        let (today, wants_all) = (proposal.account.today(Utc::now()), request.wants_all_listings());
        let changes = &request.to_read(&[], today);
        let account = &proposal.account.name;
        let view = match request
            .extent(today)
            .filter(|_| request.changes.iter().any(|wish| wish.listing_ids.is_some()))
        {
            Some(nights) => View::of_nights(if wants_all { usize::MAX } else { changes.len() }, nights),
            None => View::of_changes(changes),
        };
        let read = self.first_reading(proposal, true, |pages| {
            Box::pin(async move {
                let mut calendar = pages.calendar(view).await?;
                let mut all = Vec::new();
                if wants_all {
                    let listings = calendar.listings().await?;
                    self.listing_names.remember(account, &listings).await;
                    all.extend(listings.into_iter().map(|listing| listing.listing_id));
                    self.check_possible(proposal.account, request, &all)?;
                }
                let (nights, rows) =
                    (calendar.named_nights(&request.to_read(&all, today)).await?, calendar.rows());
                self.listing_names.remember(account, calendar.listings_seen()).await;
                calendar.keep();
                Ok(((nights, all, rows, caveats_of(pages, Vec::new())), None))
            })
        });
        let ((nights, all, rows, caveats), head_start) = read.await?;
        let rows = if self.settings.merge_presses && !proposal.manual { rows } else { Rows::new() };
        let listings = changes.iter().map(|change| &change.listing_id).chain(&all);
        let bounds = listings.map(|id| (id.clone(), self.settings.price_bounds(account, id))).collect();
        Ok(LiveNights { nights, all, today, rows, caveats, bounds, head_start })
    }
}
