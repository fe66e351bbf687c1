//! A write that the fallback tab's page has asked to make, and that has not left Chrome.

use std::sync::{Arc, Mutex};

use super::fence::{State, blocked_write};
use crate::{
    browser::{Answer, Held, Inspection},
    domain::{Attempt, Operation, Reaction},
    pages::writes::Write,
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
        let write = self.as_press_of(operation)?;
        Some(match self.request.request().body.map_or(Inspection::Unreadable, |body| write.inspect(&body)) {
            Inspection::Matches => Ok(()),
            Inspection::Differs(difference) => Err(difference),
            Inspection::Unreadable => Err("its body could not be read in full".into()),
        })
    }

    pub fn is_wanted(&self) -> bool {
        self.request.is_wanted()
    }

    pub fn refuse(self, reason: String) {
        State::of(&self.fence).note(blocked_write(&self.pack, &self.name, reason));
    }

    /// Lets it leave, as the press of `operation` that it was compared with.
    pub async fn release(self, operation: &Operation, attempt: Attempt) -> Reaction {
        if let Err(too_late) = attempt.spend(chrono::Utc::now()) {
            self.refuse(too_late.detail.clone());
            return Reaction::NeverLeft(too_late);
        }
        let Some(write) = self.as_press_of(operation) else {
            return Reaction::Unknown("the request was not let go".into());
        };
        match self.request.let_go().await {
            Some(Answer::Received { status, body }) => write.reaction(status, &body),
            Some(Answer::Lost(error)) => {
                Reaction::Unknown(format!("the request left but its answer was lost ({error})"))
            }
            None => Reaction::Unknown("the request left but no answer came".into()),
        }
    }

    fn as_press_of(&self, operation: &Operation) -> Option<Write> {
        let writes = match (operation.reply(), operation.current_press()?.1.edit.clone()) {
            (Some(reply), _) => vec![Write::Reply(reply.thread_id.clone(), reply.text.clone())],
            (None, edit) => [Write::Grid, Write::PriceForm, Write::Availability]
                .iter()
                .filter_map(|write| edit.clone().map(write))
                .collect(),
        };
        writes.into_iter().find(|write| write.names(&self.pack).contains(&self.name))
    }
}
