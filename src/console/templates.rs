//! Reply templates.

use axum::response::Redirect;
use maud::{Markup, html};
use strum::VariantNames;

use super::{
    parts::{options, typed},
    request::{ErrorPage, Fields, Posted, Result, Tab, Viewer},
};
use crate::{
    domain::{AccountName, Field, NamedTemplate, Template, TemplateName},
    runtime::Failure,
};

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let templates = viewer.gateway.templates.seen_by(&viewer.caller).await?;
    let facts = viewer.gateway.templates.fact_names(&viewer.caller).await?;
    let limited_to = viewer.caller.account.as_ref();
    let accounts = Vec::from_iter(viewer.accounts().map(|account| account.name.to_string()));
    let inside = html! {
        div.narrow.stack {
            p { a href="/console/inbox" { "‹ Inbox" } }
            h1 { "Reply templates" }
            p.quiet {
                "If a thread has nothing for one of a template’s fields, no draft is made. The fields are " @for field in Field::VARIANTS { code { "{" (field) "}" } " " }
                "and the " a href="/console/facts" { "listing’s facts" } ": " @for fact in &facts { code { "{" (fact) "}" } " " }
            }
            @for NamedTemplate { name, text, account } in &templates {
                @let owner = account.as_ref().map_or("", AccountName::as_str);
                section.card.stack {
                    h2 {
                        (name)
                        @if account.is_some() { " " span.badge { "For " (owner) } }
                        @if query.text("saved") == name.as_str() && query.text("account") == owner { " " span.badge.good { "Saved" } }
                    }
                    @if viewer.may_approve() && (account.is_some() || limited_to.is_none()) {
                        (viewer.form("/templates", "stack", html! {
                            input type="hidden" name="name" value=(name);
                            input type="hidden" name="account" value=(owner);
                            label { "Text" textarea name="text" rows="4" required dir="auto" { (text.as_str()) } }
                            div.row { button { "Save" } button name="remove" value="1" formnovalidate data-confirm="Remove this template?" { "Remove" } }
                        }))
                    } @else { p.said dir="auto" { (typed(text.as_str())) } }
                }
            }
            @if viewer.may_approve() {
                (viewer.form("/templates", "card stack", html! {
                    h2 { "A new template" }
                    label { "Name" input name="name" required autocomplete="off" placeholder="check-in"; }
                    @if let Some(own) = limited_to {
                        input type="hidden" name="account" value=(own);
                    } @else if accounts.len() > 1 {
                        label { "For"
                            select name="account" {
                                option value="" { "Every account" }
                                (options("", accounts.iter().map(|name| (name.clone(), name.clone()))))
                            }
                        }
                    }
                    label { "Text"
                        textarea name="text" rows="4" required dir="auto" placeholder="Hello {first_name}, we look forward to seeing you on {check_in}." {}
                    }
                    button.primary name="new" value="1" { "Add the template" }
                }))
            } @else if templates.is_empty() { p.card.quiet { "There is no template yet. An approver can add one." } }
        }
    };
    Ok(viewer.page(Tab::Inbox, "Reply templates", inside))
}

pub async fn save(Posted(visitor, form): Posted) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let saved = async {
        let name: TemplateName = form.text("name").parse()?;
        let account: Option<AccountName> = form.parsed("account")?;
        if form.has("new") {
            gateway.templates.check_is_new(caller, account.as_ref(), &name).await?;
        }
        let template: Option<Template> =
            (!form.has("remove")).then(|| form.text("text").parse()).transpose()?;
        gateway.templates.set(caller, account.as_ref(), &name, template.as_ref()).await?;
        let saved = Fields::default().query(&[
            ("saved", name.as_str()),
            ("account", account.as_ref().map_or("", AccountName::as_str)),
        ]);
        Ok::<_, Failure>(Redirect::to(&format!("/console/templates?{saved}")))
    };
    saved.await.map_err(|failure| ErrorPage::from(failure).keeping(&form))
}
