//! What `config.toml` says of one account and its listings.

use std::{collections::BTreeMap, fmt};

use serde::Deserialize;
use url::Url;

use super::Settings;
use crate::domain::{AccountName, Amount, Change, ListingId, Night, PriceBounds, Problem, Site};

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
    pub fn listing(&self, account: &AccountName, listing: &ListingId) -> Option<&ListingSettings> {
        self.accounts.get(account)?.listings.get(listing)
    }

    pub fn waives_reply_approval(&self, account: &AccountName) -> bool {
        self.accounts.get(account).is_some_and(|account| account.waive_reply_approval)
    }

    pub fn check_price(&self, account: &AccountName, change: &Change) -> Result<(), Problem> {
        self.price_bounds(account, &change.listing_id).check(change)
    }

    /// Of those of the nights' listings that have any.
    pub fn bounds_among(&self, account: &AccountName, nights: &[Night]) -> BTreeMap<ListingId, PriceBounds> {
        let bounds =
            nights.iter().map(|night| (&night.listing_id, self.price_bounds(account, &night.listing_id)));
        bounds
            .filter(|(_, bounds)| *bounds != PriceBounds::default())
            .map(|(id, bounds)| (id.clone(), bounds))
            .collect()
    }

    pub fn price_bounds(&self, account: &AccountName, listing: &ListingId) -> PriceBounds {
        let bounds =
            |listing: &ListingSettings| PriceBounds { floor: listing.floor, ceiling: listing.ceiling };
        self.listing(account, listing).map(bounds).unwrap_or_default()
    }
}

/// Whoever has it can read the calendar, so it is never printed.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct FeedAddress(pub Url);

impl TryFrom<String> for FeedAddress {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&text.trim().replacen("webcal:", "https:", 1)).ok().filter(is_on_the_site);
        url.map(Self).ok_or("give the https address from Airbnb's \"Export calendar\"")
    }
}

impl fmt::Debug for FeedAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FeedAddress(..)")
    }
}

impl FeedAddress {
    /// Only the move to a country's domain keeps the feed; any other leads to a page.
    pub fn may_move_to(&self, url: &Url) -> bool {
        is_on_the_site(url) && url.path() == self.0.path()
    }
}

fn is_on_the_site(url: &Url) -> bool {
    let origin = url.origin().ascii_serialization();
    origin.parse::<Site>().is_ok_and(|site| site.to_string() == origin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feed_is_on_one_of_airbnbs_domains_and_never_printed() {
        let read = |text: &str| FeedAddress::try_from(text.to_owned()).map(|address| format!("{address:?}"));
        assert_eq!(
            read(" https://www.airbnb.co.uk/calendar/ical/7.ics?s=secret ").unwrap(),
            "FeedAddress(..)"
        );
        assert!(read("webcal://fr.airbnb.com/calendar/ical/7.ics").is_ok());
        assert!(read("http://www.airbnb.com/calendar/ical/7.ics").is_err());
        assert!(read("https://www.airbnb.com.example/calendar/ical/7.ics").is_err());
    }
}
