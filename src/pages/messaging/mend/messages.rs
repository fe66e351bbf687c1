//! A thread's messages, by their texts.

use std::sync::Arc;

use async_trait::async_trait;

use super::{opening, said_by};
use crate::{
    domain::{MessageKind, Thread, ThreadId},
    pages::{
        Visit,
        error::Result,
        mend::{Part, Proof, Sketch, Wanted, gist, paired},
        read::{self, Clock},
        sources,
    },
    selectors::{Entry, Override, Pack},
};

pub struct Messages<'a>(pub &'a ThreadId);

#[async_trait]
impl Part for Messages<'_> {
    const WHAT: &'static str = "the messages of a thread";
    const IS_ONLY_READ: bool = true;
    type Told = Thread;

    fn entries(pack: &Pack) -> (&Entry, &Entry) {
        (pack.entry("thread.message"), pack.entry("operation.thread"))
    }

    fn told(&self, visit: &Visit) -> Option<Thread> {
        let bodies = [visit.pack.entry("operation.inbox"), visit.pack.entry("operation.thread")]
            .map(|entry| visit.responses(entry));
        let told = read::thread_responses(
            bodies.iter().flatten().map(Arc::as_ref),
            self.0,
            Some(&sources::viewer(visit)?),
        );
        told.ok().map(|told| told.thread).filter(|thread| !thread.messages.is_empty())
    }

    fn private(told: &Thread) -> Vec<String> {
        told.messages.iter().filter_map(|message| message.sender.clone()).collect()
    }

    fn propose(&self, pack: &Pack, page: &Sketch, told: &Thread) -> Vec<Vec<Override>> {
        let texts = texts(told);
        let label = |node: usize| read::plain(page.nodes[node].attribute("aria-label"));
        let mut kinds = page.kinds_saying(&texts, 2);
        kinds.sort_by_key(|kind| kind.iter().all(|node| label(*node).is_empty()));
        let propose = |kind: &Vec<usize>| {
            // Cards and photos have no text to be found by. A kind with more members than there are messages holds others too.
            let said = paired(&Vec::from_iter(kind.iter().map(|node| page.says(*node))), &texts);
            let is_a_message = |(place, node): &(usize, &usize)| {
                kind.len() <= told.messages.len()
                    || said.contains(place)
                    || pack.entry("label.parts").is_match(&label(**node))
            };
            let rows = Vec::from_iter(kind.iter().enumerate().filter(is_a_message).map(|(_, node)| *node));
            let row = Override::of(pack.entry("thread.message"), page.selector(&Wanted::exactly(&rows))?);
            let with_body = body(page, &rows, told)
                .map(|body| vec![row.clone(), Override::of(pack.entry("thread.body"), body)]);
            Some(with_body.into_iter().chain([vec![row]]))
        };
        kinds.iter().take(3).filter_map(propose).flatten().collect()
    }

    async fn prove(&self, visit: &Visit, told: &Thread) -> Result<Proof> {
        let (html, clock) = sources::dom(visit).await?;
        Ok(prove(&visit.pack, &html, told, clock))
    }
}

/// What holds a message's text and nothing else, if it has a hook. Without it a translated message cannot be read.
fn body(page: &Sketch, rows: &[usize], told: &Thread) -> Option<String> {
    let texts = Vec::from_iter(told.messages.iter().filter_map(|message| message.text.as_deref()).map(gist));
    let is_in_a_row = |node: usize| rows.iter().any(|row| page.under(*row).contains(&node));
    let is_a_text = |node: &usize| {
        is_in_a_row(*node) && texts.iter().any(|text| !text.is_empty() && text == page.says(*node))
    };
    page.kinds().into_iter().find_map(|kind| {
        let nodes = Vec::from_iter(kind.iter().copied().filter(is_a_text));
        let tolerated = &|node| kind.contains(&node) || !is_in_a_row(node);
        page.selector(&Wanted {
            nodes: Some(&nodes).filter(|nodes| nodes.len() > 1)?,
            tolerated,
            by_name: true,
        })
    })
}

pub fn prove(pack: &Pack, html: &str, told: &Thread, clock: Clock) -> Proof {
    let page = read::document(html).map_err(|unreadable| unreadable.to_string())?;
    let (rows, texts) = (pack.entry("thread.message").select(page.root_element()), texts(told));
    if rows.is_empty() {
        return Err("the messages that we know are not on the page".into());
    }
    let (in_rows, on_page) = (Vec::from_iter(rows.iter().map(said_by)), said_by(&page.root_element()));
    let said = paired(&in_rows, &texts).len();
    // One side's bubbles may be of another kind than the other's.
    let is_in_a_row = |text: &Vec<String>| in_rows.iter().any(|row| row.contains(&text[0]));
    let (first, last) = (texts.iter().position(is_in_a_row), texts.iter().rposition(is_in_a_row));
    let mut between = first.zip(last).into_iter().flat_map(|(first, last)| &texts[first..last]);
    if between.any(|text| !is_in_a_row(text) && on_page.contains(&text[0])) {
        return Err("some of the page's messages are left out".into());
    }
    let holds_the_texts =
        said >= texts.len().min(2) && rows.len() - said <= told.messages.len() - texts.len();
    match read::thread_in(pack, &page, &[], clock) {
        Ok(shown)
            if read::reconcile_thread(told.clone(), &shown).1.is_empty() && said >= texts.len().min(1) =>
        {
            Ok(format!("the thread's {} messages read as the responses say", shown.messages.len()))
        }
        Ok(_) => Err("the messages do not read as the responses say".into()),
        // Their wording is new too. A write needs only to know which the rows are.
        Err(unreadable)
            if holds_the_texts && !["thread.list", "thread.message"].contains(&&*unreadable.entry) =>
        {
            Ok(format!("{said} messages hold the texts that the responses have, in their order"))
        }
        Err(unreadable) => Err(unreadable.to_string()),
    }
}

fn texts(told: &Thread) -> Vec<Vec<String>> {
    let written = told.messages.iter().filter(|message| message.kind == MessageKind::Text);
    let untranslated = written.filter(|message| message.details.translated_text.is_none());
    let openings = untranslated.filter_map(|message| message.text.as_deref()).map(opening);
    openings.filter(|opening| !opening.is_empty()).map(|opening| vec![opening]).collect()
}
