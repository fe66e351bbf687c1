//! The conversation list's markup.

use std::collections::HashSet;

use scraper::{ElementRef, Html};

use super::{dom, snippet::Snippet};
use crate::{
    domain::{Inbox, ThreadId, ThreadSummary, plain_words},
    pages::{
        Unreadable,
        read::{
            Clock,
            text::{non_empty, plain},
        },
    },
    selectors::Pack,
};

/// At most this many pieces of text: the panel's title, the notice and its explanation.
const WORDS_OF_AN_EMPTY_LIST: usize = 4;

#[cfg(test)]
pub fn inbox_html(pack: &Pack, html: &str, clock: Clock) -> Result<Inbox, Unreadable> {
    inbox_in(pack, &super::document(html)?, clock)
}

/// Reads the conversation list in a page or a fragment, in the page's order.
pub fn inbox_in(pack: &Pack, page: &Html, clock: Clock) -> Result<Inbox, Unreadable> {
    inbox_beside(pack, page, &[], clock)
}

/// A row that shows no id is the next of the `told` threads whose guest it names.
pub fn inbox_beside(
    pack: &Pack,
    page: &Html,
    told: &[ThreadSummary],
    clock: Clock,
) -> Result<Inbox, Unreadable> {
    let page = page.root_element();
    if says_it_is_empty(pack, page) {
        return Ok(Inbox { viewer: None, threads: Vec::new(), has_more: Some(false) });
    }
    let entry = pack.entry("inbox.row");
    let list = dom::list_of(pack, pack.entry("inbox.list"), entry, page)?;
    let elements = entry.select(list);
    if elements.is_empty() {
        return Err(Unreadable::new(&entry.name, "the list has no rows: it is empty, loading or changed"));
    }
    if !pack.entry("inbox.link").select(list).iter().all(dom::within(&elements)) {
        return Err(Unreadable::new(&entry.name, "a conversation lies outside every known row"));
    }

    let mut around = elements[0].ancestors().filter_map(ElementRef::wrap);
    let known_language = around.any(|list| pack.entry("row.list_label").is_match(&dom::label(list)));
    let mut unclaimed = Vec::from_iter(told);
    let read = |element: &ElementRef| Row::read(pack, *element, known_language, &mut unclaimed);
    let rows = elements.iter().map(read).collect::<Result<Vec<_>, _>>();
    let mut rows =
        rows.map_err(|error| error.in_language(pack.entry("language.messaging"), dom::language(page)))?;
    let mut seen = HashSet::new();
    rows.retain(|row| seen.insert(row.id.clone()));

    let clock = dom::clock_of(page, clock);
    let mostly_trips = rows.iter().filter(|row| row.trip).count() * 2 > rows.len();
    let threads = rows.into_iter().map(|row| row.summary(pack, clock, mostly_trips)).collect();
    Ok(Inbox { viewer: None, threads, has_more: None })
}

/// Only words tell an empty list from one that has not loaded, or whose rows we do not know.
fn says_it_is_empty(pack: &Pack, page: ElementRef) -> bool {
    dom::first(pack.entry("inbox.frame"), page).is_some_and(|frame| {
        let filled = [pack.entry("inbox.loader"), pack.entry("inbox.link"), pack.entry("inbox.row")];
        if filled.iter().any(|sign| dom::first(sign, frame).is_some()) {
            return false;
        }
        // A guest can write the same words, but in a row they stand among many more.
        let pieces = dom::pieces(frame, &pack.entry("inbox.control").select(frame));
        pieces.len() <= WORDS_OF_AN_EMPTY_LIST
            && pieces.iter().any(|piece| pack.entry("row.none").is_match(piece))
    })
}

struct Row {
    id: ThreadId,
    unread: bool,
    names: String,
    when: String,
    snippet: String,
    /// Its status is worded as for a guest.
    trip: bool,
}

impl Row {
    fn read(
        pack: &Pack,
        row: ElementRef,
        known_language: bool,
        unclaimed: &mut Vec<&ThreadSummary>,
    ) -> Result<Self, Unreadable> {
        let entry = pack.entry("inbox.link");
        let nameless = || Unreadable::new(&entry.name, "a row has no thread id");
        let link = dom::first(entry, row).ok_or_else(nameless)?;
        let shown_id = dom::linked_thread(link);
        let called = shown_id.as_ref().map_or("a row".into(), |id| format!("row {id}"));
        let sentence = non_empty(plain(&dom::shown_text(link))).unwrap_or_else(|| dom::label(link));

        let entry = pack.entry("row.unread");
        let unread = entry.is_match(&sentence);
        // The newer wording for a read row is unknown; in a language that we know, the lack of "Unread" will do.
        let read = pack.entry("row.read").is_match(&sentence) || (known_language && !sentence.is_empty());
        if !unread && !read {
            let problem = format!("{called} does not say whether it is read, in any language of the pack");
            return Err(Unreadable::new(&entry.name, problem));
        }

        let entry = pack.entry("row.sentence");
        let parts = entry.captures(&sentence);
        let spoken = |name| Some(parts.as_ref()?.name(name)?.as_str().trim().to_owned());
        // What is shown comes first: each field has its own element, so none can imitate another.
        let pieces = dom::pieces(row, &[link]);
        let shown = Shown::read(pack, &pieces);
        let (Some(names), Some(snippet)) =
            (shown.names.or_else(|| spoken("names")), shown.snippet.or_else(|| spoken("snippet")))
        else {
            return Err(Unreadable::new(
                &entry.name,
                format!("{called} has no names or last message that we know"),
            ));
        };
        let mut claim = || {
            let shown = plain_words(&names);
            let fits = |(place, told): (usize, &&ThreadSummary)| match (&told.guest, &told.snippet) {
                (Some(guest), _) => plain_words(guest).iter().all(|word| shown.contains(word)),
                (None, said) => {
                    let opening = |said: &String| plain(said).chars().take(20).collect::<String>();
                    place == 0 && said.as_ref().is_none_or(|said| snippet.contains(&opening(said)))
                }
            };
            Some(unclaimed.remove(unclaimed.iter().enumerate().position(fits)?).thread_id.clone())
        };
        Ok(Self {
            id: shown_id.or_else(&mut claim).ok_or_else(nameless)?,
            unread,
            names,
            when: spoken("when").or(shown.when).unwrap_or_default(),
            snippet,
            trip: pieces.last().is_some_and(|status| pack.entry("row.trip_status").is_match(status)),
        })
    }

    fn summary(self, pack: &Pack, clock: Clock, mostly_trips: bool) -> ThreadSummary {
        let snippet = Snippet::read(pack, &self.snippet, &self.names, self.trip || mostly_trips);
        ThreadSummary {
            last: snippet.direction,
            at: clock.moment(pack, &self.when, Some(clock.today()), None),
            unread: self.unread,
            snippet: non_empty(snippet.text),
            hosting: !pack.entry("row.support").is_match(&self.names),
            guest: non_empty(self.names),
            ..ThreadSummary::new(self.id)
        }
    }
}

/// A row's visible fields. They have no test ids, but names and snippet each come twice, around the time.
#[derive(Default)]
struct Shown {
    names: Option<String>,
    when: Option<String>,
    snippet: Option<String>,
}

impl Shown {
    fn read(pack: &Pack, pieces: &[String]) -> Self {
        let repeats = |pair: &[String]| {
            let prefix = pair[1].strip_suffix(&pair[0]);
            prefix.is_some_and(|prefix| prefix.is_empty() || pack.entry("row.spoken_prefix").is_match(prefix))
        };
        let Some(names) = pieces.windows(2).position(|pair| pair[0] == pair[1]) else {
            return Self::default();
        };
        let rest = &pieces[names + 2..];
        // A guest's text may equal the time before it, so the pair after the time is tried first.
        let snippet =
            (1..rest.len()).chain([0]).find(|&index| rest.get(index..index + 2).is_some_and(repeats));
        let is_blank = || rest.iter().any(|piece| pack.entry("row.spoken_prefix").is_match(piece));
        Self {
            names: Some(pieces[names].clone()),
            when: rest.first().filter(|_| snippet != Some(0)).cloned(),
            snippet: snippet.map(|index| rest[index].clone()).or_else(|| is_blank().then(String::new)),
        }
    }
}
