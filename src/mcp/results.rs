//! What the tools answer: the parts of the API's results that an agent acts on. These shapes are not listed as
//! output schemas, which would more than double what every conversation pays for `tools/list`.

use serde_json::{Map, Value, json};

use super::{
    deadline::Stored,
    schema::{list, object, untrusted},
};
use crate::{
    domain::{Code, State},
    wire::Report,
};

/// Of each part of a write's answer that grows with the write. `report_status` has them whole.
const LONGEST_PART: usize = 260;

fn answer<'a>(plain: &str, nested: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    object(&format!("{plain} human_action_needed warnings"), nested)
}

fn read<'a>(plain: &str, nested: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    answer(&format!("{plain} read_at partial blocked_requests"), nested)
}

/// A list of objects, in which the fields named in `others_words` are marked as untrusted.
fn rows(plain: &str, others_words: &str) -> Value {
    list(object(plain, others_words.split_whitespace().map(|name| (name, untrusted()))))
}

pub fn problem() -> Value {
    object("code detail retry_safe human_action_needed", [])
}

pub fn search() -> Value {
    let found = object("thread_id", [("guest", untrusted()), ("matches", rows("at direction", "text"))]);
    answer("has_more", [("threads!", list(found)), ("searched", object("threads of", []))])
}

pub fn settled() -> Value {
    object("", [("thread", object("thread_id waiting_since no_reply_needed", []))])
}

pub fn today() -> Value {
    let stay =
        "reservation_id check_in check_out listing_name listing_nickname thread_id adults children infants";
    let brief = || rows("reservation_id listing_name listing_nickname", "guest");
    read(
        "date",
        [
            ("arrivals!", rows(stay, "guest")),
            ("departures!", brief()),
            ("turnovers!", brief()),
            ("requests", brief()),
            ("waiting!", rows("thread_id waiting_since", "guest snippet")),
        ],
    )
}

pub fn history() -> Value {
    object(
        "has_more listing_names",
        [("changes!", rows("listing_id date field seen_at by before after", ""))],
    )
}

pub fn inbox() -> Value {
    let row = "thread_id last at waiting_since reservation_id listing_id unread request no_reply_needed";
    read("needs_attention! has_more next_offset", [("threads!", rows(row, "guest snippet"))])
}

pub fn thread() -> Value {
    read(
        "thread_id listing_id reservation_id intent has_older",
        [
            ("guest", untrusted()),
            ("reservation", object("status check_in check_out", [])),
            ("messages!", rows("id kind direction at", "sender text translated_text")),
        ],
    )
}

pub fn bookings() -> Value {
    let booking = "reservation_id status check_in check_out listing_id listing_name listing_nickname thread_id \
        currency payout adults children infants";
    read("total next_offset notes", [("bookings!", rows(booking, "guest"))])
}

fn nights() -> Value {
    rows("listing_id date state reason price_type currency note price bookable min_nights", "")
}

fn flags() -> Value {
    rows("type listing_id date detail", "")
}

pub fn calendar() -> Value {
    let span = "listing_id from to state reason reservation_id currency bookable price price_type";
    let feed = object("listing_id state detail", [("differences", rows("from to calendar feed", ""))]);
    read(
        "listing_names price_bounds",
        [
            ("range", object("from to", [])),
            ("spans!", rows(span, "")),
            ("flags", flags()),
            ("nights", nights()),
            ("feeds", list(feed)),
        ],
    )
}

pub fn sighting() -> Value {
    read("visible_at present copies has_older", [])
}

pub fn templates() -> Value {
    object("", [("templates!", rows("name text account", ""))])
}

pub fn facts() -> Value {
    answer("listing_id listing_name", [])
}

pub fn schedule() -> Value {
    answer("name timing text", [])
}

pub fn schedules() -> Value {
    let plain = "name template anchor days time timing text listing_ids";
    answer("", [("schedules!", list(object(plain, [("sends_itself", object("by at", []))])))])
}

pub fn upcoming() -> Value {
    let message = object(
        "schedule reservation_id thread_id send_at state operation_id",
        [("guest", untrusted()), ("text", untrusted()), ("problem", object("detail", []))],
    );
    read("", [("messages!", list(message))])
}

/// A send answers with its operation, and the others with the message.
pub fn changed_upcoming() -> Value {
    let message = ("message", object("state send_at operation_id", []));
    answer("state id approval_url", [message, ("error", object("detail", []))])
}

fn changes() -> Value {
    rows("listing_id first_night last_night state price", "")
}

fn operation_with(plain: &str, more: Vec<(&'static str, Value)>) -> Value {
    let nested = [
        ("skipped", rows("listing_id date why", "")),
        ("progress", object("nights nights_done", [])),
        ("inverse", object("", [("changes", changes())])),
        ("flags", flags()),
        ("error", object("code detail", [])),
        ("escalation", object("do_not human_action", [])),
        ("follow_ups", rows("kind operation_id outcome", "")),
    ];
    let usual =
        "id state thread_id send_at summary duplicate approval_url console_url awaiting_press enqueued";
    answer(&format!("{usual} {plain}"), nested.into_iter().chain(more))
}

pub fn operation() -> Value {
    operation_with("dry_run", vec![("before", nights()), ("after", nights())])
}

/// With [`described`], all that an operation would write.
const DESCRIBED: &str = "account kind created_at expires_at content_sha256 answered_since listing_names";

fn described() -> Vec<(&'static str, Value)> {
    vec![
        ("guest", untrusted()),
        ("context", rows("direction", "text")),
        ("text", untrusted()),
        ("reason", untrusted()),
        ("changes", changes()),
    ]
}

pub fn status() -> Value {
    let listed = rows("id account kind state thread_id created_at human_action_needed", "guest");
    operation_with(&format!("{DESCRIBED} has_more"), [described(), vec![("operations", listed)]].concat())
}

pub fn approvals() -> Value {
    let nested = [described(), vec![("flags", flags())]].concat();
    let operation = object(&format!("approval_url {DESCRIBED} warnings"), nested);
    let approval = object("slug", [("display_name", untrusted()), ("operation", operation)]);
    object("", [("approvals!", list(approval)), ("needs_a_person", rows("id", "display_name"))])
}

/// Keeps a reading from passing for one that this call has made. `answer` is the API's.
pub fn mark_stored(fields: &mut Map<String, Value>, answer: &Value, why: Stored) {
    let read_at = answer["read_at"].as_str().unwrap_or_default();
    fields.shift_insert(0, "stored".into(), true.into());
    fields.shift_insert(1, "read_at".into(), read_at.into());
    let warning = match why {
        Stored::Allowed => return,
        Stored::Instead => format!(
            "not live: this is the stored reading of {read_at}, and things may have changed since. The live one \
             did not finish in time, and goes on: make the same call again to get it"
        ),
        Stored::Resumed => format!("this is the reading that your earlier call began, as of {read_at}"),
    };
    if let Some(warnings) = fields.entry("warnings").or_insert(json!([])).as_array_mut() {
        warnings.insert(0, warning.into());
    }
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
