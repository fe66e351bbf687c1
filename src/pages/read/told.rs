//! A thread as the site's answers tell it. That may be very little: a page that keeps a cache asks
//! only for what is new, and then only the thread's row in the inbox says where the site has it end.

use super::reconcile::{minute, places};
use crate::{
    domain::{Direction, Message, MessageDetails, MessageKind, Thread},
    pages::Unreadable,
};

#[derive(Debug)]
pub struct Told {
    /// With the messages that came in answers about the thread itself.
    pub thread: Thread,
    /// The longest text that the composer takes.
    pub character_limit: Option<usize>,
    /// An answer was about its messages, if only to say that none is new.
    pub(super) is_answered: bool,
    pub(super) has_newer: bool,
    pub(super) knows_people: bool,
    /// The messages that no answer had next to the one before, by their places, in order.
    pub(super) seams: Vec<usize>,
    pub(super) latest: Option<Latest>,
}

/// The thread's last message, as the inbox lists it.
#[derive(Debug)]
pub(super) struct Latest {
    pub message: Message,
    /// A preview has the id, the time and the account, but not the kind or the exact text.
    pub is_whole: bool,
}

/// Why the answers and the page do not make a reading yet.
#[derive(Debug, Clone, PartialEq)]
pub enum Shortfall {
    /// The site has newer messages than the page has loaded.
    Behind,
    Unreadable(Unreadable),
}

impl Told {
    /// Whether the site is known to have a later message than the answers or the page hold.
    pub fn is_behind(&self, shown: Option<&Thread>) -> bool {
        self.has_newer || self.unseen(shown).is_some()
    }

    /// The thread, with what only the page can tell between its messages. What lies before and after
    /// them is left to [`reconcile_thread`](super::reconcile_thread). `None` if no answer has a part in it.
    ///
    /// Only a message that an answer holds has a `sender_id`.
    pub fn completed(&self, shown: Option<&Thread>) -> Result<Option<Thread>, Shortfall> {
        let unseen = self.unseen(shown);
        if self.has_newer || unseen.is_some() && shown.is_some() && self.thread.messages.is_empty() {
            return Err(Shortfall::Behind);
        }
        let mut thread = match shown {
            _ if self.thread.messages.is_empty() => return Ok(shown.and_then(|shown| self.vouched(shown))),
            Some(shown) => self.filled(&shown.messages),
            None => self.alone().map_err(Shortfall::Unreadable)?,
        };
        thread.messages.extend(unseen.filter(|latest| latest.is_whole).map(|latest| latest.message.clone()));
        Ok(Some(thread))
    }

    /// The thread from the answers alone.
    pub(super) fn alone(&self) -> Result<Thread, Unreadable> {
        if !self.knows_people && self.thread.messages.iter().any(|message| message.details.unrecognised) {
            return Err(Unreadable::new("participants", "no answer says who takes part in the thread"));
        }
        Ok(self.thread.clone())
    }

    fn unseen(&self, shown: Option<&Thread>) -> Option<&Latest> {
        let latest = self.latest.as_ref().filter(|latest| latest.message.direction != Direction::System)?;
        let is_later_than = |thread: &Thread| {
            let said = thread.messages.iter().filter(|message| message.direction != Direction::System);
            let last = said.filter_map(|message| message.at).max();
            let has_ids = thread.messages.iter().all(|message| message.id.is_some());
            match latest.message.id.as_ref().filter(|_| has_ids) {
                Some(id) => !thread.holds(id) && latest.message.at >= last,
                None => last.is_some() && minute(latest.message.at) > minute(last),
            }
        };
        (is_later_than(&self.thread) && shown.is_none_or(is_later_than)).then_some(latest)
    }

    /// For a page that drew every message itself: the one that the inbox bears out.
    fn vouched(&self, shown: &Thread) -> Option<Thread> {
        let twin = self.latest.as_ref().and_then(|latest| {
            Some((latest, places(std::slice::from_ref(&latest.message), &shown.messages)[0]?))
        });
        let Some((Latest { message, is_whole }, place)) = twin else {
            return self.is_answered.then(|| self.thread.clone());
        };
        let drawn = shown.messages[place].clone();
        let message = match (is_whole, drawn.direction) {
            (true, _) => message.clone(),
            (false, Direction::System) => Message { id: message.id.clone(), at: message.at, ..drawn },
            (false, _) => Message {
                id: message.id.clone(),
                at: message.at,
                sender_id: message.sender_id.clone(),
                ..drawn
            },
        };
        Some(Thread {
            messages: vec![message],
            has_older: shown.has_older || place > 0,
            ..self.thread.clone()
        })
    }

    fn filled(&self, shown: &[Message]) -> Thread {
        let places = places(&self.thread.messages, shown);
        let mut messages = Vec::new();
        for (index, (message, place)) in self.thread.messages.iter().zip(&places).enumerate() {
            if self.seams.binary_search(&index).is_ok()
                && let Some((before, own)) = places[index - 1].zip(*place)
            {
                messages.extend_from_slice(shown.get(before + 1..own).unwrap_or_default());
            }
            messages.push(match place.map(|place| &shown[place]) {
                Some(drawn) if !self.knows_people && drawn.direction != Direction::System => {
                    sided(message, drawn)
                }
                _ => message.clone(),
            });
        }
        Thread { messages, ..self.thread.clone() }
    }
}

/// A message whose answer did not say who its sender is, with the sender that the page shows.
fn sided(message: &Message, drawn: &Message) -> Message {
    if message.direction != Direction::Inbound {
        return Message { sender: message.sender_id.as_ref().and(drawn.sender.clone()), ..message.clone() };
    }
    let details = MessageDetails {
        sender_role: drawn.details.sender_role,
        unrecognised: message.kind == MessageKind::Media && drawn.kind != MessageKind::Media,
        ..message.details.clone()
    };
    Message { direction: drawn.direction, sender: drawn.sender.clone(), details, ..message.clone() }
}
