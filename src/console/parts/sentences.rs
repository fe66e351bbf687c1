//! Steps, errors and warnings are stored as sentences that programs read too. Here they are put as a host would say them.

use std::sync::LazyLock;

use chrono::NaiveDate;
use maud::{Markup, html};
use regex::{Captures, Regex};

use super::words::{Names, address, capitalised, typed};
use crate::domain::ListingId;

pub const LOOKS_DIFFERENT: &str = "Airbnb’s page looks different from what we know";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The parts that are for programs, and what stands in their place.
static FOR_PROGRAMS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    Vec::from_iter(
        [
            (r"; a person must run `airbnb-gateway account login.*", ""),
            (r"; run `airbnb-gateway doctor --mend`, or open Mend in the console", ""),
            (r"`airbnb-gateway account resume \S+` ends that", "resume it under Accounts"),
            (r"(; content [0-9a-f]{12})[0-9a-f]{52}", "$1"),
            (r"; (?:see|narrow the list by|leave out|ask for each by) `\w+`|; `offset=0` goes further|; `errors` lists \d+ more", ""),
            (r"approve with `replace_draft`", "try again and tick “Replace that text”"),
            (r"\bchanges\[\d+\]: ", ""),
            (r"`booked_on` is null", "the day of booking is missing"),
            (r"`(\w+)` is null", "“$1” is missing"),
            (r"`unrecognised`", "new to us"),
            (r"the selector pack has", "we have"),
            (r"\bthe inverse\b", "an undo"),
            (r",? after message \d+| \(person \d+\)", ""),
            (r"since message \d+", "since the last message that was read"),
            (r"\bmessage [0-9a-f-]{6,}\b", "a message"),
            (r"\bthread \d+", "the thread"),
            (r"person \d+ is signed in, but (\S+) belongs to person \d+", "someone other than the host of $1 is signed in"),
        ]
        .map(|(found, plain)| (pattern(found), plain)),
    )
});
/// An entry of the pack or a field of an answer, with what is wrong with it.
static SELECTOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[a-zA-Z_]+(?:\.[\w\[\]]+)+: [^;)]*"));
static DATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b\d{4}-\d\d-\d\d\b"));
static LISTINGS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\blisting (\d+)|\blistings (\d+(?:, \d+)+)"));
static MARKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([^`]+)`|\b(op_[0-9a-f]{32})\b|[^`o]+|."));

/// One of the gateway's own messages as a sentence, with names for listings and links for operations.
pub fn explained(message: &str, names: Option<&Names>) -> Markup {
    let text = FOR_PROGRAMS
        .iter()
        .fold(message.to_owned(), |text, (found, plain)| found.replace_all(&text, *plain).into_owned());
    let text = SELECTOR.replace_all(&text, |found: &Captures<'_>| {
        if found[0].contains(".toml: ") { found[0].to_owned() } else { LOOKS_DIFFERENT.into() }
    });
    let text = DATE.replace_all(&text, |found: &Captures<'_>| {
        found[0].parse().map_or(found[0].to_owned(), |day: NaiveDate| day.format("%-d %b %Y").to_string())
    });
    let text = LISTINGS.replace_all(&text, |found: &Captures<'_>| {
        let name = |id: &str| {
            id.parse()
                .ok()
                .and_then(|id: ListingId| names?.get(&id))
                .map_or(format!("listing {id}"), |name| format!("“{name}”"))
        };
        Vec::from_iter(found.extract::<1>().1[0].split(", ").map(name)).join(", ")
    });
    let text = typed(&capitalised(&text));
    html! {
        @for part in MARKED.captures_iter(&text) {
            @if let Some(code) = part.get(1) { code { (code.as_str()) } }
            @else if let Some(id) = part.get(2).map(|id| id.as_str()) { a href=(address(id)) { (id[..11]) } }
            @else { (part[0]) }
        }
        @if !text.ends_with(['.', '?']) { "." }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_names_its_listing_and_keeps_markup_as_text() {
        let names = Names::from([("7".parse().unwrap(), "<b>Loft</b>".to_owned())]);
        let message = "good `<i>` nights on listing 7 and listing 8; see `flags`";
        assert_eq!(
            explained(message, Some(&names)).into_string(),
            "Good <code>&lt;i&gt;</code> nights on “&lt;b&gt;Loft&lt;/b&gt;” and listing 8."
        );
    }

    #[test]
    fn a_host_reads_no_selector_field_message_id_or_iso_date() {
        let names = Names::from([
            ("7".parse().unwrap(), "Loft".to_owned()),
            ("8".parse().unwrap(), "Barn".to_owned()),
        ]);
        let changed = crate::domain::Problem::markup_changed(
            "grid.cell: not found while going to 2027-06-29 on listing 7",
        );
        for (message, said) in [
            (&changed.detail[..], "Airbnb’s page looks different from what we know."),
            (
                "block 2027-06-16 to 2027-06-18 on listings 7, 8",
                "Block 16 Jun 2027 to 18 Jun 2027 on “Loft”, “Barn”.",
            ),
            (
                "the guest has written since message 31415926; read the thread again",
                "The guest has written since the last message that was read; read the thread again.",
            ),
            (
                "only the latest 200 threads were searched; `offset=0` goes further",
                "Only the latest 200 threads were searched.",
            ),
        ] {
            assert_eq!(explained(message, Some(&names)).into_string(), said);
        }
    }
}
