//! What `config.toml` says of one account and its listings.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Settings;
use crate::domain::{AccountName, ListingId};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccountSettings {
    pub listings: BTreeMap<ListingId, ListingSettings>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListingSettings {}

impl Settings {
    pub(super) fn listing(&self, account: &AccountName, listing: &ListingId) -> Option<&ListingSettings> {
        self.accounts.get(account)?.listings.get(listing)
    }
}
