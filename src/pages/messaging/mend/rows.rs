//! The inbox's rows, by their guests' names and last messages.

use async_trait::async_trait;

use super::{opening, said_by};
use crate::{
    domain::{Inbox, ThreadSummary},
    pages::{
        Visit,
        error::Result,
        mend::{Part, Proof, Sketch, Wanted, gist, paired},
        read::{self, Clock},
        sources,
    },
    selectors::{Entry, Override, Pack},
};

pub struct Rows;

#[async_trait]
impl Part for Rows {
    const WHAT: &str = "the rows of the inbox";
    const IS_ONLY_READ: bool = true;
    type Told = Vec<ThreadSummary>;

    fn entries(pack: &Pack) -> (&Entry, &Entry) {
        (pack.entry("inbox.row"), pack.entry("operation.inbox"))
    }

    fn told(&self, visit: &Visit) -> Option<Self::Told> {
        let mut rows = super::super::inbox_rows::Rows::default();
        for body in visit.responses(visit.pack.entry("operation.inbox")) {
            read::inbox_response(&body).into_iter().for_each(|part| rows.add(Ok(part)));
        }
        rows.readable().map(|inbox| inbox.threads.clone())
    }

    fn private(told: &Self::Told) -> Vec<String> {
        told.iter().filter_map(|thread| thread.guest.clone()).collect()
    }

    fn propose(&self, pack: &Pack, page: &Sketch, told: &Self::Told) -> Vec<Vec<Override>> {
        let with_text = |thread: &ThreadSummary| {
            vec![name(thread), opening(thread.snippet.as_deref().unwrap_or_default())]
        };
        let mut kinds = page.kinds_saying(&Vec::from_iter(told.iter().map(with_text)), 2);
        for kind in &mut kinds {
            let named = paired(&Vec::from_iter(kind.iter().map(|node| page.says(*node))), &names(told));
            *kind = named.into_iter().map(|place| kind[place]).collect();
        }
        let selector = |kind: &Vec<usize>| Some((kind[0], page.selector(&Wanted::exactly(kind))?));
        let rows = Vec::from_iter(kinds.iter().take(4).filter_map(selector));
        kinds.sort_by_key(|kind| !page.nodes[kind[0]].takes_a_press());
        let mut proposals = Vec::new();
        for (link, link_css) in kinds.iter().take(4).filter_map(selector) {
            for (_, row_css) in
                rows.iter().filter(|(row, _)| *row != link && page.under(*row).contains(&link))
            {
                proposals.push(vec![
                    Override::of(pack.entry("inbox.row"), row_css),
                    Override::of(pack.entry("inbox.link"), &link_css),
                ]);
            }
        }
        proposals
    }

    async fn prove(&self, visit: &Visit, told: &Self::Told) -> Result<Proof> {
        if told.is_empty() {
            // An empty first answer may be followed by another.
            return Ok(match (super::InboxPage { visit }).says_it_is_empty().await? {
                true => Ok("the page too says that the inbox is empty".into()),
                false => {
                    Err("the responses list no thread, and the page does not say that there is none".into())
                }
            });
        }
        let (html, clock) = sources::dom(visit).await?;
        Ok(prove(&visit.pack, &html, told, clock))
    }
}

pub fn prove(pack: &Pack, html: &str, told: &[ThreadSummary], clock: Clock) -> Proof {
    let page = read::document(html).map_err(|unreadable| unreadable.to_string())?;
    let [rows, links] =
        [pack.entry("inbox.row"), pack.entry("inbox.link")].map(|entry| entry.select(page.root_element()));
    let named = paired(&Vec::from_iter(rows.iter().map(said_by)), &names(told)).len();
    if rows.is_empty() || rows.len() != links.len() {
        return Err("the rows that we know are not on the page".into());
    }
    match read::inbox_beside(pack, &page, told, clock) {
        Ok(shown) => {
            let told = Inbox { threads: told.to_vec(), viewer: None, has_more: None };
            let (joined, disagreements) = read::reconcile_inbox(told.clone(), &shown);
            match disagreements.is_empty() && joined.threads.len() == told.threads.len() {
                true => Ok(format!("the inbox's {} rows read as the responses say", shown.threads.len())),
                false => Err("the rows do not read as the responses say".into()),
            }
        }
        // Their wording is new too. They still serve to scroll the list.
        Err(unreadable) if unreadable.entry.starts_with("row.") && named == rows.len() => {
            Ok(format!("the inbox's {named} rows name the guests that the responses name, in their order"))
        }
        Err(unreadable) => Err(unreadable.to_string()),
    }
}

fn name(thread: &ThreadSummary) -> String {
    gist(thread.guest.as_deref().unwrap_or_default())
}

fn names(told: &[ThreadSummary]) -> Vec<Vec<String>> {
    told.iter().map(|thread| vec![name(thread)]).collect()
}
