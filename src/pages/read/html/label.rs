//! A message's screen-reader label: the only place that names every sender and every time.

use chrono::NaiveDate;

use crate::{
    pages::read::{Clock, text::plain},
    selectors::Pack,
};

/// In bytes, in any language.
const LONGEST_DAY: usize = 200;

pub struct Label {
    /// The day that this message opens, if it is a day's first.
    pub day: Option<NaiveDate>,
    pub most_recent: bool,
    /// `None` for the site's own rows.
    pub sender: Option<String>,
    pub unsent: bool,
    /// With full stops for line breaks.
    pub text: String,
    /// The stamp, and whatever follows it.
    pub when: String,
}

impl Label {
    /// `heading` is the day heading above the message, which the label repeats.
    pub fn read(pack: &Pack, label: &str, heading: Option<&str>, clock: Clock) -> Option<Self> {
        // The text may imitate another language's label, but the site's own verb always comes first.
        let readings = pack.entry("label.parts").every_capture(label);
        let parts = readings.min_by_key(|parts| parts.name("lead").map(|lead| lead.len()))?;
        let part = |name| parts.name(name).map(|part| part.as_str());

        let (recent_first, lead) = without_most_recent(pack, part("lead")?);
        // Names hold full stops too, so only a real day is taken off the front.
        let (day, lead) = lead
            .rmatch_indices(". ")
            .filter(|(end, _)| *end <= LONGEST_DAY)
            .map(|(end, stop)| (&lead[..end], &lead[end + stop.len()..]))
            .map(|(front, rest)| (front, clock.day(pack, front), rest))
            .find(|(front, day, _)| day.is_some() || Some(*front) == heading)
            .map_or((None, lead), |(_, day, rest)| (day, rest));
        let (recent_second, lead) = without_most_recent(pack, lead);

        let reply = pack.entry("label.reply").captures(lead);
        let name = reply.and_then(|reply| reply.name("name")).map_or(lead, |name| name.as_str()).trim();
        let sender = match part("service") {
            Some(_) => None,
            None if name.is_empty() => return None,
            None => Some(name.to_owned()),
        };
        Some(Self {
            day,
            most_recent: recent_first || recent_second,
            sender,
            unsent: part("unsent").is_some(),
            text: part("text")?.to_owned(),
            when: part("when")?.to_owned(),
        })
    }

    /// A test of whether a shown text is the one that the label quotes.
    pub fn quotes(&self) -> impl Fn(&str) -> bool + use<> {
        let quoted = gist(&self.text);
        move |shown| !shown.is_empty() && gist(shown) == quoted
    }

    /// Whether `shown` is other words altogether, and not the label's text cut short or added to.
    pub fn is_translated_as(&self, shown: &str) -> bool {
        let (quoted, shown) = (gist(self.text.trim_end_matches('…')), gist(shown));
        !quoted.contains(&shown) && !shown.contains(&quoted)
    }
}

fn gist(text: &str) -> String {
    plain(text).replace(['.', ' '], "")
}

fn without_most_recent<'a>(pack: &Pack, lead: &'a str) -> (bool, &'a str) {
    match pack.entry("label.most_recent").captures(lead) {
        Some(found) => (true, &lead[found.get_match().end()..]),
        None => (false, lead),
    }
}
