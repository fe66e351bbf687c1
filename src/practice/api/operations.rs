//! The names, hashes and shapes under which the pages ask for data.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value, json};

use crate::practice::faults::Faults;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Read,
    CalendarRead,
    Write,
}

/// Each operation that a fault can rename, and its other name.
const OTHER_NAMES: [(&str, &str, Kind); 15] = [
    ("ViaductInboxData", "ConversationFeedQuery", Kind::Read),
    ("ViaductGetThreadAndDataQuery", "ConversationDetailQuery", Kind::Read),
    ("ThreadMessagesPageQuery", "ConversationPageQuery", Kind::Read),
    ("HostReservationDetailsQuery", "StaySummaryQuery", Kind::Read),
    ("multicalAdditionalReservationData", "PortfolioStaysQuery", Kind::Read),
    ("UnifiedListOfListingsQuery", "SupplyIndexQuery", Kind::Read),
    ("reservations", "host_stays", Kind::Read),
    ("multicalBootstrap", "PortfolioStartQuery", Kind::CalendarRead),
    ("multicalListingsAndCalendars", "PortfolioNightsQuery", Kind::CalendarRead),
    ("getDLSHostCalendar", "SupplyNightsQuery", Kind::CalendarRead),
    ("CreateBulkMessagesMutation", "PostConversationItems", Kind::Write),
    ("CreateLastMessageReadViaductMutation", "AdvanceConversationMarker", Kind::Write),
    ("UpdateCalendarsForHost", "StorePortfolioNights", Kind::Write),
    ("EditPanelPricingSettingsMutation", "StoreSupplyRate", Kind::Write),
    ("EditPanelAvailabilityMutation", "StoreSupplyNights", Kind::Write),
];

impl Kind {
    fn is_reshaped(self, faults: &Faults) -> bool {
        match self {
            Self::Read => faults.responses_reshaped,
            Self::CalendarRead => faults.responses_reshaped || faults.calendars_reshaped,
            Self::Write => false,
        }
    }

    fn is_renamed(self, faults: &Faults) -> bool {
        self.is_reshaped(faults)
            || match self {
                Self::Read => faults.responses_renamed,
                Self::CalendarRead => faults.responses_renamed || faults.calendars_renamed,
                Self::Write => faults.writes_renamed,
            }
    }
}

pub fn usual_name(name: &str) -> &str {
    OTHER_NAMES.iter().find(|(_, other, _)| *other == name).map_or(name, |(usual, ..)| usual)
}

pub fn current_name<'a>(name: &'a str, faults: &Faults) -> &'a str {
    let renamed = OTHER_NAMES.iter().find(|(usual, _, kind)| *usual == name && kind.is_renamed(faults));
    renamed.map_or(name, |(_, other, _)| other)
}

/// An answer in today's shape. One that is reshaped has every field's name spelt backwards, under
/// `mirrored`, which tells the page to spell them forwards again.
pub fn shaped(usual_name: &str, faults: &Faults, data: Value) -> Value {
    if OTHER_NAMES.iter().any(|(usual, _, kind)| *usual == usual_name && kind.is_reshaped(faults)) {
        json!({"mirrored": mirror(data)})
    } else {
        data
    }
}

fn mirror(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(mirror).collect(),
        Value::Object(fields) => Value::Object(
            fields.into_iter().map(|(name, value)| (name.chars().rev().collect(), mirror(value))).collect(),
        ),
        other => other,
    }
}

/// What a page needs to address its requests. Hashes change with the markup, as with a release.
pub fn addresses(faults: &Faults) -> Value {
    let mut hasher = DefaultHasher::new();
    (faults.markup as u8).hash(&mut hasher);
    let renamed = OTHER_NAMES.iter().filter(|(.., kind)| kind.is_renamed(faults));
    let renamed: Map<_, _> = renamed.map(|(usual, other, _)| ((*usual).to_owned(), json!(other))).collect();
    json!({"release": format!("{:016x}", hasher.finish()), "renamed": renamed})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renaming_keeps_the_shape_and_reshaping_keeps_no_field() {
        let data = json!({"days": [{"day": "2030-01-31"}]});
        let served = |name: &'static str, faults: &Faults| {
            (current_name(name, faults), shaped(name, faults, data.clone()))
        };
        let renamed = Faults { calendars_renamed: true, ..Faults::default() };
        let reshaped = Faults { calendars_reshaped: true, ..Faults::default() };
        assert_eq!(served("getDLSHostCalendar", &renamed), ("SupplyNightsQuery", data.clone()));
        assert_eq!(
            served("getDLSHostCalendar", &reshaped),
            ("SupplyNightsQuery", json!({"mirrored": {"syad": [{"yad": "2030-01-31"}]}}))
        );
        assert_eq!(served("ViaductInboxData", &reshaped), ("ViaductInboxData", data.clone()));
    }
}
