//! The drafts that wait for a person.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use super::draft;
use crate::{
    console::{
        parts::{address, count, frame, nights::Folding, record},
        request::{ErrorPage, Fields, Posted, Result, Tab, Viewer, back_to, nothing_set, shown, submitted},
        schedules::upcoming,
    },
    domain::{Code, Invalid},
    operations::{Acceptance, Amendment, Consent},
    runtime,
};

const MOST_SHOWN: usize = 25;
/// The nights around a stay take a page load, and the replies that are about to be approved need those too.
const CALENDARS_READ: usize = 3;

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let mut drafts = viewer.gateway.history.pending_approvals(&viewer.caller, None).await?;
    // Those are approved a day at a time, on their own page.
    drafts.retain(|draft| draft.occasion().is_none());
    let scheduled = upcoming::notices(&viewer).await?;
    let (unsure, stopped) = (viewer.waiting(Tab::Activity) as usize, viewer.waiting(Tab::Accounts) as usize);
    let mut stays = Vec::new();
    for each in drafts.iter().take(MOST_SHOWN) {
        stays.push(draft::stay(&viewer, each, stays.len() < CALENDARS_READ).await?);
    }
    let has_several = viewer.may_approve()
        && drafts.iter().take(MOST_SHOWN).filter(|each| draft::is_plain(each)).count() > 1;
    let inside = html! {
        // Only while it is empty: a card must never move under a finger.
        div.narrow.stack data-refresh=[drafts.is_empty().then_some(5000)] {
            header.row { h1 { "Approvals" } a href="/console/upcoming" { "Upcoming" } }
            @if let Ok(approved) = query.text("approved").parse() {
                p.notice.good { "You approved " (count(approved, "draft")) ". " a href="/console/operations" { "Follow them under Activity" } }
            }
            @if unsure > 0 {
                p.notice.bad { a href="/console/operations" { "Look at " (count(unsure, "operation")) " that did not end well" } }
            }
            @if stopped > 0 {
                p.notice.warn { a href="/console/accounts" { "Sign in to " (count(stopped, "account")) } }
            }
            (scheduled)
            @if viewer.statuses.is_empty() { (frame::no_account()) }
            @else if drafts.is_empty() && scheduled.0.is_empty() {
                (frame::empty(if unsure + stopped > 0 { "There are no drafts" } else { "Nothing is waiting for you" }, html! {
                    "Your agent’s drafts appear here, and so do your own from the "
                    a href="/console/inbox" { "inbox" } " and the " a href="/console/calendar" { "calendar" } "."
                }))
            }
            @for (each, stay) in drafts.iter().zip(stays) {
                article.card.stack {
                    header {
                        h2 { a href=(address(&each.id)) { (record::title(each)) } }
                        p.facts {
                            @if each.reply().is_some() && stay.0.is_empty() { (record::place(each)) }
                            @if viewer.has_several_accounts() { span { "Account " (each.account) } }
                            (record::people(each))
                        }
                    }
                    @if each.is_large() {
                        p { a.button href=(address(&each.id)) { "Review this large run" } }
                    } @else {
                        (stay)
                        (record::content(each, viewer.zone(&each.account), Folding::WhenLong))
                        @if has_several && draft::is_plain(each) {
                            label.tick.together {
                                input type="checkbox" form="several" name="draft" value={ (each.id) " " (each.content_sha256()) } autocomplete="off";
                                "Approve with the others"
                            }
                        }
                        (draft::decision(&viewer, each))
                    }
                }
            }
            @if has_several {
                form #several .card.stack method="post" action="/console/approvals/accept" {
                    input type="hidden" name="csrf" value=[&viewer.form_key];
                    label { "Type APPROVED to approve all that you have ticked"
                        input name="approval" required autocomplete="off" autocapitalize="characters" spellcheck="false";
                    }
                    button.primary { "Approve the ticked drafts" }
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
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    match gateway.writes.accept(caller, &id, form.text("approval").parse()?, terms).await {
        Ok(operation) => Ok(shown(&operation)),
        Err(failure) => Err(ErrorPage::from(failure).naming(gateway.listing_names.seen_by(caller).await?)),
    }
}

pub async fn accept_several(Posted(visitor, form): Posted) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let drafts = Vec::from_iter(
        form.all("draft").filter_map(|draft| draft.split_once(' ')).map(|(id, shown)| (id, Some(shown))),
    );
    let results = gateway.writes.accept_several(caller, &drafts, form.text("approval").parse()?).await?;
    let approved = results.iter().flatten().count();
    let refusal = |((id, _), result): (&(&str, _), &runtime::Result<_>)| {
        Some(format!("{id} was not, because {}", result.as_ref().err()?.problem.detail))
    };
    let refused = Vec::from_iter(drafts.iter().zip(&results).filter_map(refusal));
    if refused.is_empty() {
        let next = back_to(&form);
        return Ok(Redirect::to(&format!(
            "{next}{}approved={approved}",
            if next.contains('?') { '&' } else { '?' }
        )));
    }
    let told = format!("{approved} of the {} were approved; {}", drafts.len(), refused.join("; "));
    Err(ErrorPage::new(Code::Conflict, &told).naming(gateway.listing_names.seen_by(caller).await?))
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
    if changes.is_empty() { Err(nothing_set()) } else { Ok(Amendment::Calendar(changes.into())) }
}
