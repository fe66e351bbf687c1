//! A message, as the thread's and the inbox's responses both carry it.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;

use super::{envelope::Digits, people::People};
use crate::domain::{Direction, MessageDetails, MessageId, MessageKind, PersonId};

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
    #[serde(default)]
    hydrated_content: Value,
    /// Only an inbox's previews have it, and they have no other content.
    #[serde(default)]
    content_preview: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Account {
    account_id: Digits<PersonId>,
    account_type: Option<String>,
}

impl RawMessage {
    pub fn at(&self) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp(self.created_at_ms.0 / 1000, 0)
    }

    /// `None` for a person's message of a new kind: taken for a card, it would go unanswered.
    pub fn kind(&self) -> Option<MessageKind> {
        if self.is_soft_delete == Some(true) || self.deleted_at_ms.is_some() {
            return Some(MessageKind::Unsent);
        }
        match (self.hydrated_content["contentType"].as_str(), self.content_type.as_deref()) {
            _ if self.is_from_site() => Some(MessageKind::Card),
            (Some("TEXT"), _) => Some(MessageKind::Text),
            (Some("MEDIA"), _) | (_, Some("MEDIA_CONTENT")) => Some(MessageKind::Media),
            (Some("BULLETIN" | "MESSAGING_DLS_ACTION_CARD"), _)
            | (_, Some("VIEWER_BASED_CONTENT" | "TEMPLATE_CONTENT")) => Some(MessageKind::Card),
            (_, Some("TEXT_CONTENT")) => Some(MessageKind::Text),
            _ => None,
        }
    }

    /// Who wrote it. A card carries the account of whoever caused it, but is not their message.
    pub fn author(&self) -> Option<&PersonId> {
        (!self.is_from_site() && self.kind() != Some(MessageKind::Card)).then_some(&self.account.account_id.0)
    }

    pub fn direction(&self, people: &People) -> Option<Direction> {
        self.author().map_or(Some(Direction::System), |author| people.direction(author))
    }

    /// As written, never the translation.
    pub fn text(&self) -> Option<String> {
        let content = &self.hydrated_content["content"];
        [&content["body"], &content["accessibilityTextNonNull"], &self.content_preview["content"]]
            .into_iter()
            .find_map(Value::as_str)
            .filter(|_| self.kind() != Some(MessageKind::Unsent))
            .map(str::to_owned)
    }

    pub fn details(&self, people: &People) -> MessageDetails {
        let translation = self.hydrated_content["content"]["bodyTranslated"].as_str();
        let is_news = |shown: &&str| !shown.is_empty() && self.text().is_some_and(|text| text != *shown);
        MessageDetails {
            sender_role: self.author().and_then(|author| people.role(author)),
            translated_text: translation.filter(is_news).map(str::to_owned),
            edited: self.edited_at_ms.is_some(),
            reply_to: Digits::deserialize(&self.parent_message_id).ok().map(|id| id.0),
            unrecognised: false,
        }
    }

    pub fn confirmation_code(&self) -> Option<String> {
        find_code(&self.hydrated_content).map(str::to_owned)
    }

    fn is_from_site(&self) -> bool {
        self.account.account_type.as_ref().is_some_and(|kind| kind.ends_with("SERVICE"))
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
