use serde_json::json;

use super::{BlockReason::*, NightState::*, *};

fn one_night(mut day: Value) -> Result<Night, Unreadable> {
    day["day"] = "2030-02-01".into();
    let calendars = json!({ "calendars": [{ "listingId": 1234567890123456789_u64, "days": [day] }] });
    let body = json!({ "data": { "patek": { "getMultiCalendarListingsAndCalendars": { "hostCalendarsResponse": calendars } } } });
    grid_response(&body).map(|mut response| response.nights.remove(0))
}

#[test]
fn each_reason_gives_its_state() {
    let stay = |status| json!({ "confirmationCode": "HMSAMPLE01", "startDate": "2030-01-31", "endDate": "2030-02-02", "status": status });
    let cases = [
        (true, json!(null), (Open, None, None)),
        (false, json!(null), (Blocked, Some(Unknown), Some(Unknown))),
        (false, json!({ "hostBusy": true }), (Blocked, Some(Host), None)),
        (false, json!({ "hostBusy": true, "rule": "default_busy" }), (Blocked, Some(Host), Some(Rule))),
        (
            false,
            json!({ "hostBusy": null, "importedEvent": { "name": "Sample" } }),
            (Blocked, Some(Imported), Some(Imported)),
        ),
        (false, json!({ "hostBusy": false, "reservation": stay(3) }), (Booked, None, None)),
        (true, json!({ "hostBusy": false, "reservation": stay(9) }), (Open, None, None)),
    ];
    for (available, reasons, expected) in cases {
        let night = one_night(json!({ "available": available, "unavailabilityReasons": reasons })).unwrap();
        assert_eq!((night.state, night.reason, night.still_closed_by), expected, "{reasons}");
        assert_eq!(night.listing_id.as_str(), "1234567890123456789");
    }
}

#[test]
fn the_price_is_the_hosts_own_not_the_promoted_one() {
    let price =
        json!({ "nativePrice": 398, "nativeAdjustedPrice": 318, "nativeCurrency": "EUR", "type": "custom" });
    let night =
        one_night(json!({ "available": true, "unavailabilityReasons": null, "price": price })).unwrap();
    assert_eq!(night.custom_price(), 398.0.try_into().ok());
}

#[test]
fn a_renamed_block_field_is_an_error_not_an_open_night() {
    let renamed =
        one_night(json!({ "available": false, "unavailabilityReasons": { "blockedByHost": true } }));
    assert!(renamed.unwrap_err().to_string().contains("hostBusy"));
    assert!(
        one_night(json!({ "available": false })).unwrap_err().to_string().contains("unavailabilityReasons")
    );
}

#[test]
fn a_night_in_a_gap_is_open_with_its_minimum_and_note_but_cannot_be_booked() {
    let day = |minimum: Value, notes: Value| {
        let night = one_night(json!({
            "available": true, "bookable": false, "unavailabilityReasons": null, "notes": notes,
            "availabilityConstraints": { "minNightsRule": { "numNights": minimum } },
        }))
        .unwrap();
        assert_eq!((night.state, night.reason, night.bookable), (Open, None, Some(false)));
        (night.min_nights, night.note)
    };
    assert_eq!(day(json!(3), json!("Sample note")), (Some(3), Some("Sample note".into())));
    assert_eq!(day(json!("3"), json!("")), (Some(3), None));
    assert_eq!(day(json!({}), json!([])), (None, None));
}

#[test]
fn the_first_data_in_the_html_reads_like_a_response() {
    let listing =
        json!({ "listingId": "7", "listingNameOrPlaceholderName": "Sample Loft", "nickname": "Top floor" });
    let day = json!({ "day": "2030-02-01", "available": true, "unavailabilityReasons": null });
    let root = json!({
        "multiCalendarListingsAttributes": { "multiCalendarListings": [listing] },
        "hostCalendarsResponse": { "calendars": [{ "listingId": "7", "days": [day] }] },
        "metadata": { "allListingIds": ["7", "8"] },
    });
    let bootstrap =
        json!({ "getMultiCalendarBootstrap": { "multiCalendarListingsAndCalendarsResponse": root } });
    let read = grid_response(&json!({ "data": { "patek": bootstrap } })).unwrap();
    assert_eq!((read.nights.len(), read.listing_count), (1, Some(2)));
    assert_eq!(Vec::from_iter(read.announced.iter().map(ListingId::as_str)), ["7", "8"]);
    assert_eq!(read.listings[0].nickname.as_deref(), Some("Top floor"));
}
