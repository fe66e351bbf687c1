//! What an approver can do with a draft.

use chrono::Utc;
use maud::{Markup, html};

use crate::{
    console::{
        parts::{change, words},
        request::Viewer,
    },
    domain::{Operation, Work},
    operations::COMPOSER_WAS_TAKEN,
};

/// A longer run is better edited in its spreadsheet.
pub const MOST_EDITED: usize = 20;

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
                @if viewer.may_propose() {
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
                button.primary name="approval" value="APPROVED" { "Approve and send" }
            } @else {
                input type="hidden" name="also" value="true";
                button name="approval" value="APPROVED" { "Send this as well" }
            }
        } @else {
            label { "Type APPROVED to make this change"
                input name="approval" required autocomplete="off" autocapitalize="characters" spellcheck="false";
            }
            button.primary { "Approve the change" }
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
            p { "A run of more than " (MOST_EDITED) " changes is not edited here. Decline it, and apply its spreadsheet again." }
        },
        Work::Calendar(work) => html! {
            @for (row, each) in work.changes.iter().enumerate() {
                fieldset.fields {
                    legend { bdi { (words::listing(&each.listing_id, &draft.listing_names)) } }
                    input type="hidden" name={ "listing." (row) } value=(each.listing_id);
                    input type="hidden" name={ "currency." (row) } value=[each.currency.as_ref()];
                    (change::fields(row, Some(each)))
                }
            }
            @if work.changes.len() > 1 { p.quiet { "A change that sets neither is dropped." } }
            (review)
        },
    }
}
