//! Seeded names and texts that imitate the site's own wording, in every language of the pack.

use fastrand::Rng;

use super::{
    inbox_html,
    tests::{PACK, clock, escape, run, thread},
};
use crate::domain::{Direction::*, MessageKind};

const PIECES: [&str; 30] = [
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
    "Replying to Kit",
    "Sent by Kit · Host at 1:00 pm",
    "message but description not available",
    "Sending...",
    "Kit a envoyé ",
    ". Envoyé hier, 09:00",
    "Kit hat Folgendes gesendet: ",
    " gesendet. Gesendet Gestern, 09:00",
    "Der Airbnb-Service sagt: ",
    "Unread. ",
    "Non lu",
    "Ungelesen. ",
    ". Last message sent 1:00 AM is: ",
    ". Dernier message envoyé 01:00 : ",
    ". Letzte Nachricht, gesendet 01:00: ",
    ". Booking status is Enquiry sent",
    "...",
    "\n",
    "<b>\"&",
    "é 👋  日本",
];
const GUESTS: [&str; 8] =
    ["Dr. Ada", "Read", "Unread", "Sent", "Kit", "O'Sample <b>", "J. R. Sample", "見本"];

fn text(random: &mut Rng) -> String {
    let text: String = (0..random.usize(1..4)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
    if text.trim().is_empty() { "Hi".into() } else { text.trim().into() }
}

#[test]
fn no_name_or_text_changes_a_messages_sender_side_time_or_kind() {
    let mut random = Rng::with_seed(7);
    for round in 0..240 {
        let (verb, stamp) = [
            (" sent ", "Sent Today, 4:45 pm"),
            (" a envoyé ", "Envoyé Aujourd’hui, 16:45"),
            (" hat Folgendes gesendet: ", "Gesendet Heute, 16:45"),
        ][round % 3];
        let guest = format!("{} · Booker", GUESTS[random.usize(..GUESTS.len())]);
        let (mut items, mut expected) = (Vec::new(), Vec::new());
        for (who, direction) in [(&*guest, Inbound), ("Kit", Outbound), ("May · Co‑host", Outbound)] {
            let texts = [(); 3].map(|()| text(&mut random));
            let name = who.split(" · ").next().unwrap();
            let english = run(who, &texts.each_ref().map(String::as_str), true);
            items.push(
                english
                    .replace(&format!("label=\"{name} sent "), &format!("label=\"{name}{verb}"))
                    .replace("Sent Today, 4:45 pm", stamp),
            );
            expected.extend(texts.map(|text| (Some(name.to_owned()), direction, Some(text))));
        }
        let messages = thread(&items).unwrap().messages;
        let seen = messages.iter().map(|m| (m.sender.clone(), m.direction, m.text.clone()));
        assert_eq!(seen.collect::<Vec<_>>(), expected);
        for message in messages {
            assert_eq!((message.at, message.kind), ("2026-09-29T16:45:00Z".parse().ok(), MessageKind::Text));
            assert!(!message.details.edited && message.details.translated_text.is_none(), "{message:?}");
        }
    }
}

/// A language's words for read and unread, its sentence in April and in September, and its spoken prefix.
const ROWS: [[&str; 5]; 3] = [
    [
        "Read",
        "Unread",
        " Conversation with NAME. Last message sent 4:45 PM is: TEXT. Booking status is Confirmed. Reservation.",
        ". Confirmed. 4–9 Oct. Unread Loft. NAME. Last message sent 4:45 PM is: TEXT.",
        "Automatically translated: ",
    ],
    [
        "Lu",
        "Non lu",
        " Conversation avec NAME. Dernier message envoyé 16:45 : TEXT. Statut de la réservation : Confirmée.",
        ". Confirmée. 4–9 oct.. Unread Loft. NAME. Dernier message envoyé 16:45 : TEXT.",
        "Traduit automatiquement : ",
    ],
    [
        "Gelesen",
        "Ungelesen",
        " Unterhaltung mit NAME. Letzte Nachricht, gesendet 16:45: TEXT. Buchungsstatus: Bestätigt.",
        ". Bestätigt. 4.–9. Okt.. Unread Loft. NAME. Letzte Nachricht, gesendet 16:45: TEXT.",
        "Automatisch übersetzt: ",
    ],
];

#[test]
fn no_name_or_text_changes_a_rows_mark_guest_or_time() {
    let mut random = Rng::with_seed(11);
    for round in 0..600 {
        let (words, unread) = (ROWS[round % 3], random.bool());
        let guest = GUESTS[random.usize(..GUESTS.len())];
        let snippet = text(&mut random).split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, shown) = (escape(guest), escape(&snippet));
        let sentence = words[random.usize(2..4)].replace("NAME", &name).replace("TEXT", &shown);
        let (state, prefix) = (words[usize::from(unread)], words[4]);
        let page = format!(
            r#"<div id="list_inbox"><div data-listrow><a data-testid="inbox_list_1">{state}{sentence}</a>
               <p>{name}</p><p>{name}</p><p>16:45</p><p>{shown}</p><p>{prefix}{shown}</p></div></div>"#
        );
        let row = inbox_html(&PACK, &page, clock()).unwrap().threads.remove(0);
        assert_eq!(
            (row.unread, row.guest.as_deref(), row.at, row.last, row.snippet),
            (unread, Some(guest), "2026-09-29T16:45:00Z".parse().ok(), Some(Inbound), Some(snippet)),
            "{page}"
        );
    }
}
