//! Reply templates.

use axum::response::Redirect;
use maud::{Markup, html};
use strum::VariantNames;

use super::{
    fields::Fields,
    frame::{Tab, Viewer},
    trouble::{Result, Trouble},
    visitor::Posted,
    words::typed,
};
use crate::{
    domain::{Code, Field, Template, TemplateName},
    operations::Failure,
};

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let templates = viewer.gateway.templates(&viewer.caller).await?;
    let may_change = viewer.may_approve() && viewer.caller.account.is_none();
    let inside = html! {
        div.narrow.stack {
            p { a href="/console/inbox" { "‹ Inbox" } }
            h1 { "Reply templates" }
            p.quiet {
                "If a thread has nothing for one of a template’s fields, no draft is made. The fields are " @for field in Field::VARIANTS { code { "{" (field) "}" } " " }
            }
            @for (name, template) in &templates {
                section.card.stack {
                    h2 { (name) @if query.text("saved") == name.as_str() { " " span.badge.good { "Saved" } } }
                    @if may_change {
                        (viewer.form("/templates", "stack", html! {
                            input type="hidden" name="name" value=(name);
                            label { "Text" textarea name="text" rows="4" required dir="auto" { (template.as_str()) } }
                            div.row { button { "Save" } button name="remove" value="1" formnovalidate data-confirm="Remove this template?" { "Remove" } }
                        }))
                    } @else { p.said dir="auto" { (typed(template.as_str())) } }
                }
            }
            @if may_change {
                (viewer.form("/templates", "card stack", html! {
                    h2 { "A new template" }
                    label { "Name" input name="name" required autocomplete="off" placeholder="check-in"; }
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
        if form.has("new") && gateway.templates(caller).await?.contains_key(&name) {
            return Err(Failure::new(Code::Conflict, format!("there is already a template `{name}`")));
        }
        let template: Option<Template> =
            (!form.has("remove")).then(|| form.text("text").parse()).transpose()?;
        gateway.set_template(caller, &name, template.as_ref()).await?;
        Ok(Redirect::to(&format!("/console/templates?saved={name}")))
    };
    saved.await.map_err(|failure| Trouble::from(failure).keeping(&form))
}
