use super::{BlockReason::*, NightState::*, *};
use crate::domain::samples::{blocked, date, night};

const DAY: &str = "2030-02-01";

fn cell(state: NightState, reason: Option<BlockReason>, shown: Option<f64>) -> Cell {
    let shown = shown.map(|price| (price.try_into().unwrap(), None));
    Cell::new("7".parse().unwrap(), date(DAY), state, reason, shown)
}

fn read(night: Option<Night>, cell: Option<Cell>) -> Result<NightsReading, Unreadable> {
    let (mut seen, listing) = (Seen::default(), "7".parse::<ListingId>().unwrap());
    let promoted = vec![(listing.clone(), date(DAY), 80.0.try_into().unwrap())];
    seen.add_response(CalendarResponse { nights: Vec::from_iter(night), promoted, ..Default::default() });
    cell.into_iter().for_each(|cell| seen.add_cell(cell));
    seen.reading(&[listing], Nights::one(date(DAY)))
}

#[test]
fn another_state_or_price_disagrees_and_a_discount_rounding_or_a_hidden_price_does_not() {
    let cases = [
        (night(DAY), cell(Open, None, Some(100.0)), false),
        (night(DAY), cell(Open, None, Some(80.4)), false),
        (night(DAY), cell(Blocked, Some(Rule), None), false),
        (blocked(DAY, Rule), cell(Open, None, Some(100.0)), false),
        (night(DAY), cell(Open, None, Some(90.0)), true),
        (night(DAY), cell(Blocked, Some(Unknown), None), true),
        (night(DAY), cell(Booked, None, None), true),
        (blocked(DAY, Host), cell(Open, None, Some(100.0)), true),
    ];
    for (night, cell, disagrees) in cases {
        let reading = read(Some(night.clone()), Some(cell.clone())).unwrap();
        assert_eq!((reading.nights, reading.source), (vec![night], Source::Both));
        assert_eq!(reading.disagreeing, Vec::from_iter(disagrees.then_some(cell)));
    }
}

#[test]
fn cells_alone_give_no_price_and_where_prices_are_hidden_no_guess() {
    let alone = read(None, Some(cell(Open, None, Some(80.0)))).unwrap();
    assert_eq!((alone.nights[0].state, alone.nights[0].price, alone.source), (Open, None, Source::Dom));
    assert!(read(None, Some(cell(Blocked, Some(Rule), None))).is_err());
    assert!(read(None, None).is_err());
}
