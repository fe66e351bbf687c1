//! The response behind the reservations table.

use serde::Serialize;
use serde_json::Value;

use super::cells::{Cells, settle};
use crate::{
    domain::Reservation,
    pages::{Unreadable, read::site_errors},
    selectors::Pack,
};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ReservationsPage {
    /// In the site's order.
    pub bookings: Vec<Reservation>,
    /// On all pages together.
    pub total: Option<u64>,
    pub has_more: Option<bool>,
}

pub fn reservations_response(pack: &Pack, body: &Value) -> Result<ReservationsPage, Unreadable> {
    let Some(items) = body["reservations"].as_array() else {
        let said = site_errors(body).map(|error| format!("the site answered with an error: {error}"));
        return Err(Unreadable::new("reservations", said.unwrap_or("not found in the response".into())));
    };
    let rows: Vec<_> = (1..).zip(items).map(|(row, item)| cells(row, item)).collect();
    let mut bookings = settle(pack, &rows, None)?;
    for (booking, item) in bookings.iter_mut().zip(items) {
        // `listing_id` is a number, which a tool that saved the response may have rounded.
        booking.listing_id = text(&item["listing_id_str"]).parse().ok().or_else(|| id(&item["listing_id"]));
        booking.thread_id = id(&item["bessie_thread_id"]);
    }
    let number = |name| body["metadata"][name].as_u64();
    let has_more =
        number("page_index").zip(number("page_count")).map(|(index, count)| index < count.saturating_sub(1));
    Ok(ReservationsPage { bookings, total: number("total_count"), has_more })
}

fn cells(row: usize, item: &Value) -> Cells {
    let (guest, party) = (&item["guest_user"], &item["guest_details"]);
    Cells {
        row,
        code: text(&item["confirmation_code"]),
        status_key: text(&item["user_facing_status_key"]),
        status: text(&item["user_facing_status_localized"]),
        guest: ["full_name", "first_name"]
            .map(|name| text(&guest[name]))
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default(),
        adults: text(&party["number_of_adults"]),
        children: text(&party["number_of_children"]),
        infants: text(&party["number_of_infants"]),
        check_in: text(&item["start_date"]),
        check_out: text(&item["end_date"]),
        // ISO dates need no second witness.
        nights: String::new(),
        booked: text(&item["booked_date"]),
        listing: text(&item["listing_name"]),
        payout: text(&item["earnings"]),
    }
}

fn id<T: serde::de::DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}
