//! The tools, and the request to the REST API that each stands for.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};
use strum::VariantNames;

use super::{
    Call, results,
    schema::{count, is_required, list, object, one_of, switch, text, tidy, typed},
};
use crate::domain::{Anchor, ListingId, ReservationStatus};

const MESSAGES: &str = "/tools/airbnb/messages";
const RESERVATIONS: &str = "/tools/airbnb/reservations";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Stores a draft or a mark, and writes nothing to the site.
    Drafts,
    /// A reply cannot be taken back, and a change or a removal replaces what was there.
    Writes,
}

#[derive(Clone, Copy)]
enum Route {
    Get(&'static str),
    Post(&'static str),
    Status,
    Decision,
    Facts,
    Upcoming,
    Page,
}

pub enum Asked {
    Call(Call),
    /// A later page of an earlier result, by its cursor.
    Page(String),
}

pub struct Spec {
    pub name: &'static str,
    description: &'static str,
    pub effect: Effect,
    route: Route,
    input: Value,
    pub output: Value,
}

fn input(fields: Vec<(&'static str, Value)>) -> Value {
    object("", fields.into_iter().chain([("account", text(""))]))
}

/// Every conversation pays for these words, so a test holds `tools/list` to 13 KB.
pub fn all() -> Vec<Spec> {
    use {Effect::*, Route::*};
    let spec = |name, description, effect, route, fields, output| Spec {
        name,
        description,
        effect,
        route,
        input: input(fields),
        output,
    };
    let (thread, listing) = (("thread_id!", text("")), ("listing_id", text("")));
    let day = |name, description| (name, text(description));
    let max_age = ("max_age", count("Seconds. Accepts a stored reading this old"));
    let approval = (
        "approval",
        text("APPROVED, only if the owner has just approved exactly this. Needs the approve scope"),
    );
    let key = ("idempotency_key", text("The same key returns the same operation"));
    let reply = vec![
        thread.clone(),
        ("text!", text("")),
        (
            "last_message_id",
            text("Always pass the last that you read. If someone has written since, nothing is sent"),
        ),
        ("send_at", text("To send it later: RFC 3339, or `tomorrow 15:00`")),
        key.clone(),
    ];
    let mut draft = reply.clone();
    draft[1].0 = "text";
    draft.push(("template", text("In place of `text`: a template's name")));
    let change = object(
        "listing_id",
        [
            (
                "listing_ids",
                json!({ "anyOf": [list(text("")), one_of(&["all"])], "description": "Or these" }),
            ),
            day("first_night!", "YYYY-MM-DD"),
            day("last_night!", "Included: the night before check-out"),
            ("weekdays", list(text("mon to sun"))),
            ("only", one_of(&["open", "gaps"])),
            ("max_gap", count("Nights, 2 unless given")),
            ("state", one_of(&["blocked", "open"])),
            ("price", typed("integer", "A night, in the listing's currency")),
            ("price_percent", typed("number", "Or move each night's own, as 15 or -10")),
            ("currency", text("If given, it must be the listing's")),
        ],
    );
    vec![
        spec(
            "check_inbox",
            "Lists guests' threads, unread and waiting ones first. Only the owner can answer a `request`.",
            Reads,
            Get(MESSAGES),
            vec![
                ("filter", one_of(&["all", "unread", "awaiting_reply", "archived"])),
                ("limit", count("20 unless given")),
                ("offset", count("")),
                listing.clone(),
                max_age.clone(),
            ],
            results::inbox(),
        ),
        spec(
            "search_messages",
            "Searches the messages and guests' names that have been read so far.",
            Reads,
            Get(MESSAGES),
            vec![("q!", text("Words, or their starts")), ("limit", count("20 unless given"))],
            results::search(),
        ),
        spec(
            "no_reply_needed",
            "Takes a thread off the waiting list until its guest writes again. Airbnb is not told.",
            Drafts,
            Post("/tools/airbnb/messages/done"),
            vec![
                thread.clone(),
                ("last_at", text("The time of the last message that you read")),
                ("undo", switch("")),
            ],
            results::settled(),
        ),
        spec(
            "today",
            "A day's arrivals, departures and same-day turnovers, and who waits for a reply.",
            Reads,
            Get("/tools/airbnb/today"),
            vec![day("date", "today, tomorrow or YYYY-MM-DD"), max_age],
            results::today(),
        ),
        spec(
            "read_thread",
            "Reads a thread's latest messages, oldest first, without marking it read.",
            Reads,
            Get(MESSAGES),
            vec![thread.clone(), ("limit", count("Raise it for older messages"))],
            results::thread(),
        ),
        spec(
            "lookup_reservation",
            "Finds reservations by confirmation code or by the guest's name. Give one of the two.",
            Reads,
            Get(RESERVATIONS),
            vec![("id", text("A confirmation code")), ("guest", text(""))],
            results::bookings(),
        ),
        spec(
            "booking_summary",
            "Lists reservations by check-in, past ones too unless `from` is given.",
            Reads,
            Get(RESERVATIONS),
            vec![
                day("from", "Stays that check out on or after this day"),
                day("to", "Stays that check in before this day"),
                ("status", one_of(ReservationStatus::VARIANTS)),
                listing.clone(),
                ("limit", count("50 unless given")),
                ("offset", count("")),
            ],
            results::bookings(),
        ),
        spec(
            "inspect_calendar",
            "Shows open, blocked and booked spans with their prices, and the listings' ids and names. Every `to` is exclusive. \
             An open night with `bookable: false` is in too short a gap. demand_based_pricing is Smart Pricing.",
            Reads,
            Get("/tools/airbnb/calendar"),
            vec![
                day("from", "Today unless given"),
                day("to", "60 days later unless given"),
                listing.clone(),
                ("prices", switch("False gives fewer spans")),
                ("nights", switch("Adds each night with its minimum stay and note. Large")),
            ],
            results::calendar(),
        ),
        spec(
            "calendar_history",
            "What has been seen to change in nights, and by which operation or `outside`.",
            Reads,
            Get("/tools/airbnb/calendar/history"),
            vec![day("from!", "The first night"), day("to!", "Exclusive"), listing],
            results::history(),
        ),
        spec(
            "verify_sent",
            "Looks for a text from the host's side on a fresh load of the thread.",
            Reads,
            Post("/tools/airbnb/messages/verify"),
            vec![thread, ("text!", text(""))],
            results::sighting(),
        ),
        spec(
            "draft_reply",
            "Drafts a reply for the owner to approve at `approval_url`. It never sends.",
            Drafts,
            Post("/tools/airbnb/messages/draft"),
            draft,
            results::operation(),
        ),
        spec(
            "send_reply",
            "Sends a reply to a real guest, once, and verifies it. Without an approval it makes a draft, unless the \
             account waives approval. The same text within 24 hours returns the earlier operation, unless \
             `last_message_id` is newer than that.",
            Writes,
            Post("/tools/airbnb/messages/send"),
            [reply, vec![approval.clone()]].concat(),
            results::operation(),
        ),
        spec(
            "change_calendar",
            "Blocks, opens or prices nights, and verifies them. Without an approval it makes a draft. \
             Nights that are already as asked are not written again, and a repeated percentage never compounds.",
            Writes,
            Post("/tools/airbnb/calendar/changes"),
            vec![
                ("changes!", list(change)),
                ("reason", text("For the owner and the ledger")),
                ("skip_uneditable", switch("Skip past and booked nights")),
                ("dry_run", switch("Only shows before and after")),
                approval,
                key,
            ],
            results::operation(),
        ),
        spec(
            "list_templates",
            "Lists the reply templates.",
            Reads,
            Get("/templates"),
            Vec::new(),
            results::templates(),
        ),
        spec(
            "set_facts",
            "Sets a listing's fields for templates. Needs the approve scope.",
            Drafts,
            Facts,
            vec![("listing_id!", text("")), ("facts!", typed("object", "Such as {\"door_code\": \"4821\"}"))],
            results::facts(),
        ),
        spec(
            "set_schedule",
            "Has a template drafted for each stay, once. Needs the approve scope.",
            Drafts,
            Post("/schedules"),
            vec![
                ("name!", text("")),
                ("template!", text("")),
                ("anchor!", one_of(Anchor::VARIANTS)),
                ("days", count("Negative for before")),
                ("time", text("HH:MM")),
                ("listing_ids", list(text(""))),
            ],
            results::schedule(),
        ),
        spec(
            "list_schedules",
            "Lists the schedules.",
            Reads,
            Get("/schedules"),
            Vec::new(),
            results::schedules(),
        ),
        spec(
            "remove_schedule",
            "Removes a schedule, and withdraws its unsent messages. Needs the approve scope.",
            Writes,
            Post("/schedules/remove"),
            vec![("name!", text(""))],
            results::schedules(),
        ),
        spec(
            "upcoming_messages",
            "Lists the scheduled messages to come.",
            Reads,
            Get("/schedules/upcoming"),
            vec![("days", count("7 unless given"))],
            results::upcoming(),
        ),
        spec(
            "change_upcoming",
            "Skips, edits or sends now one scheduled message. Needs the approve scope.",
            Writes,
            Upcoming,
            vec![
                ("action!", one_of(&["skip", "edit", "send"])),
                ("schedule!", text("")),
                ("reservation_id!", text("")),
                ("text", text("To edit: the new text")),
                ("approval", text("To send: APPROVED")),
            ],
            results::changed_upcoming(),
        ),
        spec(
            "report_status",
            "Shows one operation, waiting a while if it is under way; or without `id` the latest ones.",
            Reads,
            Status,
            vec![
                ("id", text("")),
                ("state", text("")),
                ("needs_a_person", switch("")),
                ("limit", count("10 unless given")),
            ],
            results::status(),
        ),
        spec(
            "pending_approvals",
            "Lists the drafts that wait for the owner, oldest first, and the operations that need them.",
            Reads,
            Get("/approvals/pending"),
            Vec::new(),
            results::approvals(),
        ),
        spec(
            "decide_approval",
            "Relays the owner's own answer to a pending draft. Accepting sends the reply or changes the calendar. \
             Needs the approve scope.",
            Writes,
            Decision,
            vec![
                ("slug!", text("")),
                ("decision!", one_of(&["accept", "decline"])),
                ("approval", text("To accept: APPROVED")),
                ("content_sha256", text("To accept: that of the draft which the owner was shown")),
                ("also", switch("After answered_since, only if the owner wants this reply sent as well")),
            ],
            results::operation(),
        ),
        spec(
            "read_more",
            "Gets the next page of a result that has `cut`.",
            Reads,
            Page,
            vec![("cursor!", text(""))],
            Value::Null,
        ),
    ]
}

impl Spec {
    pub fn tool(&self) -> Tool {
        // The hints that are left out are MCP's defaults, or mean nothing for a read.
        let hints = match self.effect {
            Effect::Reads => ToolAnnotations::new().read_only(true),
            effect => ToolAnnotations::new().destructive(effect == Effect::Writes).idempotent(true),
        };
        let input = std::sync::Arc::new(self.input.as_object().cloned().unwrap_or_default());
        Tool::new(self.name, self.description, input).with_annotations(hints)
    }

    /// The list in its result whose end matters most.
    pub fn newest_last(&self) -> Option<&'static str> {
        (self.name == "read_thread").then_some("messages")
    }

    /// The API checks the values. An unknown name is refused here, where the tool's own names are known.
    pub fn ask(&self, given: Map<String, Value>) -> Result<Asked, String> {
        let mut given = tidy(&self.input, given.into()).as_object().cloned().unwrap_or_default();
        let known = Vec::from_iter(
            self.input["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str),
        );
        if let Some(name) = given.keys().find(|name| !known.contains(&name.as_str())) {
            return Err(format!("{} has no `{name}`; it takes {}", self.name, known.join(", ")));
        }
        if let Some(name) =
            known.iter().find(|name| is_required(&self.input, name) && !given.contains_key(**name))
        {
            return Err(format!("{} needs `{name}`", self.name));
        }
        self.add_defaults(&mut given)?;
        let mut take = |name: &str| given.shift_remove(name).map(|value| plain(&value));
        let (mut key, account) = (take("idempotency_key"), take("account"));
        // The operation is wanted as soon as it exists. Its end is waited for in the time that is then left.
        let wait = ("wait".to_owned(), "0".to_owned());
        let (route, is_post, mut query) = match self.route {
            Route::Page => return Ok(Asked::Page(take("cursor").unwrap_or_default())),
            Route::Get(route) => (route.to_owned(), false, Vec::new()),
            Route::Post(route) => (route.to_owned(), true, vec![wait]),
            Route::Status => match take("id") {
                Some(id) => {
                    // The rest narrows only the list.
                    given.clear();
                    (format!("/operations/{}", segment(&id)?), false, vec![wait])
                }
                None => ("/operations".to_owned(), false, Vec::new()),
            },
            Route::Facts => {
                let listing: ListingId =
                    take("listing_id").unwrap_or_default().parse().map_err(|invalid| format!("{invalid}"))?;
                let facts = take("facts").and_then(|facts| serde_json::from_str(&facts).ok());
                given = facts.ok_or("`facts` is an object of names and texts")?;
                (format!("/listings/{listing}/facts"), true, Vec::new())
            }
            Route::Upcoming => match take("action").unwrap_or_default().trim().to_lowercase() {
                action if ["skip", "edit", "send"].contains(&action.as_str()) => {
                    (format!("/schedules/upcoming/{action}"), true, vec![wait])
                }
                _ => return Err("`action` is skip, edit or send".into()),
            },
            Route::Decision => {
                let (slug, decision) =
                    (take("slug").unwrap_or_default(), take("decision").unwrap_or_default());
                let (slug, decision) = (segment(&slug)?, decision.trim().to_lowercase());
                if !["accept", "decline"].contains(&decision.as_str()) {
                    return Err("`decision` is accept or decline".into());
                }
                // So that a repeat gets the operation, and not a conflict.
                key = Some(format!("accept {slug}"));
                (format!("/approvals/{slug}/{decision}"), true, vec![wait])
            }
        };
        query.extend(account.map(|account| ("account".to_owned(), account)));
        if !is_post {
            query.extend(given.iter().map(|(name, value)| (name.clone(), plain(value))));
        }
        // So that a repeat is equal, in whatever order its arguments come.
        query.sort();
        let headers = Vec::from_iter(key.map(|key| ("idempotency-key", key)));
        Ok(Asked::Call(Call { route, query, body: is_post.then(|| given.into()), headers }))
    }

    fn add_defaults(&self, given: &mut Map<String, Value>) -> Result<(), String> {
        let (name, value) = match self.name {
            "check_inbox" | "search_messages" => ("limit", json!(20)),
            "booking_summary" => ("limit", json!(50)),
            "inspect_calendar" => ("prices", json!(true)),
            "upcoming_messages" => ("days", json!(7)),
            "report_status" => ("limit", json!(10)),
            // A call that is repeated after a broken stream must not press again on a doubtful change.
            "change_calendar" => ("unless_unresolved", json!(true)),
            "lookup_reservation" if !given.contains_key("id") && !given.contains_key("guest") => {
                return Err("lookup_reservation needs `id` or `guest`; booking_summary lists them all".into());
            }
            _ => return Ok(()),
        };
        given.entry(name).or_insert(value);
        Ok(())
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// An id that is safe in a path.
fn segment(id: &str) -> Result<String, String> {
    let id = id.trim().to_lowercase();
    let is_plain =
        !id.is_empty() && id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_plain { Ok(id) } else { Err("that is no operation's id, which starts with op_".into()) }
}
