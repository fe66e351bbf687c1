//! A request's wishes: what is wrong with them whatever the site shows, what must be read, and when two are the same.

use std::collections::{BTreeSet, HashSet};

use chrono::{Days, NaiveDate};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::domain::{
    AccountName, Amount, Change, Code, Fault, Invalid, ListingId, Listings, MONTHS_AHEAD, Nights, Problem,
    Wish, faults, horizon,
};

const MOST_NIGHTS: usize = 20_000;
const LONGEST_REASON: usize = 500;

#[derive(Debug, Clone, Default)]
pub struct ChangeRequest {
    pub changes: Vec<Wish>,
    pub reason: Option<String>,
    /// Nights that cannot be changed are listed, and do not refuse the request.
    pub skip_uneditable: bool,
}

impl From<Vec<Change>> for ChangeRequest {
    fn from(changes: Vec<Change>) -> Self {
        Self { changes: changes.into_iter().map(Wish::from).collect(), ..Self::default() }
    }
}

/// Refuses the first thing that is wrong with `changes` and can be told without the site.
pub fn check_changes(changes: &[Change], today: NaiveDate) -> Result<(), Problem> {
    let first = ChangeRequest::from(changes.to_vec()).impossible(&[], today, |_| Ok(()))?.into_iter().next();
    first.map_or(Ok(()), |fault| Err(fault.problem))
}

impl ChangeRequest {
    /// Its changes, if the calendar has no say in them.
    pub fn exact(&self) -> Option<Vec<Change>> {
        self.changes.iter().map(|wish| wish.exact().filter(|_| !self.skip_uneditable)).collect()
    }

    pub fn wants_all_listings(&self) -> bool {
        self.changes.iter().any(|wish| wish.listing_ids == Some(Listings::All))
    }

    pub fn is_relative(&self) -> bool {
        self.changes.iter().any(|wish| wish.price_percent.is_some())
    }

    /// Each wish that is wrong whatever the nights are like, or that `also` refuses. `all` are the account's
    /// listings, or none until they have been read.
    pub fn impossible(
        &self,
        all: &[ListingId],
        today: NaiveDate,
        also: impl Fn(&Change) -> Result<(), Problem>,
    ) -> Result<Vec<Fault>, Invalid> {
        if self.changes.is_empty() {
            return Err(Invalid("`changes` is empty".into()));
        }
        if self.reason.as_ref().is_some_and(|reason| reason.chars().count() > LONGEST_REASON) {
            return Err(Invalid(format!("the `reason` is longer than {LONGEST_REASON} characters")));
        }
        let mut count = 0;
        for wish in self.changes.iter().filter(|wish| self.editable_nights(wish, today).is_ok()) {
            count += wish.dates().count() * wish.listings(all).len().max(1);
            if count > MOST_NIGHTS {
                return Err(Invalid(format!("one request may name at most {MOST_NIGHTS} nights")));
            }
        }
        let mut named = HashSet::new();
        Ok(faults(&self.changes, |wish| {
            let nights = self.editable_nights(wish, today)?;
            wish.check_terms()?;
            for listing in wish.listings(all) {
                let fields = [wish.state.map(|_| "state"), wish.sets_a_price().then_some("price")];
                let ahead = |field| wish.dates().filter(|date| *date >= today).map(move |date| (field, date));
                let each = fields.into_iter().flatten().flat_map(ahead);
                let twice = each.filter(|(field, date)| !named.insert((listing, *field, *date))).min();
                if let Some((field, date)) = twice {
                    let why =
                        format!("changes overlap: the {field} of {date} on listing {listing} is set twice");
                    return Err(Invalid(why).into());
                }
                if nights.last() >= today {
                    also(&wish.on(listing, nights))?;
                }
            }
            Ok(())
        }))
    }

    fn editable_nights(&self, wish: &Wish, today: NaiveDate) -> Result<Nights, Problem> {
        let nights = wish.nights()?;
        let why = if nights.first() < today && !self.skip_uneditable {
            format!("{} is in the past: today is {today} in the account's time zone", nights.first())
        } else if nights.last() > horizon(today) {
            format!("{} is more than {MONTHS_AHEAD} months ahead, past the calendar's end", nights.last())
        } else {
            return Ok(nights);
        };
        Err(Problem::new(Code::NightNotEditable, why))
    }

    /// The nights to read, as changes that set the same fields. They reach far enough to measure a gap at the
    /// range's edge.
    pub fn to_read(&self, all: &[ListingId], today: NaiveDate) -> Vec<Change> {
        let mut changes = Vec::new();
        for wish in self.changes.iter().filter(|wish| wish.last_night.0 >= today) {
            let margin = Days::new(wish.gap().unwrap_or(0).into());
            let (first, last) = (wish.first_night.0 - margin, wish.last_night.0 + margin);
            let Ok(nights) = Nights::new(first.max(today), last.min(horizon(today))) else { continue };
            let price = wish.price.or(wish.price_percent.and(Amount::try_from(1.0).ok()));
            changes.extend(wish.listings(all).into_iter().map(|id| Change { price, ..wish.on(id, nights) }));
        }
        changes
    }

    /// From its first night that is still ahead to its last.
    pub fn extent(&self, today: NaiveDate) -> Option<Nights> {
        let first = self.changes.iter().map(|wish| wish.first_night.0).min()?;
        Nights::new(first.max(today), self.changes.iter().map(|wish| wish.last_night.0).max()?).ok()
    }

    /// What requests share that ask for the same of the same nights, however they are cut, ordered and spelt.
    /// Until `all` are known, "all" stands for those of this `account` alone.
    pub fn key(&self, account: &AccountName, all: &[ListingId]) -> String {
        let (mut parts, unknown) = (BTreeSet::new(), format!("all of {account}"));
        for wish in &self.changes {
            let mut listings = Vec::from_iter(wish.listings(all).into_iter().map(ListingId::as_str));
            listings.extend(listings.is_empty().then_some(unknown.as_str()));
            let set = [
                wish.state.map(|state| json!({ "state": state })),
                wish.price.map(|price| json!({ "price": price })),
                wish.price_percent.map(|percent| json!({ "percent": percent })),
            ];
            for what in set.into_iter().flatten().map(|set| json!([set, wish.only, wish.gap()])) {
                for listing in &listings {
                    parts.extend(wish.dates().map(|date| format!("{listing} {date} {what}")));
                }
            }
        }
        format!("request {}", hex::encode(Sha256::digest(json!(parts).to_string())))
    }
}
