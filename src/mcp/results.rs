//! What the tools answer: the parts of the API's results that an agent acts on.

use serde_json::{Map, Value, json};

use super::schema::{count, list, object, switch, text, typed, untrusted};
use crate::{
    domain::{Code, State},
    wire::Report,
};

/// Of each part of a write's answer that grows with the write. `report_status` has them whole.
const LONGEST_PART: usize = 260;

fn answer<'a>(texts: &'a str, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    object(
        texts,
        fields.into_iter().chain([("human_action_needed!", switch("")), ("warnings", list(text("")))]),
    )
}

fn read<'a>(texts: &'a str, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let partial = list(text("What this reading lacks. `warnings` says why; tell the owner"));
    let blocked = list(text("A request of the page that was stopped. That is usual"));
    answer(texts, fields.into_iter().chain([("partial", partial), ("blocked_requests", blocked)]))
}

fn row() -> Value {
    let request = ("request", switch("A request that only the owner can answer, on Airbnb"));
    object(
        "thread_id! last at waiting_since reservation_id listing_id",
        [
            ("unread", switch("")),
            request,
            ("no_reply_needed", switch("")),
            ("guest", untrusted()),
            ("snippet", untrusted()),
        ],
    )
}

pub fn search() -> Value {
    let found = object(
        "thread_id!",
        [("guest", untrusted()), ("matches", list(object("at direction", [("text", untrusted())])))],
    );
    let searched = object("", [("threads", count("")), ("of", count(""))]);
    answer("", [("threads!", list(found)), ("searched!", searched), ("has_more", switch(""))])
}

pub fn settled() -> Value {
    object("", [("thread!", object("thread_id! waiting_since", [("no_reply_needed", switch(""))]))])
}

fn party() -> [(&'static str, Value); 3] {
    ["adults", "children", "infants"].map(|name| (name, count("")))
}

pub fn today() -> Value {
    let stay = object(
        "reservation_id! check_in check_out listing_name listing_nickname thread_id",
        [("guest", untrusted())].into_iter().chain(party()),
    );
    let brief = || list(object("reservation_id! listing_name listing_nickname", [("guest", untrusted())]));
    let waiting =
        list(object("thread_id! waiting_since", [("guest", untrusted()), ("snippet", untrusted())]));
    read(
        "date! read_at",
        [
            ("arrivals!", list(stay)),
            ("departures!", brief()),
            ("turnovers!", brief()),
            ("requests", brief()),
            ("waiting!", waiting),
        ],
    )
}

pub fn history() -> Value {
    let value = || json!({ "type": ["string", "number"] });
    let change = object("listing_id date field seen_at by", [("before", value()), ("after", value())]);
    object("", [("changes!", list(change)), ("has_more", switch("")), ("listing_names", typed("object", ""))])
}

pub fn inbox() -> Value {
    read(
        "read_at",
        [
            ("threads!", list(row())),
            ("needs_attention!", list(text("A thread's id"))),
            ("has_more", switch("")),
            ("next_offset", count("")),
        ],
    )
}

pub fn thread() -> Value {
    let message = object(
        "id kind direction at",
        [("sender", untrusted()), ("text", untrusted()), ("translated_text", untrusted())],
    );
    let stay = object("status check_in check_out", []);
    read(
        "thread_id! listing_id reservation_id intent",
        [
            ("guest", untrusted()),
            ("reservation", stay),
            ("messages!", list(message)),
            ("has_older", switch("")),
        ],
    )
}

pub fn bookings() -> Value {
    let texts = "reservation_id! status check_in check_out listing_id listing_name listing_nickname thread_id currency";
    let booking =
        object(texts, [("guest", untrusted()), ("payout", typed("number", ""))].into_iter().chain(party()));
    read(
        "",
        [
            ("bookings!", list(booking)),
            ("total", count("")),
            ("next_offset", count("")),
            ("notes", list(text(""))),
        ],
    )
}

fn night() -> Value {
    let min_nights = count("The shortest stay that may start on it");
    object(
        "listing_id date state reason price_type currency note",
        [("price", typed("number", "")), bookable(), ("min_nights", min_nights)],
    )
}

fn bookable() -> (&'static str, Value) {
    ("bookable", switch("False though open: in a gap shorter than the minimum stay"))
}

fn names() -> Value {
    typed(
        "object",
        "The listings' titles by their ids, with any nickname in brackets, which is not for guests",
    )
}

fn flags() -> Value {
    list(object("type listing_id date detail", []))
}

pub fn calendar() -> Value {
    let spans = list(object(
        "listing_id from to state reason reservation_id currency",
        [
            bookable(),
            ("price", typed("number", "A night")),
            ("price_type", text("demand_based_pricing is Smart Pricing")),
        ],
    ));
    let feed =
        object("listing_id state detail", [("differences", list(object("from to calendar feed", [])))]);
    read(
        "",
        [
            ("range", object("from to", [])),
            ("listing_names", names()),
            ("price_bounds", typed("object", "")),
            ("spans!", spans),
            ("flags", flags()),
            ("nights", list(night())),
            ("feeds", list(feed)),
        ],
    )
}

pub fn sighting() -> Value {
    read("visible_at", [("present!", switch("")), ("copies!", count("")), ("has_older", switch(""))])
}

pub fn templates() -> Value {
    object("", [("templates!", list(object("name text account", [])))])
}

pub fn facts() -> Value {
    answer("listing_id! listing_name", [])
}

pub fn schedule() -> Value {
    answer("name! timing text", [])
}

pub fn upcoming() -> Value {
    let message = object(
        "schedule reservation_id thread_id send_at state operation_id",
        [("guest", untrusted()), ("text", untrusted()), ("problem", object("detail", []))],
    );
    answer("", [("messages!", list(message))])
}

/// A send answers with its operation, and the others with the message.
pub fn changed_upcoming() -> Value {
    let message = ("message", object("state send_at operation_id", []));
    answer("state! id next approval_url", [message, ("error", object("detail", []))])
}

fn changes() -> Value {
    list(object("listing_id first_night last_night state", [("price", typed("number", ""))]))
}

fn operation_with(more: Vec<(&'static str, Value)>) -> Value {
    let fields = [
        ("next", text("What to do now")),
        ("summary", text("Tell the owner this")),
        ("skipped", list(object("listing_id date why", []))),
        ("duplicate", switch("This is an earlier request's operation")),
        ("approval_url", text("Where the owner approves it")),
        ("console_url", text("Its evidence")),
        ("awaiting_press", count("Of a manual operation")),
        ("enqueued", switch("The approval is stored")),
        ("progress", object("", [("nights", count("")), ("nights_done", count(""))])),
        ("inverse", object("", [("changes", changes())])),
        ("flags", flags()),
        ("error", object("code detail", [])),
        ("escalation", object("do_not human_action", [])),
        ("follow_ups", list(object("kind operation_id outcome", []))),
    ];
    answer("id state! thread_id send_at", fields.into_iter().chain(more))
}

pub fn operation() -> Value {
    let left_out = list(text("A field that was too long for this answer; report_status has it"));
    operation_with(vec![
        ("left_out", left_out),
        ("dry_run", switch("")),
        ("before", list(night())),
        ("after", list(night())),
    ])
}

/// With all that it would write.
fn described() -> Vec<(&'static str, Value)> {
    let texts =
        ["account", "kind", "created_at", "expires_at", "content_sha256"].map(|name| (name, text("")));
    let context = ("context", list(object("direction", [("text", untrusted())])));
    let answered =
        ("answered_since", list(text("An operation that has answered the thread since this draft")));
    [
        ("guest", untrusted()),
        context,
        answered,
        ("text", untrusted()),
        ("reason", untrusted()),
        ("changes", changes()),
        ("listing_names", names()),
    ]
    .into_iter()
    .chain(texts)
    .collect()
}

pub fn status() -> Value {
    let brief = object(
        "id! account kind state! thread_id created_at",
        [("guest", untrusted()), ("human_action_needed", switch(""))],
    );
    operation_with([described(), vec![("operations", list(brief)), ("has_more", switch(""))]].concat())
}

pub fn approvals() -> Value {
    let approval = object(
        "slug!",
        [
            ("display_name", untrusted()),
            (
                "operation",
                object(
                    "approval_url",
                    [described(), vec![("warnings", list(text(""))), ("flags", flags())]].concat(),
                ),
            ),
        ],
    );
    let unsettled = object("id!", [("display_name", untrusted())]);
    object("", [("approvals!", list(approval)), ("needs_a_person", list(unsettled))])
}

fn next(operation: &Report) -> &'static str {
    use State::*;
    let needs_a_person = operation.human_action_needed;
    match operation.state {
        _ if operation.awaiting_press.is_some() => "It waits for clicks with the fallback tools.",
        Drafted => "Nothing is written yet. Give the owner approval_url.",
        Approved | Attempted if needs_a_person => {
            "It waits for its account, and then goes on by itself. Tell the owner; do not ask again."
        }
        Approved if operation.waits_for_its_time => "Approved. It goes at send_at; do not ask again.",
        Approved | Attempted => "Under way. Call report_status with this id; do not ask again.",
        _ if !operation.follow_ups.is_empty() && !needs_a_person => {
            "A later operation has followed it up. Go by follow_ups; do not ask again."
        }
        Confirmed if !needs_a_person && operation.duplicate => {
            "This is an earlier request's result. Nothing was written a second time; do not report it as new."
        }
        Confirmed if operation.changes.as_ref().is_some_and(Vec::is_empty) => "No night was left to change.",
        Confirmed if !needs_a_person => "Done, and seen on a fresh load.",
        Expired if operation.error.as_ref().is_some_and(|error| error.code == Code::Restored) => {
            "It may have been written after a backup. Tell the owner, and do not try again."
        }
        Declined | Expired | Aborted if !needs_a_person => "Nothing was written.",
        Aborted => "It was approved, but nothing was written. Tell the owner, who can retry or dismiss it.",
        _ => "Stop and tell the owner. Do not try again, in any words.",
    }
}

/// Adds to an operation's `fields` what to do about it, and keeps the answer to a write short.
pub fn finish(fields: &mut Map<String, Value>, operation: &Report, is_a_write: bool) {
    fields.insert("next".into(), next(operation).into());
    if operation.approval_url.is_some() {
        fields.shift_remove("console_url");
    }
    if is_a_write {
        fields.retain(|name, _| !["before", "after"].contains(&name.as_str()));
        let mut left_out = Vec::new();
        let mut room = LONGEST_PART;
        for name in ["warnings", "skipped", "flags", "inverse"] {
            match fields.get(name).map(|part| part.to_string().len()) {
                Some(size) if size <= room => room -= size,
                Some(_) => left_out.extend(fields.shift_remove(name).map(|_| name)),
                None => {}
            }
        }
        fields.extend((!left_out.is_empty()).then(|| ("left_out".into(), json!(left_out))));
    }
}
