//! A thread as the responses give it, and the reads of its messages.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Data, global_id, inbox, message, parse, plain_id};
use crate::practice::assets;
use crate::practice::faults::Faults;
use crate::practice::model::{Folder, Message, Person, Role, Stage, Stay, Thread, World};

const PAGE: usize = 50;
const CHARACTER_LIMIT: u32 = 10_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Variables {
    global_thread_id: String,
    before_message_id: Option<String>,
    /// Asks only for what is newer.
    latest_cursor: Option<String>,
    #[serde(default)]
    initial_load: bool,
}

impl Variables {
    fn thread<'a>(&self, world: &'a World) -> Result<&'a Thread, &'static str> {
        world.thread(&plain_id(&self.global_thread_id)).ok_or("We couldn’t find that conversation.")
    }

    /// The messages up to where the page asked, and how many of the last of them it wants.
    fn wanted<'a>(&self, thread: &'a Thread) -> (Vec<&'a Message>, usize) {
        let before = self.before_message_id.as_deref().map(plain_id);
        let messages: Vec<_> =
            thread.visible().take_while(|each| Some(&each.id) != before.as_ref()).collect();
        let count = self.latest_cursor.as_ref().map_or(PAGE, |known| {
            messages.iter().rev().take_while(|each| message::cursor(each) > *known).count()
        });
        (messages, count)
    }
}

pub fn character_limit(faults: &Faults) -> u32 {
    faults.character_limit.unwrap_or(CHARACTER_LIMIT)
}

/// `ViaductGetThreadAndDataQuery`.
pub fn with_messages(world: &mut World, variables: &Value) -> Data {
    let variables: Variables = parse(variables)?;
    world.threads_opened += u64::from(variables.initial_load);
    let thread = variables.thread(world)?;
    let (mut messages, count) = variables.wanted(thread);
    if world.faults.thread_follow_up || variables.initial_load && world.threads_opened.is_multiple_of(3) {
        messages.clear();
    }
    let mut node = node(world, thread, &messages, count);
    node["threadContent"] = json!({"composeBar": {"characterLimit": character_limit(&world.faults)}});
    Ok(json!({"threadData": node}))
}

/// `ThreadMessagesPageQuery`, which says nothing of who is in the thread.
pub fn messages_alone(world: &World, variables: &Value) -> Data {
    let variables: Variables = parse(variables)?;
    let thread = variables.thread(world)?;
    let (messages, count) = variables.wanted(thread);
    Ok(json!({"threadData": {
        "__typename": "MessageThread",
        "id": global_id("MessageThread", &thread.id),
        "messageData": segment(world, thread, &messages, count),
    }}))
}

/// The last `count` of `messages`.
fn segment(world: &World, thread: &Thread, messages: &[&Message], count: usize) -> Value {
    let (older, messages) = messages.split_at(messages.len().saturating_sub(count));
    json!({
        "__typename": "MessagesSegment",
        "messages": messages.iter().map(|each| message::full(thread, each, &world.faults)).collect::<Value>(),
        "expandedMessagesSegment": {
            "__typename": "ThreadMessagesSegment",
            "earliestMessageId": messages.first().map(|first| &first.id),
            "latestMessageId": messages.last().map(|last| &last.id),
        },
        "expandedCursorsSegment": {
            "__typename": "ThreadCursorsSegment",
            "earliestCursor": messages.first().map(|first| message::cursor(first)),
            "latestCursor": messages.last().map(|last| message::cursor(last)),
        },
        "upToDate": messages.is_empty() && !older.is_empty(),
        "hasOlder": if older.is_empty() { "NO" } else { "YES" },
        "hasNewer": "NO",
    })
}

/// The thread with the last `count` of `messages`.
pub fn node(world: &World, thread: &Thread, messages: &[&Message], count: usize) -> Value {
    let locale = world.faults.locale;
    let wording = inbox::Wording::of(world, thread);
    let latest = thread.visible().next_back().map(|latest| {
        json!({"__typename": "MessageThreadToMessagesEdge", "node": message::preview(latest, locale)})
    });
    let tags = tags(world, thread).into_iter().map(|(name, value)| {
        json!({
            "__typename": "UserThreadTag",
            "additionalValues": value.as_slice(),
            "userThreadTagName": name,
        })
    });
    let kind = if thread.folder == Folder::Support { "SUPPORT_MESSAGING_THREAD" } else { "HOME_BOOKING" };
    let people = thread.people.iter().map(|(person, role)| participant(world, person, *role));
    let is_coming = matches!(world.stay_of(thread).map(Stay::stage), Some(Stage::Upcoming | Stage::Current));
    json!({
        "__typename": "MessageThread",
        "id": global_id("MessageThread", &thread.id),
        "messageThreadType": kind,
        "userThreadTags": tags.collect::<Value>(),
        "inboxTitle": standard_text(&wording.names, &wording.names),
        "inboxDescription": standard_text(&wording.description, &wording.spoken_description),
        "inboxListingImageUrl": assets::url("images/home.svg"),
        "inboxChips": [],
        "inboxAccessibilityTemplateText": wording.sentence,
        "inboxItemHighlight": is_coming.then_some("POSITIVE"),
        "mostRecentInboxActivityAtMsFromROS": thread.active_at_ms().to_string(),
        "inboxVisibility": if thread.folder == Folder::Archived { "ARCHIVED" } else { "VISIBLE" },
        "participants": {
            "__typename": "MessageThreadToMessageThreadParticipantsV2Connection",
            "edges": people.collect::<Value>(),
        },
        "messages": {"__typename": "MessageThreadToMessagesConnection", "edges": latest.as_slice()},
        "lastReactionV2": reaction(world, thread),
        "messageData": segment(world, thread, messages, count),
    })
}

/// Each tag's name and its value, if it has one. The inbox filters on these.
pub fn tags<'a>(world: &World, thread: &'a Thread) -> Vec<(&'static str, Option<&'a str>)> {
    let stage = world.stay_of(thread).map(|stay| match stay.stage() {
        Stage::Requested => "RESERVATION_REQUESTS",
        Stage::Upcoming => "UPCOMING_RESERVATIONS",
        Stage::Current => "CURRENTLY_HOSTING",
        Stage::JustLeft | Stage::Past => "PAST_RESERVATIONS",
        Stage::Canceled => "CANCELED_RESERVATIONS",
    });
    let kind = match thread.folder {
        Folder::Hosting | Folder::Archived => "hosting",
        Folder::OwnTrip => "traveling",
        Folder::Support => "support",
    };
    let tags = [
        thread.unread.then_some(("unread", None)),
        thread.listing_id.as_deref().map(|id| ("stay_listing_ids", Some(id))),
        stage.map(|stage| ("trip_stages", Some(stage))),
        (stage == Some("CURRENTLY_HOSTING")).then_some(("priority", None)),
        Some((kind, None)),
    ];
    tags.into_iter().flatten().collect()
}

fn standard_text(text: &str, spoken: &str) -> Value {
    json!({
        "__typename": "StandardText",
        "components": [{"__typename": "StandardTextComponent", "text": text, "type": null}],
        "accessibilityText": spoken,
    })
}

fn participant(world: &World, person: &Person, role: Role) -> Value {
    let locale = world.faults.locale;
    let (participant_role, product_role, description) = match role {
        Role::Host => ("HOST", "PRIMARY_HOST", locale.pick("Host", "Hôte", "Gastgeber:in")),
        Role::Cohost => ("COHOST", "COHOST", locale.pick("Co\u{2011}host", "Co-hôte", "Co-Gastgeber:in")),
        Role::Booker => {
            ("GUEST", "BOOKER", locale.pick("Booker", "Responsable de la réservation", "Buchende Person"))
        }
        Role::Cotraveler => ("COTRAVELER", "COTRAVELER", locale.pick("Guest", "Voyageur", "Gast")),
        Role::Support => ("AGENT", "AGENT", "Support"),
    };
    json!({
        "__typename": "MessageThreadToMessageThreadParticipantsV2Edge",
        "node": {
            "__typename": "UserMessageThreadParticipantV2",
            "accountId": person.id,
            "accountType": "USER",
            "participantRole": participant_role,
            "status": "ACTIVE",
            "roleDescription": description,
            "isRealUser": true,
            "enrichedParticipantInfo": {
                "__typename": "EnrichedParticipantInfo",
                "name": person.name,
                "threadDisplayName": person.name,
                "userProfilePicture": null,
            },
            "productRole": product_role,
        },
    })
}

fn reaction(world: &World, thread: &Thread) -> Option<Value> {
    let (at, guest) = (thread.reacted_at?, thread.person(Role::Booker)?);
    let text = thread.messages.iter().rfind(|message| message.at < at)?.content.text();
    let verb = world.faults.locale.pick("reacted ❤️ to", "a réagi avec ❤️ à", "reagierte mit ❤️ auf");
    Some(json!({
        "__typename": "MessageReaction",
        "creator": message::account(Some(&guest.id)),
        "emoji": "❤️",
        "updatedAtMs": at.timestamp_millis().to_string(),
        "reactionPreview": {
            "__typename": "ReactionPreview",
            "previewContent": format!("{} {verb} “{text}”", guest.name),
        },
    }))
}
