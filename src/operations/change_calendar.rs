//! Drafting and previewing a calendar change.

use std::collections::BTreeMap;

use std::ops::ControlFlow::{self, Break, Continue};

use chrono::Utc;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    Caveats, Consent, Failure, Gateway, Link, Read, Result, Submitted,
    submission::{Clearance, EqualDraft, review_first},
    write::{Beside, HeadStart},
};
use crate::{
    domain::{
        Account, CalendarWork, Caller, Change, Code, Edit, Flag, ListingId, Night, NightMap, NightResult,
        Press, PriceBounds, Problem, Rows, Scope, Setting, State, Work, WritePage, changes_key, impossible,
        unplannable, with_detours,
    },
    pages::calendar::{Calendar, View},
    store::Transaction,
};

/// A body for `POST /tools/airbnb/calendar/changes`.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CalendarRequest {
    pub changes: Vec<Change>,
}

/// How a change is asked for.
#[derive(Default)]
pub struct Terms {
    pub link: Option<Link>,
    pub manual: bool,
    /// An equal change that may have been written answers the request, as an open one does.
    pub unless_unresolved: bool,
}

/// How the named nights stand.
pub(super) struct Live {
    pub nights: NightMap,
    /// Empty if no presses are to be merged.
    rows: Rows,
    caveats: Caveats,
    bounds: BTreeMap<ListingId, PriceBounds>,
    head_start: Option<HeadStart>,
}

/// A run that is ready to be stored.
pub(super) struct Planned {
    pub work: CalendarWork,
    presses: Vec<Press>,
    head_start: Option<HeadStart>,
}

impl Live {
    pub fn plan(self, changes: Vec<Change>) -> Result<Planned> {
        Failure::unless_none(unplannable(&changes, &self.nights))?;
        let (work, presses) = CalendarWork::plan(changes, &self.nights, &self.rows)?;
        let presses = with_detours(presses, &self.nights, &self.bounds)?;
        Ok(Planned { work, presses, head_start: self.head_start })
    }
}

#[derive(Default, Serialize, ToSchema)]
pub struct CalendarPreview {
    pub before: Vec<Night>,
    /// As planned until the operation ends, and then as seen. A night that was pressed and never
    /// seen again is left out.
    pub after: Vec<Night>,
    /// Restores each night's own earlier value. Null if nothing was, or would be, written.
    pub inverse: Option<CalendarRequest>,
    /// What became, or is to become, of each named night.
    pub results: Vec<NightResult>,
    /// Prices that move by more than half.
    pub flags: Vec<Flag>,
}

impl CalendarPreview {
    /// The preview, and its warnings.
    pub(super) fn of(work: &CalendarWork, presses: &[Press], state: State) -> (Self, Vec<String>) {
        let (effect, results) = (work.effect(presses, state.has_ended()), work.results(presses, state));
        let inverse =
            Some(CalendarRequest { changes: effect.inverse }).filter(|inverse| !inverse.changes.is_empty());
        (
            Self {
                before: effect.before.without_notes(),
                after: effect.after.without_notes(),
                inverse,
                results,
                flags: effect.flags,
            },
            effect.warnings,
        )
    }
}

impl Gateway {
    /// Stores nothing.
    pub async fn preview_calendar(
        &self,
        caller: &Caller,
        account: &Account,
        changes: Vec<Change>,
    ) -> Result<Read<CalendarPreview>> {
        caller.require_any(&[Scope::Read, Scope::Propose, Scope::Approve])?;
        self.check_possible(account, &changes)?;
        let live = self.read_named_nights(account, &changes, Clearance::Waits, false).await?;
        let mut caveats = live.caveats.clone();
        let Planned { work, presses, .. } = live.plan(changes)?;
        let (value, warnings) = CalendarPreview::of(&work, &presses, State::Drafted);
        caveats.warnings.splice(..0, warnings);
        Ok(Read { value, caveats, screenshots: Vec::new() })
    }

    pub async fn change_calendar(
        &self,
        caller: &Caller,
        account: &Account,
        changes: Vec<Change>,
        terms: Terms,
        consent: Consent,
    ) -> Result<Submitted> {
        self.check_writable(caller, account, consent)?;
        self.check_possible(account, &changes)?;
        let (terms, clearance) = (&terms, consent.into());
        // Equal requests made at once find the first one's operation.
        let _alone = self.locks.take(format!("draft {} {}", account.site.key(), changes_key(&changes))).await;
        self.expire_overdue().await?;
        match self.settle_equal_runs(caller, account, (&changes, None), terms, clearance).await? {
            Break(existing) => return Ok(existing),
            // Rolled back: a draft is replaced only once its successor is certain.
            Continue(transaction) => drop(transaction),
        }
        if !terms.manual {
            let pages = Vec::from_iter(changes.iter().flat_map(Change::settings).map(WritePage::of));
            self.check_not_suspended(&account.name, &pages).await?;
        }
        let live = self.read_named_nights(account, &changes, clearance, terms.manual).await?;
        self.submit_run(caller, account, live.plan(changes)?, terms, clearance).await
    }

    pub(super) async fn submit_run(
        &self,
        caller: &Caller,
        account: &Account,
        Planned { mut work, presses, head_start }: Planned,
        terms: &Terms,
        clearance: Clearance,
    ) -> Result<Submitted> {
        match self.settle_equal_runs(caller, account, (&work.changes, Some(&work)), terms, clearance).await? {
            Break(existing) => Ok(existing),
            Continue(mut transaction) => {
                if let Some(link @ (Link::Retry(id) | Link::Edit(id))) = &terms.link {
                    let earlier = Self::load_in(&mut transaction, id).await?;
                    if matches!(link, Link::Retry(_)) && clearance != Clearance::Waits {
                        earlier.check_retry_finds(&work).map_err(review_first)?;
                    }
                    if let Some(earlier) = earlier.calendar() {
                        work.stay_fixed = earlier.stay_fixed.priced_by(&work.changes);
                    }
                }
                let mut operation = Self::new_draft(caller, account, Work::Calendar(work), presses);
                operation.manual = terms.manual;
                self.submit(transaction, operation, (caller, terms.link.as_ref()), clearance, head_start)
                    .await
            }
        }
    }

    /// Breaks with the open operation that sets the same things. An equal draft is that only if the
    /// nights still stand as it found them, which is known once the new request is `planned`; if
    /// not, it could only be aborted, and the transaction to continue with has withdrawn it,
    /// unless the request approves it.
    async fn settle_equal_runs(
        &self,
        caller: &Caller,
        account: &Account,
        (changes, planned): (&[Change], Option<&CalendarWork>),
        terms: &Terms,
        clearance: Clearance,
    ) -> Result<ControlFlow<Submitted, Transaction>> {
        let (mut transaction, equal) =
            self.begin_proposal(caller, account, &changes_key(changes), terms.link.as_ref()).await?;
        for mut earlier in equal {
            let is_open = !earlier.state.has_ended() && earlier.canceled_by.is_none()
                || terms.unless_unresolved && earlier.is_unresolved();
            let Some(work) = earlier.calendar().filter(|_| is_open) else { continue };
            let (link, is_draft) = (terms.link.as_ref(), earlier.state == State::Drafted);
            let draft = is_draft.then(|| EqualDraft::of(&earlier, account, link, clearance));
            if draft == Some(EqualDraft::LeftAlone) {
                continue;
            }
            if !caller.sees_operation(&earlier) {
                return Err(Failure::new(Code::Duplicate, "another account already has this change waiting"));
            }
            if earlier.lends_its_permit() && !terms.manual {
                return Err(Problem::lent(&earlier.id).into());
            }
            let is_current = planned.is_some_and(|planned| planned.has_the_basis_of(work));
            // That approval is for what the draft showed, so it must meet the changed nights and abort.
            let approves_it = planned.is_some() && clearance != Clearance::Waits;
            let is_this_request = earlier.manual == terms.manual && draft != Some(EqualDraft::Replaced);
            if (is_current || approves_it) && is_this_request || !is_draft {
                // The key leaves out the currency.
                Failure::unless_none(unplannable(changes, &work.drafted))?;
                return Ok(Break(self.repeat(transaction, earlier, (caller, link), clearance).await?));
            }
            Self::replace(&mut transaction, &mut earlier, caller).await?;
        }
        Self::check_not_followed(&mut transaction, terms.link.as_ref()).await?;
        self.check_room(&mut transaction, &account.name, clearance).await?;
        Ok(Continue(transaction))
    }

    /// Refuses whatever is wrong with `changes` that can be told without the site.
    fn check_possible(&self, account: &Account, changes: &[Change]) -> Result<()> {
        let in_bounds = |change: &Change| self.settings.check_price(&account.name, change);
        Failure::unless_none(impossible(changes, account.today(Utc::now()), in_bounds)?)
    }

    pub(super) async fn read_named_nights(
        &self,
        account: &Account,
        changes: &[Change],
        clearance: Clearance,
        is_manual: bool,
    ) -> Result<Live> {
        let price = lone_price(changes);
        // Without a grid each listing is a load, and a press's reading does not wait for the pace.
        let is_one_listing = changes.iter().all(|change| change.listing_id == changes[0].listing_id);
        let press = (clearance != Clearance::Waits && !is_manual && is_one_listing)
            .then_some(Beside { inbox: true, price_form: price.as_ref() });
        let read = self.read_for_draft(account, press, |_, visit| {
            Box::pin(async move {
                let mut calendar = Calendar::open_at(visit, View::of_changes(changes)).await?;
                let nights = calendar.named_nights(changes).await?;
                self.remember_listings(&account.name, calendar.listings_seen()).await;
                Ok(((nights, calendar.rows(), Caveats::default().with_blocked(visit)), Some(calendar.keep())))
            })
        });
        let ((nights, rows, caveats), head_start) = read.await?;
        let rows = if self.settings.merge_presses && !is_manual { rows } else { Rows::new() };
        let listings = changes.iter().map(|change| &change.listing_id);
        let bounds = listings.map(|id| (id.clone(), self.settings.price_bounds(&account.name, id))).collect();
        Ok(Live { nights, rows, caveats, bounds, head_start })
    }
}

/// The press that these changes come to if they set one price and no night has it yet.
fn lone_price(changes: &[Change]) -> Option<Edit> {
    let [change @ Change { state: None, .. }] = changes else { return None };
    Some(Edit::new(change.listing_id.clone(), change.nights().ok()?, Setting::Price(change.price?)))
}
