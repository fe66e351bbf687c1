//! A calendar change as a form's fields, and what stands out in nights.

use maud::{Markup, html};

use super::{
    frame::options,
    sentences::explained,
    words::{self, Names},
};
use crate::domain::{Change, Flag, Nights};

/// A line for each stretch of nights of which the same is said.
pub fn flags<'a>(flags: impl IntoIterator<Item = &'a Flag>, names: &Names) -> Markup {
    let alike = |a: &&Flag, b: &&Flag| {
        (&a.listing_id, &a.detail, a.date.succ_opt()) == (&b.listing_id, &b.detail, Some(b.date))
    };
    html! {
        @for stretch in Vec::from_iter(flags).chunk_by(alike) {
            p {
                strong {
                    (Nights::new(stretch[0].date, stretch[stretch.len() - 1].date).map(words::nights).unwrap_or_default())
                    " · " bdi { (words::listing(&stretch[0].listing_id, names)) }
                }
                br; (explained(&stretch[0].detail, Some(names)))
            }
        }
    }
}

/// The fields of change number `row`, but for its listing.
pub fn fields(row: usize, change: &Change) -> Markup {
    html! {
        (nights_fields(row, Some(change)))
        (state_field(row, Some(change)))
        label { "Nightly price"
            input name={ "price." (row) } inputmode="numeric" autocomplete="off" placeholder="Leave as it is" value=[change.price];
        }
    }
}

pub fn nights_fields(row: usize, change: Option<&Change>) -> Markup {
    html! {
        label { "First night"
            input type="date" name={ "first_night." (row) } required value=[change.map(|change| change.first_night.0)];
        }
        label { "Last night"
            input type="date" name={ "last_night." (row) } required value=[change.map(|change| change.last_night.0)];
        }
    }
}

pub fn state_field(row: usize, change: Option<&Change>) -> Markup {
    let chosen = change.and_then(|change| change.state).map(|state| state.to_string()).unwrap_or_default();
    let states = [("", "Leave as it is"), ("blocked", "Block"), ("open", "Open")];
    html! {
        label { "Availability"
            select name={ "state." (row) } { (options(&chosen, states.map(|(value, label)| (value.into(), label.into())))) }
        }
    }
}
