//! A calendar change in one sentence, for a host.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, NaiveDate};

use crate::domain::{Availability, CalendarWork, ListingId, Night, NightState, Only, Setting, Why, Wish};

/// Beyond this many wishes the sentence tells only what they come to.
const MOST_WISHES_TOLD: usize = 3;

type Names = BTreeMap<ListingId, String>;
/// A night as it was drafted, and what a press sets on it.
type Set<'a> = (&'a Night, Setting);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verb {
    Block,
    Open,
    Price,
}

impl CalendarWork {
    /// It tells what is planned, whatever becomes of that.
    pub fn summary(&self, names: &Names, is_undo: bool) -> String {
        let (right, pressed): (Vec<_>, Vec<_>) =
            self.named().partition(|(night, setting)| setting.needs_no_press(night));
        let wishes = if self.asked.wishes.len() > MOST_WISHES_TOLD { &[] } else { &self.asked.wishes[..] };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for set in &pressed {
            groups
                .entry((verb(set.1), wishes.iter().position(|wish| self.explains(wish, *set))))
                .or_default()
                .push(*set);
        }
        let mut clauses = Vec::from_iter(groups.into_iter().map(|((verb, wish), sets)| match wish {
            Some(wish) => as_wished(verb, &wishes[wish], self.has_all_of(&wishes[wish]), &sets, names),
            None => as_planned(verb, &sets, names),
        }));
        let right = places(&right).difference(&places(&pressed)).count();
        if clauses.is_empty() {
            clauses.push(match right {
                0 if self.asked.skipped.is_empty() => {
                    "nothing to change: no night is of the kind asked for".into()
                }
                0 => "nothing to change".into(),
                right => format!("nothing to change: {} already as asked", are(right)),
            });
        } else if right > 0 {
            clauses.push(format!("{} already as asked", are(right)));
        }
        clauses.extend(self.caveats(&pressed));
        let sentence = clauses.join("; ");
        match is_undo {
            true => format!("Undo an earlier change: {sentence}"),
            false => sentence[..1].to_uppercase() + &sentence[1..],
        }
    }

    /// After an edit, or a retry on nights that have changed, a wish may no longer say what is done.
    fn explains(&self, wish: &Wish, (night, setting): Set) -> bool {
        let is_held = || {
            self.asked
                .held
                .iter()
                .any(|flag| (flag.date, &flag.listing_id) == (night.date, &night.listing_id))
        };
        wish.covers(&night.listing_id, night.date)
            && (wish.only.is_none() || night.state == NightState::Open)
            && match (setting, wish.price_percent.zip(night.price)) {
                (Setting::State(state), _) => wish.state == Some(state),
                (Setting::Price(price), Some((percent, old))) => {
                    let (old, new, wanted) = (old.as_f64(), price.as_f64(), percent.of(old));
                    new == wanted || (old.min(wanted)..=old.max(wanted)).contains(&new) && is_held()
                }
                (Setting::Price(price), None) => wish.price == Some(price),
            }
    }

    /// Whether no date of the wish has been edited out. One that picks its nights never had them all.
    fn has_all_of(&self, wish: &Wish) -> bool {
        let skipped = self.asked.skipped.iter().map(|night| night.date);
        let dates = BTreeSet::from_iter(self.drafted.iter().map(|night| night.date).chain(skipped));
        wish.only.is_some() || wish.dates().all(|date| dates.contains(&date))
    }

    fn caveats(&self, pressed: &[Set]) -> Vec<String> {
        let fixed =
            pressed.iter().filter(|(night, setting)| verb(*setting) == Verb::Price && night.smart_priced());
        let counted = [
            (self.asked.held.len(), "held at a floor or ceiling"),
            (fixed.count(), "taken off Smart Pricing"),
        ];
        let mut skipped = BTreeMap::<_, usize>::new();
        self.all_skipped().iter().for_each(|night| *skipped.entry(night.why).or_default() += 1);
        let counted = counted.into_iter().filter(|(count, _)| *count > 0);
        let kind =
            |(why, count): (Why, usize)| format!("{} that {} {}", nights(count), is(count), why.told());
        let kinds = Vec::from_iter(skipped.into_iter().map(kind));
        let skipped = (!kinds.is_empty()).then(|| format!("skip {}", joined(kinds, "and")));
        counted.map(|(count, what)| format!("{} {what}", are(count))).chain(skipped).collect()
    }
}

fn verb(setting: Setting) -> Verb {
    match setting {
        Setting::State(Availability::Blocked) => Verb::Block,
        Setting::State(Availability::Open) => Verb::Open,
        Setting::Price(_) => Verb::Price,
    }
}

fn places<'a>(sets: &[Set<'a>]) -> BTreeSet<(&'a ListingId, NaiveDate)> {
    sets.iter().map(|(night, _)| (&night.listing_id, night.date)).collect()
}

/// "raise Friday and Saturday nights by 15% on 12 listings from 1 June to 31 July 2027: 208 nights, by 14 to 61 EUR each"
fn as_wished(verb: Verb, wish: &Wish, is_whole: bool, sets: &[Set], names: &Names) -> String {
    let dates = BTreeSet::from_iter(sets.iter().map(|(night, _)| night.date));
    let occurs = |day: &&str| is_whole || dates.iter().any(|date| date.format("%A").to_string() == *day);
    let days = wish
        .weekdays
        .as_ref()
        .map(|days| joined(days.names().filter(occurs).map(str::to_owned).collect(), "and") + " ");
    let (open, days) = (if wish.only == Some(Only::Open) { "open " } else { "" }, days.unwrap_or_default());
    let gaps = wish
        .gap()
        .map(|gap| format!(" in gaps of {}{}", if gap > 1 { "up to " } else { "" }, nights(gap.into())));
    let which = format!("{open}{days}nights{}", gaps.unwrap_or_default());
    let (what, moves) = match wish.price_percent.filter(|_| verb == Verb::Price) {
        Some(percent) => {
            let verb = if percent.raises() { "raise" } else { "lower" };
            (format!("{verb} {which} by {percent}"), format!(", by {}", distances(sets)))
        }
        None => (doing(verb, &which, sets), moves(sets)),
    };
    let when = match dates.first().zip(dates.last()) {
        Some((first, last)) if !is_whole => period(*first, *last, false),
        _ => period(wish.first_night.0, wish.last_night.0, true),
    };
    format!("{what} on {} {when}: {}{moves}", listings(sets, names), nights(sets.len()))
}

/// "set 31 nights to 240 EUR on Sample Cottage from 1 to 31 July 2027, up by 20 to 60 EUR each"
fn as_planned(verb: Verb, sets: &[Set], names: &Names) -> String {
    let dates = BTreeSet::from_iter(sets.iter().map(|(night, _)| night.date));
    let count = BTreeSet::from_iter(sets.iter().map(|(night, _)| &night.listing_id)).len();
    let when = dates.first().zip(dates.last()).map(|(first, last)| {
        period(*first, *last, ((*last - *first).num_days() as usize + 1) * count == sets.len())
    });
    let what = doing(verb, &nights(sets.len()), sets);
    format!("{what} on {} {}{}", listings(sets, names), when.unwrap_or_default(), moves(sets))
}

fn doing(verb: Verb, which: &str, sets: &[Set]) -> String {
    let prices = || prices(sets).map(|(night, _, new)| (night, new));
    match verb {
        Verb::Block => format!("block {which}"),
        Verb::Open => format!("open {which}"),
        Verb::Price => format!("price {which} at {}", amounts(prices())),
    }
}

/// Each priced night, with its old price and its new one.
fn prices<'a>(sets: &[Set<'a>]) -> impl Iterator<Item = (&'a Night, f64, f64)> {
    sets.iter().filter_map(|(night, setting)| match setting {
        Setting::Price(new) => Some((*night, night.price?.as_f64(), new.as_f64())),
        Setting::State(_) => None,
    })
}

fn moves(sets: &[Set]) -> String {
    let way = match (prices(sets).any(|(_, old, new)| new > old), prices(sets).any(|(_, old, new)| new < old))
    {
        (true, true) => "up or down",
        (true, false) => "up",
        (false, true) => "down",
        (false, false) => return String::new(),
    };
    format!(", {way} by {}", distances(sets))
}

fn distances(sets: &[Set]) -> String {
    let distances =
        prices(sets).map(|(night, old, new)| (night, ((new - old).abs() * 100.0).round() / 100.0));
    amounts(distances) + if sets.len() > 1 { " each" } else { "" }
}

/// From the lowest to the highest, in each currency.
fn amounts<'a>(amounts: impl Iterator<Item = (&'a Night, f64)>) -> String {
    let mut ranges = BTreeMap::new();
    for (night, amount) in amounts {
        let currency = night.currency.as_ref().map(|code| format!(" {code}")).unwrap_or_default();
        let (low, high) = ranges.entry(currency).or_insert((amount, amount));
        (*low, *high) = (amount.min(*low), amount.max(*high));
    }
    let told = |(currency, (low, high))| match low == high {
        true => format!("{low}{currency}"),
        false => format!("{low} to {high}{currency}"),
    };
    joined(ranges.into_iter().map(told).collect(), "or")
}

fn listings(sets: &[Set], names: &Names) -> String {
    match Vec::from_iter(BTreeSet::from_iter(sets.iter().map(|(night, _)| &night.listing_id)))[..] {
        [only] => names.get(only).cloned().unwrap_or_else(|| format!("listing {only}")),
        ref several => format!("{} listings", several.len()),
    }
}

/// The year is always said: a wrong one is the easiest slip to approve.
fn period(first: NaiveDate, last: NaiveDate, is_whole: bool) -> String {
    let start = first.format(match (first.year() == last.year(), first.month() == last.month()) {
        (true, true) => "%-d",
        (true, false) => "%-d %B",
        (false, _) => "%-d %B %Y",
    });
    let end = last.format("%-d %B %Y");
    match is_whole {
        _ if first == last => format!("on {end}"),
        true => format!("from {start} to {end}"),
        false => format!("between {start} and {end}"),
    }
}

fn joined(mut words: Vec<String>, conjunction: &str) -> String {
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} {conjunction} {last}", words.join(", ")) }
}

fn nights(count: usize) -> String {
    format!("{count} night{}", if count == 1 { "" } else { "s" })
}

fn are(count: usize) -> String {
    format!("{} {}", nights(count), is(count))
}

fn is(count: usize) -> &'static str {
    if count == 1 { "is" } else { "are" }
}
