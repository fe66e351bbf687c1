//! A conversation and the people in it.

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::Serialize;
use uuid::Uuid;

#[derive(Clone, PartialEq)]
pub struct Person {
    pub id: String,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Host,
    Cohost,
    Booker,
    Cotraveler,
    Support,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Folder {
    Hosting,
    Archived,
    OwnTrip,
    Support,
}

pub struct Thread {
    pub id: String,
    pub folder: Folder,
    pub unread: bool,
    pub listing_id: Option<String>,
    pub stay_code: Option<String>,
    /// Check-in and checkout, booked or only asked about.
    pub dates: Option<(NaiveDate, NaiveDate)>,
    pub people: Vec<(Person, Role)>,
    pub messages: Vec<Message>,
    /// When the guest last reacted to a message, which moves the thread up without adding one.
    pub reacted_at: Option<DateTime<Utc>>,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Host,
    Guest,
    System,
}

pub struct Message {
    pub id: String,
    pub uuid: String,
    pub from: Side,
    /// `None` for the service itself. A card can carry a person's id.
    pub account_id: Option<String>,
    pub content: Content,
    pub at: DateTime<Utc>,
    pub hidden_for: TimeDelta,
    pub edited: bool,
    /// What the page shows in place of the text.
    pub translation: Option<String>,
    /// The message that this one answers, as a threaded reply.
    pub parent_id: Option<String>,
}

#[derive(Clone)]
pub enum Content {
    Text(String),
    Photo,
    Unsent,
    Bulletin(String),
    ActionCard(String),
}

impl Content {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Bulletin(text) | Self::ActionCard(text) => text,
            Self::Photo | Self::Unsent => "",
        }
    }
}

impl Thread {
    pub fn person(&self, role: Role) -> Option<&Person> {
        self.people.iter().find(|(_, theirs)| *theirs == role).map(|(person, _)| person)
    }

    pub fn join(&mut self, person: &Person, role: Role) {
        if !self.people.iter().any(|(known, _)| known.id == person.id) {
            self.people.push((person.clone(), role));
        }
    }

    /// The messages that a read returns, oldest first.
    pub fn visible(&self) -> impl DoubleEndedIterator<Item = &Message> {
        let now = Utc::now();
        self.messages
            .iter()
            .filter(move |message| message.hidden_for.is_zero() || message.at + message.hidden_for <= now)
    }

    pub fn active_at_ms(&self) -> i64 {
        let written_at = self.visible().next_back().map(|message| message.at);
        written_at.max(self.reacted_at).unwrap_or_default().timestamp_millis()
    }

    /// A message as it would be if added now. It is not added.
    pub fn compose(&self, from: Side, author: Option<&Person>, content: Content) -> Message {
        Message {
            // Unique across threads, because thread ids are.
            id: format!("3{}{:04}", &self.id[4..], self.messages.len()),
            uuid: Uuid::new_v4().to_string(),
            from,
            account_id: author.map(|person| person.id.clone()),
            content,
            at: Utc::now(),
            hidden_for: TimeDelta::zero(),
            edited: false,
            translation: None,
            parent_id: None,
        }
    }

    pub fn add(&mut self, from: Side, author: Option<&Person>, content: Content) -> &mut Message {
        let index = self.messages.len();
        self.messages.push(self.compose(from, author, content));
        &mut self.messages[index]
    }
}
