//! A message, as the thread's and the inbox's responses both carry it.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;

use super::{envelope::Digits, people::People};
use crate::domain::{Direction, Message, MessageDetails, MessageId, MessageKind, PersonId};

/// Parts of the names of the kinds that nobody typed. Cards come in several generations.
const CARDS: [&str; 4] = ["CARD", "BULLETIN", "TEMPLATE", "VIEWER_BASED"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RawMessage {
    pub id: Digits<MessageId>,
    pub created_at_ms: Digits<i64>,
    account: Account,
    is_soft_delete: Option<bool>,
    deleted_at_ms: Option<Value>,
    edited_at_ms: Option<Value>,
    /// No capture shows its form, so no form of it may make a thread unreadable.
    #[serde(default)]
    parent_message_id: Value,
    content_type: Option<String>,
    content_sub_type: Option<String>,
    #[serde(default)]
    hydrated_content: Value,
    /// Only an inbox's previews have it, and they have no other content.
    #[serde(default)]
    content_preview: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    /// The site's own accounts need not have digits.
    #[serde(default)]
    account_id: Value,
    account_type: Option<String>,
}

impl RawMessage {
    pub fn at(&self) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp(self.created_at_ms.0 / 1000, 0)
    }

    /// One whose kind or sender is new to us is marked, and given as the guest's picture.
    pub fn read(&self, people: &People) -> Message {
        let (kind, direction, author) = (self.known_kind(), self.direction(people), self.author());
        let text = self.text();
        Message {
            id: Some(self.id.0.clone()),
            kind: kind.unwrap_or(MessageKind::Media),
            direction: direction.unwrap_or(Direction::Inbound),
            sender: author.as_ref().and_then(|author| people.name(author)),
            at: self.at(),
            details: MessageDetails {
                sender_role: author.as_ref().and_then(|author| people.role(author)),
                translated_text: self
                    .body(&["bodyTranslated", "body"])
                    .filter(|shown| text.as_ref().is_some_and(|text| text != shown)),
                edited: self.edited_at_ms.is_some(),
                reply_to: Digits::deserialize(&self.parent_message_id).ok().map(|id| id.0),
                unrecognised: kind.is_none() || direction.is_none(),
                request: self.asks_us(people),
            },
            sender_id: author,
            text,
        }
    }

    /// `None` also for a text whose words we cannot find.
    pub fn known_kind(&self) -> Option<MessageKind> {
        self.kind().filter(|kind| *kind != MessageKind::Text || self.text().is_some())
    }

    /// `None` for a person's message of a new kind: taken for a card, it would go unanswered.
    fn kind(&self) -> Option<MessageKind> {
        if self.is_soft_delete == Some(true) || self.deleted_at_ms.is_some() {
            return Some(MessageKind::Unsent);
        }
        let is_card = || self.kind_names().any(|name| CARDS.iter().any(|part| name.contains(part)));
        match (self.hydrated_content["contentType"].as_str(), self.content_type.as_deref()) {
            _ if self.is_from_site() => Some(MessageKind::Card),
            (Some("TEXT"), _) => Some(MessageKind::Text),
            (Some("MEDIA"), _) | (_, Some("MEDIA_CONTENT")) => Some(MessageKind::Media),
            _ if is_card() || self.is_scheduled() => Some(MessageKind::Card),
            (_, Some("TEXT_CONTENT")) => Some(MessageKind::Text),
            _ => self.sub_messages().and(self.body(&["body"])).map(|_| MessageKind::Text),
        }
    }

    /// The notice of a reply that is still to go out. Once out, that reply is a text like any other.
    pub fn is_scheduled(&self) -> bool {
        let mut names = self.kind_names().chain(self.content_sub_type.iter().map(|name| name.to_uppercase()));
        self.hydrated_content["contentType"] != "TEXT" && names.any(|name| name.contains("SCHEDULE"))
    }

    /// A card for something that is pending, unless our own side asked for it. The captures show
    /// `STAY_ALTERATION_WITHOUT_LISTING_CHANGE_PENDING`, and `…_ACCEPTED` for its answer.
    pub fn asks_us(&self, people: &People) -> bool {
        let cause = Digits::deserialize(&self.account.account_id).ok().and_then(|id| people.direction(&id.0));
        self.kind() == Some(MessageKind::Card)
            && !self.is_scheduled()
            && cause != Some(Direction::Outbound)
            && self
                .content_sub_type
                .as_ref()
                .is_some_and(|name| name.ends_with("_PENDING") || name.ends_with("_REQUESTED"))
    }

    fn kind_names(&self) -> impl Iterator<Item = String> {
        let hydrated =
            [&self.hydrated_content["contentType"], &self.hydrated_content["content"]["__typename"]];
        hydrated
            .into_iter()
            .filter_map(Value::as_str)
            .chain(self.content_type.as_deref())
            .map(str::to_uppercase)
    }

    /// Whether it has its content, and is not only an inbox's preview.
    pub fn is_whole(&self) -> bool {
        !self.hydrated_content.is_null()
    }

    /// A card carries the account of whoever caused it, but is not their message.
    pub fn is_a_persons(&self) -> bool {
        !self.is_from_site() && self.kind() != Some(MessageKind::Card)
    }

    fn author(&self) -> Option<PersonId> {
        Digits::deserialize(&self.account.account_id).ok().filter(|_| self.is_a_persons()).map(|id| id.0)
    }

    pub fn direction(&self, people: &People) -> Option<Direction> {
        if self.is_a_persons() { people.direction(&self.author()?) } else { Some(Direction::System) }
    }

    /// As written, never the translation.
    pub fn text(&self) -> Option<String> {
        let (kind, content) = (self.kind(), &self.hydrated_content["content"]);
        let others = [
            &content["accessibilityTextNonNull"],
            &self.hydrated_content["plainText"],
            &self.content_preview["content"],
        ];
        self.body(&["body"])
            .or_else(|| others.into_iter().find_map(Value::as_str).map(str::to_owned))
            .or_else(|| lines(&bodies(&content["sections"])).filter(|_| kind == Some(MessageKind::Card)))
            .filter(|_| kind != Some(MessageKind::Unsent))
    }

    /// The first of `fields` that each part of the text has, a part to a line.
    fn body<'a>(&'a self, fields: &[&str]) -> Option<String> {
        let of = |part: &'a Value| {
            fields.iter().find_map(|field| part[field].as_str().filter(|text| !text.is_empty()))
        };
        let whole = &self.hydrated_content["content"];
        lines(&Vec::from_iter(self.sub_messages().into_iter().flatten().filter_map(of)))
            .or_else(|| of(whole).or(whole["body"].as_str()).map(str::to_owned))
    }

    fn sub_messages(&self) -> Option<&Vec<Value>> {
        self.hydrated_content["content"]["subMessages"].as_array()
    }

    pub fn confirmation_code(&self) -> Option<String> {
        find_code(&self.hydrated_content).map(str::to_owned)
    }

    fn is_from_site(&self) -> bool {
        self.account.account_type.as_ref().is_some_and(|kind| kind.ends_with("SERVICE"))
    }
}

fn lines(parts: &[&str]) -> Option<String> {
    (!parts.is_empty()).then(|| parts.join("\n"))
}

/// The words of a card's sections, however each nests them.
fn bodies(value: &Value) -> Vec<&str> {
    match (value, value["body"].as_str()) {
        (_, Some(body)) => vec![body],
        (Value::Object(fields), None) => fields.values().flat_map(bodies).collect(),
        (Value::Array(items), None) => items.iter().flat_map(bodies).collect(),
        _ => Vec::new(),
    }
}

/// Each kind of card keeps the code in an action of its own.
fn find_code(content: &Value) -> Option<&str> {
    match content {
        Value::Object(fields) => {
            let own = content["confirmationCodeMA"].as_str().filter(|code| !code.is_empty());
            own.or_else(|| fields.values().find_map(find_code))
        }
        Value::Array(items) => items.iter().find_map(find_code),
        _ => None,
    }
}
