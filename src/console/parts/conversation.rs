//! Messages, as bubbles.

use chrono_tz::Tz;
use maud::{Markup, html};

use super::words::{moment, typed};
use crate::domain::{Direction, Message, MessageKind, Quote, Reply};

pub fn bubble(quote: &Quote, zone: Tz) -> Markup {
    bubble_with(quote, zone, Markup::default())
}

/// With its translation, and a way to `url` on the site for what only the site can show or answer.
pub fn message(message: &Message, url: &str, zone: Tz) -> Markup {
    let way = match message.kind {
        MessageKind::Media => Some("See it on Airbnb"),
        _ => message.details.request.then_some("Answer it on Airbnb"),
    };
    let more = html! {
        @if let Some(translation) = &message.details.translated_text { p.who { "Translated" } p.said dir="auto" { (typed(translation)) } }
        @if let Some(way) = way { p { a href=(url) target="_blank" rel="noreferrer" { (way) } } }
    };
    bubble_with(&Quote::from(message), zone, more)
}

fn bubble_with(quote: &Quote, zone: Tz, more: Markup) -> Markup {
    let unnamed = match quote.direction {
        Direction::Inbound => "Guest",
        Direction::Outbound => "Your side",
        Direction::System => "Airbnb",
    };
    html! {
        li class={ "bubble " (quote.direction) } {
            p.who {
                bdi { (typed(quote.sender.as_deref().unwrap_or(unnamed))) }
                @if let Some(at) = quote.at { " · " (moment(at, zone)) }
            }
            @if quote.kind == Some(MessageKind::Media) {
                p.photo { svg viewBox="0 0 24 24" aria-hidden="true" { path d="M3 5h18v14H3zM3 16l5-5l4 4l3-3l6 6M16 9h.01" {} } "Photo" }
            }
            @match (&quote.text, quote.kind) {
                (Some(text), _) => p.said dir="auto" { (typed(text)) },
                (None, Some(MessageKind::Media)) => {},
                (None, Some(MessageKind::Unsent)) => p.said.quiet { "This message was taken back" },
                (None, Some(_)) => p.said.quiet { "A card without words" },
                (None, None) => p.said.quiet { "A photo, a card, or a message that was taken back" },
            }
            (more)
        }
    }
}

/// The thread as far as it is known, and the reply under its `label`.
pub fn with_reply(reply: &Reply, label: &str, zone: Tz) -> Markup {
    html! {
        ol.conversation {
            @for quote in reply.conversation() { (bubble(quote, zone)) }
            li.bubble.outbound.reply { p.who { (label) } p.said dir="auto" { (typed(reply.text.as_str())) } }
        }
    }
}
