//! A calendar change, listing by listing: every night's old value beside its new one.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::{
    sentences::explained,
    words::{self, Names, capitalised, count},
};
use crate::domain::{
    CalendarWork, Comparison, Effect, FlagKind, ListingId, NightOutcome, Nights, Operation, Shift, Skipped,
    State, Stretch, Values,
};

/// A change of more lines than this shows each listing folded, under its old and new values in brief.
const LINES_UNFOLDED: usize = 12;
/// In bytes.
const LONGEST_LIST: usize = 150;
const SKIPS_UNFOLDED: usize = 3;

/// A report is printed and searched, so it folds nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    WhenLong,
    Never,
}

/// One of the gateway's messages. One that goes on to list many nights keeps that list folded.
pub fn message(text: &str, names: &Names, folding: Folding) -> Markup {
    html! {
        @match text.split_once(": ").filter(|(_, list)| list.len() > LONGEST_LIST) {
            Some((head, list)) => details.long open[folding == Folding::Never] {
                summary { (explained(head, Some(names))) } p { (explained(list, Some(names))) }
            },
            None => p { (explained(text, Some(names))) },
        }
    }
}

/// `work` and `effect` are the operation's own, or an excerpt of them.
pub fn by_listing(operation: &Operation, work: &CalendarWork, effect: &Effect, folding: Folding) -> Markup {
    let results = work.results(&operation.presses_as_known(), operation.state);
    let stretches = Comparison::new(&effect.before, &effect.after, &results)
        .flagged(&effect.flags)
        .stretches(&work.changes);
    let mut listings = Vec::from_iter(stretches.chunk_by(|a, b| a.listing_id == b.listing_id));
    let names = &operation.listing_names;
    listings.sort_by_cached_key(|all| {
        (all.iter().all(|each| each.shift.is_needless), place(&all[0].listing_id, names))
    });
    let lines = stretches.iter().filter(|each| !each.shift.is_needless).count() + listings.len();
    let look = Look {
        id: &operation.id,
        names,
        is_open: folding == Folding::Never || lines <= LINES_UNFOLDED,
        folding,
        // Otherwise all nights have met the same end, which the page has told.
        tells_outcomes: !operation.was_never_pressed() && operation.state != State::Confirmed,
    };
    html! {
        div.listings {
            @if !look.is_open && listings.len() > 1 {
                p.row.spread { span.quiet { (count(listings.len(), "listing")) } button.small type="button" data-unfold { "Show every night" } }
            }
            @for all in listings { (look.listing(all)) }
        }
        (look.skipped(work.all_skipped()))
    }
}

struct Look<'a> {
    /// The operation's. A page that is drawn anew finds by it what was unfolded.
    id: &'a str,
    names: &'a Names,
    is_open: bool,
    folding: Folding,
    tells_outcomes: bool,
}

impl Look<'_> {
    fn listing(&self, all: &[Stretch]) -> Markup {
        let (needless, changed): (Vec<_>, Vec<_>) = all.iter().partition(|each| each.shift.is_needless);
        let (id, done) =
            (&all[0].listing_id, nights(changed.iter().copied().filter(|each| each.shift.outcome.is_done())));
        let (to_change, right) = (nights(changed.iter().copied()), nights(needless.iter().copied()));
        let worst = changed.iter().map(|each| each.shift.outcome).max().filter(|_| self.tells_outcomes);
        html! {
            details.listing id={ (self.id) "-" (id) } open[self.folding == Folding::Never || self.is_open && !changed.is_empty()] {
                summary {
                    strong { bdi { (words::listing(id, self.names)) } }
                    span.brief {
                        @if changed.is_empty() { (count(right, "night")) " already as asked" }
                        @else { (count(to_change, "night")) ": " (brief(&changed)) }
                    }
                    (flags(all))
                    @if let Some(worst) = worst {
                        span class={ "badge " (outcome(worst).1) } {
                            @if done > 0 && done < to_change { (done) " of " (to_change) " done" } @else { (outcome(worst).0) }
                        }
                    }
                }
                @if changed.is_empty() { (self.table(&needless)) } @else {
                    (self.table(&changed))
                    @if right > 0 {
                        details id={ (self.id) "-" (id) "-right" } open[self.folding == Folding::Never] {
                            summary { (count(right, "more night")) " already as asked" }
                            (self.table(&needless))
                        }
                    }
                }
            }
        }
    }

    /// The nights that were asked for and are left alone.
    fn skipped(&self, mut all: Vec<Skipped>) -> Markup {
        all.sort_by_cached_key(|night| (place(&night.listing_id, self.names), night.date));
        let causes = BTreeSet::from_iter(all.iter().map(|night| night.why.told()));
        let alike = |a: &Skipped, b: &Skipped| {
            (&a.listing_id, a.why, a.date.succ_opt()) == (&b.listing_id, b.why, Some(b.date))
        };
        let is_open = self.folding == Folding::Never || all.chunk_by(alike).count() <= SKIPS_UNFOLDED;
        html! {
            @if !all.is_empty() {
                details.notice.skipped id={ (self.id) "-skipped" } open[is_open] {
                    summary { (count(all.len(), "night")) " skipped: " (Vec::from_iter(causes).join(", ")) }
                    @for own in all.chunk_by(|a, b| a.listing_id == b.listing_id) {
                        p { strong { bdi { (words::listing(&own[0].listing_id, self.names)) } } }
                        ul {
                            @for stretch in own.chunk_by(alike) {
                                li {
                                    (Nights::new(stretch[0].date, stretch[stretch.len() - 1].date).map(words::nights).unwrap_or_default())
                                    ": " (stretch[0].why.told())
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    fn table(&self, stretches: &[&Stretch]) -> Markup {
        // Otherwise the listing's own badge has said it.
        let ends_differ = stretches
            .iter()
            .any(|each| each.shift.outcome != stretches[0].shift.outcome || each.shift.seen.is_some());
        html! {
            table.shifts {
                thead { tr { th scope="col" { "Nights" } th scope="col" { "Old" } th scope="col" { "New" } } }
                tbody {
                    @for each @ Stretch { nights, shift, .. } in stretches {
                        tr {
                            th scope="row" { (words::nights(*nights)) (flags(std::slice::from_ref(each))) @if self.tells_outcomes && ends_differ { " " (end(shift)) } }
                            td { (values(shift.was)) }
                            td { strong { (values(shift.asked)) } }
                        }
                    }
                }
            }
        }
    }
}

fn end(shift: &Shift) -> Markup {
    let (word, tone) = outcome(shift.outcome);
    html! { span class={ "badge " (tone) } { (word) @if let Some(seen) = shift.seen { "; seen: " (seen) } } }
}

/// Sorts "Cabin 5" before "Cabin 10", and keeps listings of one name apart.
fn place(id: &ListingId, names: &Names) -> (String, usize, String, ListingId) {
    let name = words::listing(id, names).to_lowercase();
    (name.trim_end_matches(|sign: char| sign.is_ascii_digit()).to_owned(), name.len(), name, id.clone())
}

fn nights<'a>(stretches: impl Iterator<Item = &'a Stretch>) -> usize {
    stretches.map(|each| each.nights.count()).sum()
}

fn flags(stretches: &[Stretch]) -> Markup {
    html! {
        @for (kind, words) in [(FlagKind::LargePriceMove, "Moves by more than half"), (FlagKind::HeldAtBound, "Held at its limit")] {
            @if stretches.iter().any(|each| each.shift.flags.contains(&kind)) { " " span.badge.warn { (words) } }
        }
    }
}

fn values(values: Values) -> Markup {
    html! { (capitalised(&values.to_string())) @if values.is_smart_price { " " small { "Smart Pricing" } } }
}

/// "180–210 → 207–242 EUR".
fn brief(stretches: &[&Stretch]) -> Markup {
    let side = |of: fn(&Shift) -> Values| {
        let all = || stretches.iter().map(|each| of(&each.shift));
        let mut states = Vec::from_iter(all().filter_map(|values| values.state));
        states.sort_unstable();
        states.dedup();
        let prices = || all().filter_map(|values| values.price);
        let range = prices().min().zip(prices().max());
        [
            states.join(" or "),
            range.map_or(String::new(), |(low, high)| {
                if low == high { low.to_string() } else { format!("{low}–{high}") }
            }),
        ]
    };
    let ([old_states, old_prices], [new_states, new_prices]) =
        (side(|shift| shift.was), side(|shift| shift.asked));
    let pair = |old: &str, new: &str| {
        html! { (if old.is_empty() { "unknown" } else { old }) span aria-hidden="true" { " → " } span.unseen { " becomes " } strong { (new) } }
    };
    html! {
        @if !new_states.is_empty() { (pair(&old_states, &new_states)) @if !new_prices.is_empty() { "; " } }
        @if !new_prices.is_empty() {
            (pair(&old_prices, &new_prices)) @if let Some(currency) = &stretches[0].shift.currency { " " (currency) }
        }
    }
}

/// Its word, and its badge's tone.
fn outcome(outcome: NightOutcome) -> (&'static str, &'static str) {
    match outcome {
        NightOutcome::AlreadyRight | NightOutcome::Confirmed => ("Done", "good"),
        NightOutcome::Planned => ("To come", ""),
        NightOutcome::Attempted => ("Being checked", "busy"),
        NightOutcome::NotPressed => ("Not done", "warn"),
        NightOutcome::Partial => ("Partly done", "warn"),
        NightOutcome::Failed => ("Failed", "bad"),
        NightOutcome::Unconfirmed => ("Not confirmed", "bad"),
    }
}
