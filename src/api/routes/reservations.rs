//! `/tools/airbnb/reservations` and `/tools/airbnb/today`.

use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    api::{
        extract::{Params, ReadParams, Reading},
        problem::{Problems, Result},
    },
    domain::{ListingId, ReservationCode, When, word},
    operations::{BookingsQuery, Gateway},
    wire::{BookingsResult, ReadAnswer, TodayResult},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReservationsParams {
    /// A confirmation code.
    #[param(value_type = Option<String>)]
    id: Option<ReservationCode>,
    /// The starts of a guest's names. Every match is returned.
    guest: Option<String>,
    /// `requested`, `confirmed`, `current`, `completed`, `canceled`, `declined` or `expired`.
    status: Option<String>,
    #[param(value_type = Option<String>)]
    listing_id: Option<ListingId>,
    /// Only stays that check out on or after this day.
    #[param(value_type = Option<String>, format = Date)]
    from: Option<When>,
    /// Only stays that check in before this day.
    #[param(value_type = Option<String>, format = Date)]
    to: Option<When>,
    /// 1000 unless given, 10000 at most.
    limit: Option<usize>,
    /// How many to skip.
    offset: Option<usize>,
}

/// Reservations by check-in: all of them, or those of a code or a guest.
#[utoipa::path(get, path = "/tools/airbnb/reservations", params(ReadParams, ReservationsParams),
    responses((status = 200, description = "The reservations", body = ReadAnswer<BookingsResult>), Problems))]
pub async fn reservations(
    State(gateway): State<Gateway>,
    reading: Reading,
    Params(params): Params<ReservationsParams>,
) -> Result<ReadAnswer<BookingsResult>> {
    let op =
        if params.id.is_some() || params.guest.is_some() { "lookup_reservation" } else { "booking_summary" };
    let query = BookingsQuery {
        id: params.id,
        guest: params.guest,
        status: params.status.map(|text| word("status", &text)).transpose()?,
        listing_id: params.listing_id,
        from: reading.day(params.from),
        to: reading.day(params.to),
        limit: params.limit,
        offset: params.offset.unwrap_or(0),
    };
    let read = gateway.reads.bookings(&reading.reader, &query, reading.screenshot).await?;
    Ok(ReadAnswer::of(op, reading.account(), read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TodayParams {
    /// Today in the account's time zone, unless given. Any read's day may also be `today`, `tomorrow` or `today+7`.
    #[param(value_type = Option<String>, format = Date)]
    date: Option<When>,
}

/// A day's arrivals, departures and same-day turnovers, and who waits for a reply.
#[utoipa::path(get, path = "/tools/airbnb/today", params(ReadParams, TodayParams),
    responses((status = 200, description = "The day", body = ReadAnswer<TodayResult>), Problems))]
pub async fn today(
    State(gateway): State<Gateway>,
    reading: Reading,
    Params(params): Params<TodayParams>,
) -> Result<ReadAnswer<TodayResult>> {
    let date = reading.day(params.date).unwrap_or(reading.today());
    Ok(ReadAnswer::of(
        "today",
        reading.account(),
        gateway.reads.today(&reading.reader, date, reading.screenshot).await?,
    ))
}
