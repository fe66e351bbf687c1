//! What has changed in nights, when it was seen, and who changed it.

use maud::{Markup, html};
use serde_json::Value;

use crate::{
    console::{
        parts::{address, frame, words},
        request::{Fields, Result, Tab, Viewer},
    },
    domain::{Account, NightChange, NightField, Nights},
    operations::CalendarQuery,
};

/// Here `to` is the last night, and included.
pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let (gateway, only, first, last) =
        (&viewer.gateway, query.listing()?, query.day("from")?, query.day("to")?);
    let (readers, names) =
        (gateway.reads.readers(&viewer.caller).await?, &gateway.listing_names.seen_by(&viewer.caller).await?);
    let listing_id = only.as_ref().map(|(_, listing)| listing.clone());
    let asked =
        CalendarQuery { from: first, to: last.and_then(|day| day.succ_opt()), listing_id, nights: false };
    let (mut changes, mut has_more) = (Vec::new(), false);
    for reader in
        readers.iter().filter(|reader| only.as_ref().is_none_or(|(name, _)| *name == reader.account().name))
    {
        let found = gateway.reads.history(reader, &asked).await?;
        has_more |= found.has_more;
        changes.extend(found.changes.into_iter().map(|change| (reader.account(), change)));
    }
    changes.sort_by_key(|(_, change)| std::cmp::Reverse(change.seen_at));
    let alike = |(_, a): &(&Account, NightChange), (_, b): &(&Account, NightChange)| {
        a.date.succ_opt() == Some(b.date) && *b == NightChange { date: b.date, ..a.clone() }
    };
    let inside = html! {
        div.narrow.stack {
            p { a href="/console/calendar" data-place { "‹ Calendar" } }
            header {
                h1 { "What has changed" }
                p.facts {
                    @if let Some((_, listing)) = &only { span { bdi { (words::listing(listing, names)) } } }
                    @if let Some(days) = first.zip(last).and_then(|(first, last)| Nights::new(first, last).ok()) { span { (words::nights(days)) } }
                }
            }
            @if changes.is_empty() { (frame::empty("No change has been seen", html! { "A change shows here once the gateway has read a night before it and after it." })) }
            @else {
                ul.list.card {
                    @for stretch in changes.chunk_by(alike) {
                        @let (account, change) = &stretch[0];
                        li {
                            div {
                                strong { (told(change)) }
                                p.facts {
                                    span { (Nights::new(change.date, stretch[stretch.len() - 1].1.date).map(words::nights).unwrap_or_default()) }
                                    span { bdi { (words::listing(&change.listing_id, names)) } }
                                }
                            }
                            div.aside {
                                @if change.by == NightChange::OUTSIDE { span.badge.warn { "Outside the gateway" } }
                                @else { a href=(address(&change.by)) { "By the gateway" } }
                                span.quiet { "Seen " (words::moment(change.seen_at, account.timezone)) }
                            }
                        }
                    }
                }
            }
            @if has_more { p.quiet { "These are the latest. Choose fewer nights to see older changes." } }
        }
    };
    Ok(viewer.page(Tab::Calendar, "What has changed", inside))
}

fn told(NightChange { field, before, after, .. }: &NightChange) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (before, after) = (plain(before), plain(after));
    match field {
        NightField::State => format!("From {before} to {after}"),
        NightField::Price => format!("Price from {before} to {after}"),
        NightField::MinNights => format!("Minimum stay from {before} to {after} nights"),
    }
}
