//! What surrounds every page, and the pieces that many pages share.

use maud::{DOCTYPE, Markup, html};

use super::{sentences::explained, words::Names};

/// A page without the tabs.
pub fn alone(title: &str, inside: Markup) -> Markup {
    let body = html! {
        main #main .alone { p.brand { "airbnb-gateway" } div.card.stack { h1 { (title) } (inside) } }
    };
    document(title, body)
}

pub fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover";
                title { (title) " · airbnb-gateway" }
                link rel="icon" href="/console/assets/icon.svg";
                link rel="stylesheet" href="/console/assets/console.css";
                script type="module" src="/console/assets/console.js" {}
            }
            body { (body) }
        }
    }
}

/// Stands for the `[data-part]` of the page at `address`, which takes a page load of the site.
pub fn loading(address: &str, what: &str) -> Markup {
    html! {
        div data-load=(address) {
            p.loading role="status" { "Reading " (what) " from the site…" }
            noscript { p { a href=(address) { "Read " (what) } } }
        }
    }
}

pub fn empty(title: &str, hint: Markup) -> Markup {
    html! { div.empty { p.lead { (title) } p.quiet { (hint) } } }
}

pub fn no_account() -> Markup {
    empty("There is no account yet", html! { a href="/console/accounts" { "Add your Airbnb account" } })
}

pub fn warnings<'a>(warnings: impl IntoIterator<Item = &'a String>, names: &Names) -> Markup {
    html! { @for warning in warnings { p.notice.warn { (explained(warning, Some(names))) } } }
}

/// The options of a `select`, as values and labels.
pub fn options(chosen: &str, all: impl IntoIterator<Item = (String, String)>) -> Markup {
    html! { @for (value, label) in all { option value=(value) selected[value == chosen] { (label) } } }
}

/// `next` is the page that was wanted.
pub fn sign_in(why: &str, next: &str) -> Markup {
    alone(
        "Sign in",
        html! {
            @if !why.is_empty() { p.notice.warn { (explained(why, None)) } }
            form.stack method="post" action="/console/sign-in" {
                input type="hidden" name="next" value=(next);
                label { "Token" input type="password" name="token" required autocomplete="current-password"; }
                button.primary { "Sign in" }
            }
            p.quiet {
                "No token? On the machine that runs the gateway, " code { "airbnb-gateway console" }
                " prints a link that signs you in."
            }
        },
    )
}
