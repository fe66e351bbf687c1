//! Messages, as bubbles.

use chrono_tz::Tz;
use maud::{Markup, html};

use super::words::{moment, typed};
use crate::domain::{Direction, Quote, Reply};

pub fn bubble(quote: &Quote, translation: Option<&str>, zone: Tz) -> Markup {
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
            @match &quote.text {
                Some(text) => p.said dir="auto" { (typed(text)) },
                None => p.said.quiet { "A picture, a card, or a message that was taken back" },
            }
            @if let Some(translation) = translation {
                p.who { "Translated" } p.said dir="auto" { (typed(translation)) }
            }
        }
    }
}

/// The thread as far as it is known, and the reply under its `label`.
pub fn with_reply(reply: &Reply, label: &str, zone: Tz) -> Markup {
    html! {
        ol.conversation {
            @for quote in reply.conversation() { (bubble(quote, None, zone)) }
            li.bubble.outbound.reply { p.who { (label) } p.said dir="auto" { (typed(reply.text.as_str())) } }
        }
    }
}
