//! The prices that a host allows for a listing, and moves that deserve a second look.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Amount, Change, Code, Flag, FlagKind, Night, Problem};

/// Both ends are allowed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PriceBounds {
    pub floor: Option<Amount>,
    pub ceiling: Option<Amount>,
}

impl PriceBounds {
    pub fn allow(self, price: Amount) -> bool {
        self.floor.is_none_or(|floor| floor <= price) && self.ceiling.is_none_or(|ceiling| price <= ceiling)
    }

    pub fn check(self, change: &Change) -> Result<(), Problem> {
        let (price, side, bound) = match (change.price, self.floor, self.ceiling) {
            (Some(price), Some(floor), _) if price < floor => (price, "below its floor", floor),
            (Some(price), _, Some(ceiling)) if price > ceiling => (price, "above its ceiling", ceiling),
            _ => return Ok(()),
        };
        let why = format!(
            "the price {price} for {} on listing {} is {side} of {bound}, which config.toml sets",
            change.nights()?,
            change.listing_id
        );
        Err(Problem::new(Code::PriceOutOfBounds, why))
    }
}

/// Flags a new price that is more than half above or below the night's own.
pub fn large_move(night: &Night, price: Amount) -> Option<Flag> {
    let old = night.price.filter(|old| (price.as_f64() - old.as_f64()).abs() > old.as_f64() / 2.0)?;
    Some(Flag {
        kind: FlagKind::LargePriceMove,
        listing_id: night.listing_id.clone(),
        date: night.date,
        detail: format!("the price moves from {old} to {price}"),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::run_samples::*;

    #[test]
    fn a_price_on_a_bound_is_allowed_and_one_past_it_is_not() {
        let bounds = PriceBounds { floor: 80.0.try_into().ok(), ceiling: 300.0.try_into().ok() };
        let allowed = |price: u32| bounds.check(&change(1, 1, json!({ "price": price }))).is_ok();
        assert_eq!([79, 80, 300, 301].map(allowed), [false, true, true, false]);
        assert_eq!(bounds.check(&change(1, 1, json!({ "state": "open" }))), Ok(()));
    }

    #[test]
    fn only_a_move_of_more_than_half_is_flagged() {
        let prices = [49, 50, 150, 151].into_iter().zip(1..);
        let changes = prices.map(|(price, day)| change(day, day, json!({ "price": price }))).collect();
        let run = drafted(changes, &february());
        let effect = work(&run).effect(&run.presses, false);
        assert_eq!(Vec::from_iter(effect.flags.iter().map(|flag| flag.date)), [day(1), day(4)]);
        assert!(effect.warnings[0].starts_with("2 nights are"), "{:?}", effect.warnings);
    }
}
