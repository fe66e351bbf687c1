//! What `config.toml` says of one account and its listings.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Settings, feeds::FeedAddress};
use crate::domain::{AccountName, Amount, Change, ListingId, PriceBounds, Problem};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccountSettings {
    /// Lets the send route send without an approval. Nothing waives one for the calendar.
    pub waive_reply_approval: bool,
    /// Looks for new messages and changed reservations, for the events.
    pub watch: bool,
    pub listings: BTreeMap<ListingId, ListingSettings>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListingSettings {
    /// The lowest price that may be set, in the listing's currency.
    pub floor: Option<Amount>,
    pub ceiling: Option<Amount>,
    pub ical: Option<FeedAddress>,
}

impl Settings {
    pub(super) fn listing(&self, account: &AccountName, listing: &ListingId) -> Option<&ListingSettings> {
        self.accounts.get(account)?.listings.get(listing)
    }

    pub(super) fn waives_reply_approval(&self, account: &AccountName) -> bool {
        self.accounts.get(account).is_some_and(|account| account.waive_reply_approval)
    }

    pub(super) fn check_price(&self, account: &AccountName, change: &Change) -> Result<(), Problem> {
        self.price_bounds(account, &change.listing_id).check(change)
    }

    pub(super) fn price_bounds(&self, account: &AccountName, listing: &ListingId) -> PriceBounds {
        let bounds =
            |listing: &ListingSettings| PriceBounds { floor: listing.floor, ceiling: listing.ceiling };
        self.listing(account, listing).map(bounds).unwrap_or_default()
    }
}
