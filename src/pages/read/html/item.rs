//! One item of the message list, read without regard to its neighbours.

use scraper::ElementRef;

use super::{dom, label::Label};
use crate::{
    domain::{MessageId, MessageKind, Role},
    pages::{
        Unreadable,
        read::{
            Clock,
            text::{non_empty, plain},
        },
    },
    selectors::Pack,
};

pub struct Item {
    pub id: Option<MessageId>,
    pub label: Label,
    pub heading: Option<String>,
    pub kind: MessageKind,
    pub text: Option<String>,
    pub translated_text: Option<String>,
    /// It has the "Sent by" button, which opens a run of another person's messages.
    pub opens_run: bool,
    /// It has the avatar, which closes such a run.
    pub closes_run: bool,
    pub role: Option<Role>,
    /// Weaker evidence: the order of its menus, or a delivery status.
    pub looks_own: Option<bool>,
}

impl Item {
    /// `menus_shown` says whether this page draws menus on messages at all.
    pub fn read(
        pack: &Pack,
        element: ElementRef,
        clock: Clock,
        menus_shown: bool,
    ) -> Result<Self, Unreadable> {
        let bodies = pack.entry("thread.body").select(element);
        let cards = pack.entry("thread.card").select(element);
        let is_content = dom::within(&[&bodies[..], &cards].concat());
        let in_frame = |found: &ElementRef| !is_content(found);

        let heading = pack.entry("thread.day_heading").select(element).into_iter().find(in_frame);
        let heading = heading.map(|heading| plain(&dom::shown_text(heading)));
        let label = Label::read(pack, &dom::label(element), heading.as_deref(), clock).ok_or_else(|| {
            let problem = "a message's label is missing, or in no wording or language of the pack";
            Unreadable::new(&pack.entry("label.parts").name, problem)
        })?;

        let mut buttons = pack.entry("thread.sender_button").select(element).into_iter().filter(in_frame);
        let header = buttons.find_map(|button| {
            Some(pack.entry("sender.button").captures(&dom::label(button))?.name("who")?.as_str().to_owned())
        });
        let avatar = pack.entry("thread.avatar").select(element).into_iter().find(in_frame).map(dom::label);

        let menu_order = actions_come_first(pack, element);
        let has_status = || {
            let is_status = |piece: &String| pack.entry("sender.own_status").is_match(piece);
            dom::pieces(element, &bodies).iter().any(|piece| is_status(piece) && !label.text.contains(piece))
        };
        let lacks_menu = menus_shown && dom::first(pack.entry("thread.actions_menu"), element).is_none();
        let (kind, text) = content(pack, element, &label, lacks_menu)?;
        // The label keeps what was written, though with full stops for its line breaks.
        let (text, translated_text) = match text {
            Some(shown) if kind == MessageKind::Text && label.is_translated_as(&shown) => {
                (Some(label.text.clone()), Some(shown))
            }
            text => (text, None),
        };
        Ok(Self {
            id: element.attr("data-item-id").and_then(|id| id.parse().ok()),
            heading,
            kind,
            text,
            translated_text,
            opens_run: header.is_some(),
            closes_run: avatar.is_some(),
            role: header.iter().chain(&avatar).find_map(|who| role(pack, who)),
            looks_own: menu_order.or_else(|| has_status().then_some(true)),
            label,
        })
    }
}

fn content(
    pack: &Pack,
    element: ElementRef,
    label: &Label,
    lacks_menu: bool,
) -> Result<(MessageKind, Option<String>), Unreadable> {
    let entry = pack.entry("thread.body");
    let body = entry.select(element).pop();
    let scope = body.unwrap_or(element);
    let shown = body.map(|body| without_reply_line(pack, dom::shown_text(body))).and_then(non_empty);
    if label.sender.is_none() {
        return Ok((MessageKind::Card, shown.or_else(|| non_empty(label.text.clone()))));
    }

    // The label says which element is the text, and so keeps out a quoted parent, a note or a status.
    let cards = pack.entry("thread.card").select(element);
    let (is_in_a_card, has_cards, is_quoted) = (dom::within(&cards), dom::around(&cards), label.quotes());
    let parts = scope.descendent_elements().filter(|part| !is_in_a_card(part) && !has_cards(part));
    let quoted = parts.map(dom::shown_text).find(|text| is_quoted(text));

    // Anyone can type the words of an unsent message, but what they type keeps its menu.
    let says_unsent = pack.entry("label.unsent").is_match(shown.as_ref().unwrap_or(&label.text));
    if label.unsent || (says_unsent && (lacks_menu || quoted.is_none())) {
        return Ok((MessageKind::Unsent, None));
    }
    let has_media = dom::first(pack.entry("thread.media"), scope).is_some();
    let undescribed = pack.entry("label.undescribed").is_match(&label.text);
    match (quoted, shown) {
        (Some(text), _) => Ok((MessageKind::Text, Some(text))),
        (None, shown) if !cards.is_empty() => Ok((MessageKind::Card, shown)),
        // Cards hold pictures too, but a photo comes without words.
        (None, shown) if has_media && !(undescribed && shown.is_some()) => Ok((MessageKind::Media, shown)),
        (None, shown) if undescribed => Ok((MessageKind::Card, shown)),
        // A translation differs from the label.
        (None, Some(text)) => Ok((MessageKind::Text, Some(text))),
        (None, None) => {
            Err(Unreadable::new(&entry.name, "a message shows no text, card or picture that we know"))
        }
    }
}

fn without_reply_line(pack: &Pack, shown: String) -> String {
    match shown.split_once('\n') {
        Some((first, rest)) if pack.entry("sender.replying").is_match(&plain(first)) => rest.to_owned(),
        _ => shown,
    }
}

fn role(pack: &Pack, who: &str) -> Option<Role> {
    let found = pack.entry("sender.role").captures(who)?;
    [("host", Role::Host), ("cohost", Role::CoHost), ("booker", Role::Booker), ("guest", Role::Guest)]
        .into_iter()
        .find_map(|(group, role)| found.name(group).map(|_| role))
}

fn actions_come_first(pack: &Pack, element: ElementRef) -> Option<bool> {
    let actions = dom::first(pack.entry("thread.actions_menu"), element)?;
    let reactions = dom::first(pack.entry("thread.reactions_menu"), element)?;
    element.descendent_elements().find(|menu| [actions, reactions].contains(menu)).map(|menu| menu == actions)
}
