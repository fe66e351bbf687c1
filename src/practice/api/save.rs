//! The writes of the two calendars.

use chrono::NaiveDate;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Written, calendar, parse, plain_id};
use crate::practice::model::{Edit, Objection, World, nights_from};

/// More than either calendar can show.
const MOST_NIGHTS: usize = 2000;
const LISTINGS_A_REQUEST: usize = 10;
const NOT_SAVED: &str = "We couldn’t save your changes.";

struct Change {
    listing_id: String,
    night: NaiveDate,
    edit: Edit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GridRequest {
    listing_ids: Vec<String>,
    daily_attributes_list: [DailyAttributes; 1],
    #[serde(default)]
    listing_rules: ListingRules,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DailyAttributes {
    dates: Vec<NaiveDate>,
    available_flag: Option<AvailableFlag>,
    custom_daily_price: Option<u32>,
    notes: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum AvailableFlag {
    Available,
    UnavailablePersistent,
    BlockCalendarRules,
    UnavailableByBookingWindow,
}

impl AvailableFlag {
    /// Whether the host's own block goes. The booking window may still keep the night closed.
    fn opens(self) -> bool {
        matches!(self, Self::Available | Self::UnavailableByBookingWindow)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ListingRules {
    seasonal_min_nights: Vec<SeasonalMinimum>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SeasonalMinimum {
    min_nights: u32,
    date_range: DateRange,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Timeline {
    listing_ids: Vec<String>,
    #[serde(flatten)]
    dates: DateRange,
    rule_group_id: Option<String>,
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

impl DateRange {
    fn nights(&self) -> Vec<NaiveDate> {
        nights_from(self.start_date, self.end_date).take(MOST_NIGHTS).collect()
    }
}

fn changes(listing_ids: &[String], nights: &[NaiveDate], edit: &Edit) -> Vec<Change> {
    let change = |id: &str, night| Change { listing_id: plain_id(id), night, edit: edit.clone() };
    listing_ids.iter().flat_map(|id| nights.iter().map(move |night| change(id, *night))).collect()
}

/// `UpdateCalendarsForHost`.
pub fn grid(world: &mut World, variables: &Value) -> Result<Written, String> {
    let GridRequest { listing_ids, daily_attributes_list: [daily], listing_rules } =
        parse(&variables["request"])?;
    if world.faults.save_refused || listing_ids.len() > LISTINGS_A_REQUEST {
        return Err(NOT_SAVED.into());
    }
    let edit = Edit {
        open: daily.available_flag.map(AvailableFlag::opens),
        price: daily.custom_daily_price,
        note: daily.notes,
        ..Edit::default()
    };
    let mut all = changes(&listing_ids, &daily.dates, &edit);
    for minimum in listing_rules.seasonal_min_nights {
        let edit = Edit { min_nights: Some(minimum.min_nights), ..Edit::default() };
        all.extend(changes(&listing_ids, &minimum.date_range.nights(), &edit));
    }
    let data = |calendars: Value, objection: Option<Objection>| {
        let errors = objection.map(|why| json!({"errorMessage": why.message, "errorFields": [why.field]}));
        json!({"patek": {"updateCalendarsForHost": {
            "success": errors.is_none(),
            "calendars": calendars,
            "validationErrorData": errors.as_slice(),
        }}})
    };
    Ok(match commit(world, all) {
        Ok(stored) => saved(world, stored, data(as_asked(world, &listing_ids, &daily.dates, &edit), None)),
        Err(why) => Written::declined(data(json!([]), Some(why))),
    })
}

/// The nights with the edit made, whether or not a fault kept it from being stored.
fn as_asked(world: &World, listing_ids: &[String], dates: &[NaiveDate], edit: &Edit) -> Value {
    let calendars = listing_ids.iter().filter_map(|id| world.listing(&plain_id(id))).map(|listing| {
        let days = dates.iter().map(|date| {
            let mut night = listing.night(*date);
            night.apply(edit);
            calendar::grid_day(world, listing, *date, &night)
        });
        json!({"listingId": listing.id, "days": days.collect::<Value>()})
    });
    calendars.collect()
}

/// `multicalUpdateTimelines`. With no `ruleGroupId` it takes the nights' rule-set away.
pub fn rule_set(world: &mut World, variables: &Value) -> Result<Written, String> {
    let Timeline { listing_ids, dates, rule_group_id } = parse(variables)?;
    let edit = Edit { rule_set_id: Some(rule_group_id.unwrap_or_default()), ..Edit::default() };
    let stored = commit(world, changes(&listing_ids, &dates.nights(), &edit)).map_err(|why| why.message)?;
    Ok(saved(world, stored, json!({"patek": {"updateTimelines": {"success": true}}})))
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

fn panel(world: &mut World, variables: &Value, edit: &Edit, field: &str) -> Result<Written, String> {
    let input: PanelInput = parse(&variables["input"])?;
    let nights: Vec<_> = input.selected_date_ranges.iter().flat_map(DateRange::nights).collect();
    let data =
        |error: Option<String>| json!({field: {"success": error.is_none(), "userFacingErrorMessage": error}});
    Ok(match commit(world, changes(&[input.listing_id], &nights, edit)) {
        Ok(stored) => saved(world, stored, data(None)),
        Err(why) => Written::declined(data(Some(why.message))),
    })
}

fn saved(world: &World, stored: bool, data: Value) -> Written {
    Written { data: Ok(data), stored, answer_dropped: world.faults.save_answer_dropped }
}

/// Stores all of a request or none of it, unless a fault says otherwise. Gives whether it stored anything.
fn commit(world: &mut World, mut changes: Vec<Change>) -> Result<bool, Objection> {
    let faults = &world.faults;
    if faults.save_refused
        || changes.iter().any(|each| faults.save_fails_for.as_ref() == Some(&each.listing_id))
    {
        return Err(Objection::new("DATES", NOT_SAVED));
    }
    let first_night = changes.iter().map(|change| change.night).min();
    let first_night = first_night.ok_or_else(|| Objection::new("DATES", "Select at least one night."))?;
    for change in &changes {
        world.check_edit(&change.listing_id, change.night, &change.edit)?;
    }
    changes.retain(|change| !faults.save_lost && (!faults.save_partial || change.night == first_night));
    for change in &changes {
        world.apply_edit(&change.listing_id, change.night, &change.edit);
    }
    Ok(!changes.is_empty())
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;
    use crate::practice::model::today;
    use crate::practice::{Options, sample};

    fn day(days: i64) -> NaiveDate {
        today() + TimeDelta::days(days)
    }

    fn world(faults: &Value) -> World {
        let mut world = sample::world(&Options::default());
        world.faults = parse(faults).unwrap();
        world
    }

    /// Saves to the first listing, and gives the answer.
    fn save(world: &mut World, daily: &Value, rules: &Value) -> Value {
        let request = json!({"listingIds": [world.listings[0].id], "dailyAttributesList": [daily], "listingRules": rules});
        grid(world, &json!({"request": request})).unwrap().data.unwrap()["patek"]["updateCalendarsForHost"]
            .take()
    }

    /// Blocks the nights so many days ahead; gives whether the site agreed, and which are blocked.
    fn block(faults: &Value, days: [i64; 2]) -> (bool, [bool; 2]) {
        let (mut world, dates) = (world(faults), days.map(day));
        let answer =
            save(&mut world, &json!({"dates": dates, "availableFlag": "UNAVAILABLE_PERSISTENT"}), &json!({}));
        (answer["success"] == true, dates.map(|date| world.listings[0].night(date).host_blocked))
    }

    #[test]
    fn a_booked_or_past_night_or_a_failing_listing_refuses_the_whole_request() {
        let refused = (false, [false, false]);
        assert_eq!(block(&json!({}), [5, 6]), refused);
        assert_eq!(block(&json!({}), [100, -5]), refused);
        assert_eq!(block(&json!({"save_fails_for": "1284467390215573841"}), [100, 101]), refused);
        assert_eq!(block(&json!({"save_fails_for": "41730211"}), [100, 101]), (true, [true, true]));
    }

    #[test]
    fn faults_store_less_than_the_answer_claims() {
        assert_eq!(block(&json!({}), [100, 101]), (true, [true, true]));
        assert_eq!(block(&json!({"save_partial": true}), [100, 101]), (true, [true, false]));
        assert_eq!(block(&json!({"save_lost": true}), [100, 101]), (true, [false, false]));
    }

    #[test]
    fn a_price_over_the_limit_is_refused_with_its_reason_and_field() {
        let daily = json!({"dates": [day(100)], "customDailyPrice": 501});
        assert_eq!(
            save(&mut world(&json!({"price_limit": 500})), &daily, &json!({}))["validationErrorData"],
            json!([{"errorMessage": "Enter a price between 10 and 500.", "errorFields": ["CUSTOM_DAILY_PRICE"]}])
        );
    }

    #[test]
    fn a_lower_minimum_stay_makes_a_gap_bookable() {
        let mut world = world(&json!({}));
        let range = json!({"startDate": day(62), "endDate": day(63)});
        let answer = save(
            &mut world,
            &json!({"dates": [day(62), day(63)], "availableFlag": "AVAILABLE"}),
            &json!({"seasonalMinNights": [{"minNights": 2, "dateRange": range}]}),
        );
        assert_eq!(answer["calendars"][0]["days"][1]["bookable"], true);
        assert!(world.is_bookable(&world.listings[0], day(62)));
    }
}
