//! A language tag, and the order in which its users write a date.

use std::str::FromStr;

use super::Invalid;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Locale {
    language: String,
    region: Option<String>,
}

impl Locale {
    /// `fr` of `fr-CA`.
    pub fn language(&self) -> &str {
        &self.language
    }

    /// Whether `3/4/2026` is in April. `None` where both orders are in use.
    pub fn day_first(&self) -> Option<bool> {
        match (self.language(), self.region.as_deref()) {
            ("en", Some("us" | "ph")) | ("ja" | "ko" | "zh", _) => Some(false),
            ("en", None | Some("ca" | "za")) => None,
            _ => Some(true),
        }
    }

    /// What stands before the decimals. `None` where both marks are in use, or we do not know.
    pub fn decimal_mark(&self) -> Option<char> {
        match (self.language(), self.region.as_deref()) {
            (_, Some("za" | "ch" | "li")) => None,
            ("en" | "ja" | "ko" | "zh" | "th", _) | ("es", Some("mx" | "us")) => Some('.'),
            ("fr" | "de" | "it" | "pt" | "nl" | "pl" | "da" | "sv" | "id" | "vi", _)
            | ("es", Some("es" | "ar" | "cl" | "co")) => Some(','),
            _ => None,
        }
    }
}

impl FromStr for Locale {
    type Err = Invalid;

    fn from_str(tag: &str) -> Result<Self, Invalid> {
        let mut parts = tag.trim().split(['-', '_', '.']).map(str::to_ascii_lowercase);
        let is_language =
            |part: &String| (2..=3).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_lowercase());
        let language = parts.next().filter(is_language);
        let language = language.ok_or_else(|| Invalid("give a language tag, such as en-GB or fr".into()))?;
        Ok(Self { language, region: parts.next() })
    }
}
