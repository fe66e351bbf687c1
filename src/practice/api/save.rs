//! The writes of the two calendars.

use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Written, parse, plain_id};
use crate::practice::model::{Edit, World, nights_from};

/// More than either calendar can show.
const MOST_NIGHTS: usize = 2000;

struct Change {
    listing_id: String,
    night: NaiveDate,
    edit: Edit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GridRequest {
    listing_ids: Vec<String>,
    daily_attributes_list: Vec<DailyAttributes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DailyAttributes {
    dates: Vec<NaiveDate>,
    available_flag: Option<AvailableFlag>,
    custom_daily_price: Option<u32>,
    rule_set_name: Option<String>,
    notes: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum AvailableFlag {
    Available,
    UnavailablePersistent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PanelInput {
    listing_id: String,
    selected_date_ranges: Vec<DateRange>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DateRange {
    start_date: NaiveDate,
    end_date: NaiveDate,
}

/// `UpdateCalendarsForHost`.
pub fn grid(world: &mut World, variables: &Value) -> Result<Written, String> {
    let request: GridRequest = parse(&variables["request"])?;
    let mut changes = Vec::new();
    for attributes in request.daily_attributes_list {
        let edit = Edit {
            open: attributes.available_flag.map(|flag| flag == AvailableFlag::Available),
            price: attributes.custom_daily_price,
            rule_set: attributes.rule_set_name,
            note: attributes.notes,
        };
        for id in &request.listing_ids {
            let change =
                |night: &NaiveDate| Change { listing_id: plain_id(id), night: *night, edit: edit.clone() };
            changes.extend(attributes.dates.iter().map(change));
        }
    }
    Ok(commit(world, changes, json!({"patek": {"updateCalendarsForHost": {"success": true}}}))?)
}

/// `EditPanelPricingSettingsMutation`.
pub fn price(world: &mut World, variables: &Value) -> Result<Written, String> {
    let edit = Edit { price: Some(parse(&variables["input"]["nightlyPriceAmount"])?), ..Edit::default() };
    panel(world, variables, &edit, "mutateEditPanelPricingSettings")
}

/// `EditPanelAvailabilityMutation`.
pub fn availability(world: &mut World, variables: &Value) -> Result<Written, String> {
    let edit = Edit { open: Some(parse(&variables["input"]["available"])?), ..Edit::default() };
    panel(world, variables, &edit, "mutateEditPanelAvailability")
}

/// The one-listing panel refuses inside its `data`, with no `errors`.
fn panel(world: &mut World, variables: &Value, edit: &Edit, field: &str) -> Result<Written, String> {
    let input: PanelInput = parse(&variables["input"])?;
    let ranges = input.selected_date_ranges.iter();
    let nights = ranges.flat_map(|range| nights_from(range.start_date, range.end_date)).take(MOST_NIGHTS);
    let changes =
        nights.map(|night| Change { listing_id: plain_id(&input.listing_id), night, edit: edit.clone() });
    let data =
        |error: Option<&str>| json!({field: {"success": error.is_none(), "userFacingErrorMessage": error}});
    let refused = |why| Written { data: Ok(data(Some(why))), stored: false, answer_dropped: false };
    Ok(commit(world, changes.collect(), data(None)).unwrap_or_else(refused))
}

/// Stores all of a save or none of it, unless a fault says otherwise.
fn commit(world: &mut World, mut changes: Vec<Change>, success: Value) -> Result<Written, &'static str> {
    if world.faults.save_refused {
        return Err("We couldn’t save your changes.");
    }
    let first_night = changes.iter().map(|change| change.night).min().ok_or("Select at least one night.")?;
    for change in &changes {
        world.check_edit(&change.listing_id, change.night, &change.edit)?;
    }
    let faults = &world.faults;
    changes.retain(|change| !faults.save_lost && (!faults.save_partial || change.night == first_night));
    for change in &changes {
        world.apply_edit(&change.listing_id, change.night, &change.edit);
    }
    Ok(Written {
        data: Ok(success),
        stored: !changes.is_empty(),
        answer_dropped: world.faults.save_answer_dropped,
    })
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;
    use crate::practice::model::today;
    use crate::practice::{Options, sample};

    /// Blocks the nights so many days ahead; gives whether the site agreed, and which are blocked.
    fn block(faults: Value, days: [i64; 2]) -> (bool, [bool; 2]) {
        let mut world = sample::world(&Options::default());
        world.faults = parse(&faults).unwrap();
        let dates = days.map(|days| today() + TimeDelta::days(days));
        let attributes = json!({"dates": dates, "availableFlag": "UNAVAILABLE_PERSISTENT"});
        let request = json!({"listingIds": [world.listings[0].id], "dailyAttributesList": [attributes]});
        let agreed = grid(&mut world, &json!({"request": request})).is_ok();
        (agreed, dates.map(|date| world.listings[0].night(date).host_blocked))
    }

    #[test]
    fn a_booked_or_past_night_refuses_the_whole_save() {
        assert_eq!(block(json!({}), [5, 6]), (false, [false, false]));
        assert_eq!(block(json!({}), [100, -5]), (false, [false, false]));
    }

    #[test]
    fn faults_store_less_than_the_answer_claims() {
        assert_eq!(block(json!({}), [100, 101]), (true, [true, true]));
        assert_eq!(block(json!({"save_partial": true}), [100, 101]), (true, [true, false]));
        assert_eq!(block(json!({"save_lost": true}), [100, 101]), (true, [false, false]));
    }
}
