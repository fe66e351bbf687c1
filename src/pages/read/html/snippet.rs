//! Who wrote a row's last message, as far as its snippet's prefix tells.

use regex::Captures;

use crate::{domain::Direction, selectors::Pack};

pub struct Snippet {
    pub direction: Option<Direction>,
    /// Without the prefix.
    pub text: String,
}

impl Snippet {
    /// `names` is the row's title. On a `trip`, they are taken to be the hosts.
    pub fn read(pack: &Pack, snippet: &str, names: &str, trip: bool) -> Self {
        let whole = |direction| Self { direction, text: snippet.to_owned() };
        let after_prefix = |direction, parts: &Captures| Self {
            direction,
            text: parts.name("text").map_or(snippet, |text| text.as_str()).to_owned(),
        };
        if snippet.is_empty() {
            return whole(None);
        }
        if let Some(parts) = pack.entry("snippet.own").captures(snippet) {
            return after_prefix(Some(Direction::Outbound), &parts);
        }
        if let Some(parts) = pack.entry("snippet.service").captures(snippet) {
            return after_prefix(Some(Direction::System), &parts);
        }

        let listed = pack.entry("row.name_separator").split(names);
        let some_unlisted = pack.entry("row.unlisted_names").is_match(names);
        let place = |parts: &Captures| {
            let name = parts.name("name")?.as_str().trim_end();
            listed.iter().position(|full| *full == name || full.split(' ').next() == Some(name))
        };
        // A reaction hides the last message, whoever wrote it.
        if let Some(parts) = pack.entry("snippet.reaction").captures(snippet)
            && (parts.name("name").is_none() || place(&parts).is_some() || some_unlisted)
        {
            return whole(None);
        }
        // In a host's list, any name after the first may be a co-host's.
        let other = trip.then_some(Direction::Inbound);
        match pack.entry("snippet.named").captures(snippet).map(|parts| (place(&parts), parts)) {
            Some((Some(0), parts)) => after_prefix(Some(Direction::Inbound), &parts),
            Some((Some(_), parts)) => after_prefix(other, &parts),
            Some((None, _)) if some_unlisted => whole(other),
            _ => whole(Some(Direction::Inbound)),
        }
    }
}
