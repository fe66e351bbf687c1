//! Amounts and currencies.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use super::Invalid;

/// Above any nightly price in any currency, and far inside what a double holds exactly.
const LARGEST: f64 = 1e12;

/// An amount in major units, exact to hundredths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, ToSchema)]
#[serde(try_from = "f64")]
#[schema(value_type = f64)]
pub struct Amount(i64);

impl Amount {
    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 100.0
    }

    pub fn is_whole(self) -> bool {
        self.0 % 100 == 0
    }
}

impl TryFrom<f64> for Amount {
    type Error = Invalid;

    fn try_from(major: f64) -> Result<Self, Invalid> {
        if major.abs() <= LARGEST {
            Ok(Self((major * 100.0).round() as i64))
        } else {
            Err(Invalid(format!("{major:e} is too large for an amount")))
        }
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.is_whole() { to.serialize_i64(self.0 / 100) } else { to.serialize_f64(self.as_f64()) }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.*}", if self.is_whole() { 0 } else { 2 }, self.as_f64())
    }
}

/// An ISO 4217 code, in capitals.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Currency(String);

impl FromStr for Currency {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let code = text.trim();
        if code.len() == 3 && code.bytes().all(|b| b.is_ascii_alphabetic()) {
            Ok(Self(code.to_ascii_uppercase()))
        } else {
            Err(Invalid::value(text, "is not a three-letter currency code such as EUR"))
        }
    }
}

impl TryFrom<String> for Currency {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
