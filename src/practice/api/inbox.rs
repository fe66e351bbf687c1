//! `ViaductInboxData`, and the wording of an inbox row.

use std::cmp::Reverse;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, global_id, parse, plain_id, thread};
use crate::practice::faults::Markup;
use crate::practice::model::{Folder, Stage, Stay, Thread, World};

pub const PAGE: usize = 15;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Variables {
    before_cursor: Option<String>,
    archived: bool,
    query: String,
    thread_tag_filters: Vec<TagFilter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TagFilter {
    user_thread_tag_name: String,
    #[serde(default)]
    additional_values: Vec<String>,
}

impl Variables {
    fn admits(&self, world: &World, thread: &Thread) -> bool {
        let has_tag = |filter: &TagFilter| {
            thread::tags(world, thread).iter().any(|(name, value)| {
                *name == filter.user_thread_tag_name
                    && value.is_none_or(|value| filter.additional_values.iter().any(|wanted| wanted == value))
            })
        };
        let query = self.query.to_lowercase();
        let mut words = thread.people.iter().map(|(person, _)| &person.name).chain(&thread.stay_code);
        (thread.folder == Folder::Archived) == self.archived
            && self.thread_tag_filters.iter().all(has_tag)
            && words.any(|word| word.to_lowercase().contains(&query))
    }
}

/// Sorts as text. A cursor is a position rather than a count, so a new message shifts no page.
fn position(thread: &Thread) -> String {
    format!("{:015}-{}", thread.active_at_ms(), thread.id)
}

pub fn page(world: &World, variables: &Value) -> Data {
    let variables: Variables = parse(variables)?;
    let after = variables.before_cursor.as_deref().map(plain_id);
    let mut threads: Vec<_> = world
        .threads
        .iter()
        .filter(|thread| variables.admits(world, thread))
        .filter(|thread| after.as_ref().is_none_or(|after| position(thread) < *after))
        .collect();
    threads.sort_by_cached_key(|thread| Reverse(position(thread)));
    let has_next_page = threads.len() > PAGE;
    threads.truncate(PAGE);

    let edge = |thread: &&Thread| {
        let messages: Vec<_> = thread.visible().collect();
        json!({
            "__typename": "MessagingInboxToMessageThreadEdge",
            "node": thread::node(world, thread, &messages, 1),
        })
    };
    let cursor = |thread: &&Thread| global_id("Cursor", &position(thread));
    let priority = threads.iter().filter(|each| thread::tags(world, each).contains(&("priority", None)));
    Ok(json!({"node": {
        "__typename": "Viewer",
        "id": global_id("Viewer", &world.viewer.id),
        "messagingInbox": {
            "__typename": "MessagingInbox",
            "id": global_id("MessagingInbox", &world.viewer.id),
            "priorityItems": {
                "__typename": "MessagingInboxToMessageThreadsConnection",
                "edges": priority.map(edge).collect::<Value>(),
            },
            "inboxItems": {
                "__typename": "MessagingInboxToMessageThreadsConnection",
                "edges": threads.iter().map(edge).collect::<Value>(),
                "pageInfo": {
                    "__typename": "InboxPageInfo",
                    "footer": null,
                    "startCursor": threads.first().map(cursor),
                    "endCursor": threads.last().map(cursor),
                    "hasNextPage": has_next_page,
                    "hasPreviousPage": after.is_some(),
                    "initialLoad": false,
                },
            },
        },
    }}))
}

pub struct Wording {
    pub names: String,
    pub description: String,
    pub spoken_description: String,
    /// The row's screen-reader sentence. The page fills in `{state}`, `{time}` and `{snippet}`.
    pub sentence: String,
}

impl Wording {
    pub fn of(world: &World, thread: &Thread) -> Self {
        let locale = world.faults.locale;
        let others = thread.people.iter().filter(|(person, _)| *person != world.viewer);
        let names = others.map(|(person, _)| person.name.as_str()).collect::<Vec<_>>().join(", ");
        let with = locale.pick("Conversation with", "Conversation avec", "Unterhaltung mit");
        let last = locale.pick(
            "Last message sent {time} is: {snippet}",
            "Dernier message envoyé {time} : {snippet}",
            "Letzte Nachricht, gesendet {time}: {snippet}",
        );
        let is_april = world.faults.markup == Markup::April;
        let Some((check_in, check_out)) = thread.dates else {
            let sentence = if is_april {
                format!("{{state}} {with} {names}. {last}.")
            } else {
                format!("{{state}}. {names}. {last}.")
            };
            return Self { names, description: String::new(), spoken_description: String::new(), sentence };
        };

        let own_trip = (thread.folder == Folder::OwnTrip).then_some(Stage::Upcoming);
        let status = locale.status(world.stay_of(thread).map(Stay::stage).or(own_trip));
        let listing = thread.listing_id.as_deref().and_then(|id| world.listing(id));
        let (title, town) =
            listing.map_or(("Pretend Alpine Chalet", "Testberg"), |listing| (&listing.name, listing.town));
        let (from, to) = (locale.day_and_month(check_in), locale.day_and_month(check_out));
        let status_is = locale.pick("Booking status is", "Statut de la réservation :", "Buchungsstatus:");
        let sentence = if is_april {
            let stay = locale.pick(
                format!("Reservation from {from} to {to} in {town}"),
                format!("Réservation du {from} au {to} à {town}"),
                format!("Buchung vom {from} bis {to} in {town}"),
            );
            format!("{{state}} {with} {names}. {last}. {status_is} {status}. {stay}.")
        } else {
            format!("{{state}}. {status}. {from} – {to}. {title}. {names}. {last}.")
        };
        Self {
            names,
            description: format!("{status} · {from} – {to} · {town}"),
            spoken_description: locale.pick(
                format!("{status_is} {status} for {from} – {to} stay"),
                format!("{status_is} {status}, séjour {from} – {to}"),
                format!("{status_is} {status}, Aufenthalt {from} – {to}"),
            ),
            sentence,
        }
    }
}
