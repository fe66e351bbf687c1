//! Sample listings, their nights and their stays.

use std::collections::BTreeMap;
use std::ops::Range;

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};

use super::{day, guest, person};
use crate::practice::model::StayStatus::{Accepted, Canceled, Requested};
use crate::practice::model::{Listing, Night, RULE_SETS, Stay, StayStatus, nights_from, today};

/// Each listing's stays, as days from today to check-in and to checkout.
const STAYS: [(Range<i64>, StayStatus); 15] = [
    (6..9, Accepted),
    (-2..2, Accepted),
    (17..22, Accepted),
    (44..47, Requested),
    (33..35, Accepted),
    (26..29, Canceled),
    (52..59, Accepted),
    (74..78, Accepted),
    (-14..-11, Accepted),
    (-25..-21, Accepted),
    (-38..-33, Accepted),
    (-50..-48, Accepted),
    (-66..-59, Accepted),
    (-80..-77, Accepted),
    (-95..-91, Accepted),
];

/// Staggers neighbouring listings, so that a change on the wrong row shows.
fn shift(listing_index: usize) -> i64 {
    (listing_index % 3) as i64
}

pub fn listing(index: usize) -> Listing {
    let (name, nickname, town, currency, base_price) = match index {
        0 => ("Juniper Cottage by the Lake".into(), None, "Mockford", "USD", 180),
        // Titles are not unique.
        1 => ("Sunny Harbour Studio".into(), Some("Upstairs"), "Demo Bay", "EUR", 95),
        2 => ("Sunny Harbour Studio".into(), Some("Downstairs"), "Demo Bay", "EUR", 110),
        // A title can imitate the rest of a cell's label.
        3 => ("Unavailable Views, June 16, 2027".into(), None, "Mockford", "USD", 1450),
        _ => (format!("Practice Cabin {}", index + 1), None, "Mockford", "USD", 100 + index as u32 % 20 * 5),
    };
    let mut listing = Listing {
        // Nineteen digits: more than a JavaScript number holds.
        id: if index == 0 { "1284467390215573841".into() } else { (41_730_000 + index * 211).to_string() },
        name,
        nickname: nickname.map(str::to_owned),
        town,
        currency,
        base_price,
        nights: BTreeMap::new(),
    };
    mark_nights(&mut listing, shift(index));
    listing
}

fn mark_nights(listing: &mut Listing, shift: i64) {
    let base = listing.base_price;
    for date in (0..90).map(day).filter(|date| matches!(date.weekday(), Weekday::Fri | Weekday::Sat)) {
        listing.night_mut(date).weekend_price = Some(base + 30);
    }
    let mut mark = |days: Range<i64>, change: &dyn Fn(&mut Night)| {
        days.for_each(|offset| change(listing.night_mut(day(offset + shift))));
    };
    mark(9..11, &|night| night.custom_price = Some(base + 45));
    mark(12..15, &|night| night.host_blocked = true);
    mark(12..13, &|night| night.note = Some("Painting the porch".into()));
    mark(22..23, &|night| night.rule = Some("turnover_days"));
    mark(24..25, &|night| night.note = Some("Cleaner: Unavailable, ask Jordan".into()));
    mark(27..33, &|night| night.percent_off = 20);
    mark(36..39, &|night| night.rule_set = Some(&RULE_SETS[0]));
    mark(40..43, &|night| night.rule = Some("default_busy"));
    mark(42..43, &|night| night.host_blocked = true);
    mark(60..62, &|night| night.host_blocked = true);
    // Too short for their minimum stay, between the closed nights on either side: two gaps.
    mark(62..64, &|night| night.seasonal_min_nights = Some(3));
    mark(70..71, &|night| night.seasonal_min_nights = Some(2));
    mark(63..64, &|night| night.note = Some("Offer to the guest before".into()));
    mark(64..67, &|night| night.imported_from = Some("Other booking site"));
    mark(69..70, &|night| night.unexplained = true);
    mark(71..72, &|night| night.expired_request = true);
    mark(80..84, &|night| night.smart_price = Some(base - 12));
    mark(84..88, &|night| night.smart_price = Some(base + 17));
}

pub fn stays(listings: &[Listing]) -> Vec<Stay> {
    let mut stays = Vec::new();
    for (days, status) in STAYS {
        for (index, listing) in listings.iter().enumerate() {
            let dates = day(days.start + shift(index))..day(days.end + shift(index));
            let mut stay = stay(stays.len(), listing, dates);
            stay.status = status;
            stay.booked_on = day(days.start.min(0) - 20);
            // One name with seven reservations: a name is not a key.
            if index == 0 && days.end < 0 {
                stay.guest = person(609_555_001, "Noel");
            }
            stays.push(stay);
        }
    }
    stays
}

/// The site's `number`th stay, accepted today.
pub fn stay(number: usize, listing: &Listing, dates: Range<NaiveDate>) -> Stay {
    const LETTERS: &[u8] = b"ABCDEFHJKMNPQRSTWXYZ23456789";
    let mut random = fastrand::Rng::with_seed(number as u64);
    let code: String = (0..8).map(|_| char::from(LETTERS[random.usize(..LETTERS.len())])).collect();
    let nights = nights_from(dates.start, dates.end - TimeDelta::days(1));
    let total: u64 = nights.map(|date| u64::from(listing.price(&listing.night(date)).shown)).sum();
    Stay {
        code: format!("HM{code}"),
        listing_id: listing.id.clone(),
        thread_id: None,
        guest: guest(number),
        adults: random.u32(1..5),
        booked_on: today(),
        check_in: dates.start,
        check_out: dates.end,
        status: Accepted,
        // In cents, less a 3% fee.
        payout_cents: total * 97,
        currency: listing.currency,
    }
}
