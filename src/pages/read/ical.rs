//! A listing's iCal feed.

use chrono::NaiveDate;
use icalendar::parser::{Component, read_calendar_simple, unfold};

use crate::{domain::FeedEvent, pages::Unreadable, selectors::Pack};

/// The parser recurses, and a real feed nests three deep at most.
const DEEPEST: usize = 8;

/// The feed's events, by date. A whole feed without events gives none; an empty or cut one is an error.
pub fn ical(pack: &Pack, text: &str) -> Result<Vec<FeedEvent>, Unreadable> {
    let refuse = |problem: &str| Err(Unreadable::new("iCal feed", problem));
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // A space that pasting left before a fold would land inside the reservation's address.
    let unfolded = unfold(&text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n"));
    let lines: Vec<_> = unfolded.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    match lines[..] {
        [] => return refuse("it is empty"),
        [first, ..] if !first.eq_ignore_ascii_case("BEGIN:VCALENDAR") => {
            return refuse("it does not start with BEGIN:VCALENDAR");
        }
        [.., last] if !last.eq_ignore_ascii_case("END:VCALENDAR") => {
            return refuse("it does not end with END:VCALENDAR; is it cut short?");
        }
        _ if depth(&lines) > DEEPEST => {
            let why = format!("the feed nests more than {DEEPEST} deep; do its BEGIN and END lines pair up?");
            return Err(Unreadable::past_limit(why));
        }
        _ => {}
    }
    // For each value, the parser searches all the rest for this ending before it tries another.
    let text = lines.join("\r\n");
    let Ok(calendars) = read_calendar_simple(&text) else {
        return refuse("a line is not iCalendar, or its BEGIN and END lines do not pair up");
    };
    let components = calendars.iter().flat_map(|calendar| &calendar.components);
    let mut events = (1..)
        .zip(components.filter(|component| component.name.as_str().eq_ignore_ascii_case("VEVENT")))
        .filter(|(_, component)| value(component, "STATUS") != Some("CANCELLED"))
        .map(|(number, component)| {
            event(pack, component)
                .map_err(|problem| Unreadable::new(&format!("iCal event {number}"), problem))
        })
        .collect::<Result<Vec<_>, _>>()?;
    events.sort();
    Ok(events)
}

fn event(pack: &Pack, component: &Component) -> Result<FeedEvent, &'static str> {
    let day = |text: &str| NaiveDate::parse_from_str(text.get(..8)?, "%Y%m%d").ok();
    let from = value(component, "DTSTART").and_then(day).ok_or("DTSTART is not a date")?;
    let to = match value(component, "DTEND") {
        None if value(component, "DURATION").is_none() => from.succ_opt(),
        end => end.and_then(day),
    };
    let to = to.filter(|to| *to > from).ok_or("DTEND is not a date after DTSTART")?;
    let [summary, description] =
        ["SUMMARY", "DESCRIPTION"].map(|name| value(component, name).unwrap_or_default());
    let code =
        [description, summary].iter().find_map(|text| pack.entry("feed.code").captures(text)?.name("code"));
    let reserved = code.is_some() || pack.entry("feed.reserved").is_match(summary);
    if !reserved && !pack.entry("feed.blocked").is_match(summary) {
        return Err("its SUMMARY is neither feed.reserved nor feed.blocked; is this Airbnb's feed?");
    }
    Ok(FeedEvent { from, to, reserved, reservation_id: code.map(|code| code.as_str().to_owned()) })
}

fn value<'a>(component: &'a Component, name: &str) -> Option<&'a str> {
    let property =
        component.properties.iter().find(|property| property.name.as_str().eq_ignore_ascii_case(name));
    Some(property?.val.as_str().trim())
}

fn depth(lines: &[&str]) -> usize {
    let step = |depth: &mut usize, line: &&str| {
        let line = line.to_ascii_uppercase();
        // The parser lets a BEGIN follow an END on the same line.
        if line.starts_with("BEGIN:") || line.starts_with("END:") {
            *depth =
                (*depth + line.matches("BEGIN:").count()).saturating_sub(line.starts_with("END:").into());
        }
        Some(*depth)
    };
    lines.iter().scan(0, step).max().unwrap_or_default()
}
