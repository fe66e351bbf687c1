//! Seeded properties of amounts, days and spans.

use chrono::{Datelike, Days};
use fastrand::Rng;
use serde_json::json;

use super::{samples::*, *};

#[test]
fn any_amount_is_exact_to_the_hundredth_in_json_and_in_print() {
    let mut random = Rng::with_seed(21);
    for _ in 0..3000 {
        let size = random.u32(1..=12);
        let (whole, cents) = (random.u64(1..10u64.pow(size)), random.u64(..100) * random.u64(..2));
        let sign = random.choice(["", "-"]).unwrap();
        let text = if cents == 0 { format!("{sign}{whole}") } else { format!("{sign}{whole}.{cents:02}") };

        let amount: Amount = serde_json::from_str(&text).unwrap();
        assert_eq!((amount.to_string(), amount.is_whole()), (text, cents == 0));
        assert_eq!(serde_json::from_str::<Amount>(&json!(amount).to_string()).unwrap(), amount);
    }
}

#[test]
fn any_day_in_any_spelling_is_that_day_or_is_refused_as_ambiguous() {
    let mut random = Rng::with_seed(22);
    for _ in 0..1000 {
        let day = date("2000-01-01") + Days::new(random.u64(..70_000));
        let read =
            |form| day.format(form).to_string().parse::<Day>().map_err(|why| why.0.contains("ambiguous"));
        for form in ["%F", "%Y/%-m/%-d", "%-d %B %Y", "%b %-d, %Y", "%d-%b-%Y"] {
            assert_eq!(read(form), Ok(Day(day)), "{day} as {form}");
        }
        let is_clear = day.day() > 12 || day.day() == day.month();
        for form in ["%d.%m.%Y", "%-m/%-d/%Y"] {
            assert_eq!(read(form), if is_clear { Ok(Day(day)) } else { Err(true) }, "{day} as {form}");
        }
    }
}

/// Some listings' nights, with gaps. A listing can start on the day after the last one's end.
fn any_nights(random: &mut Rng) -> Vec<Night> {
    let (mut nights, mut day) = (Vec::new(), date("2027-12-01") + Days::new(random.u64(..120)));
    for listing in 1..=random.u8(1..4) {
        for _ in 0..random.u8(..30) {
            day = day + Days::new(if random.u8(..10) == 0 { 2 } else { 1 });
            let night = match (random.u8(..6), day.to_string()) {
                (0, day) => blocked(&day, BlockReason::Host),
                (1, day) => blocked(&day, BlockReason::Rule),
                (stay @ (2 | 3), day) => Night {
                    state: NightState::Booked,
                    reservation_id: Some(format!("HM{stay}")),
                    ..night(&day)
                },
                (_, day) => night(&day),
            };
            nights.push(Night { listing_id: listing.to_string().parse().unwrap(), ..night });
        }
    }
    nights
}

#[test]
fn spans_hold_exactly_their_nights_and_no_two_could_be_one() {
    let mut random = Rng::with_seed(23);
    let kind = |span: &Span| (span.listing_id.clone(), span.state, span.reason, span.reservation_id.clone());
    for _ in 0..500 {
        let nights = any_nights(&mut random);
        let spans = spans(&nights);
        let unrolled = spans.iter().flat_map(|span| {
            span.from.iter_days().take_while(|day| *day < span.to).map(move |day| (day, kind(span)))
        });
        let given = nights.into_iter().map(|n| (n.date, (n.listing_id, n.state, n.reason, n.reservation_id)));
        assert_eq!(Vec::from_iter(unrolled), Vec::from_iter(given));
        assert!(spans.iter().all(|span| span.from < span.to));
        assert!(spans.windows(2).all(|two| two[0].to != two[1].from || kind(&two[0]) != kind(&two[1])));
    }
}
