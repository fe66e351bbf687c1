//! A listing and the rules that give each night its availability and price.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;

use super::today;

pub const BOOKING_WINDOW_DAYS: i64 = 540;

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
    pub rule_set: Option<String>,
    pub note: Option<String>,
}

/// What one save asks of a night. Empty text removes a note or a rule-set.
#[derive(Clone, Default)]
pub struct Edit {
    pub open: Option<bool>,
    pub price: Option<u32>,
    pub rule_set: Option<String>,
    pub note: Option<String>,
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

    pub fn apply(&mut self, edit: &Edit) {
        if let Some(open) = edit.open {
            self.host_blocked = !open;
            self.unexplained = false;
            self.expired_request = false;
        }
        self.custom_price = edit.price.or(self.custom_price);
        for (field, value) in [(&mut self.rule_set, &edit.rule_set), (&mut self.note, &edit.note)] {
            if let Some(value) = value {
                *field = (!value.is_empty()).then(|| value.clone());
            }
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
