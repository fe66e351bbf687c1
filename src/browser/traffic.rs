//! What a tab has asked for and been told.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use serde_json::Value;

use super::Request;

struct InFlight {
    request: Request,
    status: u16,
    /// How many documents had arrived when it began.
    document: usize,
}

#[derive(Default)]
pub struct Traffic {
    in_flight: HashMap<String, InFlight>,
    /// Watched answers, in the order of their arrival.
    bodies: Vec<(String, Arc<Value>)>,
    /// The error statuses of documents and of watched reads.
    refusals: BTreeSet<u16>,
    /// Intercepted reads whose answers we do not keep, such as one that the site has renamed.
    unwatched: HashSet<String>,
    unwatched_refusals: BTreeSet<u16>,
    /// How many documents and reads got a server's error, or lost their answer.
    faults: usize,
    answers: usize,
    documents: usize,
}

impl Traffic {
    pub fn started(&mut self, id: &str, request: Request) {
        self.in_flight.insert(id.to_owned(), InFlight { request, status: 0, document: self.documents });
    }

    pub fn responded(&mut self, id: &str, status: u16, is_document: bool) {
        let tracked = self.in_flight.get_mut(id).map(|request| request.status = status).is_some();
        self.documents += usize::from(is_document);
        self.answers += usize::from(tracked || is_document);
        if status >= 400 && (tracked || is_document) {
            self.refusals.insert(status);
        } else if status >= 400 && self.unwatched.contains(id) {
            self.unwatched_refusals.insert(status);
        }
        self.faults += usize::from(status >= 500 && (is_document || self.is_read(id)));
    }

    pub fn started_unwatched(&mut self, id: &str) {
        self.unwatched.insert(id.to_owned());
    }

    pub fn lost(&mut self, id: &str) {
        self.faults += usize::from(self.is_read(id));
    }

    /// Chrome did not hand an answer over. That is no fault once the page has moved on.
    pub fn withheld(&mut self, id: &str) {
        if self.in_flight.get(id).is_some_and(|pending| pending.document == self.documents) {
            self.lost(id);
        }
    }

    fn is_read(&self, id: &str) -> bool {
        self.unwatched.contains(id)
            || self.in_flight.get(id).is_some_and(|pending| matches!(pending.request, Request::Watched(_)))
    }

    pub fn faults(&self) -> usize {
        self.faults
    }

    pub fn anything_refused_with(&self, status: u16) -> bool {
        self.refused_with(status) || self.unwatched_refusals.contains(&status)
    }

    pub fn is_fetching(&self) -> bool {
        self.is_loading(|_| true) || !self.unwatched.is_empty()
    }

    pub fn status(&self, id: &str) -> Option<u16> {
        self.in_flight.get(id).map(|request| request.status)
    }

    pub fn ended(&mut self, id: &str, body: Option<Value>) {
        self.unwatched.remove(id);
        if let (Some(InFlight { request: Request::Watched(name), .. }), Some(body)) =
            (self.in_flight.remove(id), body)
        {
            self.bodies.push((name, Arc::new(body)));
        }
    }

    pub fn bodies(&self, wanted: impl Fn(&str) -> bool) -> Vec<Arc<Value>> {
        self.bodies.iter().filter(|(name, _)| wanted(name)).map(|(_, body)| body.clone()).collect()
    }

    pub fn answers(&self) -> usize {
        self.answers
    }

    pub fn refused_with(&self, status: u16) -> bool {
        self.refusals.contains(&status)
    }

    pub fn is_loading(&self, wanted: impl Fn(&str) -> bool) -> bool {
        let mut current = self.in_flight.values().filter(|pending| pending.document == self.documents);
        current.any(|pending| matches!(&pending.request, Request::Watched(name) if wanted(name)))
    }

    pub fn forget_bodies(&mut self, done_with: &[Arc<Value>]) {
        self.bodies.retain(|(_, body)| !done_with.iter().any(|done| Arc::ptr_eq(done, body)));
    }

    pub fn is_writing(&self) -> bool {
        self.in_flight.values().any(|pending| matches!(pending.request, Request::Write(_)))
    }
}
