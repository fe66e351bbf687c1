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

static PACK: LazyLock<Pack> = LazyLock::new(Pack::built_in);

const INBOX: &str = include_str!("../../../../fixtures/pages/inbox-april.html");
const THREAD: &str = include_str!("../../../../fixtures/pages/thread-april.html");

fn clock() -> Clock {
    Clock { now: "2026-09-29T17:00:00Z".parse().unwrap(), zone: chrono_tz::UTC, day_first: None }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

/// One sender's messages in a row. `who` is `Name · Role`, or for our own just the name.
fn run(who: &str, texts: &[&str], menus: bool) -> String {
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

fn thread(items: &[String]) -> Result<Thread, Unreadable> {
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
fn a_translation_a_reply_and_an_unsent_message_are_read_as_shown() {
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
    let seen: Vec<_> = messages.iter().map(|message| (message.kind, message.text.as_deref())).collect();
    assert_eq!(
        seen,
        [(MessageKind::Text, Some("Hello")), (MessageKind::Text, Some("Yes")), (MessageKind::Unsent, None)]
    );
}

#[test]
fn an_unknown_time_is_never_taken_from_the_guests_text() {
    let item = run("Ada · Booker", &["Hi. Sent Monday, 9:00 am. Edited"], true);
    let read = thread(&[item.replace("Sent Today, 4:45 pm", "Sent 2 hours ago")]);
    assert_eq!(read.unwrap().messages[0].at, None);
}

#[test]
fn no_text_changes_a_sender_a_side_a_time_or_a_kind() {
    const PIECES: [&str; 18] = [
        "Kit sent ",
        " unsent a message",
        "Message unsent",
        ". Sent Monday, 9:00 am",
        ". Sent at 1:00 PM",
        ". Read by Kit",
        ". Edited",
        "Most Recent Message. ",
        "Yesterday. ",
        "Airbnb service says ",
        "Replying to Kit. ",
        "Sent by Kit · Host at 1:00 pm",
        "message but description not available",
        "Sending...",
        "...",
        "\n",
        "<b>\"&",
        "é 👋  日本",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let (mut items, mut expected) = (Vec::new(), Vec::new());
        for (who, direction) in
            [("Dr. Ada · Booker", Inbound), ("Kit", Outbound), ("May · Co‑host", Outbound)]
        {
            let mut text =
                || (0..random.usize(1..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect::<String>();
            let texts = [text(), text(), text()];
            let texts: Vec<_> =
                texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
            items.push(run(who, &texts, true));
            expected.extend(texts.iter().map(|text| (who.split(" · ").next(), direction, text.to_string())));
        }
        let messages = thread(&items).unwrap().messages;
        let seen =
            messages.iter().map(|m| (m.sender.as_deref(), m.direction, m.text.clone().unwrap_or_default()));
        assert_eq!(seen.collect::<Vec<_>>(), expected);
        let at = "2026-09-29T16:45:00Z".parse().ok();
        assert!(messages.iter().all(|message| message.at == at && message.kind == MessageKind::Text));
    }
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
    assert_eq!(inbox(&INBOX.replace("List of", "Liste des").replace(">Unread", ">Non lu")), "row.unread");

    let thread = |html: &str| thread_html(&PACK, html, clock()).unwrap_err().entry;
    assert_eq!(
        thread(r#"<div data-testid="message-list"><div data-item-id="-1"></div></div>"#),
        "thread.message"
    );
    assert_eq!(thread(&THREAD.replacen(r#"role="group""#, "", 1)), "thread.message");
    assert_eq!(thread(&THREAD.replace(". Sent Today", ". Envoyé aujourd’hui")), "label.parts");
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
