//! Reply templates: text with the guest's, the stay's and the listing's fields in braces.

use std::{str::FromStr, sync::LazyLock};

use chrono::NaiveDate;
use regex::Regex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use strum::VariantNames;
use utoipa::ToSchema;

use crate::domain::{AccountName, Code, Facts, Invalid, Problem, ReplyText, TemplateName, Trip, fact_name};

static PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([^{}]*)\}\}|\{([^{}]*)\}").expect("a valid pattern"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Field {
    #[strum(to_string = "guest", serialize = "guest_name", serialize = "guestname")]
    Guest,
    #[strum(to_string = "first_name", serialize = "firstname", serialize = "guest_first_name")]
    FirstName,
    #[strum(to_string = "listing", serialize = "listing_name", serialize = "listingname")]
    Listing,
    #[strum(to_string = "check_in", serialize = "checkin")]
    CheckIn,
    #[strum(to_string = "check_out", serialize = "checkout")]
    CheckOut,
    CheckInIso,
    CheckOutIso,
    Nights,
    #[strum(to_string = "reservation_id", serialize = "reservationid")]
    ReservationId,
}

/// What is known of a thread's guest and stay.
#[derive(Default)]
pub struct Particulars {
    pub guest: Option<String>,
    pub listing: Option<String>,
    pub reservation_id: Option<String>,
    pub trip: Trip,
    /// Of its listing.
    pub facts: Facts,
}

/// A reply's text in which every pair of braces holds a field, or a fact's name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Template(String);

impl Template {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn uses(&self, wanted: Field) -> bool {
        PLACE.captures_iter(&self.0).any(|place| field(place.extract::<1>().1[0]) == Ok(wanted))
    }

    /// The names of the facts that it uses.
    pub fn facts(&self) -> impl Iterator<Item = String> {
        PLACE.captures_iter(&self.0).filter_map(|place| fact_name(place.extract::<1>().1[0]).ok())
    }

    /// Refuses a field that is most likely misspelt, since it is not among the `known` facts.
    pub fn check_facts(&self, known: &[&str]) -> Result<(), Invalid> {
        let Some(name) = self.facts().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
        let fields = [Field::VARIANTS, known].concat().join(", ");
        Err(Invalid::value(
            &name,
            &format!("is no field of a template: use {fields}, or first give a listing that fact"),
        ))
    }

    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(&self.0))
    }

    /// In one pass, so that braces in a guest's name stay text.
    pub fn fill(&self, known: &Particulars) -> Result<ReplyText, Problem> {
        if let Some(name) = self.facts().find(|name| !known.facts.contains_key(name)) {
            return Err(Problem::new(Code::MissingFact, format!("the listing has no fact `{name}`")));
        }
        let mut missing = Vec::new();
        let text = PLACE.replace_all(&self.0, |place: &regex::Captures<'_>| {
            let (whole, [name]) = place.extract();
            let value = match fact_name(name) {
                Ok(name) => known.facts.get(&name).cloned(),
                Err(_) => field(name).ok().and_then(|field| known.value(field)),
            };
            let value = value.filter(|value| !value.is_empty());
            missing.extend(value.is_none().then(|| whole.to_owned()));
            value.unwrap_or_default()
        });
        if !missing.is_empty() {
            let why = format!("this thread shows nothing for the template's {}", missing.join(", "));
            return Err(Invalid(why).into());
        }
        Ok(text.parse()?)
    }
}

/// One that is kept under a name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct NamedTemplate {
    pub name: TemplateName,
    pub text: Template,
    /// The account that it is for. Null for a general one.
    pub account: Option<AccountName>,
}

impl ReplyText {
    /// For a text that a caller wrote. A filled template is not asked, since a guest's name may hold braces.
    pub fn without_fields(self) -> Result<Self, Invalid> {
        let text = self.as_str();
        let found = PLACE.find_iter(text).find(|place| {
            let name = place.as_str().trim_matches(['{', '}']);
            field(name).is_ok() || is_shaped_like_a_field(name) && !text[..place.start()].ends_with('$')
        });
        match found.map(|place| place.as_str().to_owned()) {
            None => Ok(self),
            Some(place) => Err(Invalid(format!(
                "the text holds {place}, which looks like a template's field and would reach the guest as it is; \
                 write its value, leave out the braces, or draft the text as a template"
            ))),
        }
    }
}

/// One word, such as `name`, `DOOR_CODE` or `line2`. Another tool's template has fields that ours lack.
fn is_shaped_like_a_field(name: &str) -> bool {
    let word = name.trim().trim_end_matches(|c: char| c.is_ascii_digit());
    let is_letter = |c: char| c.is_lowercase() || c.is_uppercase();
    word.contains(is_letter) && word.chars().all(|c| is_letter(c) || c == '_')
}

impl Particulars {
    fn value(&self, field: Field) -> Option<String> {
        let Trip { check_in, check_out, .. } = self.trip;
        let in_words = |day: NaiveDate| day.format("%-d %B %Y").to_string();
        match field {
            Field::Guest => self.guest.clone(),
            Field::FirstName => self.guest.as_ref()?.split([' ', ',']).next().map(str::to_owned),
            Field::Listing => self.listing.clone(),
            Field::CheckIn => check_in.map(in_words),
            Field::CheckOut => check_out.map(in_words),
            Field::CheckInIso => check_in.map(|day| day.to_string()),
            Field::CheckOutIso => check_out.map(|day| day.to_string()),
            Field::Nights => Some((check_out? - check_in?).num_days().to_string()),
            Field::ReservationId => self.reservation_id.clone(),
        }
    }
}

fn field(name: &str) -> Result<Field, Invalid> {
    let unknown =
        |_| Invalid::value(name, &format!("is no field of a template: use {}", Field::VARIANTS.join(", ")));
    name.trim().replace([' ', '-', '.'], "_").parse().map_err(unknown)
}

impl FromStr for Template {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let text: ReplyText = text.parse()?;
        for (_, [name]) in PLACE.captures_iter(text.as_str()).map(|place| place.extract()) {
            fact_name(name).map(drop).or_else(|_| field(name).map(drop))?;
        }
        if PLACE.replace_all(text.as_str(), "").contains(['{', '}']) {
            return Err(Invalid("the template has a brace without its partner".into()));
        }
        Ok(Self(text.as_str().to_owned()))
    }
}

impl TryFrom<String> for Template {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str) -> Result<String, String> {
        let trip =
            Trip { status: None, check_in: "2027-06-05".parse().ok(), check_out: "2027-06-08".parse().ok() };
        let facts = [("wifi_password".into(), "{guest}".into())].into();
        let known =
            Particulars { guest: Some("{nights} Sample".into()), trip, facts, ..Particulars::default() };
        let text = template.parse::<Template>().map_err(|invalid| invalid.0)?.fill(&known);
        text.map(|text| text.as_str().to_owned()).map_err(|problem| problem.detail)
    }

    #[test]
    fn fields_are_filled_however_they_are_spelt_and_a_guests_braces_stay_text() {
        assert_eq!(
            filled(
                "Hi {First Name}: {{ check-in }}, {nights} nights, until {check_out_iso} {Wi-Fi password}"
            )
            .unwrap(),
            "Hi {nights}: 5 June 2027, 3 nights, until 2027-06-08 {guest}"
        );
    }

    #[test]
    fn a_plain_text_may_hold_braces_but_no_field() {
        let plain = |text: &str| text.parse::<ReplyText>().unwrap().without_fields();
        for text in [
            "Hi {first_name}",
            "Hi {{ First Name }}!",
            "Hi {firstName}",
            "{ {1} {check-in} }",
            "Hi {name}",
            "Code {door_code}",
            "{{ DOOR_CODE }}",
            "{ Prénom }",
            "{line2}",
            "${guest}",
            "${x} {y}",
        ] {
            assert!(plain(text).unwrap_err().0.contains("template's field"), "{text}");
        }
        for text in [
            "`${x}`",
            "The password is {a7_b}",
            "{4821}",
            "{see you soon}",
            "{_}",
            ":-{ first_name",
            "{}",
            "{{7*7}}",
        ] {
            assert_eq!(plain(text).unwrap().as_str(), text);
        }
    }

    #[test]
    fn a_field_that_is_missing_unknown_or_unclosed_is_an_error() {
        for (template, cause) in [
            ("{listing} {guest} {reservation_id}", "{listing}, {reservation_id}"),
            ("{door_code}", "no fact `door_code`"),
            ("{7*7}", "no field"),
            ("Hi {guest", "brace"),
        ] {
            assert!(filled(template).unwrap_err().contains(cause), "{template}");
        }
    }
}
