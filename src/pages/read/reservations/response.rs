//! The response behind the reservations table.

use serde::Serialize;
use serde_json::Value;

use super::cells::{Cells, settle};
use crate::{
    domain::Reservation,
    pages::{Unreadable, read::site_errors},
    selectors::Pack,
};

const LIST: &str = "reservations";

/// One page of the table, as its response tells it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ToldPage {
    /// In the site's order.
    pub bookings: Vec<Reservation>,
    /// On all pages together.
    pub total: Option<u64>,
    pub has_more: Option<bool>,
}

/// Reads the list of stays, wherever it is and whatever it is called.
pub fn reservations_response(pack: &Pack, body: &Value) -> Result<ToldPage, Unreadable> {
    let Some((holder, items)) = stays(body) else {
        let said = site_errors(body).map(|error| format!("the site answered with an error: {error}"));
        let lacking = "not found: the response holds no list of stays with codes, dates and statuses";
        return Err(Unreadable::new(LIST, said.unwrap_or(lacking.into())));
    };
    let rows: Vec<_> = (1..).zip(items).map(|(row, item)| cells(row, item)).collect();
    let mut bookings = settle(pack, &rows, None)?;
    for (booking, item) in bookings.iter_mut().zip(items) {
        // `listing_id` is a number, which a tool that saved the response may have rounded.
        booking.listing_id = text(&item["listing_id_str"]).parse().ok().or_else(|| id(&item["listing_id"]));
        booking.thread_id = id(&item["bessie_thread_id"]);
    }
    let number = |name| holder["metadata"][name].as_u64();
    let has_more =
        number("page_index").zip(number("page_count")).map(|(index, count)| index < count.saturating_sub(1));
    Ok(ToldPage { bookings, total: number("total_count"), has_more })
}

/// The list, and the object that holds it. Payouts and a guest's own trips have codes and dates too, but
/// no status for a host. An empty list has no shape, so it takes its usual name and a count beside it.
fn stays(value: &Value) -> Option<(&Value, &[Value])> {
    let is_stay = |item: &Value| {
        let has = |field: &&str| !item[field].is_null();
        ["confirmation_code", "start_date", "end_date"].iter().all(has)
            && ["user_facing_status_key", "user_facing_status_localized"].iter().any(has)
    };
    let fields = match value {
        Value::Array(items) => return items.iter().find_map(stays),
        other => other.as_object()?,
    };
    let usual = value[LIST].as_array().filter(|items| {
        items.iter().any(is_stay) || items.is_empty() && value["metadata"]["total_count"].is_u64()
    });
    let other = || fields.values().filter_map(Value::as_array).find(|items| items.iter().any(is_stay));
    usual.or_else(other).map(|items| (value, &items[..])).or_else(|| fields.values().find_map(stays))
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_stays_are_found_under_any_name_and_a_look_alike_is_refused() {
        let pack = Pack::built_in();
        let read = |body| reservations_response(&pack, &body).map(|page| (page.bookings.len(), page.total));
        let payout = json!({ "confirmation_code": "HMSAMPLE01", "start_date": "2030-02-01", "end_date": "2030-02-03" });
        let mut stay = payout.clone();
        stay["user_facing_status_key"] = json!("accepted");
        let wrapped = json!({ "data": [{ "stays": [stay], "metadata": { "total_count": 41 } }] });
        assert_eq!(read(wrapped).unwrap(), (1, Some(41)));
        assert_eq!(
            read(json!({ "reservations": [], "metadata": { "total_count": 0 } })).unwrap(),
            (0, Some(0))
        );
        for look_alike in [
            json!({ "reservations": [payout], "metadata": { "total_count": 1 } }),
            json!({ "reservations": [] }),
            json!({ "alerts": [], "metadata": { "total_count": 0 } }),
        ] {
            assert!(read(look_alike).is_err());
        }
    }
}
