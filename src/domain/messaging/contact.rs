//! Contact details in a reply, which the site refuses or strips until a booking is confirmed.

use std::sync::LazyLock;

use regex::Regex;

use crate::domain::ReplyText;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static EMAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w.+-]+@[\w-]+(\.[\w-]+)+"));
// A bare domain needs a common ending, in lower case: people leave out the space after a full stop.
static LINK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i:https?://|\bwww\.)\S|\w\.(com|net|org|info|io|app|co\.uk|eu|fr|de|es|pt|nl)\b|\w\.[a-z]{2,3}/\w",
    )
});
static DATE_OR_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(20\d\d-\d\d-\d\d|\d\d?[./-]\d\d?[./-]20\d\d|\d\d?:\d\d|\d\d?\.\d\d ?- ?\d\d?\.\d\d)\b")
});
/// Eight digits or more, so that prices and door codes pass.
static PHONE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d([\s().\-/]{0,3}\d){7,}"));

/// A warning for the draft of a reply to a guest who has no confirmed booking.
pub fn contact_warning(text: &ReplyText) -> Option<String> {
    let text = text.as_str();
    let found = [
        ("a phone number", PHONE.is_match(&DATE_OR_TIME.replace_all(text, "_"))),
        ("an e-mail address", EMAIL.is_match(text)),
        ("a link", LINK.is_match(&EMAIL.replace_all(text, "_"))),
    ];
    let found: Vec<_> = found.into_iter().filter_map(|(what, is_there)| is_there.then_some(what)).collect();
    (!found.is_empty()).then(|| {
        format!(
            "the text seems to hold contact details ({}), and the thread shows no confirmed booking: the site may withhold the reply or strip them",
            found.join(", ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warning(text: &str) -> Option<String> {
        contact_warning(&text.parse().unwrap())
    }

    #[test]
    fn each_kind_of_contact_detail_is_named() {
        for (text, kind) in [
            ("Ring +1 (555) 010-0199", "(a phone number)"),
            ("Appelez le 06.39.98.12.34", "(a phone number)"),
            ("Tel. 030 / 23125 000", "(a phone number)"),
            ("Write to Sample.Host+a@example.com.", "(an e-mail address)"),
            ("See HTTPS://example.org", "(a link)"),
            ("It is on example.com, under rooms", "(a link)"),
        ] {
            assert!(warning(text).is_some_and(|warning| warning.contains(kind)), "{text}");
        }
    }

    #[test]
    fn dates_times_prices_and_door_codes_are_no_contact_details() {
        for text in [
            "From 2027-06-16 - 2027-06-20, or 16.06.2027 15:00-18:00",
            "It is 1,250.00 for 3 nights @ 400.It includes cleaning",
            "The code is 482913. Arrive 15.00 - 18.00",
        ] {
            assert_eq!(warning(text), None, "{text}");
        }
    }
}
