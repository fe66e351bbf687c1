//! A thread's messages as the page has shown them so far. The list may hold only those near the view.

use crate::domain::{Message, Thread};

/// Adds a look from further up the list to the earlier ones. One that does not reach down to them
/// would leave a gap, and is not taken.
pub fn extend(mut held: Thread, look: Thread) -> Thread {
    let (known, seen) = (&held.messages, &look.messages);
    if let Some(earlier) = offset(seen, known).filter(|earlier| earlier + known.len() > seen.len()) {
        held.messages.splice(..0, seen[..earlier].iter().cloned());
        let reservation_id = held.reservation_id.or(look.reservation_id);
        return Thread { messages: held.messages, reservation_id, guest: held.guest.or(look.guest), ..look };
    }
    let holds = |message| seen.iter().any(|other| is_same(message, other));
    if known.first().is_none_or(holds) && known.last().is_none_or(holds) { look } else { held }
}

/// Where in `upper` the list `lower` begins. Without ids several places may fit, and the first repeats least.
fn offset(upper: &[Message], lower: &[Message]) -> Option<usize> {
    (0..upper.len()).find(|start| upper[*start..].iter().zip(lower).all(|(a, b)| is_same(a, b)))
}

fn is_same(a: &Message, b: &Message) -> bool {
    match (&a.id, &b.id) {
        (Some(a), Some(b)) => a == b,
        _ => (&a.sender, &a.text) == (&b.sender, &b.text) && a.at.zip(b.at).is_none_or(|(a, b)| a == b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{pages::read, selectors::Pack};

    #[test]
    fn looks_that_overlap_make_the_whole_with_or_without_ids_and_one_past_a_gap_is_not_taken() {
        let clock = read::Clock { now: chrono::DateTime::UNIX_EPOCH, zone: chrono_tz::UTC, day_first: None };
        let html = include_str!("../../../fixtures/pages/thread-april.html");
        let mut whole = read::thread_html(&Pack::built_in(), html, clock).unwrap();
        for _ in ["with ids", "without"] {
            let last = whole.messages.len() - 2;
            let look = |start: usize| Thread {
                messages: whole.messages[start..start + 2].to_vec(),
                has_older: start > 0,
                ..whole.clone()
            };
            assert_eq!((0..=last).rev().map(look).reduce(extend).as_ref(), Some(&whole));
            assert_eq!(extend(look(last), look(0)), look(last));
            whole.messages.iter_mut().for_each(|message| message.id = None);
        }
    }
}
