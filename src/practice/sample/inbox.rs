//! Sample threads: who is in each, which stay it is about, and when it was written.

use chrono::{TimeDelta, Utc};

use super::conversations::{ARCHIVED, HOSTING, Line, OWN_TRIP, SMALL_TALK, SUPPORT};
use super::{cohost, day, guest, person};
use crate::practice::model::{Content, Folder, Person, Role, Side, Stay, StayStatus, Thread, World};

const LONG_THREAD: usize = 11;

pub fn fill(world: &mut World, count: usize) {
    let host = world.host.clone();
    let mut stays = world.stays.iter_mut();
    for index in 0..count {
        let stay = if index % 10 == 7 { None } else { stays.next() };
        let mut thread = match stay {
            Some(stay) => booking_thread(index, &host, stay),
            None => {
                let mut inquiry = empty(index, Folder::Hosting, &guest(100_000 + index), &host);
                let listing = world.listings.get(index % world.listings.len().max(1));
                inquiry.listing_id = listing.map(|listing| listing.id.clone());
                inquiry.dates = Some((day(100), day(104)));
                inquiry
            }
        };
        let mut lines = if index == LONG_THREAD { SMALL_TALK.repeat(30) } else { Vec::new() };
        lines.extend(HOSTING[index % HOSTING.len()]);
        // The newest thread is unread, so that opening the bare inbox has a cost.
        thread.unread = index % 5 == 0;
        play(&mut thread, &host, &lines, 12 + 35 * index as i64 + 6 * (index as i64).pow(2).min(40_000));
        world.threads.push(thread);
    }

    let mut trip = empty(count, Folder::OwnTrip, &host, &person(72_118_450, "Marguerite"));
    trip.dates = Some((day(120), day(123)));
    let mut support = empty(count + 1, Folder::Support, &host, &host);
    support.people = vec![(person(70_000_001, "Airbnb Support"), Role::Support), (host.clone(), Role::Host)];
    let mut archived = empty(count + 2, Folder::Archived, &guest(200_000), &host);
    archived.listing_id = world.listings.first().map(|listing| listing.id.clone());
    archived.dates = Some((day(110), day(112)));
    for (mut thread, lines, minutes_ago) in
        [(trip, OWN_TRIP, 420), (support, SUPPORT, 900), (archived, ARCHIVED, 9000)]
    {
        play(&mut thread, &host, lines, minutes_ago);
        world.threads.push(thread);
    }
}

/// The site's `number`th thread, opened by the booking's own card.
pub fn booking_thread(number: usize, host: &Person, stay: &mut Stay) -> Thread {
    let mut thread = empty(number, Folder::Hosting, &stay.guest, host);
    thread.listing_id = Some(stay.listing_id.clone());
    thread.stay_code = Some(stay.code.clone());
    thread.dates = Some((stay.check_in, stay.check_out));
    let news = if stay.status == StayStatus::Requested { "Request to book" } else { "Booking confirmed" };
    thread.add(Side::System, None, Content::Bulletin(format!("{news} · {} nights", stay.nights())));
    stay.thread_id = Some(thread.id.clone());
    thread
}

fn empty(number: usize, folder: Folder, booker: &Person, host: &Person) -> Thread {
    Thread {
        id: (2_471_300_417 + number as u64 * 7919).to_string(),
        folder,
        unread: false,
        listing_id: None,
        stay_code: None,
        dates: None,
        people: vec![(booker.clone(), Role::Booker), (host.clone(), Role::Host)],
        messages: Vec::new(),
        reacted_at: None,
        note: String::new(),
    }
}

/// Adds the lines, then dates the whole thread so that it ends `minutes_ago`.
fn play(thread: &mut Thread, host: &Person, lines: &[Line], minutes_ago: i64) {
    let other = thread.people.iter().map(|(person, _)| person).find(|person| *person != host).cloned();
    let (guest, cohost) = (other.as_ref(), cohost());
    let companion = person(688_140_275, "Tove");
    let mut at = Utc::now() - TimeDelta::minutes(minutes_ago);
    for line in lines {
        let (from, author, content) = match *line {
            Line::Guest(text)
            | Line::GuestEdited(text)
            | Line::GuestTranslated(text, _)
            | Line::GuestReplies(text) => (Side::Guest, guest, Content::Text(text.into())),
            Line::GuestPhoto => (Side::Guest, guest, Content::Photo),
            Line::GuestUnsent => (Side::Guest, guest, Content::Unsent),
            Line::GuestCard(title) => (Side::System, guest, Content::ActionCard(title.into())),
            Line::Host(text) => (Side::Host, Some(host), Content::Text(text.into())),
            Line::Service(text) => (Side::System, None, Content::Bulletin(text.into())),
            Line::Cohost(text) => {
                thread.join(&cohost, Role::Cohost);
                (Side::Host, Some(&cohost), Content::Text(text.into()))
            }
            Line::Companion(text) => {
                thread.join(&companion, Role::Cotraveler);
                (Side::Guest, Some(&companion), Content::Text(text.into()))
            }
            Line::GuestReacts => {
                thread.reacted_at = Some(at + TimeDelta::minutes(5));
                continue;
            }
        };
        let previous = thread.messages.last().map(|message| message.id.clone());
        let message = thread.add(from, author, content);
        match *line {
            Line::GuestEdited(_) => message.edited = true,
            Line::GuestTranslated(_, shown) => message.translation = Some(shown.into()),
            Line::GuestReplies(_) => message.parent_id = previous,
            _ => {}
        }
    }
    for (age, message) in thread.messages.iter_mut().rev().enumerate() {
        message.at = at;
        at -= TimeDelta::minutes(if age % 4 == 3 { 1300 } else { 3 });
    }
}
