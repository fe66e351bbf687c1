//! Signing in to the site through a picture of the account's Chrome.

use axum::{
    Json,
    extract::Path,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use maud::{Markup, html};

use super::request::{ErrorPage, Posted, Result, Tab, Viewer, Visitor, no_page};
use crate::domain::Code;

pub async fn page(viewer: Viewer, Path(name): Path<String>) -> Result<Markup> {
    let account = viewer.gateway.live_views.account_for(&viewer.caller, &name.parse()?).await?;
    let path = |action: &str| format!("/live/{}/{action}", account.name);
    let inside = html! {
        div.stack {
            header {
                h1 { "Sign in to " (account.name) }
                p.quiet.intro { "This is the account’s own Chrome. Your keys and its pictures are passed on, and never kept. The view closes once you have signed in, or leave this page." }
            }
            noscript { p.notice.bad { "The live view needs JavaScript." } }
            (viewer.form(&path("open"), "opening", html! { button.primary { "Open the live view" } }))
            div.live.stack hidden {
                // The picture takes every swipe, so nothing that must be reached lies below it.
                (viewer.form(&path("finish"), "stack", html! {
                    @if account.person.is_some() {
                        label.tick { input type="checkbox" name="new_person"; "Someone else takes this account over" }
                    }
                    div.row {
                        button.primary { "I have signed in" }
                        button formaction={ "/console" (path("close")) } { "Close" }
                    }
                }))
                // Above the picture, where a phone's keyboard does not push the page's fields out of view.
                div.keys {
                    // A phone's keyboard neither corrects nor learns what goes into a password field.
                    input type="password" autocomplete="off" aria-label="Type into the page" placeholder="Tap a field below, then type here";
                    @for key in ["Tab", "Backspace", "Enter"] { button type="button" data-key=(key) { (key) } }
                }
                label.choices hidden { "Choose from the page’s list" select {} }
                p.notice.warn.blocked hidden { "This view is only for signing in, so it did not send: " span { } }
                div.window {
                    div.origin {
                        button.small type="button" data-gesture="back" { "Back" }
                        button.small type="button" data-gesture="reload" { "Reload" }
                        p { "Showing " output { } }
                    }
                    canvas role="img" aria-label="The account’s Chrome. Tap it, or use the keys above." {}
                }
            }
            script type="module" src="/console/assets/live-view.js" {}
        }
    };
    Ok(viewer.page(Tab::Accounts, "Sign in to the site", inside))
}

pub async fn picture(visitor: Visitor, Path(name): Path<String>) -> Result<impl IntoResponse> {
    let frame = visitor.gateway.live_views.frame(&visitor.caller, &name.parse()?).await?;
    let (kind, blocked) = ("image/jpeg".to_owned(), frame.blocked.join(", "));
    Ok(([("content-type", kind), ("page-origin", frame.origin), ("blocked-requests", blocked)], frame.jpeg))
}

pub async fn act(
    Path((name, action)): Path<(String, String)>,
    Posted(visitor, form): Posted,
) -> Result<Response> {
    let (gateway, caller, name) = (&visitor.gateway, &visitor.caller, &name.parse()?);
    match action.as_str() {
        "open" => {
            let width = form.text("width").parse().unwrap_or(u16::MAX);
            gateway.live_views.open(caller, visitor.session_id.clone(), name, width).await?;
        }
        "gesture" => {
            // The parser's own message would quote the keys.
            let gesture = serde_json::from_str(form.text("gesture"));
            let gesture = gesture.map_err(|_| ErrorPage::new(Code::InvalidRequest, "that is no gesture"))?;
            return Ok(Json(gateway.live_views.perform(caller, name, &gesture).await?).into_response());
        }
        "finish" => drop(gateway.live_views.finish(caller, name, form.has("new_person")).await?),
        "close" => gateway.live_views.close(caller, name).await?,
        _ => return Err(no_page().await),
    }
    Ok(match action.as_str() {
        "open" => StatusCode::NO_CONTENT.into_response(),
        _ => Redirect::to("/console/accounts").into_response(),
    })
}
