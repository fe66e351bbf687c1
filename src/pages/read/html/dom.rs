//! What both readers ask of a parsed page.

use std::collections::HashSet;

use scraper::{ElementRef, Node};

use crate::{
    domain::{Locale, ThreadId},
    pages::{
        Unreadable,
        read::{Clock, text::plain},
    },
    selectors::{Entry, Pack},
};

pub fn first<'a>(entry: &Entry, scope: ElementRef<'a>) -> Option<ElementRef<'a>> {
    entry.select(scope).first().copied()
}

/// The one list that `entry` names, or the whole page if only its `rows` are known.
/// With neither, the error says what the page seems to be instead.
pub fn list_of<'a>(
    pack: &Pack,
    entry: &Entry,
    rows: &Entry,
    page: ElementRef<'a>,
) -> Result<ElementRef<'a>, Unreadable> {
    match entry.select(page)[..] {
        [element] => Ok(element),
        [] if first(rows, page).is_some() => Ok(page),
        [] => Err(Unreadable::new(
            &entry.name,
            format!("not found; this looks like {}", looks_like(pack, page)),
        )),
        ref several => Err(Unreadable::new(&entry.name, format!("found {} times, not once", several.len()))),
    }
}

pub fn looks_like(pack: &Pack, page: ElementRef) -> &'static str {
    let signs = [
        (pack.entry("other_page.sign_in"), "the sign-in page"),
        (pack.entry("other_page.challenge"), "a security check"),
        (pack.entry("thread.list"), "a thread"),
        (pack.entry("inbox.list"), "the inbox"),
        (pack.entry("other_page.calendar"), "the calendar"),
        (pack.entry("reservations.row"), "the reservations table"),
    ];
    if let Some((_, kind)) = signs.iter().find(|(sign, _)| first(sign, page).is_some()) {
        return kind;
    }
    // The parser wraps whatever it is given in html, head and body.
    let has_markup = page.descendent_elements().count() > 3;
    match page.text().flat_map(str::chars).find(|c| !c.is_whitespace()) {
        Some('{') => "a JSON response",
        _ if has_markup => "another page, or markup that has changed",
        Some(_) => "plain text",
        None => "an empty page",
    }
}

/// A test of whether an element is one of `scopes` or inside one.
pub fn within(scopes: &[ElementRef]) -> impl Fn(&ElementRef) -> bool + use<> {
    let ids: HashSet<_> = scopes.iter().map(|scope| scope.id()).collect();
    move |element| {
        !ids.is_empty()
            && (ids.contains(&element.id()) || element.ancestors().any(|above| ids.contains(&above.id())))
    }
}

/// A test of whether an element is one of `parts` or holds one.
pub fn around(parts: &[ElementRef]) -> impl Fn(&ElementRef) -> bool + use<> {
    let above = parts.iter().flat_map(|part| part.ancestors()).map(|above| above.id());
    let ids: HashSet<_> = parts.iter().map(|part| part.id()).chain(above).collect();
    move |element| ids.contains(&element.id())
}

/// The language tag of a whole page. A fragment has none.
pub fn language(page: ElementRef<'_>) -> Option<&str> {
    page.attr("lang")
}

/// The page's own language settles the order of a date's parts, unless the caller has.
pub fn clock_of(page: ElementRef, clock: Clock) -> Clock {
    let tagged = || language(page)?.parse::<Locale>().ok()?.day_first();
    Clock { day_first: clock.day_first.or_else(tagged), ..clock }
}

pub fn label(element: ElementRef) -> String {
    plain(element.attr("aria-label").unwrap_or_default())
}

/// The digits that end the test id of a row's link.
pub fn linked_thread(link: ElementRef) -> Option<ThreadId> {
    link.attr("data-testid")?.rsplit('_').next()?.parse().ok()
}

/// The text directly in each element under `scope`, in order, leaving out what is inside `except`.
pub fn pieces(scope: ElementRef, except: &[ElementRef]) -> Vec<String> {
    let own_text = |element: ElementRef| {
        plain(
            &element.children().filter_map(|child| child.value().as_text()).map(|t| &**t).collect::<String>(),
        )
    };
    let is_left_out = within(except);
    let elements = scope.descendent_elements().filter(|element| !is_left_out(element));
    elements.map(own_text).filter(|text| !text.is_empty()).collect()
}

/// The text as it is drawn: `<br>` and blocks break lines, and a saved file's indentation does not.
pub fn shown_text(scope: ElementRef) -> String {
    let is_block = |node: &Node| node.as_element().is_some_and(|e| matches!(e.name(), "div" | "p" | "li"));
    let mut lines = vec![String::new()];
    let mut current_block = None;
    for node in scope.descendants() {
        match node.value() {
            Node::Element(element) if element.name() == "br" => lines.push(String::new()),
            Node::Text(text) => {
                if !text.trim().is_empty() {
                    let block =
                        node.ancestors().find(|above| is_block(above.value())).map(|above| above.id());
                    if block != current_block && lines.last().is_some_and(|line| !line.trim().is_empty()) {
                        lines.push(String::new());
                    }
                    current_block = block;
                }
                lines.last_mut().expect("there is always a line").push_str(text);
            }
            _ => {}
        }
    }
    lines.iter().map(|line| unindented(line)).collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn unindented(line: &str) -> String {
    if !line.contains('\n') {
        return line.to_owned();
    }
    line.lines().map(str::trim_ascii).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
