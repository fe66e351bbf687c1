//! What one answer says of one thread: facts, a stretch of its messages, or both.

use serde::Deserialize;
use serde_json::Value;

use super::{
    envelope::{Connection, Digits, Tags},
    message::RawMessage,
    people::{self, Participant},
    shape::{self, Found},
};
use crate::{domain::ThreadId, pages::Unreadable};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub message_thread_type: Option<String>,
    pub user_thread_tags: Option<Tags>,
    participants: Option<Connection<Participant>>,
    ordered_participants: Option<Vec<Participant>>,
    /// No capture shows it, so no form of it may make a thread unreadable.
    #[serde(default)]
    thread_content: Value,
}

impl Facts {
    pub fn participants(&self) -> Vec<&Participant> {
        people::listed(self.participants.as_ref(), self.ordered_participants.as_deref())
    }

    pub fn character_limit(&self) -> Option<usize> {
        let limit = Digits::deserialize(&self.thread_content["composeBar"]["characterLimit"]);
        limit.ok().map(|limit| limit.0).filter(|limit| *limit > 0)
    }

    pub fn confirmation_code(&self) -> Option<String> {
        let code = self.thread_content["detailPanel"]["sidebarParams"]["confirmationCode"].as_str();
        code.filter(|code| !code.is_empty()).map(str::to_owned)
    }
}

/// Messages that follow one another in the thread, oldest first.
#[derive(Default)]
pub struct Segment {
    pub messages: Vec<RawMessage>,
    /// Only a plain no counts, so that a new word cannot make a part look whole.
    pub is_start: bool,
    pub has_newer: bool,
}

pub struct Part {
    pub facts: Facts,
    /// `None` if the answer is silent on messages. Empty if it has none.
    pub segment: Option<Segment>,
    /// The last message as the inbox lists it, without its content.
    pub preview: Option<RawMessage>,
}

impl Part {
    pub fn read(thread: &Found) -> Result<Self, Unreadable> {
        let previews = thread.field::<Connection<RawMessage>>("messages").into_iter();
        Ok(Self {
            facts: thread.field("")?,
            segment: segment(thread)?,
            preview: previews.flat_map(Connection::into_nodes).max_by_key(|raw| raw.created_at_ms.0),
        })
    }
}

/// Which thread it is. A stretch that comes alone is known by its messages, or by what holds it.
pub fn id_of(thread: &Found) -> Option<ThreadId> {
    let (own, held) = (thread.value, &thread.value["messageData"]);
    let ids =
        [&own["messages"][0]["threadId"], &own["id"], &own["threadId"], &held["messages"][0]["threadId"]];
    let around = shape::is_segment(own).then(|| &thread.holder["id"]);
    ids.into_iter().chain(around).find_map(|id| Some(Digits::deserialize(id).ok()?.0))
}

fn segment(thread: &Found) -> Result<Option<Segment>, Unreadable> {
    let (messages, source) = match thread.value.get("messageData") {
        Some(Value::Null) => return Ok(Some(Segment::default())),
        Some(source) => (thread.field("messageData.messages")?, source),
        None => match &thread.outermost(shape::is_segment)[..] {
            [only] => (only.field("messages")?, only.value),
            _ => return Ok(None),
        },
    };
    let says = |field: &str, word: &str, flag: bool| source[field] == word || source[field] == flag;
    let mut segment = Segment {
        messages,
        is_start: says("hasOlder", "NO", false),
        has_newer: says("hasNewer", "YES", true),
    };
    segment.messages.sort_by_key(|message| message.created_at_ms.0);
    Ok(Some(segment))
}
