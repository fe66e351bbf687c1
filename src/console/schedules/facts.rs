//! Each listing's facts.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};

use super::{account, address, heading, shown_account};
use crate::{
    console::{
        day::standing,
        parts::{frame, typed, words},
        request::{Fields, Posted, Result, Tab, Viewer},
    },
    domain::{Invalid, Scope},
    wire::ListingFacts,
};

/// Before the name of a fact, in the name of its field.
const FIELD: &str = "fact.";

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let (gateway, caller) = (&viewer.gateway, &viewer.caller);
    let Some(account) = shown_account(&viewer, &query) else {
        return Ok(viewer.page(Tab::Inbox, "Listing facts", frame::no_account()));
    };
    // Before the facts, so that a reading which ends between the two is still waited for.
    let standing = match caller.has(Scope::Read) {
        true => Some(
            gateway
                .desk
                .listings(&gateway.reads.reader(caller, Some(&account.name)).await?, query.urge())
                .await?,
        ),
        false => None,
    };
    let (listings, names) =
        (gateway.schedules.facts(caller, account).await?, gateway.templates.fact_names(caller).await?);
    let inside = html! {
        div.narrow.stack {
            (heading(&viewer, account, "facts", "Listing facts"))
            p.quiet { "A template puts a fact where it has the fact’s name in braces. A message whose listing lacks that fact is not sent. Airbnb is not told of these." }
            @if let Some(standing) = &standing {
                (standing::lines(&viewer, &query, "your listings", [(account, standing)], &Default::default()))
            }
            div.stack data-live="listings" {
                @for listing in &listings {
                    @let is_saved = query.text("saved") == listing.listing_id.as_str();
                    details.card #{ "listing-" (listing.listing_id) } open[is_saved || listings.len() == 1] {
                        summary {
                            bdi { (listing.listing_name.as_deref().map_or(format!("Listing {}", listing.listing_id), typed)) } " "
                            @if is_saved { span.badge.good { "Saved" } } @else { span.badge { (words::count(listing.facts.len(), "fact")) } }
                        }
                        @if viewer.may_approve() {
                            (viewer.form(&format!("/facts/{}/{}", account.name, listing.listing_id), "stack", fields(listing, &names)))
                        } @else {
                            dl { @for (name, text) in &listing.facts { dt { (label(name)) } dd.said dir="auto" { (typed(text)) } } }
                        }
                    }
                }
            }
        }
    };
    Ok(viewer.page(Tab::Inbox, "Listing facts", inside))
}

fn label(name: &str) -> String {
    words::capitalised(&name.replace('_', " ").replace("wifi", "Wi-Fi"))
}

fn fields(listing: &ListingFacts, names: &[String]) -> Markup {
    html! {
        @for name in names {
            @let text = listing.facts.get(name).map_or("", String::as_str);
            label {
                span { (label(name)) " " code { "{" (name) "}" } }
                textarea name={ (FIELD) (name) } rows=(text.lines().count().clamp(1, 6)) dir="auto" autocomplete="off" autocapitalize="off" spellcheck="false" { (text) }
            }
        }
        details {
            summary { "Add another kind of fact" }
            div.stack {
                label { "Its name" input name="new_name" autocomplete="off" placeholder="bin day"; }
                label { "Its text" textarea name="new_text" rows="2" dir="auto" autocomplete="off" {} }
            }
        }
        button.primary { "Save the facts" }
    }
}

pub async fn save(
    Path((name, listing)): Path<(String, String)>,
    Posted(visitor, form): Posted,
) -> Result<Redirect> {
    let (account, listing) = (account(&visitor, &name).await?, listing.parse()?);
    let mut given =
        Vec::from_iter(form.starting_with(FIELD).map(|(name, text)| (name.to_owned(), text.to_owned())));
    match (form.given("new_name"), form.given("new_text")) {
        (Some(name), Some(text)) => given.push((name.into(), text.into())),
        (None, None) => {}
        _ => return Err(Invalid("a new fact needs both a name and a text".into()).into()),
    }
    let id =
        visitor.gateway.schedules.set_facts(&visitor.caller, &account, listing, &given).await?.listing_id;
    Ok(Redirect::to(&format!("{}&saved={id}", address("facts", &account.name))))
}
