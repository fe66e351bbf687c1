//! What a draft's thread holds now, beyond what its card knew.

use axum::extract::Path;
use maud::{Markup, html};

use crate::{
    console::{
        parts::{bubble, frame},
        request::{Result, Tab, Viewer},
    },
    domain::{Code, Operation, Scope},
    operations::ThreadQuery,
    runtime::Failure,
};

/// Nothing, unless it is a reply and the viewer may read.
pub fn loading(viewer: &Viewer, draft: &Operation) -> Markup {
    html! {
        @if draft.reply().is_some() && viewer.caller.require(Scope::Read).is_ok() {
            (frame::loading(&format!("/console/operations/{}/news", draft.id), "newer messages"))
        }
    }
}

pub async fn read(viewer: Viewer, Path(id): Path<String>) -> Result<Markup> {
    let (gateway, caller) = (&viewer.gateway, &viewer.caller);
    let draft = gateway.ledger.operation(caller, &id).await?;
    let reply = draft.reply().ok_or_else(|| Failure::new(Code::NotFound, "only a reply has a thread"))?;
    let reader = gateway.reads.reader(caller, Some(&draft.account)).await?;
    let query = ThreadQuery::latest(reply.thread_id.clone());
    let news = reply.news_in(&gateway.reads.thread(&reader, &query, false).await?.value.messages);
    let inside = html! {
        div.stack data-part {
            @if news.is_empty() { p.quiet { "The site shows no newer message." } }
            @else {
                p.notice.warn { "The thread has gone on since this draft, so it would not be sent as it is." }
                ol.conversation { @for quote in &news { (bubble(quote, reader.account().timezone)) } }
                @if viewer.may_propose() {
                    (viewer.form(&format!("/approvals/{id}/edit"), "stack", html! {
                        input type="hidden" name="text" value=(reply.text.as_str());
                        button.primary { "Review it with these messages" }
                    }))
                }
            }
        }
    };
    Ok(viewer.page(Tab::Approvals, "Newer messages", inside))
}
