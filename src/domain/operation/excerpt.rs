//! The part of a calendar run that a search asked for. An owner's export must not tell of other listings.

use std::collections::BTreeSet;

use crate::domain::{Asked, CalendarWork, Edit, Effect, ListingId, NightMap, Operation, Search, plain_words};

/// Its steps' details, its warnings and its errors can name any listing of the run, so they have no place here.
pub struct Excerpt {
    pub work: CalendarWork,
    pub effect: Effect,
}

impl Excerpt {
    /// What was asked for, in words.
    pub fn text(&self) -> String {
        let edits = self.work.changes.iter().flat_map(|change| {
            change.settings().filter_map(|setting| {
                Some(Edit::new(change.listing_id.clone(), change.nights().ok()?, setting).to_string())
            })
        });
        Vec::from_iter(edits).join("; ")
    }
}

impl Search {
    /// Whether it picks out a listing or a person, so that what it finds may be handed to them.
    pub fn names_someone(&self) -> bool {
        self.listing.is_some() || !self.words.is_empty()
    }

    /// `None` if the search asks for all of the operation.
    pub fn excerpt(&self, operation: &Operation) -> Option<Excerpt> {
        let (whole, asked) = (operation.calendar()?, self.listings_asked(operation));
        // An undo names the nights that it leaves alone, on listings that it may not change at all.
        let skips_others = self.names_someone() && whole.skipped.iter().any(|(id, _)| !asked.contains(id));
        if asked == operation.listings() && !skips_others {
            return None;
        }
        let mut work = whole.clone();
        let only = |nights: &NightMap| {
            nights.iter().filter(|night| asked.contains(&night.listing_id)).cloned().collect()
        };
        let mut effect = work.effect(&operation.presses, operation.state.has_ended());
        (effect.before, effect.after) = (only(&effect.before), only(&effect.after));
        effect.inverse.retain(|change| asked.contains(&change.listing_id));
        effect.flags.retain(|flag| asked.contains(&flag.listing_id));
        effect.warnings.clear();
        (work.drafted, work.changed_since) = (only(&work.drafted), only(&work.changed_since));
        work.changes.retain(|change| asked.contains(&change.listing_id));
        work.skipped.retain(|(listing, _)| asked.contains(listing));
        // The wishes and the reason can name any listing.
        work.asked = Asked { skipped: work.asked.skipped, held: work.asked.held, ..Asked::default() };
        work.asked.skipped.retain(|night| asked.contains(&night.listing_id));
        work.asked.held.retain(|flag| asked.contains(&flag.listing_id));
        Some(Excerpt { work, effect })
    }

    /// The one that is named, or else those whose names hold the most of the words.
    fn listings_asked<'a>(&self, operation: &'a Operation) -> BTreeSet<&'a ListingId> {
        let words_held = |id: &ListingId| {
            let name = plain_words(operation.listing_names.get(id).map_or("", String::as_str));
            self.words.iter().filter(|word| *word == id.as_str() || name.contains(word)).count()
        };
        let mut listings = operation.listings();
        listings.retain(|id| self.listing.as_ref().is_none_or(|named| named == *id));
        let most = listings.iter().map(|id| words_held(id)).max();
        listings.retain(|id| Some(words_held(id)) == most);
        listings
    }
}
