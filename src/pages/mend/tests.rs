use std::{env, fs, path::PathBuf};

use regex::Regex;
use scraper::{ElementRef, Html};
use serde_json::json;

use super::{
    contest::{pattern_for, rank},
    sketch::Node,
    *,
};
use crate::{
    browser::Element,
    pages::{
        messaging::mend::{messages, rows},
        read::{self, Clock},
    },
};

fn sketch(html: &str, private: &[&str]) -> Sketch {
    fn add(element: ElementRef, parent: Option<usize>, nodes: &mut Vec<Node>) {
        let attributes = element.value().attrs().filter(|(name, _)| !["class", "style"].contains(name));
        let place = nodes.len();
        nodes.push(Node {
            parent,
            tag: element.value().name().into(),
            attributes: attributes.map(|(name, value)| (name.into(), value.into())).collect(),
            text: element
                .children()
                .filter_map(|child| child.value().as_text())
                .map(|text| &**text)
                .collect(),
            has_box: true,
            handle: None,
        });
        element.child_elements().for_each(|child| add(child, Some(place), nodes));
    }
    let mut nodes = Vec::new();
    add(Html::parse_document(html).root_element(), None, &mut nodes);
    Sketch::new(nodes, &Vec::from_iter(private.iter().map(ToString::to_string)))
}

/// For the elements that have a `title`, which no selector uses.
fn selector(html: &str, by_name: bool) -> Option<String> {
    let page = sketch(html, &["Maya Sample"]);
    let nodes = Vec::from_iter(
        (0..page.nodes.len()).filter(|node| page.nodes[*node].attributes.contains_key("title")),
    );
    page.selector(&Wanted { by_name, ..Wanted::exactly(&nodes) })
}

#[test]
fn a_selector_is_the_simplest_that_holds_no_class_hash_number_name_or_state() {
    for (html, expected) in [
        (
            r#"<p title data-qa="row-17"></p><p title data-qa="row-18"></p><p data-qa="tip"></p>"#,
            Some(r#"p[data-qa^="row-"]"#),
        ),
        (r#"<nav><a></a></nav><main><a title class="x1"></a></main>"#, Some("main a")),
        (r#"<b role="row" title><i></i></b><b role="row"><u></u></b>"#, Some(r#"[role="row"]:has(i)"#)),
        (
            r#"<p></p><p title class="own" data-k="kazoo"></p><p data-k="1x9z"></p><p data-k="7b2c"></p><p></p>"#,
            None,
        ),
        (
            r#"<p></p><p title id="x7f3a" aria-expanded="true" aria-label="Maya"></p><p aria-label="Jo"></p><p></p>"#,
            Some(r#"p[aria-label]:not([aria-label="Jo"])"#),
        ),
    ] {
        let found = selector(html, false);
        assert_eq!(found.as_deref(), expected, "{html}");
    }
}

#[test]
fn a_controls_selector_names_it_even_when_it_is_alone_and_stops_before_a_guests_name() {
    assert_eq!(selector("<textarea title></textarea>", true), None);
    let named = selector(r#"<textarea title placeholder="Write to Maya"></textarea>"#, true);
    assert_eq!(named.unwrap(), r#"textarea[placeholder^="Write to "]"#);
    assert_eq!(selector(r#"<textarea title placeholder='"], * {'></textarea>"#, true), None);
    let pattern = Regex::new(&pattern_for("Close 1 night (now)")).unwrap();
    assert!(pattern.is_match("Close 12 night (now)") && !pattern.is_match("Close 1 night (now) and more"));
}

#[test]
fn rows_are_paired_in_order_either_way_and_a_short_name_does_not_take_anothers_row() {
    let told = ["al", "bo", "cy"].map(|name| vec![name.to_owned()]);
    assert_eq!(paired(&["tips", "al", "bo also", "cy"], &told), [1, 2, 3]);
    assert_eq!(paired(&["cy", "bo", "al"], &told), [0, 1, 2]);
    assert_eq!(paired(&["al bo cy"], &told), [0]);
}

/// Takes every id and `data-` attribute off a page, mends the pack, and reads the page as it was read before.
fn mend_stripped(inbox: &str, thread: &str) {
    let (pack, hooks) = (Pack::built_in(), Regex::new(r#"\s(id|data-[\w-]+)="[^"]*""#).unwrap());
    let clock = Clock { now: "2026-04-28T17:00:00Z".parse().unwrap(), zone: chrono_tz::UTC, day_first: None };

    let (told, bare) = (read::inbox_html(&pack, inbox, clock).unwrap().threads, hooks.replace_all(inbox, ""));
    assert!(rows::prove(&pack, &bare, &told, clock).is_err());
    let proposals = rows::Rows.propose(&pack, &sketch(&bare, &[]), &told);
    let mut mended = proposals.iter().map(|overrides| pack.with(overrides).unwrap());
    let mended = mended
        .find(|pack| rows::prove(pack, &bare, &told, clock).is_ok())
        .unwrap_or_else(|| panic!("{proposals:?}"));
    assert_eq!(
        read::inbox_beside(&mended, &read::document(&bare).unwrap(), &told, clock).unwrap().threads,
        told
    );
    assert!(
        rows::prove(&mended, &bare, &told[1..], clock).is_err(),
        "a row that no response holds proves nothing"
    );

    let (told, bare) = (read::thread_html(&pack, thread, clock).unwrap(), hooks.replace_all(thread, ""));
    assert!(messages::prove(&pack, &bare, &told, clock).is_err());
    let proposals = messages::Messages(&"1".parse().unwrap()).propose(&pack, &sketch(&bare, &[]), &told);
    let mut mended = proposals.iter().map(|overrides| pack.with(overrides).unwrap());
    let mended = mended
        .find(|pack| messages::prove(pack, &bare, &told, clock).is_ok())
        .unwrap_or_else(|| panic!("{proposals:?}"));
    let page = read::document(&bare).unwrap();
    assert_eq!(mended.entry("thread.message").select(page.root_element()).len(), told.messages.len());
}

#[test]
fn pages_without_any_hook_are_mended() {
    mend_stripped(
        include_str!("../../../fixtures/pages/inbox-april.html"),
        include_str!("../../../fixtures/pages/thread-april.html"),
    );
}

#[test]
#[ignore = "needs the captures, in the folder that AIRBNB_GATEWAY_CAPTURES names"]
fn real_captures_without_any_hook_are_mended() {
    let folder =
        PathBuf::from(env::var_os("AIRBNB_GATEWAY_CAPTURES").expect("AIRBNB_GATEWAY_CAPTURES is set"));
    let [inbox, thread] =
        ["inbox.html", "thread.html"].map(|file| fs::read_to_string(folder.join(file)).unwrap());
    mend_stripped(&inbox, &thread);
}

fn element(name: &str, x: f64) -> Element {
    let element = json!({
        "handle": name, "candidate": 0, "text": name, "name": name, "value": "", "visible": true, "disabled": false,
        "checked": false, "beside": ["Add a photo"], "attributes": {}, "centre": [x, 800.0], "size": [30.0, 30.0],
    });
    serde_json::from_value(element).unwrap()
}

#[test]
fn only_a_control_beyond_doubt_is_proven() {
    let (pack, old) = (Pack::built_in(), Fingerprint::of(&element("Send", 900.0)));
    let ranked = |control, remembered, passed: &[(&str, f64)]| {
        let mut entrants =
            Vec::from_iter(passed.iter().map(|(name, x)| Entrant::new(element(name, *x), None)));
        let is_proven = rank(&pack, control, remembered, &mut entrants);
        let best = entrants.iter().find(|entrant| entrant.refusal.is_none());
        (best.map(|best| best.element.name.clone()).unwrap_or_default(), is_proven)
    };
    for (remembered, passed, best, is_proven) in [
        (None, &[("Improve wording", 900.0), ("Submit", 500.0)][..], "Submit", true),
        (Some(&old), &[("Improve wording", 900.0), ("Submit", 500.0)], "Submit", true),
        (Some(&old), &[("Post", 500.0), ("Send", 900.0)], "Send", false),
        (None, &[("Go", 900.0)], "Go", false),
        (Some(&old), &[("Go", 900.0)], "Go", true),
        (Some(&old), &[("Go", 300.0)], "Go", false),
        (Some(&old), &[("Improve wording", 500.0), ("Go", 900.0)], "Go", false),
        (Some(&old), &[("Send later", 900.0)], "", false),
    ] {
        assert_eq!(ranked(Control::Send, remembered, passed), (best.into(), is_proven), "{passed:?}");
    }
    let follower = Entrant { follows_the_responses: true, ..Entrant::new(element("On", 0.0), None) };
    let named = Entrant::new(element("Open", 90.0), None);
    assert!(rank(&pack, Control::Available, None, &mut [named.clone()]));
    assert!(!rank(&pack, Control::Available, None, &mut [named.clone(), follower]));
    assert!(!rank(&pack, Control::Available, None, &mut [Entrant { is_untried: true, ..named }]));
    for notes in ["Your notes", "Write a note", "Message your co-host"] {
        assert_eq!(ranked(Control::Composer, Some(&old), &[(notes, 900.0)]), (String::new(), false));
    }
}
