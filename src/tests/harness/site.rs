//! A site in memory. It stores whatever it is sent, and holds none of the gateway's rules.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use tokio::sync::watch;

use super::{COTTAGE, INQUIRY, OTHER_THREAD, STUDIO, THREAD, day};
use crate::domain::{
    Amount, Availability, BlockReason, Code, Direction, Edit, ListingId, Message, MessageId, MessageKind,
    Night, NightMap, NightState, PriceType, Problem, Reaction, Reservation, Setting, Thread,
};
use crate::runtime::clock;

pub const HOST: &str = "1";
pub const SEND: &str = "send";
pub const SAVE: &str = "save";

/// What the site does with a press.
#[derive(Clone, Copy, Default)]
pub enum Handling {
    #[default]
    Store,
    /// Answers success, and stores nothing until [`Site::store_withheld`].
    Withhold,
    Refuse,
}

/// Where a page can hang.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    Load,
    /// After the reading, and before the commit.
    Entry,
    /// The site has a reply, and has not answered.
    Sent,
    /// The same for nights.
    Saved,
}

#[derive(Clone)]
pub enum Write {
    Reply(String, String),
    Nights(Edit),
}

/// What a load shows.
#[derive(Clone, Default)]
pub struct Record {
    pub viewer: &'static str,
    pub threads: BTreeMap<String, Thread>,
    pub stays: BTreeMap<String, Reservation>,
    /// Every other night is open, at 180.
    nights: NightMap,
}

#[derive(Default)]
struct State {
    record: Record,
    gate: Option<Code>,
    handling: Handling,
    withheld: Vec<(Write, MessageId)>,
    writes: Vec<&'static str>,
    loads: usize,
    ids: u32,
    frozen_at: Option<DateTime<Utc>>,
    hangs_at: Option<Step>,
    is_hanging: bool,
    /// A page hangs until this changes.
    releases: u32,
}

#[derive(Clone, Default)]
pub struct Site(watch::Sender<State>);

impl Record {
    pub fn night(&self, listing: &ListingId, date: NaiveDate) -> Night {
        self.nights.get(listing, date).cloned().unwrap_or_else(|| Night {
            listing_id: listing.clone(),
            date,
            state: NightState::Open,
            reason: None,
            still_closed_by: None,
            reservation_id: None,
            price: Amount::try_from(180.0).ok(),
            price_type: Some(PriceType::Default),
            currency: "USD".parse().ok(),
            bookable: None,
            min_nights: None,
            note: None,
            coarse: false,
        })
    }

    fn edit(&mut self, listing: &ListingId, date: NaiveDate, change: impl FnOnce(&mut Night)) {
        let mut night = self.night(listing, date);
        change(&mut night);
        if night.state != NightState::Booked {
            night.state = if night.reason.is_some() { NightState::Blocked } else { NightState::Open };
        }
        self.nights.insert(night);
    }

    fn add(&mut self, thread: &str, id: MessageId, direction: Direction, sender: &str, text: &str) {
        self.threads.get_mut(thread).unwrap().messages.push(Message {
            id: Some(id),
            kind: MessageKind::Text,
            direction,
            sender: None,
            sender_id: sender.parse().ok(),
            at: Some(clock::now()),
            text: Some(text.into()),
            details: Default::default(),
        });
    }

    fn store(&mut self, write: Write, id: MessageId) {
        match write {
            Write::Reply(thread, text) => self.add(&thread, id, Direction::Outbound, self.viewer, &text),
            Write::Nights(edit) => edit.places().for_each(|(listing, date)| {
                self.edit(listing, date, |night| match edit.setting {
                    Setting::State(Availability::Blocked) => night.reason = Some(BlockReason::Host),
                    Setting::State(Availability::Open) => night.reason = night.still_closed_by,
                    Setting::Price(to) => {
                        (night.price, night.price_type) = (Some(to), Some(PriceType::Custom))
                    }
                });
            }),
        }
    }
}

/// What the pages ask of it.
impl Site {
    fn with<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut value = None;
        self.0.send_modify(|state| value = Some(change(state)));
        value.unwrap()
    }

    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Record) -> T) -> T {
        self.with(|state| change(&mut state.record))
    }

    pub(super) fn new_id(&self) -> u32 {
        self.with(|state| {
            state.ids += 1;
            state.ids
        })
    }

    fn message_id(&self) -> MessageId {
        (9000 + self.new_id()).to_string().parse().unwrap()
    }

    pub(super) async fn reach(&self, step: Step) {
        let hung = self.with(|state| {
            state.is_hanging |= state.hangs_at == Some(step);
            (state.hangs_at == Some(step)).then_some(state.releases)
        });
        self.0.subscribe().wait_for(|state| hung != Some(state.releases)).await.unwrap();
    }

    pub(super) async fn load(&self) -> Result<Record, Problem> {
        self.with(|state| state.loads += 1);
        self.reach(Step::Load).await;
        self.answer()
    }

    /// For a page that asks again.
    pub(super) fn answer(&self) -> Result<Record, Problem> {
        let state = self.0.borrow();
        state.gate.map_or_else(|| Ok(state.record.clone()), |gate| Err(Problem::new(gate, "a gate is shown")))
    }

    pub(super) async fn receive(&self, write: Write) -> Reaction {
        let (id, is_reply) = (self.message_id(), matches!(write, Write::Reply(..)));
        let reaction = self.with(|state| {
            state.writes.push(if is_reply { SEND } else { SAVE });
            match state.handling {
                Handling::Store => state.record.store(write, id.clone()),
                Handling::Withhold => state.withheld.push((write, id.clone())),
                Handling::Refuse => {
                    return Reaction::Refused(Problem::new(Code::SiteError, "it was refused"));
                }
            }
            Reaction::Accepted { message_id: is_reply.then_some(id) }
        });
        self.reach(if is_reply { Step::Sent } else { Step::Saved }).await;
        reaction
    }

    pub(super) fn frozen_at(&self) -> Option<DateTime<Utc>> {
        self.0.borrow().frozen_at
    }
}

/// What a test does to it, and asks of it.
impl Site {
    pub(super) fn sample() -> Self {
        let site = Self::default();
        site.sign_in(HOST);
        for (id, guest, listing) in
            [(THREAD, "Zoë", COTTAGE), (OTHER_THREAD, "Quentin", STUDIO), (INQUIRY, "Ida", COTTAGE)]
        {
            let thread = Thread {
                thread_id: id.parse().ok(),
                guest: Some(guest.into()),
                listing_id: listing.parse().ok(),
                reservation_id: (id != INQUIRY).then(|| format!("HMSAMPLE{id}")),
                ..Thread::default()
            };
            site.with(|state| state.record.threads.insert(id.into(), thread));
            site.guest_writes(id, "When can we come?");
        }
        site
    }

    pub fn sign_in(&self, person: &'static str) {
        self.with(|state| state.record.viewer = person);
    }

    /// Every load meets this instead of its page.
    pub fn gate(&self, gate: impl Into<Option<Code>>) {
        self.with(|state| state.gate = gate.into());
    }

    pub fn handle(&self, handling: Handling) {
        self.with(|state| state.handling = handling);
    }

    pub fn store_withheld(&self) {
        self.with(|state| state.withheld.drain(..).for_each(|(write, id)| state.record.store(write, id)));
    }

    /// Lets the pages that hang go on. Those that reach `step` from now on hang there.
    pub fn hang_at(&self, step: impl Into<Option<Step>>) {
        self.with(|state| {
            (state.hangs_at, state.is_hanging, state.releases) = (step.into(), false, state.releases + 1)
        });
    }

    pub fn is_hanging(&self) -> bool {
        self.0.borrow().is_hanging
    }

    pub async fn until_it_hangs(&self) {
        super::eventually("a page hangs", async || self.is_hanging()).await;
    }

    /// The tabs that are open now become a minute older, as when the machine has slept.
    pub fn age_tabs(&self) {
        self.with(|state| state.frozen_at = Some(clock::now()));
    }

    pub fn guest_writes(&self, thread: &str, text: &str) -> String {
        self.someone_writes(thread, Direction::Inbound, text)
    }

    /// Returns the message's id.
    pub fn someone_writes(&self, thread: &str, direction: Direction, text: &str) -> String {
        let id = self.message_id();
        self.with(|state| state.record.add(thread, id.clone(), direction, "2", text));
        id.to_string()
    }

    /// Someone else changes a night. Unless it is booked, its state follows its `reason`.
    pub fn edit(&self, listing: &str, night: u64, change: impl FnOnce(&mut Night)) {
        self.with(|state| state.record.edit(&listing.parse().unwrap(), day(night), change));
    }

    pub fn set_price(&self, night: u64, price: u32, kind: PriceType) {
        let price = Amount::try_from(f64::from(price)).ok();
        self.edit(COTTAGE, night, |night| (night.price, night.price_type) = (price, Some(kind)));
    }

    pub fn record(&self) -> Record {
        self.0.borrow().record.clone()
    }

    pub fn loads(&self) -> usize {
        self.0.borrow().loads
    }

    /// Every press that has arrived, stored or not.
    pub fn writes(&self) -> Vec<&'static str> {
        self.0.borrow().writes.clone()
    }

    pub fn texts(&self, thread: &str) -> Vec<String> {
        self.record().threads[thread].messages.iter().filter_map(|message| message.text.clone()).collect()
    }

    /// How many messages, in any thread, are exactly `text`.
    pub fn copies(&self, text: &str) -> usize {
        self.record().threads.keys().flat_map(|thread| self.texts(thread)).filter(|said| said == text).count()
    }

    /// Each night that differs from an earlier record, as `listing date state price`.
    pub fn changed_nights(&self, earlier: &Record) -> Vec<String> {
        let line = |night: &Night| {
            format!("{} {} {} {}", night.listing_id, night.date, night.state, night.price.unwrap())
        };
        let is_changed = |now: &&Night| {
            let then = earlier.night(&now.listing_id, now.date);
            (then.state, then.reason, then.price) != (now.state, now.reason, now.price)
        };
        self.record().nights.iter().filter(is_changed).map(line).collect()
    }
}
