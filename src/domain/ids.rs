//! Ids and names. Each is checked on entry, so it is safe in an address, a selector or a path.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::Value;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use utoipa::ToSchema;

use super::Invalid;

/// JSON tools that hold numbers as doubles round anything larger.
const LARGEST_EXACT_NUMBER: u64 = (1 << 53) - 1;

macro_rules! checked_string {
    ($(#[$doc:meta])* $name:ident, $check:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, ToSchema)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                $check(text.trim()).map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                id_text(Value::deserialize(from)?)
                    .and_then(|text| text.parse())
                    .map_err(D::Error::custom)
            }
        }
    };
}

checked_string!(
    /// The digits in a thread's address.
    ThreadId, |text| digits(text, "thread")
);
checked_string!(
    /// A listing's id: up to 19 digits, so never a number.
    ListingId, |text| digits(text, "listing")
);
checked_string!(
    /// A message's id.
    MessageId, |text| digits(text, "message")
);
checked_string!(
    /// The site's id for a person.
    PersonId, |text| digits(text, "person")
);
checked_string!(
    /// A reservation's confirmation code, in capitals.
    ReservationCode, code
);
checked_string!(
    /// Our name for an account, in lower case. It also names the profile's folder.
    AccountName, name
);
checked_string!(
    /// The name of one `serve` among several, in lower case.
    NodeName, name
);
checked_string!(
    /// A token's name, in lower case. The ledger records it as the actor.
    TokenName, name
);

checked_string!(
    /// A reply template's name, in lower case and in any script.
    TemplateName, template_name
);
checked_string!(
    /// A schedule's name, in lower case and in any script.
    ScheduleName, template_name
);

impl NodeName {
    /// No node can have this name.
    pub fn nobody() -> Self {
        Self("(nobody)".into())
    }
}

impl TokenName {
    /// Stands for whoever can read the data directory. No token can have this name.
    pub fn local() -> Self {
        Self("(local)".into())
    }

    /// Stands for the gateway, where it acts for a schedule.
    pub fn schedule() -> Self {
        Self("(schedule)".into())
    }

    /// Stands for `mcp` without a token.
    pub fn local_agent() -> Self {
        Self("(local-agent)".into())
    }
}

fn id_text(value: Value) -> Result<String, Invalid> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(n) if n.as_u64().is_some_and(|n| n <= LARGEST_EXACT_NUMBER) => Ok(n.to_string()),
        Value::Number(n) => {
            Err(Invalid(format!("{n} may have been rounded on its way here; send ids as strings")))
        }
        _ => Err(Invalid("an id must be a string".into())),
    }
}

fn digits(text: &str, noun: &str) -> Result<String, Invalid> {
    if (1..=24).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_digit()) {
        Ok(text.to_owned())
    } else {
        Err(Invalid::value(text, &format!("is not a {noun} id, which is 1 to 24 digits")))
    }
}

fn code(text: &str) -> Result<String, Invalid> {
    let code = text.replace([' ', '-'], "").to_ascii_uppercase();
    if (6..=20).contains(&code.len()) && code.bytes().all(|b| b.is_ascii_alphanumeric()) {
        Ok(code)
    } else {
        Err(Invalid::value(text, "is not a confirmation code, which is 6 to 20 letters and digits"))
    }
}

fn name(text: &str) -> Result<String, Invalid> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    if text.len() <= 64 && text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(allowed)
    {
        Ok(text.to_ascii_lowercase())
    } else {
        Err(Invalid::value(
            text,
            "is not a name: use up to 64 of a-z, 0-9, '-', '_' and '.', starting with a letter or digit",
        ))
    }
}

fn template_name(text: &str) -> Result<String, Invalid> {
    let name: String = Vec::from_iter(text.split_whitespace()).join("-").to_lowercase().nfc().collect();
    let allowed = |c: char| c.is_alphanumeric() || is_combining_mark(c) || "-_.".contains(c);
    if name.chars().count() <= 64 && name.starts_with(char::is_alphanumeric) && name.chars().all(allowed) {
        Ok(name)
    } else {
        let why =
            "is not a name: use up to 64 letters, digits, '-', '_' and '.', starting with a letter or digit";
        Err(Invalid::value(text, why))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_id_sent_as_a_number_is_refused_because_it_may_be_rounded() {
        let error = serde_json::from_str::<ListingId>("1234567890123456789").unwrap_err();
        assert!(error.to_string().contains("send ids as strings"));
        assert_eq!(serde_json::from_str::<ListingId>("4711").unwrap().as_str(), "4711");
    }

    #[test]
    fn nothing_that_could_leave_a_selector_or_a_folder_is_an_id_or_a_name() {
        for bad in ["", "1\"]", "../x", "1 2", ".hidden"] {
            assert!(bad.parse::<ThreadId>().is_err(), "{bad}");
            assert!(bad.parse::<AccountName>().is_err(), "{bad}");
        }
        assert_eq!(" Casa ".parse::<AccountName>().unwrap().as_str(), "casa");
        for typed in ["Arrivée tardive", " ARRIVE\u{301}E  tardive"] {
            assert_eq!(typed.parse::<TemplateName>().unwrap().as_str(), "arrivée-tardive");
        }
    }
}
