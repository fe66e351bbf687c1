//! What a tab has asked for and been told.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use serde_json::Value;

use super::request::{Request, Topic};

/// A request of no known use that has been open for this long is taken to be a standing one.
const LONG_POLL: Duration = Duration::from_secs(8);

#[derive(Debug, Clone)]
pub enum Load {
    Document,
    /// A script or a style, without which the page cannot go on.
    Code,
    Data(Request),
}

struct InFlight {
    load: Load,
    status: u16,
    /// How many documents had arrived when it began.
    document: usize,
    began: Instant,
    asked: SystemTime,
}

/// When an answer was asked for and when it came, by the wall clock, which goes on while the machine sleeps.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub asked: SystemTime,
    pub arrived: SystemTime,
}

#[derive(Default)]
pub struct Traffic {
    in_flight: HashMap<String, InFlight>,
    /// The answers that are kept, in the order of their arrival.
    bodies: Vec<(Topic, Arc<Value>, Timing)>,
    /// The reads whose answers were of no use. A page may poll with those for ever.
    idle_reads: HashSet<String>,
    /// The error statuses of documents and of watched reads.
    refusals: BTreeSet<u16>,
    other_refusals: BTreeSet<u16>,
    /// How many documents and reads got a server's error, or lost their answer.
    faults: usize,
    answers: usize,
    /// How many watched reads have begun, by their topic's name.
    asked: HashMap<String, usize>,
    documents: usize,
    last_arrival: Option<Instant>,
}

impl Traffic {
    pub fn started(&mut self, id: &str, load: Load) {
        if let Load::Data(Request::Watched(topic)) = &load {
            *self.asked.entry(topic.name.clone()).or_default() += 1;
        }
        let (began, asked) = (Instant::now(), SystemTime::now());
        let pending = InFlight { load, status: 0, document: self.documents, began, asked };
        self.in_flight.insert(id.to_owned(), pending);
    }

    pub fn responded(&mut self, id: &str, status: u16) {
        let Some(pending) = self.in_flight.get_mut(id) else { return };
        pending.status = status;
        let refusals = match pending.load {
            Load::Code => return,
            Load::Document => {
                self.documents += 1;
                pending.document = self.documents;
                &mut self.refusals
            }
            Load::Data(Request::Watched(_)) => &mut self.refusals,
            Load::Data(Request::Read(_)) => &mut self.other_refusals,
            // A write's status is the press's to judge: a 420 there may be only a warning about its text.
            Load::Data(_) => return self.answers += 1,
        };
        refusals.extend(Some(status).filter(|status| *status >= 400));
        self.faults += usize::from(status >= 500);
        self.answers += usize::from(self.matters(&self.in_flight[id]));
    }

    pub fn lost(&mut self, id: &str) {
        let load = self.in_flight.get(id).map(|pending| &pending.load);
        self.faults += usize::from(matches!(load, Some(Load::Data(Request::Watched(_) | Request::Read(_)))));
    }

    /// Chrome did not hand a watched answer over. That is no fault once the page has moved on.
    pub fn withheld(&mut self, id: &str) {
        let is_missed = |pending: &InFlight| {
            pending.document == self.documents && matches!(pending.load, Load::Data(Request::Watched(_)))
        };
        self.faults += usize::from(self.in_flight.get(id).is_some_and(is_missed));
    }

    /// What a request that is still open is for, and its status so far.
    pub fn pending(&self, id: &str) -> Option<(Load, u16)> {
        self.in_flight.get(id).map(|pending| (pending.load.clone(), pending.status))
    }

    /// `kept` are the answers that it brought.
    pub fn ended(&mut self, id: &str, kept: Vec<(Topic, Value)>) {
        let Some(pending) = self.in_flight.remove(id) else { return };
        if self.matters(&pending) {
            self.last_arrival = Some(Instant::now());
        }
        if let Load::Data(Request::Read(topic)) = pending.load
            && kept.is_empty()
        {
            self.idle_reads.insert(topic.name);
        }
        let timing = Timing { asked: pending.asked, arrived: SystemTime::now() };
        self.bodies.extend(kept.into_iter().map(|(topic, body)| (topic, Arc::new(body), timing)));
    }

    pub fn faults(&self) -> usize {
        self.faults
    }

    pub fn answers(&self) -> usize {
        self.answers
    }

    pub fn has_asked(&self) -> bool {
        !self.asked.is_empty()
    }

    pub fn times_asked(&self, topic: &str) -> usize {
        self.asked.get(topic).copied().unwrap_or_default()
    }

    pub fn refused_with(&self, status: u16) -> bool {
        self.refusals.contains(&status)
    }

    pub fn anything_refused_with(&self, status: u16) -> bool {
        self.refused_with(status) || self.other_refusals.contains(&status)
    }

    pub fn bodies(&self, wanted: impl Fn(&Topic) -> bool) -> Vec<Arc<Value>> {
        self.bodies.iter().filter(|(topic, ..)| wanted(topic)).map(|(_, body, _)| body.clone()).collect()
    }

    pub fn timing(&self, of: &Arc<Value>) -> Option<Timing> {
        self.bodies.iter().find(|(_, body, _)| Arc::ptr_eq(of, body)).map(|(.., timing)| *timing)
    }

    pub fn forget_bodies(&mut self, done_with: &[Arc<Value>]) {
        self.bodies.retain(|(_, body, _)| !done_with.iter().any(|done| Arc::ptr_eq(done, body)));
    }

    pub fn is_loading(&self, wanted: impl Fn(&Topic) -> bool) -> bool {
        self.current()
            .any(|pending| matches!(&pending.load, Load::Data(Request::Watched(topic)) if wanted(topic)))
    }

    pub fn is_reading(&self) -> bool {
        let is_awaited = |pending: &InFlight| self.matters(pending) && pending.began.elapsed() < LONG_POLL;
        self.is_loading(|_| true) || self.current().any(is_awaited)
    }

    pub fn lacks_code(&self) -> bool {
        self.current().any(|pending| matches!(pending.load, Load::Document | Load::Code))
    }

    pub fn is_fetching(&self) -> bool {
        self.current()
            .any(|pending| matches!(pending.load, Load::Data(Request::Watched(_) | Request::Read(_))))
    }

    pub fn has_rested_for(&self, time: Duration) -> bool {
        !self.current().any(|pending| self.matters(pending))
            && self.last_arrival.is_none_or(|arrival| arrival.elapsed() >= time)
    }

    pub fn is_writing(&self) -> bool {
        self.in_flight.values().any(|pending| matches!(pending.load, Load::Data(Request::Write(_))))
    }

    /// Those of earlier documents do not count: Chrome may never tell of their end.
    fn current(&self) -> impl Iterator<Item = &InFlight> {
        self.in_flight.values().filter(|pending| pending.document == self.documents)
    }

    /// Whether the page may show more once this has arrived.
    fn matters(&self, pending: &InFlight) -> bool {
        match &pending.load {
            Load::Document | Load::Code | Load::Data(Request::Watched(_)) => true,
            Load::Data(Request::Read(topic)) => !self.idle_reads.contains(&topic.name),
            Load::Data(_) => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_of_no_use_is_waited_for_once_and_a_writes_status_is_no_gate() {
        let mut traffic = Traffic::default();
        let poll = || Load::Data(Request::Read(Topic { name: "Poll".into(), ..Topic::default() }));
        traffic.started("1", poll());
        assert!(traffic.is_reading());
        traffic.ended("1", Vec::new());
        traffic.started("2", poll());
        assert!(!traffic.is_reading() && traffic.has_rested_for(Duration::ZERO) && traffic.is_fetching());

        traffic.started("script", Load::Code);
        assert!(traffic.lacks_code());
        traffic.ended("script", Vec::new());
        assert!(!traffic.lacks_code());

        traffic.started("3", Load::Data(Request::Write("Send".into())));
        traffic.responded("3", 420);
        assert!(!traffic.anything_refused_with(420));
        traffic.responded("2", 420);
        assert!(traffic.anything_refused_with(420) && !traffic.refused_with(420));
    }
}
