//! What a host has written down about a listing, for templates. A fact can be a door code, so no error quotes one.

use std::{collections::BTreeMap, str::FromStr};

use crate::domain::{Field, Invalid, ReplyText};

/// By name.
pub type Facts = BTreeMap<String, String>;

/// A template may name these before any listing has them.
pub const USUAL_FACTS: [&str; 5] = ["door_code", "wifi_name", "wifi_password", "parking", "address"];
pub const MOST_FACTS: usize = 50;
const LONGEST_NAME: usize = 40;
const LONGEST_FACT: usize = 2000;

/// As a field is spelt: `Door code` and `door-code` are `door_code`.
pub fn fact_name(given: &str) -> Result<String, Invalid> {
    let words = given.split(|c: char| c.is_whitespace() || "-._".contains(c)).filter(|word| !word.is_empty());
    let name = Vec::from_iter(words).join("_").to_lowercase().replace("wi_fi", "wifi");
    let is_a_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && name.chars().count() <= LONGEST_NAME;
    match is_a_name {
        true if Field::from_str(&name).is_ok() => {
            Err(Invalid::value(given, "is filled from the stay, so no fact can have that name"))
        }
        true => Ok(name),
        false => Err(Invalid(format!(
            "a fact's name has up to {LONGEST_NAME} letters, digits and `_`, and starts with a letter, as `door_code` does"
        ))),
    }
}

/// `None` for an empty one.
pub fn fact_text(name: &str, given: &str) -> Result<Option<String>, Invalid> {
    if given.trim().is_empty() {
        return Ok(None);
    }
    if given.chars().count() > LONGEST_FACT {
        return Err(Invalid(format!("the fact `{name}` is longer than {LONGEST_FACT} characters")));
    }
    let text: ReplyText =
        given.parse().map_err(|Invalid(why)| Invalid(format!("the fact `{name}`: {why}")))?;
    Ok(Some(text.as_str().to_owned()))
}
