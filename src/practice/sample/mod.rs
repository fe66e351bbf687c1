//! The sample data: the same on every start, and dated from today.

mod calendar;
mod conversations;
mod inbox;

use std::collections::BTreeMap;

use chrono::{NaiveDate, TimeDelta};

pub use calendar::stay;
pub use inbox::booking_thread;

use super::Options;
use super::faults::Faults;
use super::model::{Person, World, today};

/// Everyone's family name, so that nobody takes a guest for a real person.
pub const FAMILY_NAME: &str = "Sample";

const GUEST_NAMES: [&str; 23] = [
    "Amara", "Bastien", "Carmen", "Dmitri", "Elodie", "Femi", "Giulia", "Haruto", "Isla", "Joaquín", "Kaia",
    "Lars", "Mei", "Nikhil", "Odile", "Paolo", "Renée", "Søren", "Thandi", "Ulla", "Viktor", "Wanjiru",
    "Zainab",
];

pub fn world(options: &Options) -> World {
    let host = person(48_207_311, "Alex");
    let listings: Vec<_> = (0..options.listings).map(calendar::listing).collect();
    let mut world = World {
        viewer: host.clone(),
        host,
        stays: calendar::stays(&listings),
        listings,
        threads: Vec::new(),
        everyone_signed_in: options.signed_in,
        is_bundled: options.bundle,
        sessions: Vec::new(),
        drafts: BTreeMap::new(),
        faults: Faults::default(),
        writes: Vec::new(),
        threads_opened: 0,
        pages_asked: 0,
    };
    inbox::fill(&mut world, options.threads);
    world
}

pub fn cohost() -> Person {
    person(51_664_902, "Jordan")
}

/// Somebody other than the host. The same name is always the same account.
pub fn other_viewer(name: &str) -> Person {
    let number = name.bytes().fold(0, |sum, byte| (sum * 31 + usize::from(byte)) % 10_000_000);
    person(900_000_000 + number, name)
}

fn guest(number: usize) -> Person {
    person(610_000_000 + number * 137, GUEST_NAMES[number % GUEST_NAMES.len()])
}

fn person(id: usize, name: &str) -> Person {
    Person { id: id.to_string(), name: name.to_owned() }
}

fn day(offset: i64) -> NaiveDate {
    today() + TimeDelta::days(offset)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::practice::model::{Folder, PriceType};

    #[test]
    fn nights_after_the_first_ninety_are_plain_and_open() {
        let world = world(&Options::default());
        for listing in &world.listings {
            for date in (90..=400).map(day) {
                let night = listing.night(date);
                assert!(night.closed_by().is_none() && world.stay_on(&listing.id, date).is_none());
                assert_eq!((listing.price(&night).kind, night.percent_off), (PriceType::Default, 0));
            }
        }
    }

    #[test]
    fn the_only_open_nights_that_cannot_be_booked_are_two_gaps() {
        let world = world(&Options::default());
        let listing = &world.listings[0];
        let gaps = (0..400).filter_map(|days| Some((days, world.gap_around(listing, day(days))?)));
        assert_eq!(Vec::from_iter(gaps), [(62, 2), (63, 2), (70, 1)]);
        assert!(world.is_open(listing, day(62)) && !world.is_bookable(listing, day(62)));
    }

    #[test]
    fn any_size_gives_that_many_hosting_threads_and_unique_ids() {
        for (listings, threads) in [(0, 0), (0, 5), (1, 86), (3, 40), (50, 500)] {
            let world = world(&Options { listings, threads, ..Options::default() });
            let hosting = world.threads.iter().filter(|thread| thread.folder == Folder::Hosting);
            assert_eq!((world.listings.len(), hosting.count()), (listings, threads));

            let mut seen = HashSet::new();
            let messages = world.threads.iter().flat_map(|thread| &thread.messages);
            assert!(messages.map(|message| &message.id).all(|id| seen.insert(id)));
            assert!(world.stays.iter().all(|stay| seen.insert(&stay.code)));
        }
    }
}
