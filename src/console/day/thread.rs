//! One thread with its stay, and proposing a reply to it.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use super::{rows, standing, stay};
use crate::{
    console::{
        parts::{address, conversation, frame, options, words},
        request::{ErrorPage, Fields, Posted, Result, Tab, Viewer, Visitor, back_to, submitted},
    },
    domain::{Account, Invalid, Operation, ReplyText, ThreadId, landmark},
    operations::{Basis, Consent, ReplyRequest, desk::ThreadView},
    runtime,
    wire::DoneBody,
};

type Place = Path<(String, String)>;

async fn find(visitor: &Visitor, Path((account, thread)): Place) -> runtime::Result<(Account, ThreadId)> {
    Ok((visitor.gateway.accounts.choose(&visitor.caller, Some(&account.parse()?)).await?, thread.parse()?))
}

pub async fn page(viewer: Viewer, place: Place, query: Fields) -> Result<Markup> {
    let ((account, id), gateway, caller) = (find(&viewer, place).await?, &viewer.gateway, &viewer.caller);
    let reader = gateway.reads.reader(caller, Some(&account.name)).await?;
    let view = gateway.desk.thread(&reader, query.urge(), &id, query.has("older")).await?;
    let (names, templates) = (
        &gateway.listing_names.seen_by(caller).await?,
        gateway.templates.for_account(caller, &account.name).await?,
    );
    let drafts = gateway.history.open_replies(caller, &account, &id).await?;
    let (path, row) = (format!("/inbox/{}/{id}", account.name), view.known.as_ref().map(|known| &known.row));
    let is_current = view.known.as_ref().is_some_and(|known| known.is_current);
    let here = rows::address(&account, &id);
    let form = html! {
        (reply_field(""))
        // It tells an answer to a new message from a repeat.
        input data-live="basis" type="hidden" name="last_message_id" value=[view.thread.as_ref().and_then(|thread| landmark(&thread.messages))];
        details {
            summary { "Send it later" }
            label { "Day and time, in " (account.timezone) input type="datetime-local" name="send_at"; }
        }
        button.primary { "Review the reply" }
        @if !templates.is_empty() {
            div.search {
                select name="template" aria-label="Template" { (options("", templates.keys().map(|name| (name.to_string(), name.to_string())))) }
                button formaction={ "/console" (path) "/template" } formnovalidate data-fills="text" { "Add this template" }
            }
        }
        p.quiet { "Nothing is sent until it is approved, on the next page." }
    };
    let inside = html! {
        div.stack {
            p { a href="/console/inbox" { "‹ Inbox" } }
            header.row data-live="guest" {
                h1 { @if row.is_some() { bdi { (words::guest(row.and_then(|row| row.guest.as_deref()))) } } @else { "A thread" } }
                @if let Some(row) = row.filter(|row| is_current || row.no_reply_needed) { (rows::settle_form(&viewer, &account, row, if row.no_reply_needed { &here } else { "/console/inbox" })) }
            }
            (standing::lines(&viewer, &query, "the thread", [(&account, &view.standing)], names))
            div.beside {
                section.card.stack data-live="stay" aria-label="The stay" {
                    @match &view.stay {
                        Some(stay) => (stay::facts(&account, stay, names)),
                        None => p.quiet {
                            @if let Some(name) = row.and_then(|row| names.get(row.listing_id.as_ref()?)) { bdi { (words::typed(name)) } ". " }
                            "No stay is known for this thread."
                        },
                    }
                    p.facts {
                        span { a href=(view.url) target="_blank" rel="noreferrer" { "Open on Airbnb" } }
                        @if viewer.has_several_accounts() { span { "Account " (account.name) } }
                    }
                }
                div.stack {
                    (messages(&account, &view, &drafts, query.has("older")))
                    @if viewer.may_propose() { (viewer.form(&path, "card stack", form)) }
                }
            }
        }
    };
    Ok(viewer.page(Tab::Inbox, "Thread", inside))
}

fn reply_field(text: &str) -> Markup {
    html! { label { "Your reply" textarea name="text" rows="4" required dir="auto" data-keep { (text) } } }
}

fn messages(account: &Account, view: &ThreadView, drafts: &[Operation], has_asked_for_older: bool) -> Markup {
    html! {
        div.stack data-live="messages" {
            @if let Some(thread) = &view.thread {
                div.card.stack {
                    @if thread.has_older && has_asked_for_older { p.quiet { "Still older messages are on Airbnb." } }
                    @else if thread.has_older { p { a href="?older=1" { "Show older messages" } } }
                    ol.conversation.scrolls tabindex="0" aria-label="Messages" {
                        @for message in &thread.messages { (conversation::message(message, &view.url, account.timezone)) }
                    }
                    @if view.known.as_ref().is_some_and(|known| !known.is_current) { p.notice.warn { "A newer message may not be shown here yet." } }
                }
            }
            @for (draft, reply) in drafts.iter().filter_map(|draft| Some((draft, draft.reply()?))) {
                div.notice.busy.stack {
                    p { (words::badge(draft)) " Proposed by " (draft.operator)
                        @if let Some(at) = reply.send_at { ", for " (words::moment(at, account.timezone)) }
                    }
                    p.said dir="auto" { (words::typed(reply.text.as_str())) }
                    p { a href=(address(&draft.id)) { "Look at this reply" } }
                }
            }
        }
    }
}

pub async fn propose(place: Place, Posted(visitor, form): Posted) -> Result<Redirect> {
    let draft = async {
        let (account, thread_id) = find(&visitor, place).await?;
        let (text, read) =
            (form.text("text").parse::<ReplyText>()?.without_fields()?, form.parsed("last_message_id")?);
        let request =
            ReplyRequest { basis: Basis::AsShown(read.clone()), ..ReplyRequest::new(thread_id, text, read) };
        let request = request.at(form.given("send_at"), &account)?;
        visitor.gateway.writes.send_reply(&visitor.caller, &account, request, Consent::default()).await
    };
    draft.await.map(submitted).map_err(|failure| ErrorPage::from(failure).keeping(&form))
}

/// Adds a filled template to what was typed. The script takes the text from this page, and stays on the thread.
pub async fn add_template(place: Place, Posted(visitor, form): Posted) -> Result<Markup> {
    let filled = async {
        let (account, id) = find(&visitor, place).await?;
        let text =
            visitor.gateway.templates.fill(&visitor.caller, &account, &id, form.text("template")).await?;
        Ok::<_, runtime::Failure>((format!("/inbox/{}/{id}", account.name), text))
    };
    let (path, filled) = filled.await.map_err(|failure| ErrorPage::from(failure).keeping(&form))?;
    let inside = html! {
        div data-filled=(filled.as_str()) { (reply_field(&Vec::from_iter(form.given("text").into_iter().chain([filled.as_str()])).join("\n\n"))) }
        input type="hidden" name="last_message_id" value=(form.text("last_message_id"));
        input type="hidden" name="send_at" value=(form.text("send_at"));
        button.primary { "Review the reply" }
    };
    Ok(frame::alone("Your reply", visitor.form(&path, "stack", inside)))
}

pub async fn settle(place: Place, Posted(visitor, form): Posted) -> Result<Redirect> {
    let ((account, thread_id), reads) = (find(&visitor, place).await?, &visitor.gateway.reads);
    let last_at =
        form.given("last_at").map(str::parse).transpose().map_err(|_| Invalid("reload the page".into()))?;
    let body = DoneBody { thread_id, last_at, undo: form.has("undo") };
    reads.settle(&reads.reader(&visitor.caller, Some(&account.name)).await?, body).await?;
    Ok(Redirect::to(back_to(&form)))
}
