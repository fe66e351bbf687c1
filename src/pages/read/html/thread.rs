//! The message list's markup.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use scraper::ElementRef;

use super::{
    document, dom,
    item::Item,
    sides::{self, Signs},
    trip,
};
use crate::{
    domain::{Direction, Message, MessageDetails, Role, Thread},
    pages::{Unreadable, read::Clock},
    selectors::Pack,
};

#[cfg(test)]
pub fn thread_html(pack: &Pack, html: &str, clock: Clock) -> Result<Thread, Unreadable> {
    thread_html_as_drawn(pack, html, &[], clock)
}

/// Reads the message list in a page or a fragment.
/// `tops` say how far down the screen each message lies, in the markup's order, which need not be the screen's.
pub fn thread_html_as_drawn(
    pack: &Pack,
    html: &str,
    tops: &[f64],
    clock: Clock,
) -> Result<Thread, Unreadable> {
    thread_in(pack, &document(html)?, tops, clock)
}

pub fn thread_in(
    pack: &Pack,
    page: &scraper::Html,
    tops: &[f64],
    clock: Clock,
) -> Result<Thread, Unreadable> {
    let page = page.root_element();
    let list = dom::list_of(pack, pack.entry("thread.list"), pack.entry("thread.message"), page)?;
    let clock = dom::clock_of(page, clock);
    let start = pack.entry("thread.start").select(list);

    let menus_shown = dom::first(pack.entry("thread.actions_menu"), list).is_some();
    let items = items(pack, &elements(pack, list, &start, tops)?, clock, menus_shown);
    let mut items =
        items.map_err(|error| error.in_language(pack.entry("language.messaging"), dom::language(page)))?;
    if is_newest_first(pack, &items, clock) {
        items.reverse();
    }

    let signs = Signs {
        hosting: dom::first(pack.entry("thread.hosting_sign"), page).is_some(),
        travelling: dom::first(pack.entry("thread.travelling_sign"), list).is_some(),
    };
    let directions = sides::directions(&items, signs)
        .map_err(|problem| Unreadable::new(&pack.entry("sender.button").name, problem))?;
    let guest = guest(&items, &directions);
    let times = times(pack, &items, clock);

    // A run's middle shows no role, and a guest may share a name with someone on our side.
    let sent = || items.iter().zip(&directions).map(|(item, side)| ((&item.label.sender, *side), item.role));
    let shown = sent().filter(|((_, side), role)| *side != Direction::System && role.is_some());
    let first_shown: HashMap<_, _> = shown.rev().collect();
    let roles: Vec<_> = sent().map(|(person, _)| *first_shown.get(&person)?).collect();

    let message = |(((item, direction), at), sender_role): (((Item, _), _), _)| Message {
        details: MessageDetails {
            sender_role,
            translated_text: item.translated_text,
            edited: pack.entry("label.edited").is_match(&item.label.when),
            ..MessageDetails::default()
        },
        id: item.id,
        kind: item.kind,
        direction,
        sender: item.label.sender.filter(|_| direction != Direction::System),
        sender_id: None,
        at,
        text: item.text,
    };
    let mut messages: Vec<_> = items.into_iter().zip(directions).zip(times).zip(roles).map(message).collect();
    if messages.iter().all(|message| message.at.is_some()) {
        messages.sort_by_key(|message| message.at);
    }
    Ok(Thread {
        thread_id: dom::first(pack.entry("inbox.open_link"), page).and_then(dom::linked_thread),
        guest,
        messages,
        has_older: start.is_empty(),
        listing_id: None,
        reservation_id: trip::code(pack, list),
        trip: trip::dates(pack, page, clock),
    })
}

/// One element a message, with none left out.
fn elements<'a>(
    pack: &Pack,
    list: ElementRef<'a>,
    start: &[ElementRef],
    tops: &[f64],
) -> Result<Vec<ElementRef<'a>>, Unreadable> {
    let entry = pack.entry("thread.message");
    let mut elements = entry.select(list);
    if tops.len() == elements.len() {
        let mut placed: Vec<_> = tops.iter().zip(elements).collect();
        placed.sort_by(|a, b| a.0.total_cmp(b.0));
        elements = placed.into_iter().map(|(_, element)| element).collect();
    }
    let is_start = dom::within(start);
    elements.retain(|element| !is_start(element));
    if elements.is_empty() {
        return Err(Unreadable::new(&entry.name, "the list has no messages: it is loading or changed"));
    }
    let is_in_a_row = dom::within(&elements);
    if !pack.entry("thread.wrapper").select(list).iter().all(|part| is_in_a_row(part) || is_start(part)) {
        return Err(Unreadable::new(&entry.name, "a message lies outside every known item"));
    }
    Ok(elements)
}

/// Leaves out a bubble that the page failed to send, and a row that is no message, such as a divider.
fn items(pack: &Pack, rows: &[ElementRef], clock: Clock, menus_shown: bool) -> Result<Vec<Item>, Unreadable> {
    let parts = [pack.entry("thread.wrapper"), pack.entry("thread.body")];
    let is_bare = |row: ElementRef| parts.iter().all(|part| dom::first(part, row).is_none());
    let are_all_bare = rows.iter().all(|row| is_bare(*row));
    let mut items = Vec::new();
    for &row in rows.iter().filter(|row| dom::first(pack.entry("thread.retry"), **row).is_none()) {
        match Item::read(pack, row, clock, menus_shown) {
            Ok(item) => items.push(item),
            Err(_)
                if is_bare(row) && !are_all_bare && !pack.entry("label.parts").is_match(&dom::label(row)) => {
            }
            Err(unreadable) => return Err(unreadable),
        }
    }
    if items.is_empty() {
        return Err(Unreadable::new(&pack.entry("thread.retry").name, "the list has only unsent bubbles"));
    }
    Ok(items)
}

/// The order in the markup is unconfirmed since April 2026.
fn is_newest_first(pack: &Pack, items: &[Item], clock: Clock) -> bool {
    match items.iter().position(|item| item.label.most_recent) {
        Some(0) => true,
        Some(index) if index == items.len() - 1 => false,
        _ => {
            let moment = |item: &Item| clock.moment(pack, &item.label.when, None, None);
            let times: Vec<_> = items.iter().filter_map(moment).collect();
            times.first() > times.last()
        }
    }
}

/// A stamp without a day falls on the day of the message before it, unless it opens a new one.
fn times(pack: &Pack, items: &[Item], clock: Clock) -> Vec<Option<DateTime<Utc>>> {
    let mut previous: Option<DateTime<Utc>> = None;
    let time = |item: &Item| {
        let day = item.label.day.or_else(|| match &item.heading {
            Some(heading) => clock.day(pack, heading),
            None => previous.map(|at| at.with_timezone(&clock.zone).date_naive()),
        });
        previous = clock.moment(pack, &item.label.when, day, previous);
        previous
    };
    items.iter().map(time).collect()
}

fn guest(items: &[Item], directions: &[Direction]) -> Option<String> {
    let booker = items.iter().find(|item| item.role == Some(Role::Booker));
    let first_inbound =
        || items.get(directions.iter().position(|direction| *direction == Direction::Inbound)?);
    booker.or_else(first_inbound)?.label.sender.clone()
}
