//! One thread, and proposing a reply to it.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use super::{
    parts::{bubble, frame, options, words},
    request::{ErrorPage, Posted, Result, Tab, Viewer, Visitor, submitted},
};
use crate::{
    domain::{Account, Quote, ReplyText, ThreadId, landmark},
    operations::{Basis, Consent, ReplyRequest, ThreadQuery},
    runtime::{self, Read},
};

type Place = Path<(String, String)>;

async fn find(visitor: &Visitor, Path((account, thread)): Place) -> runtime::Result<(Account, ThreadId)> {
    Ok((visitor.gateway.accounts.choose(&visitor.caller, Some(&account.parse()?)).await?, thread.parse()?))
}

fn framed(viewer: &Viewer, inside: Markup) -> Markup {
    viewer.page(
        Tab::Inbox,
        "Thread",
        html! { div.narrow.stack { p { a href="/console/inbox" { "‹ Inbox" } } (inside) } },
    )
}

pub async fn page(viewer: Viewer, place: Place) -> Result<Markup> {
    let (account, id) = find(&viewer, place).await?;
    Ok(framed(&viewer, frame::loading(&format!("/console/inbox/{}/{id}/read", account.name), "the thread")))
}

pub async fn read(viewer: Viewer, place: Place) -> Result<Markup> {
    let ((account, id), gateway) = (find(&viewer, place).await?, &viewer.gateway);
    let reader = gateway.reads.reader(&viewer.caller, Some(&account.name)).await?;
    let path = format!("/inbox/{}/{id}", account.name);
    let query = ThreadQuery { id, limit: None, mark_read: false };
    let Read { value: thread, caveats, .. } = gateway.reads.thread(&reader, &query, false).await?;
    let (names, templates) = (
        gateway.listing_names.seen_by(&viewer.caller).await?,
        gateway.templates.for_account(&viewer.caller, &account.name).await?,
    );
    let stay = thread.reservation.and_then(|trip| trip.check_in.zip(trip.check_out));
    // It tells an answer to a new message from a repeat.
    let basis = landmark(&thread.messages);
    let basis = html! { input type="hidden" name="last_message_id" value=[basis]; };
    let inside = html! {
        div.stack data-part {
            header {
                h1 { bdi { (words::guest(thread.guest.as_deref())) } }
                p.facts {
                    @if let Some(name) = thread.listing_id.as_ref().and_then(|id| names.get(id)) { span { bdi { (words::typed(name)) } } }
                    @if let Some((arrival, departure)) = stay {
                        span { "Arrives " (arrival.format("%a %-d %b")) ", leaves " (departure.format("%a %-d %b %Y")) }
                    }
                    @if let Some(code) = &thread.reservation_id { span { (code) } }
                    span { "Account " (account.name) }
                }
            }
            (frame::warnings(&caveats.warnings, &names))
            div.card.stack {
                @if thread.has_older { p.quiet { "Older messages are on Airbnb." } }
                ol.conversation {
                    @for message in &thread.messages {
                        (bubble(&Quote::from(message), message.details.translated_text.as_deref(), account.timezone))
                    }
                }
            }
            @if viewer.may_propose() {
                div.card.stack data-arrive {
                    (viewer.form(&path, "stack", html! {
                        (basis)
                        label { "Your reply" textarea name="text" rows="4" required dir="auto" {} }
                        button.primary { "Review the reply" }
                    }))
                    @if !templates.is_empty() {
                        (viewer.form(&path, "search", html! {
                            (basis)
                            select name="template" aria-label="Template" { (options("", templates.keys().map(|name| (name.to_string(), name.to_string())))) }
                            button { "Use this template" }
                        }))
                    }
                    p.quiet { "Nothing is sent until it is approved, on the next page." }
                }
            }
        }
    };
    Ok(framed(&viewer, inside))
}

pub async fn propose(place: Place, Posted(visitor, form): Posted) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let draft = async {
        let (account, thread_id) = find(&visitor, place).await?;
        let text = match form.given("template") {
            Some(template) => gateway.templates.fill(caller, &account, &thread_id, template).await?,
            None => form.text("text").parse::<ReplyText>()?.without_fields()?,
        };
        let read = form.parsed("last_message_id")?;
        let request =
            ReplyRequest { basis: Basis::AsShown(read.clone()), ..ReplyRequest::new(thread_id, text, read) };
        gateway.writes.send_reply(caller, &account, request, Consent::default()).await
    };
    draft.await.map(submitted).map_err(|failure| ErrorPage::from(failure).keeping(&form))
}
