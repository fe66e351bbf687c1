use serde_json::json;

use super::*;

const LISTING: &str = "1234567890123456789";

fn edit(setting: Setting) -> Edit {
    let nights = Nights::new("2030-01-31".parse().unwrap(), "2030-02-01".parse().unwrap()).unwrap();
    Edit::new(LISTING.parse().unwrap(), nights, setting)
}

fn reply() -> Write {
    Write::Reply("55".parse().unwrap(), "Hello\n\nthere".parse().unwrap())
}

/// `variables` pass, and are blocked with any one of `others` put in.
fn assert_only_passes(write: &Write, variables: Value, others: &[(&str, Value)]) {
    assert_eq!(write.inspect(&json!({ "variables": variables })), Inspection::Matches);
    for (pointer, other) in others {
        let mut changed = variables.clone();
        *changed.pointer_mut(pointer).unwrap() = other.clone();
        assert!(
            matches!(write.inspect(&json!({ "variables": changed })), Inspection::Differs(_)),
            "{pointer}"
        );
    }
}

#[test]
fn a_send_passes_only_with_its_thread_and_its_one_text() {
    let message = json!({ "content": { "textContent": { "body": "Hello\n\nthere" } } });
    assert_only_passes(
        &reply(),
        json!({ "messageThreadId": "TWVzc2FnZVRocmVhZDo1NQ==", "messages": [message] }),
        &[
            ("/messageThreadId", json!("56")),
            ("/messages", json!([message, message])),
            ("/messages/0/content/textContent/body", json!("Hello\nthere")),
        ],
    );
}

#[test]
fn a_block_passes_only_with_its_listing_its_nights_and_no_price() {
    let days = json!({ "dates": ["2030-02-01", "2030-01-31"], "availableFlag": "UNAVAILABLE_PERSISTENT", "customDailyPrice": null });
    assert_only_passes(
        &Write::Grid(edit(Setting::State(Availability::Blocked))),
        json!({ "request": { "listingIds": [LISTING], "dailyAttributesList": [days] } }),
        &[
            ("/request/listingIds", json!([LISTING, "8"])),
            ("/request/listingIds/0", json!(1234567890123456800_u64)),
            ("/request/dailyAttributesList/0/dates", json!(["2030-01-31"])),
            ("/request/dailyAttributesList/0/dates", json!(["2030-01-31", "2030-02-01", "2030-02-02"])),
            ("/request/dailyAttributesList/0/availableFlag", json!("AVAILABLE")),
            ("/request/dailyAttributesList/0/customDailyPrice", json!(90)),
        ],
    );
}

#[test]
fn a_price_passes_only_with_its_listing_its_nights_and_its_amount() {
    let ranges = json!([{ "startDate": "2030-01-31", "endDate": "2030-02-01" }]);
    assert_only_passes(
        &Write::PriceForm(edit(Setting::Price(398.0.try_into().unwrap()))),
        json!({ "input": { "listingId": LISTING, "selectedDateRanges": ranges, "nightlyPriceAmount": 398 } }),
        &[
            ("/input/listingId", json!("8")),
            ("/input/selectedDateRanges/0/endDate", json!("2030-02-02")),
            ("/input/selectedDateRanges/0/endDate", json!("2030-01-01")),
            ("/input/nightlyPriceAmount", json!(397)),
        ],
    );
}

#[test]
fn an_unknown_body_is_unchecked_unless_a_readable_field_differs() {
    assert_eq!(reply().inspect(&json!({ "variables": { "messageThreadId": "55" } })), Inspection::Unreadable);
    assert!(matches!(
        reply().inspect(&json!({ "variables": { "messageThreadId": "5" } })),
        Inspection::Differs(_)
    ));
}

#[test]
fn an_error_with_status_200_is_a_refusal_and_a_gateway_timeout_is_not() {
    let errors = json!({ "data": null, "errors": [{ "message": "No" }] });
    assert!(matches!(reply().reaction(200, &errors), Reaction::Refused(_)));
    assert!(matches!(reply().reaction(504, &errors), Reaction::Unknown(_)));
    assert!(matches!(reply().reaction(200, &json!({ "data": {} })), Reaction::Unknown(_)));
}

#[test]
fn a_body_that_carries_another_change_is_blocked_but_not_one_with_idle_fields() {
    let days = json!({ "dates": ["2030-01-31", "2030-02-01"], "availableFlag": "AVAILABLE", "notes": null, "ruleSetName": null });
    assert_only_passes(
        &Write::Grid(edit(Setting::State(Availability::Open))),
        json!({ "request": { "listingIds": [LISTING], "dailyAttributesList": [days, days] } }),
        &[
            ("/request/dailyAttributesList/0/notes", json!("Painters")),
            ("/request/dailyAttributesList/0/notes", json!("")),
            ("/request/dailyAttributesList/0/ruleSetName", json!("Summer")),
            ("/request/dailyAttributesList/1", json!({ "dates": ["2030-01-31"], "notes": "Painters" })),
        ],
    );
    let ranges = json!([{ "startDate": "2030-01-31", "endDate": "2030-02-01" }]);
    assert_only_passes(
        &Write::PriceForm(edit(Setting::Price(398.0.try_into().unwrap()))),
        json!({ "input": { "listingId": LISTING, "selectedDateRanges": ranges, "nightlyPriceAmount": 398,
            "turnOnSmartPricing": false, "isCalendarV2": true } }),
        &[("/input/turnOnSmartPricing", json!(true))],
    );
}
