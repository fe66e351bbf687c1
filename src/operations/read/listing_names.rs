//! Listings' names, remembered from reads, so that a person need not approve by a 19-digit id.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    domain::{AccountName, Caller, Invalid, Listing, ListingId},
    operations::import::change_sheet::listing::Names,
    runtime::{Result, Runtime},
    store::Store,
};

pub struct ListingNames {
    store: Store,
}

impl ListingNames {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { store, .. } = runtime.clone();
        Arc::new(Self { store })
    }

    pub async fn seen_by(&self, caller: &Caller) -> Result<BTreeMap<ListingId, String>> {
        Ok(self.store.listing_names(caller.account.as_ref()).await?)
    }

    /// The listing with this id or name, without asking the site.
    pub async fn find(&self, account: Option<&AccountName>, given: &str) -> Result<ListingId> {
        match given.parse() {
            Ok(id) => Ok(id),
            Err(_) => {
                let found = Names::of(&self.store.listings(account).await?).find(given.trim());
                Ok(found.map_err(|Invalid(why)| {
                    Invalid(format!("{why} (a name is known once it has been read)"))
                })?)
            }
        }
    }

    /// The read that saw them matters more, so a failure is only logged.
    pub async fn remember(&self, account: &AccountName, listings: &[Listing]) {
        let named = listings.iter().filter(|listing| !listing.name.trim().is_empty());
        let each_once: BTreeMap<_, _> = named.map(|listing| (&listing.listing_id, listing.clone())).collect();
        if let Err(error) = self.store.remember_listings(account, each_once.into_values().collect()).await {
            tracing::warn!(%account, %error, "the listings' names could not be stored");
        }
    }
}
