//! The ways the site can be told to misbehave.

use serde::{Deserialize, Serialize};

use super::locale::Locale;

/// An unknown name is refused, so that a typo cannot make a test pass against a healthy site.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faults {
    // Any page and its requests
    pub latency_ms: u32,
    pub signed_out: bool,
    pub challenge: Switch<Challenge>,
    pub rate_limited: bool,
    /// Serves pages as usual, and puts the gate in front of their data only.
    pub gate_on_data: bool,
    /// Shows the sign-in form at the address that was asked for.
    pub sign_in_in_place: bool,
    /// No cookie says who is signed in.
    pub person_untold: bool,
    pub handoff: Switch<Handoff>,
    /// These three count down as they strike.
    pub pages_fail: u32,
    pub reads_fail: u32,
    pub reads_dropped: u32,
    pub overlays: Switch<Overlays>,
    pub markup: Markup,
    /// The seed of a redesign of every page.
    pub redesign: Option<u32>,
    pub locale: Locale,
    pub responses_renamed: bool,
    pub responses_reshaped: bool,
    pub calendars_renamed: bool,
    pub calendars_reshaped: bool,
    pub writes_renamed: bool,
    pub reads_by_post: bool,
    pub reads_from_worker: Switch<Worker>,
    pub boot_post_needed: bool,

    // Messaging
    pub data_embedded: bool,
    pub inbox_stalled: bool,
    pub thread_follow_up: bool,
    pub thread_delta: bool,
    pub sub_messages: bool,
    pub virtual_messages: bool,
    pub messages_reversed: bool,
    pub mark_read_retried: bool,
    pub side_writes: bool,
    pub composer_missing: bool,
    /// Two boxes under the messages, neither of which says what it is for. One keeps a memo.
    pub composer_twin: bool,
    pub thread_closed: bool,
    pub character_limit: Option<u32>,
    pub send_lost: bool,
    pub send_refused: bool,
    pub send_item_refused: bool,
    pub send_answer_dropped: bool,
    pub send_visible_after_ms: u32,
    pub send_withheld: bool,
    pub send_doubled: bool,
    pub phone_notice: bool,

    // Both calendars
    pub today_is_past: bool,
    pub smart_switch: bool,
    pub price_limit: Option<u32>,
    pub selection_off_by_one: bool,
    pub save_lost: bool,
    pub save_refused: bool,
    pub save_answer_dropped: bool,
    pub save_partial: bool,
    /// A listing's id.
    pub save_fails_for: Option<String>,

    // The grid
    pub no_grid: bool,
    pub grid_moved: bool,
    pub grid_embedded_only: bool,
    pub grid_read_only: bool,
    pub month_stall: bool,
    pub wheel_only: bool,
    pub prices_hidden: bool,
    pub prices_misdrawn: bool,
    pub panel_missing: bool,
    pub panel_dates: PanelDates,
    pub panel_radios: PanelRadios,
    pub rule_cards_save: bool,
    pub save_asks: bool,
    pub save_precheck: bool,
    pub save_lookalike: bool,
    pub save_whole_form: bool,
    pub save_with_rule_set: bool,

    // One listing's calendar
    pub listing_controls: ListingControls,
    pub listing_unscrolled: bool,
    pub price_form_missing: bool,

    // Reservations
    pub reservations_empty: bool,
    pub reservations_retired: bool,
    pub feed_empty: bool,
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

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Worker {
    #[default]
    Dedicated,
    Shared,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PanelDates {
    #[default]
    Fields,
    Buttons,
    Words,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PanelRadios {
    #[default]
    Inputs,
    Aria,
    Hidden,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ListingControls {
    #[default]
    Buttons,
    Radios,
    Switch,
    Confirm,
    Card,
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_misspelt_fault_or_value_is_refused() {
        assert!(from_value::<Faults>(json!({"send_lots": true})).is_err());
        assert!(from_value::<Faults>(json!({"locale": "tlh"})).is_err());
        assert!(from_value::<Faults>(json!({"panel_dates": true})).is_err());
    }

    #[test]
    fn true_picks_the_usual_kind() {
        let kind = |value| from_value::<Faults>(json!({"challenge": value})).unwrap().challenge.kind();
        assert_eq!(kind(json!(true)), Some(Challenge::Airlock));
        assert_eq!(kind(json!("captcha")), Some(Challenge::Captcha));
        assert_eq!(kind(json!(false)), None);
    }
}
