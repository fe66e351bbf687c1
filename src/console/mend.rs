//! Mending an account after Airbnb has changed its pages.

use axum::{
    extract::Path,
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, html};

use super::{
    parts::{Names, explained, frame, words::capitalised},
    request::{ErrorPage, Posted, Result, Tab, Viewer, error::problem, no_page},
};
use crate::{
    domain::{AccountName, Code},
    operations::{
        Candidate, VIEWPORT,
        doctor::{Ability, Answer, Fitness, KeptMend, Proposal, Question, Sitting},
    },
};

/// What the picture shows around the candidates, and the least that an outline measures, in its own pixels.
const SURROUNDINGS: f64 = 150.0;
const SMALLEST_OUTLINE: f64 = 24.0;

/// Where an error points to, since it may not know its account.
pub async fn choose(viewer: Viewer) -> Response {
    if let [only] = &viewer.statuses[..] {
        return Redirect::to(&address(&only.account.name)).into_response();
    }
    let inside = html! {
        div.narrow.stack {
            h1 { "Mend" }
            @if viewer.statuses.is_empty() { (frame::no_account()) }
            @for account in viewer.accounts() { p.card { a href=(address(&account.name)) { "Mend " (account.name) } } }
        }
    };
    viewer.page(Tab::Accounts, "Mend", inside).into_response()
}

pub async fn page(viewer: Viewer, Path(name): Path<String>) -> Result<Markup> {
    let name = &name.parse()?;
    let (sitting, kept) = viewer.gateway.sittings.of(&viewer.caller, name).await?;
    let path = |action: &str| format!("/mend/{name}/{action}");
    let begin = |label: &str, is_next: bool| {
        viewer.form(&path("begin"), "", html! { button.primary[is_next] { (label) } })
    };
    let inside = html! {
        div.narrow.stack data-refresh=[matches!(sitting, Some(Sitting::Looking)).then_some(1000)] {
            h1 { "Mend " (name) }
            @match &sitting {
                None => section.card.stack {
                    p { "When Airbnb changes its pages, the gateway can look for what has moved and ask you to confirm it. It sends and saves nothing meanwhile." }
                    p.quiet { "This takes about a minute, during which the account’s other work waits." }
                    (begin("Look for changes", true))
                },
                Some(Sitting::Looking) => p.loading role="status" { "Looking over Airbnb’s pages. Nothing is sent or saved." },
                Some(Sitting::Asking(proposals)) => {
                    @let open = Vec::from_iter(proposals.iter().filter(|proposal| proposal.awaits_a_person()));
                    @if let Some(first) = open.first() { (viewer.form(&path("answer"), "card stack", ask(first, open.len() - 1))) }
                    (begin("Start again", false))
                },
                Some(Sitting::Done(missing, abilities)) => { (outcome(missing, abilities)) (begin("Look again", false)) },
                Some(Sitting::Stopped(failure)) => { (problem(failure, &Names::new())) (begin("Look again", true)) },
            }
            @if !kept.is_empty() && !matches!(sitting, Some(Sitting::Looking | Sitting::Asking(_))) {
                h2 { "What has been mended" }
                @for KeptMend { name, seen, .. } in &kept {
                    (viewer.form(&path("undo"), "card row spread", html! {
                        p { code { (name) } br; span.quiet { (explained(seen, None)) } }
                        button name="mend" value=(name) aria-label={ "Undo " (name) } { "Undo" }
                    }))
                }
            }
        }
    };
    Ok(viewer.page(Tab::Accounts, "Mend", inside))
}

fn ask(proposal: &Proposal, more: usize) -> Markup {
    html! {
        input type="hidden" name="key" value=(proposal.key());
        @if let Some(question) = &proposal.question {
            h2 data-announce { (question.control.question()) }
            (picture(question))
            p.quiet { "If the outline is on something else, tap the right one in the picture." }
            input type="hidden" name="x";
            input type="hidden" name="y";
            div.row {
                button.primary name="candidate" value="0" { "Yes" }
                @for (place, other) in question.candidates.iter().enumerate().skip(1).filter(|(_, other)| other.overrides.is_ok() && !other.name.is_empty()) {
                    button name="candidate" value=(place) { span { "No, it is “" bdi { (other.name) } "”" } }
                }
                button name="no" value="1" { "It is not in the picture" }
            }
        } @else {
            h2 data-announce { "We found " (proposal.what) " again" }
            p { (explained(&proposal.detail, None)) }
            div.row { button.primary name="candidate" value="0" { "Keep this" } button name="no" value="1" { "Leave it out" } }
        }
        @if more > 0 { p.quiet { (more) " more to confirm after this." } }
    }
}

/// The part of the page around the candidates, so that it can be read and tapped on a phone.
fn picture(Question { picture, candidates, .. }: &Question) -> Markup {
    let (width, height) = (f64::from(VIEWPORT.0), f64::from(VIEWPORT.1));
    let edges = |Candidate { centre, size, .. }: &Candidate| {
        let half = |side: f64| side.max(SMALLEST_OUTLINE) / 2.0 + 4.0;
        [centre.0 - half(size.0), centre.1 - half(size.1), centre.0 + half(size.0), centre.1 + half(size.1)]
    };
    let possible = candidates.iter().filter(|candidate| candidate.overrides.is_ok()).map(edges);
    let [left, top, right, bottom] = possible.fold([width, height, 0.0, 0.0], |all, one| {
        [all[0].min(one[0]), all[1].min(one[1]), all[2].max(one[2]), all[3].max(one[3])]
    });
    let span = |from: f64, to: f64, whole: f64| {
        let length = (to - from + 2.0 * SURROUNDINGS).clamp(3.0 * SURROUNDINGS, whole);
        (((from + to - length) / 2.0).clamp(0.0, whole - length), length)
    };
    let ((x, across), (y, down), outline) =
        (span(left, right, width), span(top, bottom, height), edges(&candidates[0]));
    let label = format!("Airbnb’s page, with an outline around “{}”", candidates[0].name);
    html! {
        svg.pick viewBox=(format!("{x:.0} {y:.0} {across:.0} {down:.0}")) role="img" aria-label=(label) {
            image href={ "/console/screenshots/" (picture.sha256) } width=(width) height=(height) {}
            rect x=(outline[0]) y=(outline[1]) width=(outline[2] - outline[0]) height=(outline[3] - outline[1]) rx="8" {}
        }
    }
}

fn outcome(missing: &[Proposal], abilities: &[Ability]) -> Markup {
    let is_whole = abilities.iter().all(|ability| !ability.state.needs_mending());
    html! {
        section.card.stack {
            h2 data-announce { @if is_whole { "Everything works" } @else { "Not everything could be mended" } }
            @for Ability { task, state, detail } in abilities {
                @let tone = match state { Fitness::Works => "good", Fitness::Broken => "bad", _ => "warn" };
                div { p.row.spread { span { (task) } span class={ "badge " (tone) } { (state) } } @if let Some(detail) = detail { p.quiet { (detail) } } }
            }
            @for Proposal { what, detail, .. } in missing {
                p.notice.warn[!is_whole] { (capitalised(what)) " could not be found. " (explained(detail, None)) }
            }
            @if !is_whole { p { "To report this, run " code { "airbnb-gateway doctor --bundle FILE" } " on the machine that runs the gateway." } }
        }
    }
}

pub async fn act(
    Path((name, action)): Path<(String, String)>,
    Posted(visitor, form): Posted,
) -> Result<Redirect> {
    let (sittings, caller, name) = (&visitor.gateway.sittings, &visitor.caller, &name.parse()?);
    match action.as_str() {
        "begin" => sittings.begin(caller, name).await?,
        "undo" => sittings.undo(caller, name, form.text("mend")).await?,
        "answer" => {
            let answer =
                match (form.text("candidate").parse(), form.text("x").parse(), form.text("y").parse()) {
                    _ if form.has("no") => Answer::No,
                    (Ok(place), ..) => Answer::Candidate(place),
                    (_, Ok(x), Ok(y)) => Answer::Tap(x, y),
                    _ => return Err(ErrorPage::new(Code::InvalidRequest, "that is no answer")),
                };
            sittings.answer(caller, name, form.text("key"), answer).await?;
        }
        _ => return Err(no_page().await),
    }
    Ok(Redirect::to(&address(name)))
}

pub(super) fn address(account: &AccountName) -> String {
    format!("/console/mend/{account}")
}
