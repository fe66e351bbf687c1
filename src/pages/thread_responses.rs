//! A thread's responses, a page of messages each, as one reading.

use super::{ThreadPage, Unreadable, error::Result, read, sources, visit::missing};
use crate::domain::{PersonId, Thread};

impl ThreadPage<'_> {
    pub(super) fn check_exists(&self) -> Result<()> {
        let bodies = self.visit.responses(self.visit.pack.entry("operation.thread"));
        let refusal = bodies
            .last()
            .filter(|body| body["data"]["threadData"].is_null())
            .and_then(|body| read::site_errors(body));
        let said = refusal.or_else(|| self.visit.tab.refused_with(404).then(|| "404 Not Found".into()));
        said.map_or(Ok(()), |said| Err(sources::refusal(self.visit, &format!("thread {}", self.id), &said)))
    }

    /// This thread's responses so far, as one. The first can be empty, which is no reading.
    pub(super) fn responses(&self, viewer: Option<&PersonId>) -> std::result::Result<Thread, Unreadable> {
        let operation = self.visit.pack.entry("operation.thread");
        let mut whole = Err(missing(operation, "reading the thread"));
        for body in self.visit.responses(operation) {
            let id = body["data"]["threadData"]["id"].as_str().and_then(read::plain_id);
            if id.is_some_and(|id| id != self.id.as_str()) {
                continue;
            }
            match (read::thread_response(&body, viewer), &mut whole) {
                (Ok(part), _) if part.messages.is_empty() || part.thread_id.as_ref() != Some(self.id) => {}
                (Ok(part), Ok(whole)) => merge(whole, part),
                (part, Err(_)) => whole = part,
                (Err(unreadable), Ok(_)) => return Err(unreadable),
            }
        }
        whole
    }
}

fn merge(whole: &mut Thread, part: Thread) {
    whole.has_older &= part.has_older;
    whole.reservation_id = whole.reservation_id.take().or(part.reservation_id);
    // Times are in whole seconds, so only its place keeps an older page in front on a tie.
    let is_older = part.messages.last().map(|last| last.at) <= whole.messages.first().map(|first| first.at);
    let (known_count, part_start) = (whole.messages.len(), part.messages[0].at);
    for message in part.messages {
        match whole.messages.iter_mut().find(|known| known.id == message.id) {
            Some(known) => *known = message,
            None => whole.messages.push(message),
        }
    }
    if is_older && part_start < whole.messages[0].at {
        whole.messages.rotate_left(known_count);
    }
    whole.messages.sort_by_key(|message| message.at);
}
