//! What an alert says, and how a burst of them becomes one notice.

use std::collections::BTreeMap;

use crate::domain::harmless;

/// More than these of one kind are only counted.
const LINES_OF_A_KIND: usize = 3;
const LONGEST_LINE: usize = 160;

/// The most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    DoubleBooking,
    NodeDown,
    AccountStopped,
    NeedsAPerson,
    WebhookDisabled,
    Draft,
    Scheduled,
    Message,
    NodeUp,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Alert {
    pub cause: Cause,
    pub sentence: String,
    /// Its page, under the console's address. A later alert for the same page replaces it.
    pub path: String,
}

#[derive(Debug, PartialEq)]
pub struct Notice {
    pub title: String,
    pub body: String,
    pub link: String,
    pub is_urgent: bool,
}

impl Cause {
    fn title(self, count: usize) -> String {
        let (one, several) = match self {
            Self::DoubleBooking => ("A listing is double booked", "double bookings"),
            Self::AccountStopped => ("An account needs you to sign in", "accounts need you to sign in"),
            Self::NeedsAPerson => ("Something did not end well", "things did not end well"),
            Self::NodeDown => ("A gateway machine is down", "gateway machines are down"),
            Self::NodeUp => ("A gateway machine is back", "gateway machines are back"),
            Self::WebhookDisabled => ("A webhook is turned off", "webhooks are turned off"),
            Self::Draft => ("A draft waits for you", "drafts wait for you"),
            Self::Scheduled => {
                ("Scheduled messages wait for you", "accounts have scheduled messages for you")
            }
            Self::Message => ("A guest has written", "guests have written"),
        };
        if count == 1 { one.into() } else { format!("{count} {several}") }
    }

    /// The page that lists all of its kind.
    fn path(self) -> &'static str {
        match self {
            Self::DoubleBooking => "/calendar",
            Self::AccountStopped | Self::NodeDown | Self::NodeUp => "/accounts",
            Self::NeedsAPerson => "/operations",
            Self::Draft | Self::WebhookDisabled => "",
            Self::Scheduled => "/upcoming",
            Self::Message => "/inbox",
        }
    }
}

impl Notice {
    pub fn of(alerts: Vec<Alert>, console: &str) -> Option<Self> {
        let each_once =
            BTreeMap::from_iter(alerts.into_iter().map(|alert| ((alert.cause, alert.path.clone()), alert)));
        let alerts = Vec::from_iter(each_once.into_values());
        let kinds = Vec::from_iter(alerts.chunk_by(|a, b| a.cause == b.cause));
        let lines = |kind: &&[Alert]| match kind.len() {
            count if count > LINES_OF_A_KIND => {
                vec![format!("{}.\n{console}{}", kind[0].cause.title(count), kind[0].cause.path())]
            }
            _ => Vec::from_iter(
                kind.iter().map(|alert| format!("{}\n{console}{}", line(&alert.sentence), alert.path)),
            ),
        };
        let first = kinds.first()?;
        let path = if first.len() == 1 { &first[0].path } else { first[0].cause.path() };
        Some(Self {
            title: Vec::from_iter(kinds.iter().map(|kind| kind[0].cause.title(kind.len()))).join(". "),
            body: Vec::from_iter(kinds.iter().flat_map(lines)).join("\n\n"),
            link: format!("{console}{path}"),
            is_urgent: first[0].cause <= Cause::NeedsAPerson,
        })
    }
}

/// A guest's words cannot begin a line of their own, which could pass for ours.
fn line(sentence: &str) -> String {
    let line = harmless(&Vec::from_iter(sentence.split_whitespace()).join(" "));
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_one_notice_that_leads_to_the_most_urgent() {
        let alert = |cause, path: &str| Alert { cause, sentence: "Said\nthis.".into(), path: path.into() };
        let drafts = (0..40).map(|number| alert(Cause::Draft, &format!("/operations/{number}")));
        let others = [
            alert(Cause::Message, "/inbox/1"),
            alert(Cause::Message, "/inbox/1"),
            alert(Cause::NeedsAPerson, "/operations/x"),
        ];
        let notice = Notice::of(drafts.chain(others).collect(), "C").unwrap();
        assert_eq!(notice.title, "Something did not end well. 40 drafts wait for you. A guest has written");
        assert_eq!(
            notice.body,
            "Said this.\nC/operations/x\n\n40 drafts wait for you.\nC\n\nSaid this.\nC/inbox/1"
        );
        assert_eq!((notice.link.as_str(), notice.is_urgent), ("C/operations/x", true));
        assert_eq!(Notice::of(Vec::new(), "C"), None);
    }
}
