use std::sync::Arc;

use serde_json::{Value, json};

use super::{SiteRules, Write};
use crate::{
    browser::{Answer, Asked, Inspection, Request, Rules},
    domain::{Availability, Code, Edit, NightMap, PriceType, Reaction, Setting, samples},
    pages::Purpose,
    selectors::Pack,
};

const BLOCK: Setting = Setting::State(Availability::Blocked);

fn pack() -> Arc<Pack> {
    thread_local!(static PACK: Arc<Pack> = Arc::new(Pack::built_in()));
    PACK.with(Arc::clone)
}

fn nights(setting: Setting) -> (Edit, NightMap) {
    let standing = [samples::night("2030-01-31"), samples::night("2030-02-01")];
    let nights = crate::domain::Nights::new(standing[0].date, standing[1].date).unwrap();
    (Edit::new(standing[0].listing_id.clone(), nights, setting), Vec::from(standing).into())
}

fn price(amount: f64) -> Setting {
    Setting::Price(amount.try_into().unwrap())
}

fn reply() -> Write {
    Write::Reply("55".parse().unwrap(), "Hello\n\nthere".parse().unwrap())
}

fn save(edit: &Edit, set: Value) -> Value {
    let mut days =
        json!({ "dates": Vec::from_iter(edit.nights.dates()), "notes": null, "busySubtype": null });
    days.as_object_mut().unwrap().extend(set.as_object().unwrap().clone());
    json!({ "request": {
        "listingIds": [edit.listing_id], "dailyAttributesList": [days], "listingRules": {},
        "calendarFieldsForResponse": ["AVAILABILITY", "NOTES"], "isShadowWrite": false,
    } })
}

fn inspect(write: &Write, name: &str, variables: &Value) -> Inspection {
    write.inspector(pack())(name, Some(&json!({ "operationName": name, "variables": variables })))
}

/// `variables` pass under a new name, and are blocked with any one of `others` put in.
fn assert_only_passes(write: &Write, known: &str, variables: Value, others: &[(&str, Value)]) {
    assert_eq!(inspect(write, "StorePortfolioItems", &variables), Inspection::Completes);
    for (pointer, other) in others {
        let (mut changed, (parent, field)) = (variables.clone(), pointer.rsplit_once('/').unwrap());
        changed.pointer_mut(parent).unwrap()[field] = other.clone();
        assert!(matches!(inspect(write, known, &changed), Inspection::Differs(_)), "{pointer}: {other}");
        assert_ne!(inspect(write, "NewName", &changed), Inspection::Completes, "{pointer}: {other}");
    }
}

#[test]
fn a_send_passes_only_with_its_thread_and_its_one_text() {
    let message = json!({ "content": { "textContent": { "body": "Hello\n\nthere" } }, "uniqueIdentifier": "a-b",
        "loggingSource": { "sourceType": "", "sourceId": "" }, "parentMessageId": null });
    let variables = json!({ "messageThreadId": "TWVzc2FnZVRocmVhZDo1NQ==", "messages": [message],
        "actAs": "PARTICIPANT", "senderPlatform": "WEB", "businessJustification": { "feature": "USER_INBOX" } });
    let others = [
        ("/messageThreadId", json!("56")),
        ("/messages", json!([message, message])),
        ("/messages/0/content/textContent/body", json!("Hello\nthere")),
        ("/messages/0/content/mediaContent", json!({ "type": "IMAGE" })),
        ("/messages/0/parentMessageId", json!("9")),
        ("/sendAt", json!("2030-01-01T09:00:00Z")),
    ];
    assert_only_passes(&reply(), "CreateBulkMessagesMutation", variables.clone(), &others);
    for other_use in ["CreateInstantEventViaductMutation", "SaveDraftMutation", "DeclineInquiryMutation"] {
        assert_eq!(inspect(&reply(), other_use, &variables), Inspection::Unrelated, "{other_use}");
    }
    assert!(matches!(reply().inspector(pack())("CreateBulkMessagesMutation", None), Inspection::Differs(_)));
}

#[test]
fn a_block_passes_only_with_its_listing_its_nights_and_nothing_else() {
    let (edit, standing) = nights(BLOCK);
    let days = |field: &str| format!("/request/dailyAttributesList/0/{field}");
    let range = json!({ "startDate": edit.nights.first(), "endDate": edit.nights.last() });
    let others = [
        ("/request/listingIds".into(), json!([edit.listing_id, "8"])),
        (days("dates"), json!([edit.nights.first()])),
        (days("dates"), json!([edit.nights.first(), edit.nights.last(), "2031-02-02"])),
        (days("availableFlag"), json!("AVAILABLE")),
        (days("availableFlag"), json!("SOMETHING_NEW")),
        (days("customDailyPrice"), json!(100)),
        (days("smartPricingOverridden"), json!(true)),
        (days("notes"), json!("Painters")),
        (days("busySubtype"), json!("OUTSIDE_RESERVATION")),
        (days("ruleGroupId"), json!("4")),
        (days("allowCheckIn"), json!(false)),
        (
            "/request/listingRules".into(),
            json!({ "seasonalMinNights": [{ "minNights": 2, "dateRange": range }] }),
        ),
    ];
    assert_only_passes(
        &Write::Nights(edit.clone(), standing),
        "UpdateCalendarsForHost",
        save(&edit, json!({ "availableFlag": "BLOCK_CALENDAR_RULES", "busySubtype": "HOST_BUSY" })),
        &Vec::from_iter(others.iter().map(|(pointer, other)| (pointer.as_str(), other.clone()))),
    );
}

#[test]
fn a_price_passes_only_with_its_listing_its_nights_and_its_amount() {
    let (edit, standing) = nights(price(398.0));
    let ranges = json!([{ "startDate": edit.nights.first(), "endDate": edit.nights.last() }]);
    assert_only_passes(
        &Write::Nights(edit.clone(), standing),
        "EditPanelPricingSettingsMutation",
        json!({ "input": { "listingId": edit.listing_id, "selectedDateRanges": ranges, "nightlyPriceAmount": 398,
            "turnOnSmartPricing": false, "isCalendarV2": true } }),
        &[
            ("/input/listingId", json!("8")),
            ("/input/selectedDateRanges/0/endDate", json!("2031-02-02")),
            ("/input/selectedDateRanges/0/endDate", json!("2020-01-01")),
            ("/input/nightlyPriceAmount", json!(397)),
            ("/input/turnOnSmartPricing", json!(true)),
            ("/input/isAvailable", json!(false)),
            ("/input/currency", json!("JPY")),
        ],
    );
}

#[test]
fn a_form_may_repeat_only_what_is_known_to_stand() {
    let passes = |(edit, standing): (Edit, NightMap), set: Value| {
        inspect(&Write::Nights(edit.clone(), standing), "Save", &save(&edit, set)) == Inspection::Completes
    };
    let whole = json!({ "customDailyPrice": 398, "smartPricingOverridden": true, "availableFlag": "AVAILABLE", "notes": "" });
    assert!(passes(nights(price(398.0)), whole.clone()));
    assert!(!passes((nights(price(398.0)).0, NightMap::default()), whole.clone()));
    let (edit, mut standing) = nights(price(398.0));
    standing.get_mut(&edit.listing_id, edit.nights.last()).unwrap().note = Some("Painters".into());
    assert!(!passes((edit, standing), whole), "it would erase the note");

    let pinned = json!({ "availableFlag": "UNAVAILABLE_PERSISTENT", "customDailyPrice": 100 });
    let (edit, mut standing) = nights(BLOCK);
    assert!(!passes((edit.clone(), standing.clone()), pinned.clone()));
    for date in edit.nights.dates() {
        standing.get_mut(&edit.listing_id, date).unwrap().price_type = Some(PriceType::Custom);
    }
    assert!(passes((edit, standing), pinned));
}

#[test]
fn the_requests_of_one_save_name_each_listing_once() {
    let (mut edit, standing) = nights(BLOCK);
    edit.also = vec!["801".parse().unwrap(), "802".parse().unwrap()];
    let mut inspect = Write::Nights(edit.clone(), standing).inspector(pack());
    let mut part = |listings: Value| {
        let mut variables = save(&edit, json!({ "availableFlag": "UNAVAILABLE_PERSISTENT" }));
        variables["request"]["listingIds"] = listings;
        inspect("UpdateCalendarsForHost", Some(&json!({ "variables": variables })))
    };
    assert_eq!(part(json!([edit.listing_id, "801"])), Inspection::Part);
    assert!(matches!(part(json!(["801", "802"])), Inspection::Differs(_)));
    assert_eq!(part(json!(["802"])), Inspection::Completes);
}

#[test]
fn each_answer_gets_its_own_ending() {
    let react = |write: &Write, answers: &[(u16, &Value)]| {
        let answers = Vec::from_iter(
            answers.iter().map(|(status, body)| Answer::Received { status: *status, body: (*body).clone() }),
        );
        match write.reaction(&pack(), answers.iter().map(Some), true) {
            Reaction::Accepted { .. } => Ok("accepted"),
            Reaction::Refused(problem) => Err((problem.code, problem.detail)),
            _ => Ok("unknown"),
        }
    };
    let code = |answer: (u16, &Value)| react(&reply(), &[answer]).map_err(|(code, _)| code);
    let errors = json!({ "data": null, "errors": [{ "message": "No" }] });
    let item = |kind: &str| json!({ "data": { "new": { "messages": [{ "__typename": kind, "id": "7" }] } }, "errors": [{}] });
    let airlock = |name: &str| json!({ "client_error_info": { "airlock": { "action_name": name } } });
    assert_eq!(code((200, &errors)), Err(Code::Refused));
    assert_eq!(code((504, &errors)), Ok("unknown"));
    assert_eq!(code((200, &json!({ "data": {} }))), Ok("unknown"));
    assert_eq!(code((200, &item("Message"))), Ok("accepted"));
    assert_eq!(code((200, &item("MessageError"))), Err(Code::Refused));
    assert_eq!(code((420, &airlock("PHONE_MASKING_SOFT_BLOCK"))), Err(Code::Withheld));
    assert_eq!(code((420, &airlock("account_ownership"))), Err(Code::Challenged));

    let (edit, standing) = nights(BLOCK);
    let write = Write::Nights(edit, standing);
    let saved = json!({ "data": { "patek": { "saved": { "success": true } } } });
    let invalid = json!({ "data": { "saved": { "success": false, "validationErrorData": [{ "errorMessage": "Too high" }] } } });
    assert!(react(&write, &[(200, &invalid), (200, &invalid)]).unwrap_err().1.ends_with("Too high"));
    assert_eq!(react(&write, &[(200, &saved), (200, &invalid)]), Ok("unknown"));
    assert_eq!(react(&write, &[(200, &saved), (200, &saved)]), Ok("accepted"));
}

fn rules(purpose: Purpose) -> SiteRules {
    SiteRules::new(pack(), "airbnb.com".parse().unwrap(), purpose)
}

fn sort(rules: &SiteRules, request: &str, body: Value) -> Request {
    let (method, address) = request.split_once(' ').unwrap();
    let url = url::Url::parse("https://www.airbnb.com").unwrap().join(address).unwrap();
    rules.classify(&Asked { method, url: url.as_str(), referrer: "", is_document: false, body: Some(body) })
}

#[test]
fn only_what_is_known_to_read_leaves_without_a_permit() {
    let rules = rules(Purpose::Read);
    for (request, body, leaves) in [
        ("GET /api/v3/Anything/hash", json!({}), true),
        ("POST /api/v3/AnythingQuery/hash", json!({}), true),
        ("POST /api/v3/ViaductInboxData/hash", json!({ "operationName": "ViaductInboxData" }), true),
        ("POST /api/v2/client_configs", json!({}), true),
        ("POST /tracking/jitney/logging/messages", json!([]), true),
        ("POST https://analytics.example/collect", json!({}), true),
        ("POST /api/v3/AnythingQuery/hash", json!({ "operationName": "Cancel" }), false),
        ("POST /api/v3/AnythingQuery/hash", json!({ "query": "mutation { cancel }" }), false),
        ("POST /api/v3/Anything/hash", json!({}), false),
        ("GET /api/v3/CancelMutation/hash", json!({}), false),
        ("POST /api/v2/reservations", json!({}), false),
        ("PUT /calendar", json!({}), false),
        ("POST https://api.airbnb.com/v2/messages", json!({}), false),
        ("POST /api/v2/auth_flows", json!({}), false),
    ] {
        assert_eq!(!matches!(sort(&rules, request, body), Request::Write(_)), leaves, "{request}");
    }
    assert_eq!(sort(&self::rules(Purpose::SignIn), "POST /api/v2/auth_flows", json!({})), Request::Harmless);
}

#[test]
fn a_read_that_may_mark_read_marks_its_own_thread_and_does_nothing_else() {
    let rules = rules(Purpose::MarkRead);
    rules.note_page("/hosting/messages/55");
    for (name, request, leaves) in [
        ("CreateLastMessageReadViaductMutation", json!({ "threadId": "55" }), true),
        ("NewNameMutation", json!({ "threadId": "55", "lastReadMessageId": "9" }), true),
        ("CreateLastMessageReadViaductMutation", json!({ "threadId": "56" }), false),
        ("NewNameMutation", json!({ "threadId": "55", "userTag": { "tagName": "starred" } }), false),
        ("ArchiveThreadMutation", json!({ "threadId": "55" }), false),
    ] {
        let sorted = sort(
            &rules,
            &format!("POST /api/v3/{name}/hash"),
            json!({ "variables": { "request": request } }),
        );
        assert_eq!(matches!(sorted, Request::Watched(_)), leaves, "{name}");
    }
}

#[test]
fn an_answer_is_known_by_its_shape_and_inside_a_document() {
    let rules = rules(Purpose::Read);
    let days = json!({ "data": { "new": { "calendarGridViewSection": { "days": [] } } } });
    let ask = || {
        sort(
            &rules,
            "GET /api/v3/Days/hash?variables=%7B%22id%22%3A%22U3RheUxpc3Rpbmc6Nw%3D%3D%22%7D",
            json!({}),
        )
    };
    assert!(matches!(ask(), Request::Read(_)));
    assert_eq!(rules.recognise("Badge", &json!({ "data": { "inboxItems": { "count": 2 } } })), None);
    assert_eq!(rules.recognise("Days", &days).as_deref(), Some("operation.listing_calendar"));
    assert!(matches!(ask(), Request::Watched(topic) if topic.ids == ["7"]));

    let data = json!({ "root": [["client", [["First:{\"listingId\":1284467390215573841}", days], ["Menu:{}", { "data": {} }]]]] });
    let found = rules.embedded(&format!("<script type='application/json'>{data}</script>"));
    let [(topic, body)] = &found[..] else { panic!("{found:?}") };
    assert_eq!(
        (topic.name.as_str(), &topic.ids[0][..], body),
        ("operation.listing_calendar", "1284467390215573841", &days)
    );
}

#[test]
fn a_block_may_not_hand_a_hosts_price_back_and_a_request_on_no_night_is_no_save() {
    let (edit, mut standing) = nights(BLOCK);
    let body =
        save(&edit, json!({ "availableFlag": "UNAVAILABLE_PERSISTENT", "smartPricingOverridden": false }));
    let write = Write::Nights(edit.clone(), standing.clone());
    assert_eq!(inspect(&write, "Save", &body), Inspection::Completes);
    assert_eq!(inspect(&write, "CalendarTipSeenMutation", &json!({ "tip": "a" })), Inspection::Unrelated);
    price(300.0).apply(standing.get_mut(&edit.listing_id, edit.nights.last()).unwrap());
    assert!(matches!(inspect(&Write::Nights(edit, standing), "Save", &body), Inspection::Differs(_)));
}
