//! A thread's participants, and the side that each is on.

use std::collections::HashMap;

use serde::Deserialize;

use super::envelope::{Connection, Digits};
use crate::{
    domain::{Direction, PersonId, Role},
    pages::read::text::{non_empty, plain},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Participant {
    account_id: Option<Digits<PersonId>>,
    participant_role: Option<String>,
    product_role: Option<String>,
    enriched_participant_info: Option<Info>,
    display_name: Option<String>,
}

/// A thread lists its participants in either of two ways.
pub fn listed<'a>(
    connection: Option<&'a Connection<Participant>>,
    ordered: Option<&'a [Participant]>,
) -> Vec<&'a Participant> {
    connection.into_iter().flat_map(Connection::nodes).chain(ordered.into_iter().flatten()).collect()
}

#[derive(Deserialize)]
struct Info {
    name: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Hosts,
    Guests,
}

impl Participant {
    fn roles(&self) -> impl Iterator<Item = &str> {
        self.participant_role.iter().chain(&self.product_role).map(String::as_str)
    }

    fn side(&self) -> Option<Side> {
        self.roles().find_map(|role| match role {
            "GUEST" | "BOOKER" | "COTRAVELER" => Some(Side::Guests),
            // No capture shows how a co-host's role is spelt.
            _ => role.contains("HOST").then_some(Side::Hosts),
        })
    }

    fn name(&self) -> Option<String> {
        let enriched = self.enriched_participant_info.as_ref().and_then(|info| info.name.as_ref());
        non_empty(plain(enriched.or(self.display_name.as_ref())?))
    }
}

/// The participants, as the signed-in person sees them.
pub struct People<'a> {
    all: Vec<&'a Participant>,
    /// The first that has each id.
    by_id: HashMap<&'a PersonId, &'a Participant>,
    viewer: Option<&'a PersonId>,
    support: bool,
}

impl<'a> People<'a> {
    pub fn new(all: Vec<&'a Participant>, viewer: Option<&'a PersonId>, thread_type: Option<&str>) -> Self {
        let by_id =
            all.iter().rev().filter_map(|&person| Some((&person.account_id.as_ref()?.0, person))).collect();
        Self { all, by_id, viewer, support: thread_type.is_some_and(|kind| kind.contains("SUPPORT")) }
    }

    pub fn are_known(&self) -> bool {
        !self.all.is_empty()
    }

    pub fn hosting(&self) -> bool {
        !self.support && self.our_side() == Side::Hosts
    }

    pub fn direction(&self, sender: &PersonId) -> Option<Direction> {
        if self.viewer == Some(sender) {
            return Some(Direction::Outbound);
        }
        if self.support && self.viewer.is_some() {
            return Some(Direction::Inbound);
        }
        let ours = self.find(sender)?.side()? == self.our_side();
        Some(if ours { Direction::Outbound } else { Direction::Inbound })
    }

    pub fn name(&self, person: &PersonId) -> Option<String> {
        self.find(person)?.name()
    }

    pub fn role(&self, person: &PersonId) -> Option<Role> {
        let person = self.find(person)?;
        // The product's role is the finer one: a co-host may well take part as a `HOST`.
        person.product_role.iter().chain(&person.participant_role).find_map(|role| match role.as_str() {
            "PRIMARY_HOST" | "HOST" => Some(Role::Host),
            "BOOKER" => Some(Role::Booker),
            "GUEST" | "COTRAVELER" => Some(Role::Guest),
            other => other.contains("HOST").then_some(Role::CoHost),
        })
    }

    /// The booker; on an own trip, the host.
    pub fn counterpart(&self) -> Option<String> {
        let ours = self.our_side();
        let others = self.all.iter().filter(|person| person.side().is_some_and(|side| side != ours));
        let rank = |person: &&&Participant| {
            ["BOOKER", "PRIMARY_HOST", "GUEST", "HOST"].map(|lead| !person.roles().any(|role| role == lead))
        };
        others.min_by_key(rank)?.name()
    }

    fn our_side(&self) -> Side {
        self.viewer.and_then(|viewer| self.find(viewer)?.side()).unwrap_or(Side::Hosts)
    }

    fn find(&self, id: &PersonId) -> Option<&'a Participant> {
        self.by_id.get(id).copied()
    }
}
