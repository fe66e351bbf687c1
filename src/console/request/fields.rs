//! The fields of a form or of a query.

use std::{convert::Infallible, str::FromStr};

use axum::{extract::FromRequestParts, http::request::Parts};
use chrono::NaiveDate;
use serde_json::json;
use url::form_urlencoded::{Serializer, parse};

use crate::{
    domain::{AccountName, Change, Day, Invalid, ListingId, word},
    operations::desk::Urge,
};

#[derive(Clone, Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn of(encoded: &[u8]) -> Self {
        Self(parse(encoded).into_owned().collect())
    }

    /// Empty if the field is missing.
    pub fn text(&self, name: &str) -> &str {
        self.0.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|value| !value.is_empty())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The fields whose names have this start, without it.
    pub fn starting_with<'a>(&'a self, start: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().filter_map(move |(key, value)| Some((key.strip_prefix(start)?, value.as_str())))
    }

    /// Why a page that draws from the store is asked for.
    pub fn urge(&self) -> Urge {
        match (self.has("following"), self.has("refresh")) {
            (true, _) => Urge::Follow,
            (false, true) => Urge::Refresh,
            (false, false) => Urge::Visit,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.given(name).is_some()
    }

    pub fn parsed<T: FromStr<Err = Invalid>>(&self, name: &str) -> Result<Option<T>, Invalid> {
        self.given(name).map(str::parse).transpose()
    }

    pub fn day(&self, name: &str) -> Result<Option<NaiveDate>, Invalid> {
        Ok(self.parsed(name)?.map(|Day(day)| day))
    }

    /// The field `listing`, which is written `ACCOUNT/ID`.
    pub fn listing(&self) -> Result<Option<(AccountName, ListingId)>, Invalid> {
        let parts = self.given("listing").map(|text| text.split_once('/').unwrap_or((text, "")));
        parts.map(|(account, id)| Ok((account.parse()?, id.parse()?))).transpose()
    }

    pub fn choice<T: FromStr + strum::VariantNames>(&self, name: &str) -> Result<Option<T>, Invalid> {
        self.given(name).map(|text| word(name, text)).transpose()
    }

    /// Change number `row` of a form, unless it sets nothing.
    pub fn change(&self, row: usize, listing: &str) -> Result<Option<Change>, Invalid> {
        let field = |name: &str| self.given(&format!("{name}.{row}"));
        if field("state").or(field("price")).is_none() {
            return Ok(None);
        }
        let change = json!({
            "listing_id": listing,
            "first_night": field("first_night").unwrap_or_default(),
            "last_night": field("last_night").unwrap_or_default(),
            "state": field("state"),
            "price": field("price"),
            "currency": field("currency"),
        });
        serde_json::from_value(change).map(Some).map_err(|error| Invalid(error.to_string()))
    }

    /// Refuses a field that would be ignored: one that is not `known`, or is given twice.
    pub fn check_names(&self, known: &[&str]) -> Result<(), Invalid> {
        for (place, (name, _)) in self.0.iter().enumerate() {
            if !known.contains(&name.as_str()) {
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                return Err(Invalid::value(
                    name,
                    &format!("is no parameter of this address, which takes {known}"),
                ));
            }
            if self.0[..place].iter().any(|(earlier, _)| earlier == name) {
                return Err(Invalid::value(name, "is given twice"));
            }
        }
        Ok(())
    }

    /// The first field of each of these names.
    pub fn only(&self, names: &[&str]) -> Self {
        Self(names.iter().filter_map(|name| self.0.iter().find(|(key, _)| key == name)).cloned().collect())
    }

    pub fn renamed(mut self, from: &str, to: &str) -> Self {
        self.0.iter_mut().filter(|(key, _)| key == from).for_each(|(key, _)| *key = to.to_owned());
        self
    }

    /// As a query, with `changes` in place of the fields that they name. Empty fields are left out.
    pub fn query(&self, changes: &[(&str, &str)]) -> String {
        let own = self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let kept = own.filter(|(key, _)| changes.iter().all(|(changed, _)| changed != key));
        let pairs = kept.chain(changes.iter().copied()).filter(|(_, value)| !value.is_empty());
        Serializer::new(String::new()).extend_pairs(pairs).finish()
    }
}

impl From<Vec<(String, String)>> for Fields {
    fn from(fields: Vec<(String, String)>) -> Self {
        Self(fields)
    }
}

pub fn nothing_set() -> Invalid {
    Invalid("choose an availability, or give a price".into())
}

impl<S: Sync> FromRequestParts<S> for Fields {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(parts.uri.query().unwrap_or_default().as_bytes()))
    }
}
