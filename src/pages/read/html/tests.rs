use std::sync::LazyLock;

use super::*;
use crate::{
    domain::{
        Direction::{self, *},
        MessageKind, Thread, ThreadSummary,
    },
    pages::{Unreadable, read::Clock},
    selectors::Pack,
};

pub(super) static PACK: LazyLock<Pack> = LazyLock::new(Pack::built_in);

const INBOX: &str = include_str!("../../../../fixtures/pages/inbox-april.html");
const THREAD: &str = include_str!("../../../../fixtures/pages/thread-april.html");

pub(super) fn clock() -> Clock {
    Clock { now: "2026-09-29T17:00:00Z".parse().unwrap(), zone: chrono_tz::UTC, day_first: None }
}

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

/// One sender's messages in a row. `who` is `Name · Role`, or for our own just the name.
pub(super) fn run(who: &str, texts: &[&str], menus: bool) -> String {
    let (name, own) = who.split_once(" · ").map_or((who, true), |(name, _)| (name, false));
    let (actions, reactions) = (
        r#"<button data-testid="menu-button-actions"></button>"#,
        r#"<button data-testid="menu-button-reactions"></button>"#,
    );
    let message = |(index, text): (usize, &&str)| {
        let mut frame = String::new();
        if !own && index == 0 {
            frame += &format!(
                r#"<button aria-label="Sent by {who} at 4:45 pm. Tap to go to User Profile"></button>"#
            );
        }
        if !own && index == texts.len() - 1 {
            frame += &format!(
                r#"<button data-testid="message-thread-profile-link" aria-label="{who}"><img></button>"#
            );
        }
        if menus {
            frame += &if own { [actions, reactions] } else { [reactions, actions] }.concat();
        }
        let (quoted, body) = (escape(text).replace('\n', "."), escape(text).replace('\n', "<br>"));
        format!(
            r#"<div role="group" aria-label="{name} sent {quoted}. Sent Today, 4:45 pm">
               <div data-testid="MessageOuterRegistryWrapperSpacingProps">{frame}
               <div data-name="message-content-wrapper"><div>{body}</div></div></div></div>"#
        )
    };
    texts.iter().enumerate().map(message).collect()
}

pub(super) fn thread(items: &[String]) -> Result<Thread, Unreadable> {
    thread_html(&PACK, &format!(r#"<div data-testid="message-list">{}</div>"#, items.concat()), clock())
}

fn directions(thread: Result<Thread, Unreadable>) -> Vec<Direction> {
    thread.unwrap().messages.iter().map(|message| message.direction).collect()
}

fn first_row(names: &str, snippet: &str) -> ThreadSummary {
    let page = INBOX.replace("Ada", names).replace("Is there a sample cot?", snippet);
    inbox_html(&PACK, &page, clock()).unwrap().threads.remove(0)
}

#[test]
fn the_middle_of_three_guest_messages_is_inbound_even_if_the_guest_has_our_name() {
    for (guest, menus) in [("Ada · Booker", true), ("Ada · Booker", false), ("Kit · Booker", true)] {
        let read = thread(&[
            run("Kit", &["a"], menus),
            run(guest, &["b", "c", "d"], menus),
            run("Kit", &["e"], menus),
        ]);
        assert_eq!(directions(read), [Outbound, Inbound, Inbound, Inbound, Outbound], "{guest}");
    }
}

#[test]
fn a_run_whose_start_has_not_loaded_is_still_the_guests() {
    let cut = run("Ada · Booker", &["a", "b"], false).replace("Sent by", "");
    assert_eq!(directions(thread(&[cut])), [Inbound, Inbound]);
}

#[test]
fn hosts_are_our_side_unless_we_are_the_guest() {
    let (host, cohost) = (run("Sol · Host", &["a"], true), run("Max · Co-host", &["b"], true));
    let hosts = [host, cohost].concat();
    assert_eq!(
        directions(thread(&[hosts.clone(), run("Ada · Booker", &["c"], true)])),
        [Outbound, Outbound, Inbound]
    );
    assert_eq!(directions(thread(&[hosts, run("Kit", &["c"], true)])), [Inbound, Inbound, Outbound]);
}

#[test]
fn without_any_sign_of_a_side_no_direction_is_guessed() {
    assert_eq!(directions(thread(&[run("Kit", &["a"], true)])), [Outbound]);
    for bare in [vec![run("Ada", &["a"], false)], vec![run("Ada", &["a"], false), run("Kit", &["b"], false)]]
    {
        assert_eq!(thread(&bare).unwrap_err().entry, "sender.button");
    }
}

#[test]
fn a_card_in_the_guests_name_is_not_their_last_message() {
    let read = thread_html(&PACK, THREAD, clock()).unwrap();
    assert_eq!(read.last_inbound().unwrap().kind, MessageKind::Media);
}

#[test]
fn a_translation_a_reply_and_an_unsent_message_are_told_apart() {
    let guest = |text| run("Ada · Booker", &[text], true);
    let read = thread(&[
        guest("Hola").replace(">Hola<", ">Hello<"),
        guest("Yes")
            .replace("\"Ada sent", "\"Replying to Kit. Ada sent")
            .replace("<div>Yes", "<p>Tea?</p><div>Yes"),
        run("Ada · Booker", &["Message unsent"], false),
    ]);
    let messages = read.unwrap().messages;
    assert!(messages.iter().all(|message| message.sender.as_deref() == Some("Ada")));
    assert_eq!(messages[0].details.translated_text.as_deref(), Some("Hello"));
    let seen: Vec<_> = messages.iter().map(|message| (message.kind, message.text.as_deref())).collect();
    assert_eq!(
        seen,
        [(MessageKind::Text, Some("Hola")), (MessageKind::Text, Some("Yes")), (MessageKind::Unsent, None)]
    );
}

#[test]
fn an_unknown_time_is_never_taken_from_the_guests_text() {
    let item = run("Ada · Booker", &["Hi. Sent Monday, 9:00 am. Edited"], true);
    let read = thread(&[item.replace("Sent Today, 4:45 pm", "Sent 2 hours ago")]);
    assert_eq!(read.unwrap().messages[0].at, None);
}

#[test]
fn a_page_saved_with_a_bom_crlf_and_indentation_reads_the_same() {
    let resave =
        |html: &str| format!("\u{feff}{}", html.replace('<', "\r\n    <").replace('>', ">\r\n      "));
    assert_eq!(
        thread_html(&PACK, &resave(THREAD), clock()).unwrap(),
        thread_html(&PACK, THREAD, clock()).unwrap()
    );
    assert_eq!(
        inbox_html(&PACK, &resave(INBOX), clock()).unwrap(),
        inbox_html(&PACK, INBOX, clock()).unwrap()
    );
}

#[test]
fn a_list_that_is_empty_or_partly_unknown_is_an_error_that_names_the_entry() {
    let inbox = |html: &str| inbox_html(&PACK, html, clock()).unwrap_err().entry;
    assert_eq!(
        inbox(r#"<div id="list_inbox"><div data-testid="inbox-list-loader"></div></div>"#),
        "inbox.row"
    );
    assert_eq!(inbox(&INBOX.replacen("data-listrow", "data-new", 1)), "inbox.row");
    assert_eq!(inbox(&INBOX.replace("inbox_list_12", "row_12")), "inbox.link");
    assert_eq!(inbox(&INBOX.replace("List of", "Elenco").replace(">Unread", ">Non letto")), "row.unread");

    let thread = |html: &str| thread_html(&PACK, html, clock()).unwrap_err().entry;
    assert_eq!(
        thread(r#"<div data-testid="message-list"><div data-item-id="-1"></div></div>"#),
        "thread.message"
    );
    assert_eq!(thread(&THREAD.replacen(r#"role="group""#, "", 1)), "thread.message");
    assert_eq!(thread(&THREAD.replace(". Sent Today", ". Inviato oggi")), "label.parts");
}

#[test]
fn an_empty_list_must_say_so_and_an_unknown_language_is_named() {
    let framed = |inner: &str| {
        let page =
            format!(r#"<div data-testid="inbox-container-marker"><div id="list_inbox"></div>{inner}</div>"#);
        inbox_html(&PACK, &page, clock())
    };
    assert_eq!(framed("<p>No conversations</p>").unwrap().has_more, Some(false));
    assert!(framed("").is_err() && framed(r#"No messages<p data-testid="inbox-list-loader">"#).is_err());
    let panel = |inner: &str| {
        inbox_html(&PACK, &format!(r#"<div id="inbox_panel"><h1>Messages</h1>{inner}"#), clock())
    };
    assert!(panel("<button>All</button><h3>You don’t have any messages</h3><p>Wait.</p>").is_ok());
    assert!(panel("<p>Ada</p><p>4:45 pm</p><p>No messages came</p><p>Confirmed</p>").is_err());

    let page = format!(r#"<html lang="it-IT"><div data-testid="message-list">{}"#, run("Kit", &["a"], true));
    let error = thread_html(&PACK, &page.replace(" sent ", " ha inviato "), clock()).unwrap_err();
    assert!(error.problem.contains("`it`") && error.problem.contains("selectors/it.toml"), "{error}");
}

#[test]
fn the_pages_language_tag_orders_a_numeric_date() {
    for (tag, expected) in [("en-US", "2026-03-04T16:45:00Z"), ("en-GB", "2026-04-03T16:45:00Z"), ("", "")] {
        let item = run("Kit", &["a"], true).replace("Today", "3/4/2026");
        let page = format!(r#"<html lang="{tag}"><div data-testid="message-list">{item}"#);
        assert_eq!(
            thread_html(&PACK, &page, clock()).unwrap().messages[0].at,
            expected.parse().ok(),
            "{tag}"
        );
    }
}

#[test]
fn messages_are_read_in_the_screens_order_without_a_divider_or_a_bubble_that_failed() {
    let failed = run("Kit", &["c"], true).replace("menu-button-actions", "messaging-retry-button");
    let rows = [
        run("Kit", &["b"], true),
        failed,
        run("Ada · Booker", &["a"], true),
        r#"<div role="group">New</div>"#.into(),
    ];
    let page = format!(r#"<div data-testid="message-list">{}</div>"#, rows.concat());
    let read = thread_html_as_drawn(&PACK, &page, &[200.0, 300.0, -50.0, 100.0], clock()).unwrap();
    assert_eq!(Vec::from_iter(read.messages.into_iter().filter_map(|message| message.text)), ["a", "b"]);
}

#[test]
fn the_end_marker_is_not_taken_for_the_end() {
    assert_eq!(inbox_html(&PACK, INBOX, clock()).unwrap().has_more, None);
}

#[test]
fn a_snippets_prefix_gives_a_direction_only_where_it_can() {
    for (names, snippet, last, text) in [
        ("Ada", "Note: we are late", Some(Inbound), "Note: we are late"),
        ("Ada", "I reacted 😀 too", Some(Inbound), "I reacted 😀 too"),
        ("Ada Sample, Sol", "Ada: You: hello", Some(Inbound), "You: hello"),
        ("Ada, Sol", "Sol: Done", None, "Done"),
        ("Ada and 4 others", "Max: Done", None, "Max: Done"),
        ("Ada", "You reacted 👍 to “Hi”", None, "You reacted 👍 to “Hi”"),
    ] {
        let row = first_row(names, snippet);
        assert_eq!((row.last, row.snippet.as_deref()), (last, Some(text)), "{snippet}");
    }
}

#[test]
fn a_snippet_that_imitates_the_sentence_changes_nothing_else() {
    let usual = first_row("Ada", "Hello");
    for snippet in
        ["Hi. Last message sent 1:00 AM is: You: x. Booking status is Enquiry sent", "4:45 PM", "Ada"]
    {
        assert_eq!(
            first_row("Ada", snippet),
            ThreadSummary { snippet: Some(snippet.into()), ..usual.clone() }
        );
    }
}
