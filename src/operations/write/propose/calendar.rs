//! Drafting and previewing a calendar change.

use std::{
    collections::BTreeMap,
    ops::ControlFlow::{self, Break, Continue},
};

use chrono::Utc;

use super::{EqualDraft, Proposal, review_first};
use crate::{
    domain::{
        Account, CalendarWork, Caller, Change, Edit, List, ListingId, NightMap, Press, PriceBounds, Rows,
        Setting, State, Work, WritePage, changes_key, impossible, unplannable, with_detours,
    },
    operations::{
        ledger::{MAY_SEE, load_in},
        report::preview,
        write::{
            Writes,
            consent::{Clearance, Consent, Link, Submitted},
            queue::HeadStart,
            tabs::ExtraTabs,
        },
    },
    pages::calendar::View,
    runtime::{Failure, Read, Result, caveats_of},
    store::Transaction,
    wire::{CalendarPreview, Caveats},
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
        changes: Vec<Change>,
    ) -> Result<Read<CalendarPreview>> {
        caller.require_any(&MAY_SEE)?;
        self.check_possible(account, &changes)?;
        let proposal = Proposal { caller, account, link: None, clearance: Clearance::Waits, manual: false };
        let live = self.read_named_nights(proposal, &changes).await?;
        let mut caveats = live.caveats.clone();
        let PlannedRun { work, presses, .. } = live.plan(changes)?;
        let (value, warnings) = preview(&work, &presses, State::Drafted);
        caveats.warnings.splice(..0, warnings);
        Ok(Read::new(value, caveats))
    }

    pub async fn change_calendar(
        &self,
        caller: &Caller,
        account: &Account,
        changes: Vec<Change>,
        ChangeOptions { link, manual, unless_unresolved }: ChangeOptions,
        consent: Consent,
    ) -> Result<Submitted> {
        consent.check(caller, account, &self.settings)?;
        self.check_possible(account, &changes)?;
        let proposal = Proposal { caller, account, link: link.as_ref(), clearance: consent.into(), manual };
        // Equal requests made at once find the first one's operation.
        let _alone = self.locks.take(format!("draft {} {}", account.site.key(), changes_key(&changes))).await;
        self.ledger.expire_overdue().await?;
        // Otherwise it is rolled back: a draft is replaced only once its successor is certain.
        if let Break(existing) = self.settle_equal_runs(proposal, &changes, None, unless_unresolved).await? {
            return Ok(existing);
        }
        if !manual {
            let pages = Vec::from_iter(changes.iter().flat_map(Change::settings).map(WritePage::of));
            self.suspensions.check(&account.name, &pages).await?;
        }
        let live = self.read_named_nights(proposal, &changes).await?;
        self.submit_run(proposal, live.plan(changes)?, unless_unresolved).await
    }

    pub(in crate::operations::write) async fn submit_run(
        &self,
        proposal: Proposal<'_>,
        PlannedRun { mut work, presses, head_start }: PlannedRun,
        unless_unresolved: bool,
    ) -> Result<Submitted> {
        let mut transaction =
            match self.settle_equal_runs(proposal, &work.changes, Some(&work), unless_unresolved).await? {
                Break(existing) => return Ok(existing),
                Continue(transaction) => transaction,
            };
        if let Some(link @ (Link::Retry(id) | Link::Edit(id))) = proposal.link {
            let earlier = load_in(&mut transaction, id).await?;
            if matches!(link, Link::Retry(_)) && proposal.clearance != Clearance::Waits {
                earlier.check_retry_finds(&work).map_err(review_first)?;
            }
            if let Some(earlier) = earlier.calendar() {
                work.stay_fixed = earlier.stay_fixed.priced_by(&work.changes);
            }
        }
        self.submit(transaction, proposal.draft(Work::Calendar(work.into()), presses), proposal, head_start)
            .await
    }

    /// Breaks with the open operation that sets the same things. An equal draft is that only if the
    /// nights still stand as it found them, which is known once the new request is `planned`; if
    /// not, it could only be aborted, and the transaction to continue with has withdrawn it,
    /// unless the request approves it.
    async fn settle_equal_runs(
        &self,
        proposal: Proposal<'_>,
        changes: &[Change],
        planned: Option<&CalendarWork>,
        unless_unresolved: bool,
    ) -> Result<ControlFlow<Submitted, Transaction>> {
        let (mut transaction, equal) = self.begin(proposal, &changes_key(changes)).await?;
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
            let is_this_request = earlier.manual == proposal.manual && draft != Some(EqualDraft::Replaced);
            if (is_current || approves_it) && is_this_request || draft.is_none() {
                // The key leaves out the currency.
                Failure::unless_none(unplannable(changes, &work.drafted))?;
                return Ok(Break(self.repeat(transaction, earlier, proposal).await?));
            }
            proposal.replace(&mut transaction, &mut earlier).await?;
        }
        proposal.check_not_followed(&mut transaction).await?;
        self.check_room(&mut transaction, &proposal.account.name, proposal.clearance).await?;
        Ok(Continue(transaction))
    }

    /// Refuses whatever is wrong with `changes` that can be told without the site.
    fn check_possible(&self, account: &Account, changes: &[Change]) -> Result<()> {
        let in_bounds = |change: &Change| self.settings.check_price(&account.name, change);
        Failure::unless_none(impossible(changes, account.today(Utc::now()), in_bounds)?)
    }

    pub(in crate::operations::write) async fn read_named_nights(
        &self,
        proposal: Proposal<'_>,
        changes: &[Change],
    ) -> Result<LiveNights> {
        let (account, price) = (&proposal.account.name, lone_price(changes));
        // Without a grid each listing is a load, and a press's reading does not wait for the pace.
        let is_one_listing = changes.iter().all(|change| change.listing_id == changes[0].listing_id);
        let for_press = is_one_listing.then_some(ExtraTabs { inbox: true, price_form: price.as_ref() });
        let read = self.first_reading(proposal, for_press, true, |pages| {
            Box::pin(async move {
                let mut calendar = pages.calendar(View::of_changes(changes)).await?;
                let (nights, rows) = (calendar.named_nights(changes).await?, calendar.rows());
                self.listing_names.remember(account, calendar.listings_seen()).await;
                calendar.keep();
                Ok(((nights, rows, caveats_of(pages, Vec::new())), None))
            })
        });
        let ((nights, rows, caveats), head_start) = read.await?;
        let rows = if self.settings.merge_presses && !proposal.manual { rows } else { Rows::new() };
        let listings = changes.iter().map(|change| &change.listing_id);
        let bounds = listings.map(|id| (id.clone(), self.settings.price_bounds(account, id))).collect();
        Ok(LiveNights { nights, rows, caveats, bounds, head_start })
    }
}

/// The press that these changes come to if they set one price and no night has it yet.
fn lone_price(changes: &[Change]) -> Option<Edit> {
    let [change @ Change { state: None, .. }] = changes else { return None };
    Some(Edit::new(change.listing_id.clone(), change.nights().ok()?, Setting::Price(change.price?)))
}
