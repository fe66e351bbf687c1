//! One reservation as text, which is how every source gives it.

use chrono::NaiveDate;
use strum::VariantArray;
use unicode_normalization::UnicodeNormalization;

use crate::{
    domain::{Invalid, Reservation, ReservationStatus},
    pages::{
        Unreadable,
        read::{
            date::serial_date,
            money,
            text::{non_empty, plain},
            written_date,
        },
    },
    selectors::Pack,
};

/// What a source does not show is empty.
#[derive(Debug, Default)]
pub struct Cells {
    /// As a person would count it, for errors.
    pub row: usize,
    pub code: String,
    pub status_key: String,
    pub status: String,
    pub guest: String,
    pub adults: String,
    pub children: String,
    pub infants: String,
    pub check_in: String,
    pub check_out: String,
    pub nights: String,
    pub booked: String,
    pub listing: String,
    pub payout: String,
}

/// Reads the rows in the one order of day and month that fits them all. If both fit, `day_first` decides.
pub fn settle(pack: &Pack, rows: &[Cells], day_first: Option<bool>) -> Result<Vec<Reservation>, Unreadable> {
    let (mut reservations, day_first) = stays(pack, rows, day_first)?;
    // A spreadsheet rewrites the ISO booking dates in its own order, and may leave the stays' as text.
    let booked = |day_first| -> Vec<_> {
        let date = |(row, stay): (&Cells, &Reservation)| {
            let date =
                serial_date(&row.booked).or_else(|| written_date(pack, &row.booked, Some(day_first), None));
            date.filter(|date| *date <= stay.check_out)
        };
        rows.iter().zip(&reservations).map(date).collect()
    };
    let (by_day, by_month) = (booked(true), booked(false));
    let [fit_day, fit_month] = [&by_day, &by_month].map(|dates| dates.iter().flatten().count());
    let day_first = if fit_day == fit_month { day_first } else { Some(fit_day > fit_month) };
    let dates = by_day.into_iter().zip(by_month);
    for ((reservation, row), (by_day, by_month)) in reservations.iter_mut().zip(rows).zip(dates) {
        reservation.booked_on = match day_first {
            Some(true) => by_day,
            Some(false) => by_month,
            None => by_day.filter(|_| by_day == by_month),
        };
        reservation.unread = row.unread(reservation);
    }
    Ok(reservations)
}

/// The reservations without their booking dates, and the order in which they were read if it mattered.
fn stays(
    pack: &Pack,
    rows: &[Cells],
    day_first: Option<bool>,
) -> Result<(Vec<Reservation>, Option<bool>), Unreadable> {
    let read = |day_first| -> Result<Vec<_>, _> {
        rows.iter().map(|row| row.read(pack, day_first).map_err(|problem| (row.row, problem))).collect()
    };
    let refuse = |(row, problem): (usize, String)| Err(Unreadable::new(&format!("row {row}"), problem));
    let (by_day, by_month) = match (read(true), read(false)) {
        (Ok(by_day), Ok(by_month)) => (by_day, by_month),
        (Ok(by_day), Err(_)) => return Ok((by_day, Some(true))),
        (Err(_), Ok(by_month)) => return Ok((by_month, Some(false))),
        // The order that got further is likely the right one.
        (Err(one), Err(other)) => return refuse(one.max(other)),
    };
    let differing = rows.iter().zip(by_day.iter().zip(&by_month)).find(|(_, (one, other))| one != other);
    match (day_first, differing) {
        (Some(false), _) => Ok((by_month, day_first)),
        (Some(true), _) | (None, None) => Ok((by_day, day_first)),
        (None, Some((row, (one, other)))) => refuse((
            row.row,
            format!(
                "{:?} to {:?} is ambiguous: {} to {}, or {} to {}; give --locale, such as en-GB or en-US",
                row.check_in, row.check_out, one.check_in, one.check_out, other.check_in, other.check_out
            ),
        )),
    }
}

impl Cells {
    /// The cells that hold something and gave `stay` nothing.
    fn unread(&self, stay: &Reservation) -> Vec<(&'static str, String)> {
        let cells = [
            ("booked_on", &self.booked, stay.booked_on.is_none()),
            ("adults", &self.adults, stay.adults.is_none()),
            ("children", &self.children, stay.children.is_none()),
            ("infants", &self.infants, stay.infants.is_none()),
        ];
        let null = cells.into_iter().filter(|(.., is_null)| *is_null);
        null.filter_map(|(field, text, _)| Some((field, non_empty(plain(text))?))).collect()
    }

    fn read(&self, pack: &Pack, day_first: bool) -> Result<Reservation, String> {
        let code = plain(&self.code).to_ascii_uppercase();
        if !pack.entry("reservation.code").is_match(&code) {
            return Err("it has no confirmation code where one belongs (reservation.code)".into());
        }
        let stay_date = |text: &str| -> Result<NaiveDate, String> {
            // The spreadsheet may have swapped day and month first, which the count of nights would show.
            if let Some(date) = serial_date(text) {
                let why = "is a spreadsheet's serial number, and no count of nights vouches for it; format the column as dates";
                return count(&self.nights).map(|_| date).ok_or_else(|| Invalid::value(text, why).0);
            }
            let why = "is not a date with a year in the order of the other rows, or the pack lacks its month (time.month)";
            written_date(pack, text, Some(day_first), None).ok_or_else(|| Invalid::value(text, why).0)
        };
        let (check_in, check_out) = (stay_date(&self.check_in)?, stay_date(&self.check_out)?);
        let (nights, stay) =
            ((check_out - check_in).num_days(), format!("{:?} to {:?}", self.check_in, self.check_out));
        match count(&self.nights) {
            _ if nights < 1 => return Err(format!("{stay} does not end after it starts")),
            Some(stated) if i64::from(stated) != nights => {
                return Err(format!("{stay} is not {stated} nights"));
            }
            _ => {}
        }
        let (payout, currency) = money(&self.payout).unzip();
        let text = |cell: &str| non_empty(plain(cell));
        Ok(Reservation {
            guest: text(&self.guest),
            status: status(pack, &self.status_key, &self.status),
            status_text: text(&self.status).or_else(|| text(&self.status_key)),
            adults: count(&self.adults),
            children: count(&self.children),
            infants: count(&self.infants),
            listing_name: text(&self.listing),
            payout,
            currency: currency.flatten(),
            payout_text: text(&self.payout),
            ..Reservation::new(code, check_in, check_out)
        })
    }
}

/// The key is the same in every language; the words serve where there is none. Earnings say nothing:
/// a canceled stay can have some.
fn status(pack: &Pack, key: &str, words: &str) -> Option<ReservationStatus> {
    let words = plain(&words.nfkc().collect::<String>());
    let groups = pack
        .entry("reservation.status_key")
        .captures(key)
        .or_else(|| pack.entry("reservation.status").captures(&words))?;
    ReservationStatus::VARIANTS.iter().copied().find(|status| groups.name(&status.to_string()).is_some())
}

/// A spreadsheet may have saved 2 as `2.0`, `2,00` or `2E+00`.
fn count(text: &str) -> Option<u32> {
    let number: f64 = text.nfkc().collect::<String>().replace(',', ".").parse().ok()?;
    (number.fract() == 0.0 && (0.0..1e5).contains(&number)).then_some(number as u32)
}
