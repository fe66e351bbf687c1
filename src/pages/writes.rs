//! The site's write requests: whether a body is what was approved, and what an answer says.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde_json::Value;

use super::read::{plain_id, site_errors};
use crate::{
    browser::Inspection,
    domain::{Amount, Availability, Code, Edit, Nights, Problem, Reaction, ReplyText, Setting, ThreadId},
    selectors::Pack,
};

#[derive(Debug, Clone)]
pub enum Write {
    Reply(ThreadId, ReplyText),
    Grid(Edit),
    PriceForm(Edit),
    /// Block or Open on one listing's calendar.
    Availability(Edit),
}

/// A field's name, and whether it is as approved. `None` if it cannot be read.
type Field = (&'static str, Option<bool>);

impl Write {
    /// What the guard knows this write as.
    pub fn names(&self, pack: &Pack) -> Vec<String> {
        match self {
            Self::Reply(..) => pack.entry("operation.send").filled(&[]),
            Self::Grid(_) => pack.entry("operation.save_grid").filled(&[]),
            Self::PriceForm(_) => pack.entry("operation.save_price").filled(&[]),
            // Its name is unknown, and it may be the grid's request.
            Self::Availability(_) => {
                let mut names = pack.entry("operation.save_grid").filled(&[]);
                names.push(pack.entry("operation.save_availability").name.clone());
                names
            }
        }
    }

    /// One field that differs blocks the request, even if the others cannot be read.
    pub fn inspect(&self, body: &Value) -> Inspection {
        let variables = &body["variables"];
        if let Some(field) = super::extras::extra_change(variables) {
            return Inspection::Differs(format!("it also set `{field}`, which was not approved"));
        }
        let fields = match self {
            Self::Reply(thread, text) => reply_fields(variables, thread, text),
            Self::Grid(edit) => grid_fields(&variables["request"], edit),
            Self::PriceForm(edit) => price_fields(&variables["input"], edit),
            Self::Availability(edit) if variables["request"].is_object() => {
                grid_fields(&variables["request"], edit)
            }
            Self::Availability(edit) => availability_fields(&variables["input"], edit),
        };
        match fields.iter().find(|(_, same)| *same == Some(false)) {
            Some((name, _)) => Inspection::Differs(format!("it did not name exactly the approved {name}")),
            None if fields.iter().all(|(_, same)| same.is_some()) => Inspection::Matches,
            None => Inspection::Unreadable,
        }
    }

    pub fn reaction(&self, status: u16, body: &Value) -> Reaction {
        let refused = |why: String| {
            Reaction::Refused(Problem::new(Code::Refused, format!("the site refused it: {why}")))
        };
        let data = &body["data"];
        let result = match self {
            Self::Reply(..) => &data["createBulkMessages"],
            Self::Grid(_) => &data["patek"]["updateCalendarsForHost"],
            Self::PriceForm(_) => &data["mutateEditPanelPricingSettings"],
            Self::Availability(_) => {
                data.as_object().and_then(|fields| fields.values().next()).unwrap_or(data)
            }
        };
        let message_id = id(&result["messages"][0]["id"]).and_then(|id| id.parse().ok());
        if message_id.is_some() || result["success"] == true {
            return Reaction::Accepted { message_id };
        }
        let said = site_errors(body).or_else(|| result["userFacingErrorMessage"].as_str().map(str::to_owned));
        match said {
            // A timeout or a proxy's error says nothing of what the site behind it did.
            _ if status == 408 || status >= 500 => {
                Reaction::Unknown(format!("the site answered HTTP {status}"))
            }
            Some(said) => refused(said),
            None if result["success"] == false => refused("it answered that it did not succeed".into()),
            None if status >= 400 => refused(format!("HTTP {status}")),
            None => Reaction::Unknown("the site's answer could not be read".into()),
        }
    }
}

fn reply_fields(variables: &Value, thread: &ThreadId, text: &ReplyText) -> Vec<Field> {
    let body = variables["messages"][0]["content"]["textContent"]["body"].as_str();
    vec![
        ("thread", id(&variables["messageThreadId"]).map(|id| id == thread.as_str())),
        ("number of messages", variables["messages"].as_array().map(|messages| messages.len() == 1)),
        ("text", body.map(|body| text.is_exactly(body))),
    ]
}

fn grid_fields(request: &Value, edit: &Edit) -> Vec<Field> {
    let attributes = &request["dailyAttributesList"];
    let dates = each(attributes, |attribute| each(&attribute["dates"], date));
    let settings = each(attributes, |attribute| {
        let state = match attribute["availableFlag"].as_str() {
            Some("AVAILABLE") => Some(Setting::State(Availability::Open)),
            Some("UNAVAILABLE_PERSISTENT") => Some(Setting::State(Availability::Blocked)),
            Some(_) => return Some(false),
            None => None,
        };
        let set: Vec<_> = state.into_iter().chain(price(&attribute["customDailyPrice"])).collect();
        (!set.is_empty()).then(|| set == [edit.setting])
    });
    vec![
        ("listing", each(&request["listingIds"], id).map(|ids| same_listings(ids, edit))),
        ("nights", dates.map(|dates| same_nights(dates.concat(), edit))),
        ("availability or price", settings.map(|same| same.iter().all(|same| *same))),
    ]
}

fn price_fields(input: &Value, edit: &Edit) -> Vec<Field> {
    let mut fields = selection_fields(input, edit);
    fields.push(("price", price(&input["nightlyPriceAmount"]).map(|price| price == edit.setting)));
    fields
}

/// No such body has been seen. We take it to be like the price form's, with a flag for the price.
fn availability_fields(input: &Value, edit: &Edit) -> Vec<Field> {
    let flags = input
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| name.to_lowercase().starts_with("availab"));
    let states = flags.filter_map(|(_, flag)| {
        match (flag.as_bool(), flag.as_str().map(str::to_lowercase).as_deref()) {
            (Some(true), _) | (_, Some("available")) => Some(Availability::Open),
            (Some(false), _) | (_, Some("unavailable" | "unavailable_persistent" | "blocked")) => {
                Some(Availability::Blocked)
            }
            _ => None,
        }
    });
    let set: Vec<_> = states.map(Setting::State).chain(price(&input["nightlyPriceAmount"])).collect();
    let mut fields = selection_fields(input, edit);
    fields.push(("availability", (!set.is_empty()).then(|| set == [edit.setting])));
    fields
}

fn selection_fields(input: &Value, edit: &Edit) -> Vec<Field> {
    let ranges = each(&input["selectedDateRanges"], |range| {
        Some(Nights::new(date(&range["startDate"])?, date(&range["endDate"])?))
    });
    let nights = ranges.map(|ranges| {
        let ranges: Result<Vec<_>, _> = ranges.into_iter().collect();
        ranges.is_ok_and(|ranges| same_nights(ranges.into_iter().flat_map(Nights::dates), edit))
    });
    vec![("listing", id(&input["listingId"]).map(|id| same_listings(vec![id], edit))), ("nights", nights)]
}

fn same_listings(mut ids: Vec<String>, edit: &Edit) -> bool {
    ids.sort();
    ids.iter().eq(BTreeSet::from_iter(edit.listings().map(|listing| listing.as_str())))
}

fn same_nights(dates: impl IntoIterator<Item = NaiveDate>, edit: &Edit) -> bool {
    BTreeSet::from_iter(dates).into_iter().eq(edit.nights.dates())
}

/// Every item of an array, or `None` if one cannot be read.
fn each<T>(array: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    array.as_array()?.iter().map(read).collect()
}

fn id(value: &Value) -> Option<String> {
    value.as_u64().map(|id| id.to_string()).or_else(|| plain_id(value.as_str()?))
}

fn date(value: &Value) -> Option<NaiveDate> {
    value.as_str()?.parse().ok()
}

fn price(value: &Value) -> Option<Setting> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    Amount::try_from(number).ok().map(Setting::Price)
}

#[cfg(test)]
#[path = "writes_tests.rs"]
mod tests;
