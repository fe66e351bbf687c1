//! What a thread's page shows of its reservation.

use scraper::ElementRef;

use super::dom;
use crate::{
    domain::Trip,
    pages::read::Clock,
    selectors::{Entry, Pack},
};

/// The dates in the side panel: both or neither.
pub fn dates(pack: &Pack, page: ElementRef, clock: Clock) -> Trip {
    let pieces =
        dom::first(pack.entry("stay.panel"), page).map(|panel| dom::pieces(panel, &[])).unwrap_or_default();
    let after = |label: &Entry| {
        let mut labelled = pieces.windows(2).filter(|pair| label.is_match(&pair[0]));
        labelled.find_map(|pair| clock.day_of_stay(pack, &pair[1]))
    };
    let dates = after(pack.entry("stay.check_in")).zip(after(pack.entry("stay.check_out")));
    let (check_in, check_out) = dates.filter(|(first, last)| first < last).unzip();
    Trip { status: None, check_in, check_out }
}

/// The confirmation code that the latest booking card links to.
pub fn code(pack: &Pack, list: ElementRef) -> Option<String> {
    let address = pack.entry("thread.reservation_link").select(list).pop()?.attr("href")?;
    let code = address.split(['?', '#']).next()?.rsplit('/').next()?;
    (!code.is_empty() && code.bytes().all(|b| b.is_ascii_alphanumeric())).then(|| code.to_owned())
}
