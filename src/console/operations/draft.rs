//! What an approver can do with a draft.

use chrono::Utc;
use maud::{Markup, html};

use crate::{
    console::{
        day,
        parts::{change, words},
        request::{Result, Viewer},
        schedules,
    },
    domain::{Operation, Scope, State, Work},
    operations::COMPOSER_WAS_TAKEN,
};

/// A longer run is better asked for again.
pub const MOST_EDITED: usize = 20;

/// The stay that a reply is about, for a viewer who may read.
pub async fn stay(viewer: &Viewer, draft: &Operation, reads_nights: bool) -> Result<Markup> {
    let (gateway, caller) = (&viewer.gateway, &viewer.caller);
    let is_shown = draft.state == State::Drafted && !draft.of_former_account && caller.has(Scope::Read);
    let Some(reply) = draft.reply().filter(|_| is_shown) else { return Ok(Markup::default()) };
    let reader = gateway.reads.reader(caller, Some(&draft.account)).await?;
    let (view, names) = (
        gateway.desk.stay_for_reply(&reader, reads_nights, reply).await?,
        gateway.listing_names.seen_by(caller).await?,
    );
    Ok(
        html! { @if let Some(view) = &view { div.notice { (day::stay::facts(reader.account(), view, &names)) } } },
    )
}

/// Whether it can go with others, since it needs no further word of its own.
pub fn is_plain(draft: &Operation) -> bool {
    !draft.is_large()
        && draft.reply().is_none_or(|reply| !reply.since.is_overtaken && reply.since.answers.is_empty())
        && draft.warnings.iter().all(|warning| warning != COMPOSER_WAS_TAKEN)
}

pub fn decision(viewer: &Viewer, draft: &Operation) -> Markup {
    let path = |action: &str| format!("/approvals/{}/{action}", draft.id);
    html! {
        div.decision.stack {
            p.quiet {
                "Expires in " (words::length(draft.expires_at - Utc::now()))
                ", on " (words::moment(draft.expires_at, viewer.zone(&draft.account))) "."
            }
            @if let Some(reply) = draft.reply().filter(|reply| reply.since.is_overtaken && viewer.may_propose()) {
                (viewer.form(&path("edit"), "approve stack", html! {
                    input type="hidden" name="text" value=(reply.text.as_str());
                    button.primary { "Review it with the new messages" }
                }))
            } @else if viewer.may_approve() {
                (viewer.form(&path("accept"), "approve stack", approval(draft)))
            } @else {
                p.notice { "You are signed in as " code { (viewer.caller.name) } ", which may not approve." }
            }
            div.others {
                // There its fields are still fields.
                @if draft.occasion().is_some() {
                    @if viewer.may_approve() { a.button href=(schedules::address("upcoming", &draft.account)) { "Edit under Upcoming" } }
                } @else if viewer.may_propose() {
                    details.edit {
                        summary.button { span.shut { "Edit" } span.opened { "Stop editing" } }
                        (viewer.form(&path("edit"), "stack", editor(draft)))
                    }
                }
                @if viewer.may_approve() { (viewer.form(&path("decline"), "decline", html! { button { "Decline" } })) }
            }
        }
    }
}

fn approval(draft: &Operation) -> Markup {
    html! {
        input type="hidden" name="content_sha256" value=(draft.content_sha256());
        @if let Some(reply) = draft.reply() {
            @if draft.warnings.iter().any(|warning| warning == COMPOSER_WAS_TAKEN) {
                label.tick { input type="checkbox" name="replace_draft"; "Replace that text" }
            }
            @if reply.since.answers.is_empty() {
                button.primary name="approval" value="APPROVED" {
                    @if reply.send_at.is_some_and(|at| at > Utc::now()) { "Approve for that time" } @else { "Approve and send" }
                }
            } @else {
                input type="hidden" name="also" value="true";
                button name="approval" value="APPROVED" { "Send this as well" }
            }
        } @else {
            @let what = if draft.is_undo() { "undo" } else { "change" };
            label { "Type APPROVED to make this " (what)
                input name="approval" required autocomplete="off" autocapitalize="characters" spellcheck="false";
            }
            button.primary { "Approve the " (what) }
        }
    }
}

fn editor(draft: &Operation) -> Markup {
    let review = html! { button.primary { "Save and review" } };
    match &draft.work {
        Work::Reply(reply) => html! {
            label { "Your reply" textarea name="text" rows="6" required dir="auto" { (reply.text.as_str()) } }
            (review)
        },
        Work::Calendar(work) if work.changes.len() > MOST_EDITED => html! {
            p { "A run of more than " (MOST_EDITED) " changes is not edited here. Decline it, and propose it anew or upload its sheet again." }
        },
        Work::Calendar(work) => html! {
            @for (row, each) in work.changes.iter().enumerate() {
                fieldset.fields {
                    legend { bdi { (words::listing(&each.listing_id, &draft.listing_names)) } }
                    input type="hidden" name={ "listing." (row) } value=(each.listing_id);
                    input type="hidden" name={ "currency." (row) } value=[each.currency.as_ref()];
                    (change::fields(row, each))
                }
            }
            @if work.changes.len() > 1 { p.quiet { "A change that sets neither is dropped." } }
            (review)
        },
    }
}
