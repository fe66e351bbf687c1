//! A calendar change: in words, as small calendars before and after, and as a form's fields.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, Weekday};
use maud::{Markup, html};

use super::{
    frame::options,
    sentences::explained,
    words::{self, Names, count},
};
use crate::domain::{
    Availability, CalendarWork, Change, Effect, Flag, ListingId, Night, NightMap, NightState, Nights, Setting,
};

/// Beyond these the list alone tells a change, which it always does in full.
const MOST_WEEKS: usize = 12;
const LINES_UNFOLDED: usize = 8;

/// "Block 3 nights".
pub fn action(change: &Change, drafted: &NightMap) -> String {
    let nights = count(change.nights().map_or(0, Nights::count), "night");
    let currency =
        drafted.get(&change.listing_id, change.first_night.0).and_then(|night| night.currency.as_ref());
    let currency = currency.map(|code| format!(" {code}")).unwrap_or_default();
    let price = change.price.map(|price| format!(" at {price}{currency}")).unwrap_or_default();
    let verbs = change.settings().map(|setting| match setting {
        Setting::State(Availability::Blocked) => "block",
        Setting::State(Availability::Open) => "open",
        Setting::Price(_) => "price",
    });
    words::capitalised(&format!("{} {nights}{price}", verbs.collect::<Vec<_>>().join(" and ")))
}

pub fn list(work: &CalendarWork, names: &Names) -> Markup {
    let lines = |changes: &[Change]| {
        html! {
            ul.changes {
                @for change in changes {
                    li {
                        // A single change has its action in the title.
                        @if work.changes.len() > 1 { (action(change, &work.drafted)) ": " }
                        strong { (change.nights().map(words::nights).unwrap_or_default()) }
                        " · " bdi { (words::listing(&change.listing_id, names)) }
                    }
                }
            }
        }
    };
    let (first, rest) = work.changes.split_at(work.changes.len().min(LINES_UNFOLDED));
    html! {
        (lines(first))
        @if !rest.is_empty() { details { summary { "And " (count(rest.len(), "more change")) } (lines(rest)) } }
    }
}

/// A line for each stretch of nights of which the same is said.
pub fn flags<'a>(flags: impl IntoIterator<Item = &'a Flag>, names: &Names) -> Markup {
    let alike = |a: &&Flag, b: &&Flag| {
        (&a.listing_id, &a.detail, a.date.succ_opt()) == (&b.listing_id, &b.detail, Some(b.date))
    };
    html! {
        @for stretch in Vec::from_iter(flags).chunk_by(alike) {
            p {
                strong {
                    (Nights::new(stretch[0].date, stretch[stretch.len() - 1].date).map(words::nights).unwrap_or_default())
                    " · " bdi { (words::listing(&stretch[0].listing_id, names)) }
                }
                br; (explained(&stretch[0].detail, Some(names)))
            }
        }
    }
}

/// The weeks that hold a named night, for each listing.
pub fn calendars(effect: &Effect, after: &str, names: &Names) -> Markup {
    let monday = |night: &Night| night.date.week(Weekday::Mon).first_day();
    let weeks = BTreeSet::from_iter(effect.before.iter().map(|night| (&night.listing_id, monday(night))));
    let weeks = Vec::from_iter(weeks);
    let (shown, rest) = weeks.split_at(weeks.len().min(MOST_WEEKS));
    html! {
        @for weeks in shown.chunk_by(|a, b| a.0 == b.0) {
            @if shown[0].0 != shown[shown.len() - 1].0 { p { strong { bdi { (words::listing(weeks[0].0, names)) } } } }
            div.pair {
                (calendar("Before", weeks, &effect.before, &effect.before))
                (calendar(after, weeks, &effect.before, &effect.after))
            }
        }
        @if !rest.is_empty() { p.quiet { "Not pictured: " (count(rest.len(), "more week")) ". The list above is complete." } }
    }
}

fn calendar(caption: &str, weeks: &[(&ListingId, NaiveDate)], named: &NightMap, nights: &NightMap) -> Markup {
    html! {
        table.weeks {
            caption { (caption) }
            thead { tr { @for day in weeks[0].1.iter_days().take(7) { th scope="col" { (day.format("%a")) } } } }
            tbody {
                @for (listing, monday) in weeks {
                    tr {
                        @for day in monday.iter_days().take(7) {
                            @let night = nights.get(listing, day);
                            @let is_named = named.get(listing, day).is_some();
                            td class=[night.map(|night| format!("night {}", night.state))] {
                                span.day { (day.format(if day == *monday || day.day() == 1 { "%-d %b" } else { "%-d" })) }
                                @if let Some(night) = night {
                                    @if let Some(price) = night.price { strong { (price) } }
                                    span.state { (state(night)) }
                                } @else if is_named {
                                    strong { "?" } span.state { "Not seen" }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn state(night: &Night) -> &'static str {
    match night.state {
        NightState::Open => "Open",
        NightState::Blocked if night.host_blocked() => "Blocked",
        NightState::Blocked => "Closed",
        NightState::Booked => "Booked",
    }
}

/// The fields of change number `row`, but for its listing.
pub fn fields(row: usize, change: Option<&Change>) -> Markup {
    let chosen = change.and_then(|change| change.state).map(|state| state.to_string());
    let states = [("", "Leave as it is"), ("blocked", "Block"), ("open", "Open")];
    html! {
        label { "First night"
            input type="date" name={ "first_night." (row) } required value=[change.map(|change| change.first_night.0)];
        }
        label { "Last night"
            input type="date" name={ "last_night." (row) } required value=[change.map(|change| change.last_night.0)];
        }
        label { "Availability"
            select name={ "state." (row) } {
                (options(
                    chosen.as_deref().unwrap_or_default(),
                    states.map(|(value, label)| (value.into(), label.into())),
                ))
            }
        }
        label { "Nightly price"
            input name={ "price." (row) } inputmode="numeric" autocomplete="off" placeholder="Leave as it is"
                value=[change.and_then(|change| change.price)];
        }
    }
}
