//! The names and hashes under which the pages ask for data.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value, json};

use crate::practice::faults::Faults;

/// Each read, and its name under the `responses_renamed` fault.
const READS: [(&str, &str); 8] = [
    ("ViaductInboxData", "ConversationFeedQuery"),
    ("ViaductGetThreadAndDataQuery", "ConversationDetailQuery"),
    ("HostReservationDetailsQuery", "StaySummaryQuery"),
    ("multicalListingsAndCalendars", "PortfolioNightsQuery"),
    ("multicalAdditionalReservationData", "PortfolioStaysQuery"),
    ("getDLSHostCalendar", "SupplyNightsQuery"),
    ("UnifiedListOfListingsQuery", "SupplyIndexQuery"),
    ("reservations", "host_stays"),
];

fn is_renamed(usual: &str, faults: &Faults) -> bool {
    faults.responses_renamed || faults.calendars_renamed && usual.contains("Calendar")
}

pub fn usual_name(name: &str) -> &str {
    READS.iter().find(|(_, renamed)| *renamed == name).map_or(name, |(usual, _)| usual)
}

pub fn current_name<'a>(name: &'a str, faults: &Faults) -> &'a str {
    let renamed = READS.iter().find(|(usual, _)| is_renamed(usual, faults) && *usual == name);
    renamed.map_or(name, |(_, renamed)| renamed)
}

/// What a page needs to address its requests. Hashes change with the markup, as with a release.
pub fn addresses(faults: &Faults) -> Value {
    let mut hasher = DefaultHasher::new();
    (faults.markup as u8).hash(&mut hasher);
    let renamed = READS.iter().filter(|(usual, _)| is_renamed(usual, faults));
    json!({
        "release": format!("{:016x}", hasher.finish()),
        "renamed": renamed.map(|(usual, renamed)| ((*usual).to_owned(), json!(renamed))).collect::<Map<_,
        _>>(),
    })
}
