//! A message as the responses give it.

use serde_json::{Value, json};

use super::global_id;
use crate::practice::assets;
use crate::practice::faults::Faults;
use crate::practice::locale::Locale;
use crate::practice::model::{Content, Message, Thread};

const SERVICE_ACCOUNT_ID: &str = "95";

pub fn account(account_id: Option<&str>) -> Value {
    json!({
        "__typename": "ParticipantAccount",
        "accountId": account_id.unwrap_or(SERVICE_ACCOUNT_ID),
        "accountType": if account_id.is_some() { "USER" } else { "SERVICE" },
    })
}

/// Cursors are all of one length, so they sort as text.
pub fn cursor(message: &Message) -> String {
    format!("{}000000", message.at.timestamp_millis())
}

/// The fields that a message and its preview share.
fn head(message: &Message) -> Value {
    let at = message.at.timestamp_millis().to_string();
    let unsent = matches!(message.content, Content::Unsent);
    json!({
        "__typename": "Message",
        "id": global_id("Message", &message.id),
        "uuid": message.uuid,
        "createdAtMs": at,
        "updatedAtMs": at,
        "deletedAtMs": unsent.then_some(&at),
        "isSoftDelete": unsent.then_some(true),
        "account": account(message.account_id.as_deref()),
    })
}

pub fn preview(message: &Message, locale: Locale) -> Value {
    let text = match message.content {
        Content::Photo => locale.pick("Sent a photo", "A envoyé une photo", "Hat ein Foto gesendet"),
        Content::Unsent => locale.pick("Message unsent", "Envoi annulé", "Nachricht zurückgerufen"),
        _ => message.content.text(),
    };
    let mut shape = head(message);
    shape["contentPreview"] = json!({"__typename": "MessageContentPreview", "translatedContent": message.translation, "content": text});
    shape
}

pub fn full(thread: &Thread, message: &Message, faults: &Faults) -> Value {
    let (stored_type, sub_type, drawn_type, content) = match &message.content {
        Content::Text(text) => ("TEXT_CONTENT", None, "TEXT", rich_text(text)),
        Content::Unsent => ("TEXT_CONTENT", None, "TEXT", rich_text("")),
        Content::Photo => ("MEDIA_CONTENT", None, "MEDIA", photo(message)),
        Content::Bulletin(text) => {
            let is_booking = thread.messages.first().is_some_and(|first| first.id == message.id);
            let code = thread.stay_code.as_deref().filter(|_| is_booking);
            (
                "VIEWER_BASED_CONTENT",
                code.map(|_| "STAYS_INSTANT_BOOKED"),
                "BULLETIN",
                bulletin(thread, text, code),
            )
        }
        Content::ActionCard(title) => (
            "TEMPLATE_CONTENT",
            Some("STAY_ALTERATION_WITHOUT_LISTING_CHANGE_PENDING"),
            "MESSAGING_DLS_ACTION_CARD",
            action_card(title),
        ),
    };
    let at = message.at.timestamp_millis();
    let mut shape = head(message);
    shape["threadId"] = json!(thread.id);
    shape["opaqueId"] = json!(format!("$1${}${at}", message.id));
    shape["contentType"] = json!(stored_type);
    shape["contentSubType"] = json!(sub_type);
    shape["hydratedContent"] = json!({
        "__typename": "RichMessage",
        "contentType": drawn_type,
        "content": content,
        "captionText": null,
        "plainText": null,
    });
    if let Some(translation) = &message.translation {
        shape["hydratedContent"]["content"]["bodyTranslated"] = json!(translation);
    }
    if faults.sub_messages && drawn_type == "TEXT" {
        let content = &mut shape["hydratedContent"]["content"];
        *content = json!({"__typename": "MessagingMultipartText", "subMessages": [content.take()]});
    }
    shape["editedAtMs"] = json!(message.edited.then(|| (at + 40_000).to_string()));
    shape["syncCursor"] = json!(cursor(message));
    shape["reactionSummary"] =
        json!({"__typename": "ReactionSummary", "reactionByCurrentAccount": null, "reactionCounts": []});
    shape["parentMessageId"] = json!(message.parent_id);
    shape["senderInfoOverride"] = Value::Null;
    shape
}

fn rich_text(body: &str) -> Value {
    json!({"__typename": "MessagingRichText", "body": body, "bodyTranslated": null})
}

fn photo(message: &Message) -> Value {
    json!({
        "__typename": "Media",
        "mediaItems": [{
            "__typename": "ImageEntity",
            "id": global_id("ImageEntity", &message.id),
            "uri": assets::url("images/home.svg"),
            "assetMetadata": {
                "__typename": "ImageAssetMetadata",
                "originalHeight": 120,
                "originalWidth": 120,
            },
        }],
    })
}

fn bulletin(thread: &Thread, body: &str, code: Option<&str>) -> Value {
    json!({
        "__typename": "Bulletin",
        "body": body,
        "linkText": code.map(|_| "Show reservation"),
        "linkAction": null,
        "linkMessagingAction": code.map(|code| json!({
            "__typename": "HomesHostOpenReservationDetailsAction",
            "url": format!("/hosting/reservations/details/{code}"),
            "confirmationCodeMA": code,
            "threadId": thread.id,
            "isPending": null,
        })),
    })
}

fn action_card(title: &str) -> Value {
    json!({
        "__typename": "MessagingDLSActionCardV1",
        "accessibilityTextNonNull": title,
        "headerV2": {
            "__typename": "MessagingActionCardHeaderWrapperV2",
            "actionHeader": null,
            "tombstoneHeader": {
                "__typename": "MessagingActionCardTombstoneHeader",
                "title": rich_text(title),
                "kicker": rich_text("One more night"),
            },
        },
        "subHeadersV2": null,
        "actionPanel": null,
    })
}
