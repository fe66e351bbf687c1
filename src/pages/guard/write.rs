//! The approved write, known by its content. A request's name can only count against it.

use std::{collections::BTreeSet, sync::Arc};

use serde_json::Value;

use super::{content::Content, rules::is_side_write};
use crate::{
    browser::Inspection,
    domain::{Availability, Edit, Night, NightMap, NightState, ReplyText, Setting, ThreadId},
    selectors::Pack,
};

#[derive(Debug, Clone)]
pub enum Write {
    Reply(ThreadId, ReplyText),
    /// With its nights as they stand, as far as they are known: a form may repeat what it does not change.
    Nights(Edit, NightMap),
}

/// The kind of approval that could name a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approvable {
    Reply,
    Nights,
}

impl Approvable {
    pub fn of(pack: &Pack, name: &str, body: Option<&Value>) -> Option<Self> {
        let content = body.map(|body| Content::of(pack, body)).unwrap_or_default();
        let reply = is_a_send(pack, name, &content).then_some(Self::Reply);
        reply.or_else(|| is_a_save(pack, name, &content).then_some(Self::Nights))
    }
}

fn may_be_approved(pack: &Pack, name: &str) -> bool {
    !is_side_write(pack, name) && !pack.entry("operation.never_approved").is_match(name)
}

fn is_a_send(pack: &Pack, name: &str, content: &Content) -> bool {
    pack.entry("operation.send").names(name) || content.is_a_reply() && may_be_approved(pack, name)
}

fn is_a_save(pack: &Pack, name: &str, content: &Content) -> bool {
    let is_on_nights = content.touches_a_calendar() || !content.listings.is_empty();
    pack.entry("operation.save_grid").names(name)
        || pack.entry("operation.save_price").names(name)
        || may_be_approved(pack, name)
            && (content.changes_nights()
                || is_on_nights && pack.entry("operation.save_availability").is_match(name))
}

fn is_a_known_write(pack: &Pack, name: &str) -> bool {
    [pack.entry("operation.send"), pack.entry("operation.save_grid"), pack.entry("operation.save_price")]
        .iter()
        .any(|entry| entry.names(name))
        || pack.entry("operation.save_availability").is_match(name)
}

impl Write {
    /// Tells a request that holds the approved content under a new name. It may be the write itself, or
    /// only something that goes with it, such as feedback on a price.
    pub fn lookalike(&self, pack: Arc<Pack>) -> impl Fn(&str, Option<&Value>) -> bool + Send + use<> {
        let write = self.clone();
        move |name, body| {
            !is_a_known_write(&pack, name)
                && matches!(
                    write.inspector(pack.clone())(name, body),
                    Inspection::Completes | Inspection::Part
                )
        }
    }

    /// Judges each request of one press in turn. A Save may be several, which name each listing once.
    pub fn inspector(
        &self,
        pack: Arc<Pack>,
    ) -> impl FnMut(&str, Option<&Value>) -> Inspection + Send + use<> {
        let (write, mut saved) = (self.clone(), BTreeSet::new());
        move |name, body| {
            let content = body.map(|body| Content::of(&pack, body)).unwrap_or_default();
            let outcome = match &write {
                Self::Reply(..) if !is_a_send(&pack, name, &content) => return Inspection::Unrelated,
                Self::Nights(..) if !is_a_save(&pack, name, &content) => return Inspection::Unrelated,
                _ if body.is_none() => Err("its body could not be read".into()),
                Self::Reply(thread, text) => check_reply(&content, thread, text).map(|()| true),
                Self::Nights(edit, standing) => check_nights(&content, edit, standing, &saved).map(|()| {
                    saved.extend(content.listings);
                    edit.listings().all(|listing| saved.contains(listing.as_str()))
                }),
            };
            match outcome {
                Ok(true) => Inspection::Completes,
                Ok(false) => Inspection::Part,
                Err(difference) => Inspection::Differs(difference),
            }
        }
    }
}

fn exactly(is_so: bool, what: &str) -> Result<(), String> {
    if is_so { Ok(()) } else { Err(format!("it did not name exactly the approved {what}")) }
}

fn without(extra: Option<&str>) -> Result<(), String> {
    extra.map_or(Ok(()), |what| Err(format!("it also set {what}, which was not approved")))
}

fn without_any(fields: &[String]) -> Result<(), String> {
    without(fields.first().map(|field| format!("`{field:.60}`")).as_deref())
}

fn check_reply(content: &Content, thread: &ThreadId, text: &ReplyText) -> Result<(), String> {
    exactly(content.threads.iter().eq([thread.as_str()]), "thread")?;
    exactly(content.texts.len() <= 1, "number of messages")?;
    exactly(content.texts.first().is_some_and(|body| text.is_exactly(body)), "text")?;
    without(content.touches_a_calendar().then_some("nights or a price"))?;
    without_any(&content.others)
}

fn check_nights(
    content: &Content,
    edit: &Edit,
    standing: &NightMap,
    saved: &BTreeSet<String>,
) -> Result<(), String> {
    let is_due = |id: &String| !saved.contains(id) && edit.listings().any(|listing| listing.as_str() == id);
    exactly(!content.listings.is_empty() && content.listings.iter().all(is_due), "listing")?;
    let dates = BTreeSet::from_iter(content.nights.iter().flatten().copied());
    exactly(dates.into_iter().eq(edit.nights.dates()), "nights")?;

    let places = edit.places().filter(|(listing, _)| content.listings.contains(listing.as_str()));
    let nights: Vec<_> = places.map(|(listing, date)| standing.get(listing, date)).collect();
    let stands = |is_so: &dyn Fn(&Night) -> bool| {
        nights.iter().all(|night| night.is_some_and(|night| !night.coarse && is_so(night)))
    };
    match edit.setting {
        Setting::State(state) => {
            exactly(content.states.iter().eq([&state]), "availability")?;
            let keeps_price =
                content.prices.iter().all(|price| stands(&|night| night.custom_price() == Some(*price)));
            let keeps_pin = content.pins_price.iter().all(|pins| match pins {
                true => !content.prices.is_empty(),
                false => stands(&|night| night.custom_price().is_none()),
            });
            without((!keeps_price || !keeps_pin).then_some("a price"))?;
        }
        Setting::Price(price) => {
            exactly(content.prices.iter().eq([&price]), "price")?;
            let is_kept = |state: &Availability| match state {
                Availability::Open => stands(&|night| night.state == NightState::Open),
                Availability::Blocked => stands(&Night::host_blocked),
            };
            without((!content.states.iter().all(is_kept)).then_some("the availability"))?;
        }
    }
    let is_theirs = |code: &String| {
        let mut known = nights.iter().flatten().filter_map(|night| night.currency.as_ref());
        known.all(|currency| currency.to_string() == *code)
    };
    without(
        (!content.prices.is_empty() && !content.currencies.iter().all(is_theirs))
            .then_some("another currency"),
    )?;
    let keeps_note =
        |note: &String| stands(&|night| night.note.as_deref().unwrap_or_default() == note.trim());
    without((!content.notes.iter().all(keeps_note)).then_some("a note"))?;
    let blocks = content.states.contains(&Availability::Blocked);
    without((content.has_block_kind && !blocks).then_some("a kind of block"))?;
    without((!content.texts.is_empty() || !content.threads.is_empty()).then_some("a message"))?;
    without_any(&content.off)?;
    without_any(&content.others)
}
