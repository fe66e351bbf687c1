//! Which side wrote each message. No attribute says, so it is worked out from the whole list.
//!
//! Other people's messages come in runs, with a "Sent by" button on the first and an avatar on the last.
//! What lies outside every run is ours. A name alone settles nothing, for a guest may share ours.

use std::collections::{BTreeMap, BTreeSet};

use super::item::Item;
use crate::domain::{Direction, MessageKind, Role};

/// What the rest of the page says of the signed-in person's part in this thread.
#[derive(Clone, Copy)]
pub struct Signs {
    pub hosting: bool,
    pub travelling: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Author {
    Site,
    Viewer,
    Other(Option<Role>),
}

/// Each item's direction, or why one cannot be told. `items` are oldest first.
pub fn directions(items: &[Item], signs: Signs) -> Result<Vec<Direction>, &'static str> {
    let authors = authors(items).ok_or("nothing tells our messages from other people's")?;
    let hosting = is_hosting(items, signs);
    let others = items.iter().zip(&authors).filter(|(_, author)| matches!(author, Author::Other(_)));
    let one_other = others.filter_map(|(item, _)| sender(item)).collect::<BTreeSet<_>>().len() == 1;
    let direction = |author: &Author| match author {
        Author::Site => Ok(Direction::System),
        Author::Viewer => Ok(Direction::Outbound),
        Author::Other(Some(role)) if matches!(role, Role::Host | Role::CoHost) == hosting => {
            Ok(Direction::Outbound)
        }
        Author::Other(Some(_)) => Ok(Direction::Inbound),
        Author::Other(None) if one_other => Ok(Direction::Inbound),
        Author::Other(None) => Err("several people wrote, and one has no role that we know"),
    };
    authors.iter().map(direction).collect()
}

/// Our own role is never shown, so it follows from the roles that others hold. This is a host's tool, so in
/// doubt we are hosting.
fn is_hosting(items: &[Item], signs: Signs) -> bool {
    let wrote = |role| items.iter().any(|item| item.role == Some(role));
    signs.hosting || wrote(Role::Booker) || (!signs.travelling && (wrote(Role::Guest) || !wrote(Role::Host)))
}

fn authors(items: &[Item]) -> Option<Vec<Author>> {
    let runs = runs(items);
    let outside =
        || items.iter().zip(&runs).filter(|(item, run)| run.is_none() && item.kind != MessageKind::Card);
    let marked: BTreeSet<_> = items.iter().filter(|item| is_marked(item)).filter_map(sender).collect();
    let never_marked: BTreeSet<_> =
        outside().filter_map(|(item, _)| sender(item)).filter(|name| !marked.contains(name)).collect();
    // With no mark anywhere, menus that all look foreign may only have changed their order.
    let menus_tell = !marked.is_empty() || items.iter().any(|item| item.looks_own == Some(true));

    let mut looks_by_name = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, item) in outside().filter_map(|(item, _)| Some((sender(item)?, item))) {
        looks_by_name.entry(name).or_default().extend(item.looks_own);
    }
    let is_viewer = |name: &str, looks: BTreeSet<bool>| {
        if !marked.is_empty() && never_marked.len() == 1 {
            return Some(never_marked.contains(name));
        }
        looks.first().copied().filter(|_| looks.len() == 1 && menus_tell)
    };
    let mut own_name = None;
    for (name, looks) in looks_by_name {
        if is_viewer(name, looks)? && own_name.replace(name).is_some() {
            return None;
        }
    }

    // Backwards, so that each name keeps the first role that it shows.
    let roles: BTreeMap<_, _> =
        items.iter().rev().filter_map(|item| Some((sender(item), item.role?))).collect();
    let author = |(item, run): (_, &Option<Option<Role>>)| match (sender(item), run) {
        _ if item.kind == MessageKind::Card => Author::Site,
        (name, None) if name == own_name => Author::Viewer,
        (name, run) => Author::Other(run.flatten().or_else(|| roles.get(&name).copied())),
    };
    Some(items.iter().zip(&runs).map(author).collect())
}

/// For each item inside another person's run, the role that the run shows.
fn runs(items: &[Item]) -> Vec<Option<Option<Role>>> {
    let stretches = items.chunk_by(|a, b| sender(a) == sender(b) && !a.closes_run && !b.opens_run);
    let of_stretch = |stretch: &[Item]| {
        let run = stretch.iter().any(is_marked).then(|| stretch.iter().find_map(|item| item.role));
        std::iter::repeat_n(run, stretch.len())
    };
    stretches.flat_map(of_stretch).collect()
}

fn is_marked(item: &Item) -> bool {
    item.opens_run || item.closes_run
}

fn sender(item: &Item) -> Option<&str> {
    item.label.sender.as_deref()
}
