//! A reply to a guest: its text, its dedupe key, and what it answers.

use std::str::FromStr;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::domain::{
    Code, Direction, Invalid, ListingId, Message, MessageId, MessageKind, Occasion, PersonId, Problem, Quote,
    Since, Thread, ThreadId,
};

/// Ours. The site has a limit for each thread, which its page tells.
const LONGEST_REPLY: usize = 10_000;

/// How long a sent reply counts as a duplicate.
pub const DEDUPE_WINDOW: TimeDelta = TimeDelta::hours(24);

/// Text that can be sent: trimmed, not empty, with plain line ends and no control characters.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct ReplyText(String);

impl ReplyText {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether a page holds exactly this text. Editors turn spaces into no-break spaces.
    pub fn is_exactly(&self, held: &str) -> bool {
        let plain = |text: &str| text.trim().replace("\r\n", "\n").replace('\u{a0}', " ");
        plain(held) == plain(&self.0)
    }

    /// Whether `other` is the same but for letter case and white space.
    pub fn is_like(&self, other: &str) -> bool {
        folded(other) == folded(&self.0)
    }

    /// Whether `message` is this text, from the host's side.
    pub fn has_copy_in(&self, message: &Message) -> bool {
        (message.direction, message.kind) == (Direction::Outbound, MessageKind::Text)
            && message.text.as_deref().is_some_and(|held| self.is_like(held))
    }

    pub fn dedupe_key(&self, thread: &ThreadId) -> String {
        hex::encode(Sha256::digest(format!("{thread}\n{}", folded(&self.0))))
    }
}

fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl FromStr for ReplyText {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
        let invisible =
            |c: char| c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
        if text.chars().all(invisible) {
            return Err(Invalid("the text is empty".into()));
        }
        if text.chars().count() > LONGEST_REPLY {
            return Err(Invalid(format!("the text is longer than {LONGEST_REPLY} characters")));
        }
        match text.chars().find(|c| c.is_control() && !"\n\t".contains(*c)) {
            Some(c) => Err(Invalid(format!("the text holds the control character U+{:04X}", u32::from(c)))),
            None => Ok(Self(text)),
        }
    }
}

impl TryFrom<String> for ReplyText {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub thread_id: ThreadId,
    pub text: ReplyText,
    /// A key of the caller's own, checked as well as ours.
    pub caller_key: Option<String>,
    pub guest: Option<String>,
    pub reservation_id: Option<String>,
    /// The last message that the writer had seen.
    pub basis: MessageId,
    /// An approver lets this replace what a person left in the composer.
    pub replace_draft: bool,
    /// An approver knows that the text was sent before, and wants it sent again.
    pub repeat: bool,
    #[serde(default)]
    pub listing_id: Option<ListingId>,
    /// The thread's last messages when the draft was made, oldest first.
    #[serde(default)]
    pub context: Vec<Quote>,
    /// The last message that the caller said they had read. A copy of the text before it answered something else.
    #[serde(default)]
    pub new_after: Option<MessageId>,
    /// It is not pressed before this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub send_at: Option<DateTime<Utc>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occasion: Option<Occasion>,
    #[serde(skip)]
    pub since: Since,
}

impl Reply {
    /// The last thing that the guest had written.
    pub fn answers(&self) -> Option<&str> {
        self.context.iter().rfind(|quote| quote.direction == Direction::Inbound)?.text.as_deref()
    }

    /// What people have said after its basis, and a draft's card does not show yet.
    pub fn news_in(&self, messages: &[Message]) -> Vec<Quote> {
        let later =
            messages.rsplit(|message| message.id.as_ref() == Some(&self.basis)).next().unwrap_or_default();
        let is_known = |quote: &Quote| {
            self.since
                .said
                .iter()
                .any(|known| (known.direction, &known.text) == (quote.direction, &quote.text))
        };
        let said = later
            .iter()
            .filter(|message| message.kind != MessageKind::Card && message.direction != Direction::System);
        said.map(Quote::from).filter(|quote| !is_known(quote)).collect()
    }

    pub fn dedupe_key(&self) -> String {
        self.text.dedupe_key(&self.thread_id)
    }

    /// Checks that the live thread is still the one that this reply answers.
    /// `ours` are the messages of our own confirmed replies.
    pub fn check_basis(
        &self,
        thread: &Thread,
        ours: &[MessageId],
        now: DateTime<Utc>,
    ) -> Result<(), Problem> {
        let recent = |copy: &&Message| copy.at.is_none_or(|at| now - at < DEDUPE_WINDOW);
        let is_copy = |message: &Message| self.text.has_copy_in(message);
        let is_new = self.new_after.as_ref().is_some_and(|last| thread.has_moved_on(last, is_copy));
        if !self.repeat && !is_new && copies(&thread.messages, &self.text).any(|copy| recent(&copy)) {
            return Err(Problem::new(
                Code::Duplicate,
                "the thread already holds this reply, sent in the last 24 hours",
            ));
        }
        check_nobody_wrote(thread, &self.basis, ours)
    }

    /// The thread as far as it is known: as it was at the draft, and what our later replies added.
    pub fn conversation(&self) -> impl Iterator<Item = &Quote> {
        self.context.iter().chain(&self.since.said)
    }

    /// Looks for this reply among the messages that followed `last`: by the id that the site gave
    /// it, or else as our text from our sender. `None` if the thread holds neither `last` nor that id.
    pub fn find(
        &self,
        thread: &Thread,
        last: &MessageId,
        sender: &PersonId,
        id: Option<&MessageId>,
    ) -> Option<ReplySighting> {
        let from_us = |message: &&Message| {
            message.direction == Direction::Outbound
                && message.kind == MessageKind::Text
                // A bubble that only the page drew has neither, and may never have been stored.
                && message.id.is_some()
                && message.sender_id.as_ref() == Some(sender)
        };
        let has_id = |message: &Message| id.is_some() && message.id.as_ref() == id;
        let has_text =
            |message: &Message| message.text.as_deref().is_some_and(|text| self.text.is_like(text));
        let from_id = || Some(&thread.messages[thread.messages.iter().position(has_id)?..]);
        let found: Vec<_> = after(thread, last)
            .or_else(from_id)?
            .iter()
            .filter(from_us)
            .filter(|m| has_id(m) || has_text(m))
            .collect();
        let message = found.iter().find(|message| has_id(message)).or(found.first());
        Some(ReplySighting {
            copies: found.len(),
            message_id: message.and_then(|message| message.id.clone()),
            altered_to: message
                .and_then(|message| message.text.clone())
                .filter(|text| !self.text.is_exactly(text)),
        })
    }
}

/// What a fresh load showed of a reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReplySighting {
    pub copies: usize,
    pub message_id: Option<MessageId>,
    /// The stored text, if the site changed it.
    pub altered_to: Option<String>,
}

/// The messages from the host's side that have this text.
pub fn copies<'a>(messages: &'a [Message], text: &'a ReplyText) -> impl Iterator<Item = &'a Message> {
    messages.iter().filter(|message| text.has_copy_in(message))
}

/// Checks that no person has written after `last`. `ours` are the messages of our own confirmed replies.
pub fn check_nobody_wrote(thread: &Thread, last: &MessageId, ours: &[MessageId]) -> Result<(), Problem> {
    let changed = |why| Problem::new(Code::BasisChanged, why);
    let since = after(thread, last)
        .ok_or_else(|| changed(format!("message {last} is no longer among the thread's latest")))?;
    let by_a_person = |message: &&Message| {
        message.kind != MessageKind::Card
            && message.direction != Direction::System
            && message.id.as_ref().is_none_or(|id| !ours.contains(id))
    };
    let Some(message) = since.iter().find(by_a_person) else { return Ok(()) };
    let who =
        if message.direction == Direction::Inbound { "the guest" } else { "someone on the host's side" };
    Err(changed(format!("{who} has written since message {last}; read the thread again")))
}

fn after<'a>(thread: &'a Thread, id: &MessageId) -> Option<&'a [Message]> {
    let at = thread.messages.iter().position(|message| message.id.as_ref() == Some(id))?;
    Some(&thread.messages[at + 1..])
}

#[cfg(test)]
#[path = "reply_tests.rs"]
mod tests;
