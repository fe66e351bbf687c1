//! How each account stands.

use axum::{extract::Path, response::Redirect};
use chrono::Utc;
use chrono_tz::{TZ_VARIANTS, Tz};
use maud::{Markup, html};

use super::{
    mend,
    parts::{count, frame, words},
    request::{Posted, Result, Tab, Viewer, no_page},
};
use crate::{
    domain::{AIRBNB, AUTOMATION_WARNING, AccountState, Invalid},
    operations::AccountStatus,
};

pub async fn page(viewer: Viewer) -> Markup {
    let scopes = Vec::from_iter(viewer.caller.scopes.iter().map(ToString::to_string));
    let inside = html! {
        div.narrow.stack {
            h1 { "Accounts" }
            @for status in &viewer.statuses { (card(&viewer, status)) }
            @if viewer.may_approve() && viewer.caller.account.is_none() { (addition(&viewer)) }
            @else if viewer.statuses.is_empty() { p.card { "There is no account yet. An approver can add one." } }
            h2 { "This browser" }
            (viewer.form("/sign-out", "card row spread", html! {
                p { "Signed in as " code { (viewer.caller.name) } ", which may " (scopes.join(", ")) "." }
                button { "Sign out of the console" }
            }))
        }
    };
    viewer.page(Tab::Accounts, "Accounts", inside)
}

fn addition(viewer: &Viewer) -> Markup {
    let form = html! {
        label { "A short name for it" input name="name" required autocomplete="off" autocapitalize="none" placeholder="home"; }
        label { "The time zone of its listings"
            select name="timezone" data-own-zone { (frame::options("UTC", TZ_VARIANTS.iter().map(|zone| (zone.name().into(), zone.name().replace('_', " "))))) }
        }
        label { "Airbnb’s address in your country" input name="site" required value=(AIRBNB) inputmode="url" autocapitalize="none"; }
        p.notice.warn { (AUTOMATION_WARNING) }
        label.tick { input type="checkbox" name="understood" required; "I understand, and want to add it" }
        button.primary { "Add the account" }
    };
    html! { details.card open[viewer.statuses.is_empty()] { summary { "Add an account" } (viewer.form("/accounts", "stack", form)) } }
}

pub async fn add(Posted(visitor, form): Posted) -> Result<Redirect> {
    if !form.has("understood") {
        return Err(Invalid("tick that you have read the warning".into()).into());
    }
    let zone = Tz::from_str_insensitive(form.text("timezone"))
        .map_err(|_| Invalid("choose a time zone from the list".into()))?;
    let name = Vec::from_iter(form.text("name").split_whitespace()).join("-").parse()?;
    let account =
        visitor.gateway.admin.add_for(&visitor.caller, name, form.text("site").parse()?, zone).await?;
    Ok(Redirect::to(&format!("/console/live/{}", account.name)))
}

fn card(
    viewer: &Viewer,
    AccountStatus { account, checked_at, backlog, signing_in, node_is_down, has_a_stranger }: &AccountStatus,
) -> Markup {
    let (tone, state, meaning) = match account.health {
        _ if *node_is_down => (
            "bad",
            "Node down",
            "The machine that holds its sign-in does not answer. Approved work waits for it, for up to 24 hours.",
        ),
        AccountState::Ready | AccountState::Paused | AccountState::SignedOut if *has_a_stranger => (
            "bad",
            "Someone else is signed in",
            "Nothing is sent, changed or stored until the account’s own host signs in again.",
        ),
        AccountState::Ready | AccountState::Paused if account.person.is_none() => {
            ("warn", "Not checked", "Nobody has been seen signed in yet. Sign in, or check now.")
        }
        AccountState::Ready | AccountState::Paused => ("good", "Ready", ""),
        AccountState::SignedOut => ("bad", "Signed out", "Nothing can be read or written until you sign in."),
        AccountState::Challenged => (
            "bad",
            "Challenged",
            "The site asks for a check that only a person may answer. Sign in to see it.",
        ),
        AccountState::RateLimited => (
            "warn",
            "Resting",
            "The site asked for fewer requests. The gateway goes on by itself after a rest.",
        ),
    };
    let form = |action: &str, label: &str| {
        viewer.form(&format!("/accounts/{}/{action}", account.name), "", html! { button { (label) } })
    };
    let operations = format!("/console/operations?account={}", account.name);
    html! {
        section.card.stack {
            header.row {
                h2 { (account.name) }
                p { @if account.paused { span.badge.warn { "Paused" } " " } span class={ "badge " (tone) } { (state) } }
            }
            @if !meaning.is_empty() { p class={ "notice " (tone) } { (meaning) } }
            @if account.paused { p.notice.warn { "While it is paused it reads, and sends and changes nothing." } }
            @if let Some(holder) = signing_in { p.notice.warn { (holder) " has its live view open, so its other work waits." } }
            dl {
                dt { "Site" } dd { (account.site) @if account.site.is_practice() { " (practice)" } }
                dt { "Time zone" } dd { (account.timezone) }
                @if let Some(node) = viewer.gateway.node.name().and(account.node.as_ref()) { dt { "Node" } dd { (node) } }
                @if viewer.gateway.node.is_here(account) {
                    dt { "Last check" }
                    dd { @match checked_at { Some(at) => { (words::length(Utc::now() - *at)) " ago" }, None => "None since the gateway started" } }
                }
                dt { "Queue" }
                dd.facts {
                    span { (backlog.queued) " under way" }
                    span { a href={ (operations) "&state=drafted" } { (count(backlog.drafts as usize, "draft")) } }
                    span { a href=(operations) { (backlog.needing_a_person) " for you to look at" } }
                }
            }
            div.actions {
                @if viewer.may_approve() {
                    a.button.primary[tone == "bad" && !node_is_down] href={ "/console/live/" (account.name) } { "Sign in to the site" }
                    a.button href=(mend::address(&account.name)) { "Mend" }
                    @if account.paused { (form("resume", "Resume")) } @else { (form("pause", "Pause")) }
                    // Only the account's own node knows whether one is open.
                    @if signing_in.is_some() || !node_is_down && !viewer.gateway.node.is_here(account) { (viewer.form(&format!("/live/{}/close", account.name), "", html! { button { "Close the live view" } })) }
                }
                @if signing_in.is_none() { (form("check", "Check now")) }
            }
        }
    }
}

pub async fn act(
    Path((name, action)): Path<(String, String)>,
    Posted(visitor, _): Posted,
) -> Result<Redirect> {
    let (gateway, caller, name) = (&visitor.gateway, &visitor.caller, &name.parse()?);
    match action.as_str() {
        "pause" | "resume" => gateway.admin.set_paused(caller, name, action == "pause").await?,
        "check" => gateway.admin.check(caller, name).await?,
        _ => return Err(no_page().await),
    }
    Ok(Redirect::to("/console/accounts"))
}
