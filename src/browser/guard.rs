//! The request guard: a tab's writes are blocked unless a one-use permit covers them.

use std::{collections::BTreeSet, time::Duration};

use serde_json::Value;
use tokio::time::Instant;

use super::Fence;

/// What one of the page's own requests is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    /// A read whose answer is kept, by name.
    Watched(String),
    Write(String),
    /// Could write, for all we know. It passes, and is recorded during a press.
    Unknown(String),
    Harmless,
}

/// What the guard is told about a site.
pub trait Rules: Send + Sync {
    /// The addresses to intercept, with `*` for any text. Everything else is never held up.
    fn intercepted(&self) -> Vec<String>;
    fn classify(&self, method: &str, url: &str) -> Request;
    /// With one, every request of the tab is intercepted, and goes to it first.
    fn fence(&self) -> Option<&dyn Fence> {
        None
    }
}

/// A write's body, compared with what was approved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Inspection {
    Matches,
    Differs(String),
    Unreadable,
}

/// Leave for one write.
pub struct Permit {
    /// The names that the write goes by.
    pub names: Vec<String>,
    pub inspect: Box<dyn Fn(&Value) -> Inspection + Send + Sync>,
    pub lifetime: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Received { status: u16, body: Value },
    Lost(String),
}

/// What became of a permit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Passage {
    /// The write left Chrome.
    pub left: bool,
    /// It left with a body that could not be read.
    pub unchecked: bool,
    /// It was blocked, for this difference from the approval.
    pub blocked: Option<String>,
    pub answer: Option<Answer>,
    /// The unknown requests that passed meanwhile.
    pub unknown: BTreeSet<String>,
}

#[derive(Default)]
pub struct Guard {
    permit: Option<(Permit, Instant)>,
    /// `Some` from the first permit on.
    passage: Option<Passage>,
    permitted_request: Option<String>,
}

impl Guard {
    pub fn issue(&mut self, permit: Permit) {
        let lapses = Instant::now() + permit.lifetime;
        *self = Self {
            permit: Some((permit, lapses)),
            passage: Some(Passage::default()),
            permitted_request: None,
        };
    }

    /// Keeps the answer to a request that a fence has let go.
    pub fn follow(&mut self, request_id: &str) {
        self.passage = Some(Passage { left: true, ..Passage::default() });
        self.permitted_request = Some(request_id.to_owned());
    }

    pub fn revoke(&mut self) {
        self.permit = None;
    }

    pub fn passage(&self) -> Passage {
        self.passage.clone().unwrap_or_default()
    }

    pub fn note_unknown(&mut self, name: String) {
        if let Some(passage) = &mut self.passage {
            passage.unknown.insert(name);
        }
    }

    /// Decides on a write. Its first request spends the permit, whether it passes or not.
    pub fn admits(&mut self, name: &str, request_id: &str, body: Option<Value>) -> bool {
        let covered = |(permit, lapses): &mut (Permit, Instant)| {
            Instant::now() < *lapses && permit.names.iter().any(|known| known == name)
        };
        let (Some((permit, _)), Some(passage)) = (self.permit.take_if(covered), &mut self.passage) else {
            return false;
        };
        match body.map_or(Inspection::Unreadable, |body| (permit.inspect)(&body)) {
            Inspection::Differs(difference) => passage.blocked = Some(difference),
            inspection => {
                passage.left = true;
                passage.unchecked = inspection == Inspection::Unreadable;
                self.permitted_request = Some(request_id.to_owned());
            }
        }
        passage.left
    }

    pub fn answered(&mut self, request_id: &str, answer: Answer) {
        if let Some(passage) = &mut self.passage
            && self.permitted_request.as_deref() == Some(request_id)
        {
            passage.answer = Some(answer);
        }
    }
}
