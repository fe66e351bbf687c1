//! A listing and the rules that give each night its availability and price.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;

use super::today;

pub const BOOKING_WINDOW_DAYS: i64 = 540;

pub struct RuleSet {
    pub id: &'static str,
    pub name: &'static str,
    pub summary: &'static str,
    pub min_nights: Option<u32>,
}

pub static RULE_SETS: [RuleSet; 2] = [
    RuleSet { id: "880101", name: "High season", summary: "Three nights or more", min_nights: Some(3) },
    RuleSet { id: "880102", name: "Quiet weeks", summary: "Any length of stay", min_nights: None },
];

pub struct Listing {
    pub id: String,
    pub name: String,
    pub nickname: Option<String>,
    pub town: &'static str,
    pub currency: &'static str,
    pub base_price: u32,
    /// Only the nights that differ from a plain open one.
    pub nights: BTreeMap<NaiveDate, Night>,
}

#[derive(Clone, Default)]
pub struct Night {
    pub host_blocked: bool,
    /// Unavailable, with no reason given.
    pub unexplained: bool,
    pub expired_request: bool,
    pub rule: Option<&'static str>,
    pub imported_from: Option<&'static str>,
    pub custom_price: Option<u32>,
    pub smart_price: Option<u32>,
    pub weekend_price: Option<u32>,
    pub percent_off: u32,
    pub rule_set: Option<&'static RuleSet>,
    pub note: Option<String>,
    /// A minimum stay set on this date itself.
    pub seasonal_min_nights: Option<u32>,
}

/// What one save asks of a night. Empty text removes a note or a rule-set.
#[derive(Clone, Default)]
pub struct Edit {
    pub open: Option<bool>,
    pub price: Option<u32>,
    pub rule_set_id: Option<String>,
    pub note: Option<String>,
    pub min_nights: Option<u32>,
}

pub struct Price {
    pub set: u32,
    /// After promotions.
    pub shown: u32,
    pub kind: PriceType,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PriceType {
    Custom,
    Default,
    Weekend,
    DemandBasedPricing,
}

/// The nights from `first` to `last`, both included.
pub fn nights_from(first: NaiveDate, last: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    first.iter_days().take_while(move |night| *night <= last)
}

impl Listing {
    pub fn night(&self, date: NaiveDate) -> Night {
        let mut night = self.nights.get(&date).cloned().unwrap_or_default();
        if (date - today()).num_days() > BOOKING_WINDOW_DAYS {
            night.rule = Some("max_days_notice");
        }
        night
    }

    pub fn night_mut(&mut self, date: NaiveDate) -> &mut Night {
        self.nights.entry(date).or_default()
    }

    pub fn price(&self, night: &Night) -> Price {
        let (set, kind) = match (night.custom_price, night.smart_price, night.weekend_price) {
            (Some(price), _, _) => (price, PriceType::Custom),
            (_, Some(price), _) => (price, PriceType::DemandBasedPricing),
            (_, _, Some(price)) => (price, PriceType::Weekend),
            _ => (self.base_price, PriceType::Default),
        };
        Price { set, shown: (set * (100 - night.percent_off) + 50) / 100, kind }
    }
}

impl Night {
    /// Why the night is closed, bookings aside.
    pub fn closed_by(&self) -> Option<&'static str> {
        if self.host_blocked {
            Some("host")
        } else if self.imported_from.is_some() {
            Some("imported")
        } else if self.rule.is_some() {
            Some("rule")
        } else {
            (self.unexplained || self.expired_request).then_some("unknown")
        }
    }

    /// The shortest stay, and the kind of rule that sets it.
    pub fn min_nights(&self) -> (u32, &'static str) {
        match (self.seasonal_min_nights, self.rule_set.and_then(|set| set.min_nights)) {
            (Some(nights), _) => (nights, "SEASONAL"),
            (_, Some(nights)) => (nights, "SEASONAL_DAY_OF_WEEK"),
            _ => (1, "LISTING_GLOBAL"),
        }
    }

    pub fn apply(&mut self, edit: &Edit) {
        if let Some(open) = edit.open {
            self.host_blocked = !open;
            self.unexplained = false;
            self.expired_request = false;
        }
        self.custom_price = edit.price.or(self.custom_price);
        self.seasonal_min_nights = edit.min_nights.or(self.seasonal_min_nights);
        if let Some(id) = &edit.rule_set_id {
            self.rule_set = RULE_SETS.iter().find(|set| set.id == id);
        }
        if let Some(note) = &edit.note {
            self.note = (!note.is_empty()).then(|| note.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::practice::{Options, sample};

    #[test]
    fn opening_lifts_the_hosts_block_but_not_a_rule() {
        let mut night = Night { host_blocked: true, rule: Some("default_busy"), ..Night::default() };
        night.apply(&Edit { open: Some(true), ..Edit::default() });
        assert_eq!(night.closed_by(), Some("rule"));
    }

    #[test]
    fn a_custom_price_overrides_smart_pricing_and_is_shown_discounted() {
        let mut night = Night { smart_price: Some(150), percent_off: 20, ..Night::default() };
        night.apply(&Edit { price: Some(398), ..Edit::default() });
        let price = sample::world(&Options::default()).listings[0].price(&night);
        assert_eq!((price.set, price.shown, price.kind), (398, 318, PriceType::Custom));
    }
}
