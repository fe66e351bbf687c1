//! A calendar as a sheet of changes that changes nothing until it is edited.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::{COLUMNS, INFO};
use crate::domain::{BlockReason, ListingId, Night, NightState, PriceBounds, Setting, harmless};

/// A row for each stretch of like nights, given by listing and then by date. A cell is filled only if applying it
/// is allowed and needs no press. Notes and reservations' codes stay out, since a sheet is passed around.
pub fn write(
    nights: &[Night],
    names: &BTreeMap<ListingId, String>,
    today: NaiveDate,
    bounds: &BTreeMap<ListingId, PriceBounds>,
) -> String {
    let bounds = |night: &Night| bounds.get(&night.listing_id).copied().unwrap_or_default();
    let nights = Vec::from_iter(nights.iter().map(|night| (night, cells(night, today, bounds(night)))));
    let stretches = nights.chunk_by(|(a, these), (b, those)| {
        (&a.listing_id, a.date.succ_opt(), these) == (&b.listing_id, Some(b.date), those)
    });
    let mut sheet = format!("{},{INFO}\r\n", COLUMNS.join(","));
    for stretch in stretches {
        let ((first, cells), (last, _)) = (&stretch[0], &stretch[stretch.len() - 1]);
        sheet += &format!(
            "{},{},{},{}\r\n",
            listing(&first.listing_id, names),
            first.date,
            last.date,
            cells.join(",")
        );
    }
    sheet
}

/// Text that a spreadsheet neither rounds as a number nor runs as a formula, whichever delimiter it expects.
fn listing(id: &ListingId, names: &BTreeMap<ListingId, String>) -> String {
    let name = harmless(names.get(id).map_or("", String::as_str)).replace([',', ';', '"', '\t'], " ");
    let name = name.trim_start_matches(|c: char| !c.is_alphanumeric());
    Vec::from_iter(name.split_whitespace().chain([&*format!("#{id}")])).join(" ")
}

/// The state, the price, the currency, and why one of them is empty.
fn cells(night: &Night, today: NaiveDate, bounds: PriceBounds) -> [String; 4] {
    let only_told = |info: &str| [String::new(), String::new(), String::new(), info.to_owned()];
    let (state, closed) = match (night.state, night.reason) {
        _ if night.date < today => return only_told("past"),
        (NightState::Booked, _) => return only_told("booked"),
        (NightState::Open, _) => ("open", night.is_in_a_gap().then_some("too short to book")),
        (_, Some(BlockReason::Host)) if !night.coarse => ("blocked", None),
        (_, Some(BlockReason::Rule)) => ("", Some("closed by a rule")),
        (_, Some(BlockReason::Imported)) => ("", Some("closed by an imported calendar")),
        _ => ("", Some("closed")),
    };
    let (price, priced) = match night.price {
        Some(price)
            if price.is_whole()
                && price.as_f64() >= 1.0
                && bounds.allow(price)
                && Setting::Price(price).needs_no_press(night) =>
        {
            (price.to_string(), None)
        }
        Some(price) if night.smart_priced() => (String::new(), Some(format!("Smart Pricing at {price}"))),
        Some(price) => (String::new(), Some(format!("now at {price}"))),
        None => (String::new(), None),
    };
    let info = Vec::from_iter(closed.into_iter().chain(priced.as_deref())).join(" / ");
    [state.into(), price, night.currency.as_ref().map(ToString::to_string).unwrap_or_default(), info]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        domain::{Listing, NightMap, PriceType, check_changes, plan, run_samples::day, samples},
        operations::import::change_sheet::ChangeSheet,
        selectors::Pack,
    };

    const ID: &str = "1195420000000000123";

    #[test]
    fn a_calendar_of_every_kind_of_night_reads_back_as_no_press_until_a_cell_is_edited() {
        let reasons = [BlockReason::Host, BlockReason::Rule, BlockReason::Imported, BlockReason::Unknown];
        let open = || samples::night("2030-01-01");
        let kinds = [
            open(),
            open(),
            Night { note: Some("door code 4711".into()), ..open() },
            Night { price_type: Some(PriceType::DemandBasedPricing), ..open() },
            Night { price_type: Some(PriceType::Unknown), coarse: true, ..open() },
            Night { price: 99.5.try_into().ok(), ..open() },
            Night { price: 401.0.try_into().ok(), ..open() },
            Night { price: None, currency: None, ..open() },
            Night { bookable: Some(false), ..open() },
            Night { state: NightState::Booked, reservation_id: Some("HMSAMPLE".into()), ..open() },
            Night { coarse: true, price: None, ..samples::blocked("2030-01-01", BlockReason::Unknown) },
        ];
        let kinds = kinds.into_iter().chain(reasons.map(|reason| samples::blocked("2030-01-01", reason)));
        let nights = Vec::from_iter(kinds.zip(1..).map(|(night, n)| Night {
            listing_id: ID.parse().unwrap(),
            date: day(n),
            ..night
        }));
        let title = "=HYPERLINK(\"x\");=1+1,\n@Café";
        let bounds = PriceBounds { floor: None, ceiling: 400.0.try_into().ok() };
        let text = write(
            &nights,
            &[(ID.parse().unwrap(), title.into())].into(),
            day(2),
            &[(ID.parse().unwrap(), bounds)].into(),
        );
        assert!(!text.contains("4711") && !text.contains("HMSAMPLE"), "{text}");
        assert!(
            text.split([',', ';', '\n']).all(|cell| !cell.starts_with(['=', '@', '+', '-', '"'])),
            "{text}"
        );

        // The listing has been renamed since.
        let listings =
            [Listing { listing_id: ID.parse().unwrap(), name: "New".into(), nickname: None, currency: None }];
        let (pack, live) = (Pack::built_in(), NightMap::from(nights));
        let presses = |text: &str| {
            let found = ChangeSheet::read(&pack, text, None).unwrap().changes(&listings);
            assert_eq!((&found.bad[..], &found.ignored[..]), (&[][..], &[][..]));
            let changes = Vec::from_iter(found.rows.into_iter().map(|(_, change)| change));
            check_changes(&changes, day(2)).unwrap();
            changes.iter().try_for_each(|change| bounds.check(change)).unwrap();
            Vec::from_iter(plan(&changes, &live).unwrap().iter().map(ToString::to_string))
        };
        assert_eq!(presses(&text), [""; 0]);
        let edited = text.replace("2030-02-03,open,100", "2030-02-03,open,120");
        assert_eq!(presses(&edited), [format!("price 2030-02-02 to 2030-02-03 at 120 on listing {ID}")]);
    }
}
