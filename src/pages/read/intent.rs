//! A hint at what a message wants.

use super::text::plain;
use crate::{domain::Intent, selectors::Pack};

/// The most pressing intent that `text` has a cue for.
pub fn intent(pack: &Pack, text: &str) -> Option<Intent> {
    let text = plain(text);
    let text = pack.entry("intent.reassurance").split(&text).join(" ");
    let cues = [
        (pack.entry("intent.complaint"), Intent::Complaint),
        (pack.entry("intent.request"), Intent::Request),
        (pack.entry("intent.logistics"), Intent::Logistics),
        (pack.entry("intent.question"), Intent::Question),
        (pack.entry("intent.smalltalk"), Intent::Smalltalk),
    ];
    cues.into_iter().find(|(cue, _)| cue.is_match(&text)).map(|(_, intent)| intent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_pressing_cue_wins_and_no_cue_is_no_intent() {
        let pack = Pack::built_in();
        for (text, expected) in [
            ("The heating isn’t working. Can you come?", Some(Intent::Complaint)),
            ("Could we check in early?", Some(Intent::Request)),
            ("We arrive at six", Some(Intent::Logistics)),
            ("Is the room quiet?", Some(Intent::Question)),
            ("Thanks, no complaints at all!", Some(Intent::Smalltalk)),
            ("Hello, my sister is joining us", None),
            ("Le chauffage ne fonctionne pas", Some(Intent::Complaint)),
            ("Serait-il possible de rester ?", Some(Intent::Request)),
            ("Merci, aucun problème !", Some(Intent::Smalltalk)),
            ("Die Dusche ist kaputt", Some(Intent::Complaint)),
            ("Wo ist der Schlüssel?", Some(Intent::Logistics)),
            ("Gibt es ein Kinderbett", Some(Intent::Question)),
            ("The garage sale was fun", None),
            ("", None),
        ] {
            assert_eq!(intent(&pack, text), expected, "{text}");
        }
    }
}
