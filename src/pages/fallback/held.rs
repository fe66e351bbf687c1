//! A write that the fallback tab's page has asked to make, and that has not left Chrome.

use std::sync::{Arc, Mutex};

use super::fence::{State, blocked_write};
use crate::{
    browser::{Held, Inspection},
    domain::{Attempt, NightMap, Operation, Reaction, Work},
    pages::guard::Write,
    selectors::Pack,
};

pub struct HeldWrite {
    name: String,
    request: Held,
    pack: Arc<Pack>,
    fence: Arc<Mutex<State>>,
    _holding: Arc<()>,
}

impl HeldWrite {
    pub(super) fn new(
        name: String,
        request: Held,
        pack: Arc<Pack>,
        fence: Arc<Mutex<State>>,
        holding: Arc<()>,
    ) -> Self {
        Self { name, request, pack, fence, _holding: holding }
    }

    /// Whether it is exactly the operation's next press, or how it differs. `None` if it is another kind of write.
    pub fn compare(&self, operation: &Operation) -> Option<Result<(), String>> {
        let mut inspect = press_of(operation)?.inspector(self.pack.clone());
        match inspect(&self.name, self.request.request().body.as_ref()) {
            Inspection::Completes => Some(Ok(())),
            Inspection::Part => Some(Err("it named only some of the approved listings".into())),
            Inspection::Differs(difference) => Some(Err(difference)),
            Inspection::Unrelated => None,
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.request.is_wanted()
    }

    pub fn refuse(self, reason: String) {
        State::of(&self.fence).note(blocked_write(&self.pack, &self.name, &self.request.request(), reason));
    }

    /// Lets it leave, as the press of `operation` that it was compared with.
    pub async fn release(self, operation: &Operation, attempt: Attempt) -> Reaction {
        if let Err(too_late) = attempt.spend(chrono::Utc::now()) {
            self.refuse(too_late.detail.clone());
            return Reaction::NeverLeft(too_late);
        }
        let Some(write) = press_of(operation) else {
            return Reaction::Unknown("the request was not let go".into());
        };
        write.reaction(&self.pack, [self.request.let_go().await.as_ref()].into_iter(), true)
    }
}

/// The nights are read only after the comparison, so a request may repeat nothing of them.
fn press_of(operation: &Operation) -> Option<Write> {
    match &operation.work {
        Work::Reply(reply) => Some(Write::Reply(reply.thread_id.clone(), reply.text.clone())),
        Work::Calendar(_) => {
            Some(Write::Nights(operation.current_press()?.1.edit.clone()?, NightMap::default()))
        }
    }
}
