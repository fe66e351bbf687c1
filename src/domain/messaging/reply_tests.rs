use super::*;
use Direction::*;

fn message(id: u32, direction: Direction, kind: MessageKind, text: &str) -> Message {
    Message {
        details: Default::default(),
        id: id.to_string().parse().ok(),
        kind,
        direction,
        sender: None,
        sender_id: if direction == Outbound { "1" } else { "2" }.parse().ok(),
        at: Some(DateTime::UNIX_EPOCH),
        text: Some(text.into()),
    }
}

fn text(id: u32, direction: Direction, text: &str) -> Message {
    message(id, direction, MessageKind::Text, text)
}

/// A thread whose message 10 is the basis of `reply()`.
fn thread(earlier: &[Message], later: &[Message]) -> Thread {
    Thread {
        messages: [earlier, &[text(10, Inbound, "Is there parking?")], later].concat(),
        ..Thread::default()
    }
}

fn reply() -> Reply {
    Reply {
        thread_id: "5".parse().unwrap(),
        text: "Yes, two spaces.".parse().unwrap(),
        caller_key: None,
        guest: None,
        reservation_id: None,
        basis: "10".parse().unwrap(),
        replace_draft: false,
        repeat: false,
        listing_id: None,
        context: Vec::new(),
        new_after: None,
        send_at: None,
        occasion: None,
        since: Default::default(),
    }
}

fn find(thread: &Thread, id: Option<&str>) -> ReplySighting {
    let id = id.map(|id| id.parse().unwrap());
    reply().find(thread, &reply().basis, &"1".parse().unwrap(), id.as_ref()).unwrap()
}

#[test]
fn the_dedupe_key_ignores_case_and_white_space() {
    let key = |text: &str| text.parse::<ReplyText>().unwrap().dedupe_key(&"5".parse().unwrap());
    assert_eq!(key("  See\r\n\r\nYOU  soon "), hex::encode(Sha256::digest("5\nsee you soon")));
    assert_ne!(key("see you soon"), key("see you soon!"));
}

#[test]
fn text_that_cannot_be_sent_is_refused_with_its_cause() {
    let cause = |text: &str| text.parse::<ReplyText>().unwrap_err().0;
    assert!(cause(" \n\u{200b}").contains("empty"));
    assert!(cause("a\u{1b}[2J").contains("U+001B"));
    assert!(cause(&"é".repeat(LONGEST_REPLY + 1)).contains("longer"));
}

#[test]
fn only_a_persons_new_message_changes_the_basis() {
    let check = |later: &[Message]| {
        let ours = ["12".parse().unwrap()];
        reply().check_basis(&thread(&[], later), &ours, DateTime::UNIX_EPOCH).map_err(|problem| problem.code)
    };
    assert_eq!(check(&[message(11, Inbound, MessageKind::Card, ""), text(12, Outbound, "Hello")]), Ok(()));
    assert_eq!(check(&[message(11, Inbound, MessageKind::Media, "")]), Err(Code::BasisChanged));
    assert_eq!(check(&[text(13, Outbound, "A colleague's answer")]), Err(Code::BasisChanged));
}

#[test]
fn a_copy_in_the_live_thread_is_a_duplicate_for_a_day() {
    let live = thread(&[text(9, Outbound, "yes, two  spaces.")], &[]);
    let at = |hours| reply().check_basis(&live, &[], DateTime::UNIX_EPOCH + TimeDelta::hours(hours));
    assert_eq!(at(23).unwrap_err().code, Code::Duplicate);
    assert_eq!(at(25), Ok(()));
}

#[test]
fn a_copy_is_no_duplicate_once_the_caller_has_read_something_said_after_it() {
    let copy = |id| text(id, Outbound, reply().text.as_str());
    let check = |live: Thread, last: &str| {
        let reply =
            Reply { new_after: last.parse().ok(), basis: live.landmark().unwrap().clone(), ..reply() };
        reply.check_basis(&live, &[], DateTime::UNIX_EPOCH).map_err(|problem| problem.code)
    };
    assert_eq!(check(thread(&[copy(9)], &[]), "10"), Ok(()));
    let card = message(12, System, MessageKind::Card, "Booked");
    for last in ["10", "11", "12", "99"] {
        assert_eq!(
            check(thread(&[copy(9)], &[copy(11), card.clone()]), last),
            Err(Code::Duplicate),
            "{last}"
        );
    }
}

#[test]
fn an_earlier_copy_or_a_guests_echo_proves_nothing() {
    let live = thread(&[text(9, Outbound, "Yes, two spaces.")], &[text(11, Inbound, "Yes, two spaces.")]);
    assert_eq!(find(&live, None).copies, 0);
    assert_eq!(find(&live, Some("9")).copies, 0);
}

#[test]
fn a_bubble_without_an_id_or_a_sender_confirms_nothing() {
    let stored = text(11, Outbound, reply().text.as_str());
    assert_eq!(find(&thread(&[], std::slice::from_ref(&stored)), None).copies, 1);
    for drawn in [Message { id: None, ..stored.clone() }, Message { sender_id: None, ..stored }] {
        assert_eq!(find(&thread(&[], &[drawn]), None).copies, 0);
    }
}

#[test]
fn a_scheduled_replys_notice_is_no_landmark_and_the_id_alone_finds_a_reply() {
    let live = thread(&[], &[message(11, System, MessageKind::Card, "Scheduled for tomorrow")]);
    assert_eq!(live.landmark(), Some(&reply().basis));
    let only_ours = Thread { messages: vec![text(12, Outbound, reply().text.as_str())], ..Thread::default() };
    assert_eq!(find(&only_ours, Some("12")).copies, 1);
}

#[test]
fn the_id_finds_a_reply_that_the_site_altered() {
    let live = thread(&[], &[text(11, Outbound, "Yes, (hidden).")]);
    assert_eq!(find(&live, Some("11")).altered_to.as_deref(), Some("Yes, (hidden)."));
    assert_eq!(find(&live, None).copies, 0);
}
