//! Listings' names, remembered from reads, so that a person need not approve by a 19-digit id.

use std::collections::BTreeMap;

use super::{Gateway, Result};
use crate::domain::{AccountName, Caller, Listing, ListingId};

impl Gateway {
    pub async fn listing_names(&self, caller: &Caller) -> Result<BTreeMap<ListingId, String>> {
        Ok(self.store.listing_names(caller.account.as_ref()).await?)
    }

    pub(super) async fn remember_listings(&self, account: &AccountName, listings: &[Listing]) {
        let names = listings.iter().map(|listing| (listing.listing_id.clone(), listing.name.clone()));
        self.remember_names(account, names.collect()).await;
    }

    /// The read that saw them matters more, so a failure is only logged.
    pub(super) async fn remember_names(&self, account: &AccountName, mut names: BTreeMap<ListingId, String>) {
        names.retain(|_, name| !name.trim().is_empty());
        if let Err(error) = self.store.remember_listings(account, names).await {
            tracing::warn!(%account, %error, "the listings' names could not be stored");
        }
    }
}
