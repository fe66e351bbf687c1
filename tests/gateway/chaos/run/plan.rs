//! The seeded list of writes, and how each is asked for.

use std::{collections::BTreeSet, ops::Range, time::Duration};

use fastrand::Rng;
use serde_json::Value;

use super::{
    Size,
    mishaps::{self, Strike},
    schedules::Stay,
};
use crate::{
    chaos::intent::{Edit, Intent},
    harness::*,
};

/// Every listing's nights are plain and open from here on, and the site's record ends after day 399.
const PLAIN_DAYS: Range<u64> = 96..394;
/// Leaves nights free between two writes, since a neighbour that changes makes a write doubtful.
const DAYS_FOR_EACH: usize = 6;
pub const PRESSES_OF_A_RUN: u64 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Reply,
    #[strum(to_string = "timed reply")]
    Timed,
    #[strum(to_string = "scheduled reply")]
    Scheduled,
    Block,
    Opening,
    Price,
    #[strum(to_string = "run with a shared proof")]
    Run,
    #[strum(to_string = "Save over several listings")]
    Wide,
}

/// Of a hundred writes.
const SHARES: [(Kind, usize); 8] = [
    (Kind::Reply, 42),
    (Kind::Timed, 6),
    (Kind::Scheduled, 2),
    (Kind::Block, 12),
    (Kind::Opening, 11),
    (Kind::Price, 13),
    (Kind::Run, 8),
    (Kind::Wide, 6),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Manner {
    AtOnce,
    DraftFirst,
    /// Twice at the same time through two accounts, and again afterwards.
    Repeated,
    HangsUp(Duration),
    NeverApproved,
    Declined,
}

impl Manner {
    pub fn approves(self) -> bool {
        !matches!(self, Self::NeverApproved | Self::Declined)
    }
}

#[derive(Debug, Clone)]
pub struct Planned {
    pub number: usize,
    pub kind: Kind,
    pub intent: Intent,
    pub account: usize,
    pub manner: Manner,
    /// Of a scheduled reply.
    pub stay: Option<Stay>,
    pub strike: Option<Strike>,
}

pub fn plan(size: Size, site: &Value, stays: &[Stay]) -> Vec<Planned> {
    let mut rng = Rng::with_seed(size.seed);
    let shares = SHARES.into_iter().filter(|(kind, _)| size.is_thorough() || *kind != Kind::Scheduled);
    let mut kinds = deal(&mut rng, size, &Vec::from_iter(shares), size.writes);
    rng.shuffle(&mut kinds);
    let (mut threads, mut stays) = (items(&site["threads"]).iter().cycle(), stays.iter().cycle());
    let mut calendar = Calendar { listings: items(&site["listings"]), taken: BTreeSet::new() };
    let mut seen = BTreeSet::new();
    let one = |(number, kind)| {
        let stay = (kind == Kind::Scheduled).then(|| stays.next().unwrap().clone());
        let intent = match (kind, &stay) {
            (_, Some(stay)) => stay.message(number),
            (Kind::Reply | Kind::Timed, _) => {
                let words = rng.choice(["Welcome!", "À bientôt 🎉", "Two lines,\n\nand a <b>blank</b> one."]);
                Intent::reply(
                    text(&threads.next().unwrap()["id"]),
                    format!("Reply {number}. {}", words.unwrap()),
                )
            }
            _ => Intent::Calendar(calendar.edits(&mut rng, kind)),
        };
        // The first of each kind is approved.
        let manner = match rng.u8(if seen.insert(kind) { 2 } else { 0 }..20) {
            0 => Manner::NeverApproved,
            1 => Manner::Declined,
            2..=3 => Manner::Repeated,
            4..=5 => Manner::HangsUp(Duration::from_millis(rng.u64(50..4000))),
            6..=11 => Manner::DraftFirst,
            _ => Manner::AtOnce,
        };
        let account = rng.usize(..accounts_for(size.nodes).len());
        Planned { number, kind, intent, account, manner, stay, strike: None }
    };
    let mut planned = Vec::from_iter(kinds.into_iter().enumerate().map(one));
    mishaps::spread(&mut rng, size, &mut planned);
    planned
}

pub fn accounts_for(nodes: usize) -> &'static [&'static str] {
    &ACCOUNTS[..(2 * nodes).max(3)]
}

/// Draws `count` by their shares. A thorough run first takes one of each.
pub fn deal<T: Clone>(rng: &mut Rng, size: Size, shares: &[(T, usize)], count: usize) -> Vec<T> {
    let pool = Vec::from_iter(shares.iter().flat_map(|(one, share)| std::iter::repeat_n(one, *share)));
    let certain = shares.iter().map(|(one, _)| one).filter(|_| size.is_thorough());
    certain.chain(std::iter::repeat_with(|| pool[rng.usize(..pool.len())])).take(count).cloned().collect()
}

struct Calendar<'a> {
    listings: &'a [Value],
    /// By row and first day.
    taken: BTreeSet<(usize, u64)>,
}

impl Calendar<'_> {
    fn edits(&mut self, rng: &mut Rng, kind: Kind) -> Vec<Edit> {
        let all = self.listings.len();
        let rows = match kind {
            Kind::Wide if rng.u8(..6) == 0 => all,
            Kind::Wide => rng.usize(2..=all.min(4)),
            _ => 1,
        };
        let (rows, first) = self.take(rows);
        let (listings, nights) = (&self.listings[rows], first..first + rng.u64(1..=4));
        let price = rng.u64(2000..3000);
        let is_one_currency = listings.iter().all(|listing| listing["currency"] == listings[0]["currency"]);
        let setting: Value = match kind {
            Kind::Run => {
                // Blocks go first, and the prices then share a proof.
                let night = |n: u64| {
                    let setting: Value = if n == 0 { "blocked".into() } else { (price + n).into() };
                    Edit::new(text(&listings[0]["id"]), first + n..first + n + 1, setting)
                };
                return (0..PRESSES_OF_A_RUN).map(night).collect();
            }
            Kind::Opening => "open".into(),
            Kind::Price => price.into(),
            Kind::Wide if is_one_currency && rng.bool() => price.into(),
            Kind::Wide if rng.u8(..3) == 0 => "open".into(),
            _ => "blocked".into(),
        };
        listings
            .iter()
            .map(|listing| Edit::new(text(&listing["id"]), nights.clone(), setting.clone()))
            .collect()
    }

    /// The earliest days that are free on so many neighbouring rows.
    fn take(&mut self, rows: usize) -> (Range<usize>, u64) {
        let tops = 0..=self.listings.len() - rows;
        let (rows, first) = (PLAIN_DAYS.step_by(DAYS_FOR_EACH))
            .flat_map(|first| tops.clone().map(move |top| (top..top + rows, first)))
            .find(|(rows, first)| rows.clone().all(|row| !self.taken.contains(&(row, *first))))
            .expect("the calendar has room for the plan");
        self.taken.extend(rows.clone().map(|row| (row, first)));
        (rows, first)
    }
}

#[test]
fn a_plan_of_some_hundred_writes_has_every_kind_and_every_mishap_and_no_night_twice() {
    use serde_json::json;

    for (seed, (writes, nodes)) in (1..40).zip([(500, 1), (300, 3), (279, 1)].into_iter().cycle()) {
        let size = Size { writes, seed, mishap_every: 8, nodes };
        let some = |count: usize| Vec::from_iter((0..count).map(|id| json!({ "id": id.to_string() })));
        let stay = Stay { code: "HM1".into(), thread: "99".into(), check_in: day(11) };
        let planned = plan(size, &json!({ "threads": some(40), "listings": some(size.listings()) }), &[stay]);
        let approved = planned.iter().filter(|one| one.manner.approves());
        assert_eq!(BTreeSet::from_iter(approved.map(|one| one.kind)).len(), SHARES.len());
        let names = BTreeSet::from_iter(planned.iter().filter_map(|one| Some(one.strike.as_ref()?.name())));
        assert_eq!(names.len(), if nodes > 1 { 29 } else { 26 }, "{names:?}");
        let edits = planned.iter().flat_map(|one| one.intent.edits());
        let nights =
            Vec::from_iter(edits.flat_map(|edit| edit.nights.iter().map(|night| (&edit.listing, night))));
        assert_eq!(BTreeSet::from_iter(&nights).len(), nights.len());
    }
}
