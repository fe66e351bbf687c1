//! What a reservation takes from its listing: the nickname, and the currency of a payout in a bare `$`.

use chrono::NaiveDate;

use super::{Reader, Reads};
use crate::{
    domain::{Listing, Reservation},
    pages::read::currencies_of_sign,
    runtime::Result,
};

impl Reads {
    /// Loads the listings only if a currency is wanted and none is remembered. Returns why one is still unknown.
    pub(super) async fn complete_from_listings(
        &self,
        reader: &Reader,
        bookings: &mut [Reservation],
        today: NaiveDate,
    ) -> Result<Option<String>> {
        let (mut known, mut cause) = (self.store.listings(Some(&reader.account.name)).await?, String::new());
        let were_seen = known.iter().any(|listing| listing.currency.is_some());
        // A past stay's listing may be gone for good, and must not cost a load each time.
        let is_worth_a_load = |stay: &Reservation| {
            lacks_currency(stay)
                && listings_of(stay, &known).all(|listing| listing.currency.is_none())
                && (!were_seen || stay.check_out >= today)
        };
        if bookings.iter().any(is_worth_a_load) {
            match self.listings(reader, false).await {
                Ok(_) => known = self.store.listings(Some(&reader.account.name)).await?,
                Err(failure) => cause = format!(" ({})", failure.problem.detail),
            }
        }
        bookings.iter_mut().for_each(|stay| complete(stay, &known));
        let open = bookings.iter().filter(|stay| lacks_currency(stay)).count();
        Ok((open > 0).then(|| {
            format!("`currency` is null in {open} of the reservations: neither the payout nor its listing tells it{cause}")
        }))
    }
}

fn lacks_currency(stay: &Reservation) -> bool {
    stay.payout.is_some() && stay.currency.is_none()
}

/// The table alone gives only a title, which several listings can have.
fn listings_of<'a>(stay: &'a Reservation, known: &'a [Listing]) -> impl Iterator<Item = &'a Listing> {
    known.iter().filter(|listing| match &stay.listing_id {
        Some(id) => listing.listing_id == *id,
        None => stay.listing_name.as_ref() == Some(&listing.name),
    })
}

fn complete(stay: &mut Reservation, known: &[Listing]) {
    let listings = Vec::from_iter(listings_of(stay, known).cloned());
    let Some(first) = listings.first() else { return };
    if listings.len() == 1 {
        stay.listing_nickname.clone_from(&first.nickname);
    }
    if lacks_currency(stay) && listings.iter().all(|listing| listing.currency == first.currency) {
        let meant = currencies_of_sign(stay.payout_text.as_deref().unwrap_or_default());
        stay.currency = first.currency.clone().filter(|own| meant.contains(&own.to_string().as_str()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_sign_takes_the_listings_currency_only_if_it_can_mean_that() {
        let known =
            [("7", "Loft", "CAD"), ("8", "Twin", "EUR"), ("9", "Twin", "USD")].map(|(id, name, code)| {
                Listing {
                    listing_id: id.parse().unwrap(),
                    name: name.into(),
                    nickname: Some(format!("No. {id}")),
                    currency: code.parse().ok(),
                }
            });
        for (id, title, payout, currency, nickname) in [
            ("9", "Twin", "$90", "USD", Some("No. 9")),
            ("", "Loft", "90 $", "CAD", Some("No. 7")),
            ("8", "Twin", "$90", "", Some("No. 8")),
            ("7", "Loft", "90 kr", "", Some("No. 7")),
            ("", "Twin", "$90", "", None),
        ] {
            let mut stay = Reservation {
                listing_id: id.parse().ok(),
                listing_name: Some(title.into()),
                payout: 90.0.try_into().ok(),
                payout_text: Some(payout.into()),
                ..Reservation::new("HMSAMPLE01".into(), NaiveDate::MIN, NaiveDate::MAX)
            };
            complete(&mut stay, &known);
            assert_eq!((stay.currency, stay.listing_nickname.as_deref()), (currency.parse().ok(), nickname));
        }
    }
}
