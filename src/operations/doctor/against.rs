//! Comparing the live reading with one of the site's own exports.

use chrono::{Days, NaiveDate, Utc};
use serde::Serialize;

use super::Doctor;
use crate::{
    domain::{
        Account, Code, FeedEvent, Listing, ListingId, Nights, Reservation, ReservationStatus,
        feed_differences,
    },
    operations::{
        import::parse,
        read::reservations::{BookingsQuery, read_bookings},
    },
    pages::{Purpose, Visit, calendar::Calendar, read},
    runtime::{Failure, Loads, Result},
};

/// A feed ends about a year after it was made, so its last days prove nothing.
const FEED_NIGHTS: Days = Days::new(360);

pub enum Export {
    Reservations(Vec<Reservation>),
    Feed(Vec<FeedEvent>),
}

#[derive(Default, Serialize)]
pub struct Comparison {
    /// How many reservations, or nights, were compared.
    pub compared: usize,
    pub unit: &'static str,
    pub differences: Vec<String>,
    pub notes: Vec<String>,
}

impl Doctor {
    /// Fails for an empty one, which would agree with anything.
    pub fn read_export(&self, bytes: &[u8], day_first: Option<bool>) -> Result<Export> {
        let invalid = |why: String| Failure::new(Code::InvalidRequest, why);
        let (pack, text) = (self.pack.get(), parse::text(bytes).map_err(|error| invalid(error.to_string()))?);
        let export = match text.to_ascii_uppercase().contains("BEGIN:VCALENDAR") {
            true => read::ical(&pack, &text).map(Export::Feed),
            false => read::reservations_csv(&pack, &text, day_first).map(Export::Reservations),
        };
        match export.map_err(|error| {
            invalid(format!("this is no reservations CSV or iCal feed that we can read: {error}"))
        })? {
            Export::Reservations(rows) if rows.is_empty() => Err(invalid("it lists no reservations".into())),
            Export::Feed(events) if events.is_empty() => Err(invalid("the feed has no events".into())),
            export => Ok(export),
        }
    }

    pub async fn compare(
        &self,
        account: &Account,
        export: &Export,
        listing: Option<&ListingId>,
    ) -> Result<Comparison> {
        let today = account.today(Utc::now());
        self.with_profile(account, async |session| {
            session.pace_read().await?;
            let visit = session.visit(Purpose::Fresh, Loads::Paced).await?;
            let outcome = match export {
                Export::Reservations(rows) => compare_reservations(&visit, rows, today).await,
                Export::Feed(events) => compare_feed(&visit, events, listing, today).await,
            };
            session.end(visit, outcome).await
        })
        .await
    }
}

async fn compare_reservations(visit: &Visit, rows: &[Reservation], today: NaiveDate) -> Result<Comparison> {
    let (live, differences) = read_bookings(visit, &BookingsQuery::default(), today).await?;
    let mut comparison = Comparison { compared: 0, unit: "reservations", differences, notes: live.notes };
    let could_show = |row: &Reservation| {
        use ReservationStatus::{Canceled, Declined, Expired};
        live.calendar_range.is_none_or(|range| {
            row.check_out > range.from
                && row.check_in < range.to
                && !matches!(row.status, Some(Canceled | Declined | Expired))
        })
    };
    for row in rows {
        let code = &row.reservation_id;
        let difference = match live.bookings.iter().find(|booking| booking.reservation_id == *code) {
            Some(booking) => booking.differences(row).map(|what| {
                format!(
                    "{code} differs in its {what}: we read {}, and the export has {}",
                    facts(booking),
                    facts(row)
                )
            }),
            None if could_show(row) => Some(format!("{code} is in the export, but we did not read it")),
            None => continue,
        };
        comparison.compared += 1;
        comparison.differences.extend(difference);
    }
    let is_exported = |code: &String| rows.iter().any(|row| row.reservation_id == *code);
    let only_live = live.bookings.iter().filter(|booking| !is_exported(&booking.reservation_id)).count();
    if only_live > 0 {
        comparison
            .notes
            .push(format!("we read {only_live} more, which are newer than the export or outside its filter"));
    }
    if comparison.compared < rows.len() {
        comparison.notes.push(format!(
            "the calendar cannot show {} of the export's rows",
            rows.len() - comparison.compared
        ));
    }
    Ok(comparison)
}

fn facts(stay: &Reservation) -> String {
    let others = [
        stay.guest.as_ref().map(|name| format!("{name:?}")),
        stay.adults.map(|count| format!("adults {count}")),
        stay.status.map(|status| status.to_string()),
        stay.payout.map(|payout| format!("payout {payout}")),
    ];
    format!(
        "{} to {} ({})",
        stay.check_in,
        stay.check_out,
        Vec::from_iter(others.into_iter().flatten()).join(", ")
    )
}

async fn compare_feed(
    visit: &Visit,
    events: &[FeedEvent],
    listing: Option<&ListingId>,
    today: NaiveDate,
) -> Result<Comparison> {
    let mut calendar = Calendar::open(visit).await?;
    let listing = match listing {
        Some(listing) => listing.clone(),
        None => owner(&mut calendar, events, today).await?,
    };
    let nights = Nights::new(today, today + FEED_NIGHTS - Days::new(1))?;
    let reading = calendar.read(std::slice::from_ref(&listing), nights).await?;
    let differences = feed_differences(&reading.nights, events, today).into_iter().map(|each| {
        let side = |state, code: Option<String>| {
            format!("{state} {}", code.unwrap_or_default()).trim_end().to_owned()
        };
        format!(
            "from {} up to {} we read {}, and the feed has {}",
            each.from,
            each.to,
            side(each.calendar, each.calendar_reservation_id),
            side(each.feed, each.feed_reservation_id)
        )
    });
    Ok(Comparison {
        compared: reading.nights.len(),
        unit: "nights",
        differences: differences.collect(),
        notes: vec![format!("compared with listing {listing}; a feed can lag by hours")],
    })
}

/// A feed does not name its listing. It is the only one, or the one that holds its next stay.
async fn owner(calendar: &mut Calendar<'_>, events: &[FeedEvent], today: NaiveDate) -> Result<ListingId> {
    let ids: Vec<_> =
        calendar.listings().await?.into_iter().map(|Listing { listing_id, .. }| listing_id).collect();
    if let [only] = &ids[..] {
        return Ok(only.clone());
    }
    let stays = events.iter().filter(|event| event.to > today && event.reservation_id.is_some());
    if let Some(stay) = stays.min_by_key(|event| event.from) {
        let nights = calendar.read(&ids, Nights::one(stay.from.max(today))).await?.nights;
        if let Some(night) = nights.into_iter().find(|night| night.reservation_id == stay.reservation_id) {
            return Ok(night.listing_id);
        }
    }
    Err(Failure::new(
        Code::InvalidRequest,
        "no stay in the feed tells which listing it is for; give --listing ID",
    ))
}
