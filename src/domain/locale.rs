//! A language tag, and the order in which its users write a date.

use std::str::FromStr;

use super::Invalid;

/// Only those that we are sure of: a tag that is none of these, such as `US`, settles nothing.
const DAY_FIRST: &str = "ar bg bs ca cs cy da de el es et fi fr ga gl he hi hr id is it ka lv mk ms mt nb nl nn no \
    pl pt ro ru sk sl sq sr sv sw th tr uk vi";
const DAY_FIRST_ENGLISH: &str = "gb uk ie au nz in sg my hk mt ae ke ng pk 001 150";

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

    /// Whether `3/4/2026` is in April. `None` where both orders are in use, or we do not know.
    pub fn day_first(&self) -> Option<bool> {
        let is_in = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
        match (self.language(), self.region.as_deref()) {
            ("en", Some("us" | "ph")) | ("ja" | "ko" | "zh", _) => Some(false),
            ("en", Some(region)) => is_in(DAY_FIRST_ENGLISH, region).then_some(true),
            ("es", Some("us" | "pr" | "pa")) => None,
            (language, _) => is_in(DAY_FIRST, language).then_some(true),
        }
    }

    /// Whether `27-03-28` may begin with its year.
    pub fn may_lead_with_the_year(&self) -> bool {
        matches!(self.language(), "ja" | "ko" | "zh" | "sv" | "lv") || self.region.as_deref() == Some("ca")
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
