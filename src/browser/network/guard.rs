//! The request guard: whatever may write is blocked, unless a permit knows it as the approved write.

use std::{
    collections::BTreeSet,
    time::{Duration, SystemTime},
};

use serde_json::Value;

/// A page can make up any number of addresses.
const MOST_NAMED: usize = 40;

/// A write, compared with what was approved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Inspection {
    /// It is the approved write, or the part that completes it.
    Completes,
    /// It is a part of the approved write, and more must follow.
    Part,
    /// It was meant to be the approved write, and is not.
    Differs(String),
    Unrelated,
}

/// Gets each write's name, and its body if that is JSON.
pub type Inspect = Box<dyn FnMut(&str, Option<&Value>) -> Inspection + Send>;

pub type Defer = Box<dyn Fn(&str, Option<&Value>) -> bool + Send>;

/// Leave for one write.
pub struct Permit {
    pub inspect: Inspect,
    /// Whether a request is judged only after a moment, so that a likelier one can take the permit first.
    pub defer: Defer,
    pub lifetime: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Received { status: u16, body: Value },
    Lost(String),
}

/// A request that left Chrome under a permit.
#[derive(Debug, Clone, PartialEq)]
pub struct Sent {
    id: String,
    pub name: String,
    pub answer: Option<Answer>,
}

/// What became of a permit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Passage {
    pub sent: Vec<Sent>,
    /// Together they are the whole write.
    pub is_complete: bool,
    /// Why a request that was meant to be the write was blocked.
    pub difference: Option<String>,
    /// How many requests wait for their judgement.
    pub deferred: usize,
}

impl Passage {
    pub fn awaits_an_answer(&self) -> bool {
        self.sent.iter().any(|sent| sent.answer.is_none())
    }
}

#[derive(Default)]
pub struct Guard {
    /// It lapses by the wall clock, which goes on while the machine sleeps.
    permit: Option<(Permit, SystemTime)>,
    passage: Passage,
    blocked: BTreeSet<String>,
}

impl Guard {
    pub fn issue(&mut self, permit: Permit) {
        let lapses = SystemTime::now() + permit.lifetime;
        self.permit = Some((permit, lapses));
        self.passage = Passage::default();
    }

    /// Keeps the answer to a request that a fence has let go.
    pub fn follow(&mut self, request_id: &str) {
        let sent = Sent { id: request_id.to_owned(), name: String::new(), answer: None };
        self.passage = Passage { sent: vec![sent], is_complete: true, ..Passage::default() };
    }

    pub fn revoke(&mut self) {
        self.permit = None;
    }

    pub fn passage(&self) -> Passage {
        self.passage.clone()
    }

    /// The name of each request that has been blocked.
    pub fn blocked(&self) -> BTreeSet<String> {
        self.blocked.clone()
    }

    /// If this holds, `end_deferral` must follow the request's judgement.
    pub fn defers(&mut self, name: &str, body: Option<&Value>) -> bool {
        let defers = self.permit.as_ref().is_some_and(|(permit, _)| (permit.defer)(name, body));
        self.passage.deferred += usize::from(defers);
        defers
    }

    pub fn end_deferral(&mut self) {
        self.passage.deferred = self.passage.deferred.saturating_sub(1);
    }

    /// Decides on a write. The request that completes the approved one spends the permit.
    pub fn admits(&mut self, name: &str, request_id: &str, body: Option<&Value>) -> bool {
        let permit = self.permit.as_mut().filter(|(_, lapses)| SystemTime::now() < *lapses);
        match permit.map_or(Inspection::Unrelated, |(permit, _)| (permit.inspect)(name, body)) {
            inspection @ (Inspection::Completes | Inspection::Part) => {
                self.passage.sent.push(Sent { id: request_id.to_owned(), name: name.into(), answer: None });
                self.passage.is_complete = inspection == Inspection::Completes;
                self.permit.take_if(|_| self.passage.is_complete);
                return true;
            }
            Inspection::Differs(difference) => drop(self.passage.difference.get_or_insert(difference)),
            Inspection::Unrelated => {}
        }
        if self.blocked.len() < MOST_NAMED {
            self.blocked.insert(name.to_owned());
        }
        false
    }

    pub fn answered(&mut self, request_id: &str, answer: Answer) {
        if let Some(sent) = self.passage.sent.iter_mut().find(|sent| sent.id == request_id) {
            sent.answer = Some(answer);
        }
    }
}
