//! The ways the site can be told to misbehave.

use serde::{Deserialize, Serialize};

use super::locale::Locale;

/// An unknown name is refused, so that a typo cannot make a test pass against a healthy site.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faults {
    pub latency_ms: u32,
    pub send_lost: bool,
    pub send_refused: bool,
    pub send_answer_dropped: bool,
    pub send_visible_after_ms: u32,
    pub send_withheld: bool,
    pub send_doubled: bool,
    pub composer_missing: bool,
    pub save_lost: bool,
    pub save_refused: bool,
    pub save_answer_dropped: bool,
    pub save_partial: bool,
    pub selection_off_by_one: bool,
    pub month_stall: bool,
    pub prices_misdrawn: bool,
    pub calendars_renamed: bool,
    pub reservations_empty: bool,
    pub feed_empty: bool,
    pub signed_out: bool,
    pub challenge: Switch<Challenge>,
    pub rate_limited: bool,
    /// Serves pages as usual, and puts the gate in front of their data only.
    pub gate_on_data: bool,
    /// Shows the sign-in form at the address that was asked for.
    pub sign_in_in_place: bool,
    pub handoff: Switch<Handoff>,
    /// These three count down as they strike.
    pub pages_fail: u32,
    pub reads_fail: u32,
    pub reads_dropped: u32,
    pub inbox_stalled: bool,
    pub overlays: Switch<Overlays>,
    pub no_grid: bool,
    pub reservations_retired: bool,
    pub markup: Markup,
    pub responses_renamed: bool,
    pub locale: Locale,
}

/// A fault that comes in several kinds; `true` picks the usual one.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(untagged, expecting = "true, false or the name of a kind")]
pub enum Switch<Kind> {
    Plain(bool),
    Named(Kind),
}

impl<Kind> Default for Switch<Kind> {
    fn default() -> Self {
        Self::Plain(false)
    }
}

impl<Kind: Default> Switch<Kind> {
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Plain(on) => on.then(Kind::default),
            Self::Named(kind) => Some(kind),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Challenge {
    #[default]
    Airlock,
    Code,
    Captcha,
    Phone,
    Password,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Handoff {
    #[default]
    Known,
    Unknown,
}

/// Whether a fault with `left` strikes to go has one now.
pub fn strikes(left: &mut u32) -> bool {
    left.checked_sub(1).map(|rest| *left = rest).is_some()
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Overlays {
    #[default]
    Known,
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub enum Markup {
    #[serde(rename = "2026-04")]
    April,
    #[default]
    #[serde(rename = "2026-09")]
    September,
    #[serde(rename = "unknown")]
    Unknown,
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_misspelt_fault_or_value_is_refused() {
        assert!(from_value::<Faults>(json!({"send_lots": true})).is_err());
        assert!(from_value::<Faults>(json!({"locale": "tlh"})).is_err());
    }

    #[test]
    fn true_picks_the_usual_kind() {
        let kind = |value| from_value::<Faults>(json!({"challenge": value})).unwrap().challenge.kind();
        assert_eq!(kind(json!(true)), Some(Challenge::Airlock));
        assert_eq!(kind(json!("captcha")), Some(Challenge::Captcha));
        assert_eq!(kind(json!(false)), None);
    }
}
