//! A schedule: which template goes to which stays, and when. This is a stored record.

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Identity, Invalid, ListingId, ScheduleName, Template, TemplateName, TimeOfDay};

/// The most days between a message and its anchor.
pub const MOST_DAYS: i16 = 60;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(ascii_case_insensitive)]
pub enum Anchor {
    #[strum(to_string = "booked", serialize = "booking")]
    Booked,
    #[strum(to_string = "check_in", serialize = "checkin")]
    CheckIn,
    #[strum(to_string = "check_out", serialize = "checkout")]
    CheckOut,
}

/// An approver's word that a schedule may send one text of its template by itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StandingApproval {
    pub by: String,
    pub at: DateTime<Utc>,
    pub template_sha256: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Schedule {
    pub name: ScheduleName,
    pub template: TemplateName,
    pub anchor: Anchor,
    /// After the anchor's day, or if negative before it.
    pub days: i16,
    pub time: TimeOfDay,
    /// Null for every listing.
    pub listing_ids: Option<Vec<ListingId>>,
    /// Null if its messages are drafts.
    pub sends_itself: Option<StandingApproval>,
    pub created_at: DateTime<Utc>,
    pub changed_at: DateTime<Utc>,
    pub changed_by: String,
}

impl Schedule {
    pub fn check(&self) -> Result<(), Invalid> {
        let why = if self.days.unsigned_abs() > MOST_DAYS.unsigned_abs() {
            format!("a message is at most {MOST_DAYS} days from its anchor")
        } else if self.anchor == Anchor::Booked && self.days < 0 {
            "no message can go before its stay is booked".into()
        } else if self.listing_ids.as_ref().is_some_and(Vec::is_empty) {
            "name at least one listing, or leave the listings out for all of them".into()
        } else {
            return Ok(());
        };
        Err(Invalid(why))
    }

    pub fn identity(&self) -> Identity {
        Identity { schedule: self.name.clone(), template: self.template.clone(), anchor: self.anchor }
    }

    pub fn due(&self, anchor_day: NaiveDate, zone: Tz) -> DateTime<Utc> {
        self.time.on(anchor_day + TimeDelta::days(self.days.into()), zone)
    }

    /// A stay whose listing is unknown may be at any of them.
    pub fn may_cover(&self, listing: Option<&ListingId>) -> bool {
        self.listing_ids.as_ref().zip(listing).is_none_or(|(own, listing)| own.contains(listing))
    }

    /// Whether both could make the same message for one stay, which gets it only once.
    pub fn is_a_twin_of(&self, other: &Self) -> bool {
        self.name != other.name
            && (&self.template, self.anchor) == (&other.template, other.anchor)
            && other
                .listing_ids
                .as_ref()
                .is_none_or(|others| others.iter().any(|id| self.may_cover(Some(id))))
    }

    /// Its standing approval, if that is for this text.
    pub fn approval_for(&self, template: Option<&Template>) -> Option<&StandingApproval> {
        let sha256 = template?.sha256();
        self.sends_itself.as_ref().filter(|approval| approval.template_sha256 == sha256)
    }

    /// Such as "1 day before check-in, at 15:00".
    pub fn timing(&self) -> String {
        let anchor = match self.anchor {
            Anchor::Booked if self.days == 0 && self.time == TimeOfDay::default() => {
                return "as soon as the stay is booked".into();
            }
            Anchor::Booked => "booking",
            Anchor::CheckIn => "check-in",
            Anchor::CheckOut => "checkout",
        };
        let day = match self.days {
            0 => "on the day of".into(),
            -1 => "1 day before".into(),
            1 => "1 day after".into(),
            days @ ..0 => format!("{} days before", -days),
            days => format!("{days} days after"),
        };
        format!("{day} {anchor}, at {}", self.time)
    }
}
