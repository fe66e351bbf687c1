//! The drafts that wait for a person.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use super::draft;
use crate::{
    console::{
        parts::{address, count, frame, record},
        request::{ErrorPage, Fields, Posted, Result, Tab, Viewer, nothing_set, shown, submitted},
    },
    domain::Invalid,
    operations::{Acceptance, Amendment, Consent},
};

const MOST_SHOWN: usize = 25;

pub async fn page(viewer: Viewer) -> Result<Markup> {
    let drafts = viewer.gateway.history.pending_approvals(&viewer.caller, None).await?;
    let (unsure, stopped) = (viewer.waiting(Tab::Activity) as usize, viewer.waiting(Tab::Accounts) as usize);
    let inside = html! {
        // Only while it is empty: a card must never move under a finger.
        div.narrow.stack data-refresh=[drafts.is_empty().then_some(5000)] {
            h1 { "Approvals" }
            @if unsure > 0 {
                p.notice.bad { a href="/console/operations" { "Look at " (count(unsure, "operation")) " that did not end well" } }
            }
            @if stopped > 0 {
                p.notice.warn { a href="/console/accounts" { "Sign in to " (count(stopped, "account")) } }
            }
            @if viewer.statuses.is_empty() { (frame::no_account()) }
            @else if drafts.is_empty() {
                (frame::empty(if unsure + stopped > 0 { "There are no drafts" } else { "Nothing is waiting for you" }, html! {
                    "Your agent’s drafts appear here, and so do your own from the "
                    a href="/console/inbox" { "inbox" } " and the " a href="/console/calendar" { "calendar" } "."
                }))
            }
            @for each in drafts.iter().take(MOST_SHOWN) {
                article.card.stack {
                    header {
                        h2 { a href=(address(&each.id)) { (record::title(each)) } }
                        p.facts {
                            @if each.reply().is_some() { (record::place(each)) }
                            @if viewer.has_several_accounts() { span { "Account " (each.account) } }
                            (record::people(each))
                        }
                    }
                    @if each.is_large() {
                        p { a.button href=(address(&each.id)) { "Review this large run" } }
                    } @else {
                        (record::content(each, viewer.zone(&each.account)))
                        (draft::decision(&viewer, each))
                    }
                }
            }
            @if drafts.len() > MOST_SHOWN {
                p { a href="/console/operations?state=drafted" { (count(drafts.len() - MOST_SHOWN, "newer draft")) " after these" } }
            }
        }
    };
    Ok(viewer.page(Tab::Approvals, "Approvals", inside))
}

pub async fn accept(Path(id): Path<String>, Posted(visitor, form): Posted) -> Result<Redirect> {
    let terms = Acceptance {
        replace_draft: form.has("replace_draft"),
        also: form.has("also"),
        content_sha256: Some(form.text("content_sha256")),
    };
    Ok(shown(
        &visitor.gateway.writes.accept(&visitor.caller, &id, form.text("approval").parse()?, terms).await?,
    ))
}

pub async fn decline(Path(id): Path<String>, Posted(visitor, _): Posted) -> Result<Redirect> {
    Ok(shown(&visitor.gateway.writes.decline(&visitor.caller, &id).await?))
}

pub async fn edit(Path(id): Path<String>, Posted(visitor, form): Posted) -> Result<Redirect> {
    let draft = visitor.gateway.ledger.operation(&visitor.caller, &id).await?;
    let edit = async {
        let amendment = match draft.reply() {
            Some(reply) => Amendment::Reply {
                text: form.text("text").parse()?,
                last_message_id: Some(reply.basis.clone()),
            },
            None => amended_changes(&form)?,
        };
        visitor.gateway.writes.edit(&visitor.caller, &id, amendment, Consent::default()).await
    };
    edit.await
        .map(submitted)
        .map_err(|failure| ErrorPage::from(failure).keeping(&form).naming(draft.listing_names))
}

fn amended_changes(form: &Fields) -> std::result::Result<Amendment, Invalid> {
    let mut changes = Vec::new();
    for row in 0..draft::MOST_EDITED {
        changes.extend(form.change(row, form.text(&format!("listing.{row}")))?);
    }
    if changes.is_empty() { Err(nothing_set()) } else { Ok(Amendment::Calendar(changes)) }
}
