//! From wishes and the live calendar to exact nights and whole prices.

use chrono::{NaiveDate, TimeDelta};

use crate::domain::{
    Amount, Asked, Change, ChangeRequest, Code, Fault, Flag, FlagKind, Invalid, ListingId, Moved, Night,
    NightMap, NightState, Nights, Only, Percent, PriceBounds, Problem, Skipped, Why, Wish, faults,
    unplannable,
};

/// All that a wish's meaning depends on.
pub struct Standing<'a> {
    /// The account's listings, if a wish means them all.
    pub all: &'a [ListingId],
    pub nights: &'a NightMap,
    pub today: NaiveDate,
    pub bounds: &'a dyn Fn(&ListingId) -> PriceBounds,
    pub moved: &'a Moved,
    /// Of a retry: the nights that the stopped run had finished, and something else has changed since.
    pub changed: &'a NightMap,
}

/// What a wish makes of one night.
enum Verdict {
    NotMeant,
    Skipped(Why),
    /// With a flag, if its price is held at a bound.
    Changed(Change, Option<Flag>),
    /// It gets its state, and keeps its price.
    PriceSkipped(Change, Why),
}

impl ChangeRequest {
    /// Fails with each wish that these nights do not allow.
    pub fn resolve(&self, standing: &Standing) -> Result<(Vec<Change>, Asked), Vec<Fault>> {
        let mut asked = Asked {
            wishes: self.changes.iter().filter(|wish| wish.selects()).cloned().collect(),
            reason: self.reason.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned),
            may_skip: self.skip_uneditable
                || self.changes.iter().all(|wish| wish.passes_over_the_unsellable() || wish.only.is_some()),
            ..Asked::default()
        };
        let mut changes = Vec::new();
        let faults = faults(&self.changes, |wish| {
            let mut own = Vec::new();
            standing.check_one_currency(wish)?;
            for listing in wish.listings(standing.all) {
                for date in wish.dates() {
                    let skipped = |why| Skipped { listing_id: listing.clone(), date, why };
                    match standing.verdict(wish, listing, date, self.skip_uneditable)? {
                        Verdict::NotMeant => {}
                        Verdict::Skipped(why) => asked.skipped.push(skipped(why)),
                        Verdict::PriceSkipped(change, why) => {
                            asked.skipped.push(skipped(why));
                            add_night(&mut own, change);
                        }
                        Verdict::Changed(change, held) => {
                            asked.held.extend(held);
                            add_night(&mut own, change);
                        }
                    }
                }
            }
            changes.append(&mut own);
            Ok(())
        });
        asked.skipped.sort();
        asked.skipped.dedup_by(|a, b| (&a.listing_id, a.date) == (&b.listing_id, b.date));
        if faults.is_empty() { Ok((changes, asked)) } else { Err(faults) }
    }
}

fn add_night(changes: &mut Vec<Change>, night: Change) {
    match changes.last_mut() {
        Some(last)
            if (&last.listing_id, last.price, last.last_night.0.succ_opt())
                == (&night.listing_id, night.price, Some(night.first_night.0)) =>
        {
            last.last_night = night.last_night;
        }
        _ => changes.push(night),
    }
}

impl Standing<'_> {
    fn verdict(
        &self,
        wish: &Wish,
        listing: &ListingId,
        date: NaiveDate,
        may_skip: bool,
    ) -> Result<Verdict, Problem> {
        if date < self.today {
            return Ok(Verdict::Skipped(Why::Past));
        }
        let unseen =
            || Problem::new(Code::NotSeen, format!("the calendar did not show {date} on listing {listing}"));
        let night = self.nights.get(listing, date).ok_or_else(unseen)?;
        let is_meant = match wish.gap() {
            Some(longest) => self.is_in_a_gap(night, longest.into()),
            None => wish.only != Some(Only::Open) || night.state == NightState::Open,
        };
        if !is_meant {
            return Ok(Verdict::NotMeant);
        }
        let mut change = wish.on(listing, Nights::one(date));
        // Until the percentage is worked out, any price tells whether the night can be priced.
        change.price = change.price.or(wish.price_percent.and(Amount::try_from(1.0).ok()));
        if let Some(Fault { mut problem, .. }) = unplannable(std::slice::from_ref(&change), self.nights).pop()
        {
            if problem.code != Code::NightNotEditable {
                return Err(problem);
            } else if !may_skip && !wish.passes_over_the_unsellable() {
                problem.detail +=
                    if wish.selects() { "; `skip_uneditable` leaves such nights out" } else { "" };
                return Err(problem);
            }
            return Ok(Verdict::Skipped(match night.state {
                NightState::Booked => Why::Booked,
                _ if wish.sets_a_price() && night.price.is_none() => Why::NoPrice,
                _ => Why::Closed,
            }));
        }
        if self.changed.get(listing, date).is_some() {
            return Ok(Verdict::Skipped(Why::Changed));
        }
        let Some((percent, old)) = wish.price_percent.zip(night.price) else {
            return Ok(Verdict::Changed(change, None));
        };
        Ok(match self.moved_price(night, old, percent) {
            Ok((price, held)) => Verdict::Changed(
                Change { price: Some(price), currency: night.currency.clone(), ..change },
                held,
            ),
            Err(why) if change.state.is_some() => {
                Verdict::PriceSkipped(Change { price: None, ..change }, why)
            }
            Err(why) => Verdict::Skipped(why),
        })
    }

    /// A price stops at a bound, but is never moved against the percentage, or further than it, to meet one.
    fn moved_price(
        &self,
        night: &Night,
        old: Amount,
        percent: Percent,
    ) -> Result<(Amount, Option<Flag>), Why> {
        let (bounds, wanted) = ((self.bounds)(&night.listing_id), percent.of(old));
        let (price, bound) = match (percent.raises(), bounds.floor, bounds.ceiling) {
            (true, _, Some(ceiling)) => (wanted.min(ceiling.as_f64().floor()), "ceiling"),
            (false, Some(floor), _) => (wanted.max(floor.as_f64().ceil()), "floor"),
            _ => (wanted, ""),
        };
        let moves = |price: f64| if percent.raises() { price > old.as_f64() } else { price < old.as_f64() };
        if self.moved.has(night, percent) {
            return Err(Why::AlreadyMoved);
        } else if !moves(wanted) {
            return Err(Why::TooSmall);
        }
        let allowed = Amount::try_from(price).ok().filter(|amount| moves(price) && bounds.allow(*amount));
        let held = (price != wanted).then(|| Flag {
            kind: FlagKind::HeldAtBound,
            listing_id: night.listing_id.clone(),
            date: night.date,
            detail: format!("the price is held at its {bound} of {price}, and would have been {wanted}"),
        });
        Ok((allowed.ok_or(Why::AtBound)?, held))
    }

    /// The whole gap counts, also its nights outside the wish. One that runs into the past, or past what can be
    /// read, has no known length and is none.
    fn is_in_a_gap(&self, night: &Night, longest: i64) -> bool {
        let open_beyond = |step: i64| {
            let state = |away| {
                Some(self.nights.get(&night.listing_id, night.date + TimeDelta::days(step * away))?.state)
            };
            let end = (1..=longest).find(|away| state(*away) != Some(NightState::Open))?;
            state(end).map(|_| end - 1)
        };
        night.state == NightState::Open
            && open_beyond(-1).zip(open_beyond(1)).is_some_and(|(before, after)| before + after < longest)
    }

    /// 200 is a night's price in euros, and nothing in won.
    fn check_one_currency(&self, wish: &Wish) -> Result<(), Invalid> {
        let night = |listing| self.nights.get(listing, wish.last_night.0);
        let mut currencies =
            wish.listings(self.all).into_iter().filter_map(|id| night(id)?.currency.as_ref());
        let first = currencies.next().filter(|_| wish.price.is_some());
        match first.and_then(|first| Some((first, currencies.find(|other| *other != first)?))) {
            Some((one, other)) => Err(Invalid(format!(
                "these listings are priced in {one} and in {other}, so one price cannot suit them all; \
                 make a change for each currency"
            ))),
            None => Ok(()),
        }
    }
}
