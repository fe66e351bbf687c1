//! Making and changing schedules.

use axum::{extract::Path, response::Redirect};
use maud::{Markup, html};
use strum::VariantNames;

use super::{account, address, heading, shown_account};
use crate::{
    console::{
        parts::{Names, frame, moment, options, typed, words},
        request::{ErrorPage, Fields, Posted, Result, Tab, Viewer},
    },
    domain::{Account, Anchor, Field, Invalid, ListingId, MOST_DAYS, Schedule},
    runtime::Failure,
    wire::{ScheduleBody, ScheduleReport},
};

/// What the form offers.
struct Choices {
    templates: Vec<String>,
    facts: Vec<String>,
    listings: Names,
}

pub async fn page(viewer: Viewer, query: Fields) -> Result<Markup> {
    let (gateway, caller) = (&viewer.gateway, &viewer.caller);
    let Some(account) = shown_account(&viewer, &query) else {
        return Ok(viewer.page(Tab::Inbox, "Schedules", frame::no_account()));
    };
    let schedules = gateway.schedules.list(caller, account).await?;
    let listings = gateway.schedules.facts(caller, account).await?.into_iter();
    let choices = Choices {
        templates: gateway
            .templates
            .for_account(caller, &account.name)
            .await?
            .keys()
            .map(ToString::to_string)
            .collect(),
        facts: gateway.templates.fact_names(caller).await?,
        listings: listings.filter_map(|listing| Some((listing.listing_id, listing.listing_name?))).collect(),
    };
    let path = format!("/schedules/{}", account.name);
    let inside = html! {
        div.narrow.stack {
            (heading(&viewer, account, "schedules", "Schedules"))
            @for report in &schedules { (card(&viewer, account, report, &choices)) }
            @if viewer.may_approve() {
                (viewer.form(&path, "card stack", html! {
                    h2 { "A new schedule" }
                    label { "Name" input name="name" required autocomplete="off" placeholder="arrival"; }
                    (fields(account, None, &choices))
                    button.primary name="new" value="1" { "Make the schedule" }
                    p.quiet { "Each stay gets this message once. You approve the messages together, on the day before. Nothing is sent for times that have already passed." }
                }))
            } @else if schedules.is_empty() { p.card.quiet { "There is no schedule yet. An approver can make one." } }
        }
    };
    Ok(viewer.page(Tab::Inbox, "Schedules", inside))
}

fn card(viewer: &Viewer, account: &Account, report: &ScheduleReport, choices: &Choices) -> Markup {
    let (ScheduleReport { schedule, timing, text, .. }, path) =
        (report, format!("/schedules/{}", account.name));
    let name = html! { input type="hidden" name="name" value=(schedule.name); };
    let listings = schedule.listing_ids.as_ref().map_or("All listings".into(), |ids| {
        Vec::from_iter(ids.iter().map(|id| words::listing(id, &choices.listings))).join(", ")
    });
    html! {
        section.card.stack {
            header {
                h2 { bdi { (schedule.name) } }
                p.facts { span { (words::capitalised(timing)) } span { bdi { (listings) } } }
            }
            @match text {
                Some(text) => p.notice.said dir="auto" { (typed(text.as_str())) },
                None => p.notice.bad { "Its template " code { (schedule.template) } " has been removed, so nothing is sent." },
            }
            p.quiet {
                @match &schedule.sends_itself {
                    Some(given) => { "It sends by itself, as " (given.by) " allowed on " (moment(given.at, account.timezone)) ". Any change to it or its text ends that." },
                    None => "Its messages wait for your approval.",
                }
                " " a href="/console/templates" { "Edit the template" }
            }
            @if viewer.may_approve() {
                div.decision.stack {
                    @if text.is_some() { (viewer.form(&path, "approve stack", html! { (name) (as_it_is(report)) })) }
                    div.others {
                        details.edit {
                            summary.button { span.shut { "Change" } span.opened { "Stop changing" } }
                            (viewer.form(&path, "stack", html! { (name) (fields(account, Some(schedule), choices)) button.primary { "Save the schedule" } }))
                        }
                        (viewer.form(&path, "decline", html! {
                            (name)
                            button name="remove" value="1" data-confirm="Remove this schedule? Its messages that are not yet sent are withdrawn." { "Remove" }
                        }))
                    }
                }
            }
        }
    }
}

/// Saves it unchanged, but for whether it sends by itself.
fn as_it_is(ScheduleReport { schedule, template_sha256, .. }: &ScheduleReport) -> Markup {
    html! {
        input type="hidden" name="template" value=(schedule.template);
        input type="hidden" name="when" value=(when(schedule));
        input type="hidden" name="days" value=(schedule.days.unsigned_abs());
        input type="hidden" name="time" value=(schedule.time);
        @for id in schedule.listing_ids.iter().flatten() { input type="hidden" name="listing_id" value=(id); }
        @if schedule.sends_itself.is_some() { button { "Ask me before each message" } } @else {
            input type="hidden" name="template_sha256" value=[template_sha256];
            button name="approval" value="APPROVED" data-confirm="Send this text to each guest without asking you?" { "Let it send by itself" }
        }
    }
}

/// A phone's keypad has no minus, so the side of the anchor is chosen with it.
fn when(schedule: &Schedule) -> String {
    let is_before = schedule.days < 0 || schedule.days == 0 && schedule.anchor != Anchor::Booked;
    format!("{} {}", if is_before { "before" } else { "after" }, schedule.anchor)
}

fn fields(account: &Account, schedule: Option<&Schedule>, choices: &Choices) -> Markup {
    let sides = [
        ("before check_in", "before check-in"),
        ("after check_in", "after check-in"),
        ("before check_out", "before checkout"),
        ("after check_out", "after checkout"),
        ("after booked", "after booking"),
    ];
    let chosen = schedule.and_then(|schedule| schedule.listing_ids.clone()).unwrap_or_default();
    let unseen = chosen.iter().filter(|id| !choices.listings.contains_key(id));
    let templates = options(
        schedule.map_or("", |its| its.template.as_str()),
        choices.templates.iter().map(|name| (name.clone(), name.clone())),
    );
    html! {
        @if schedule.is_none() {
            label { "Message"
                textarea name="text" rows="4" dir="auto" required[choices.templates.is_empty()]
                    placeholder="Hello {first_name}, we look forward to seeing you tomorrow. The door code is {door_code}." {}
            }
            p.quiet { "It can hold " @for field in Field::VARIANTS.iter().copied().chain(choices.facts.iter().map(String::as_str)) { code { "{" (field) "}" } " " } }
        }
        @if schedule.is_some() { label { "Template" select name="template" { (templates) } } }
        @else if !choices.templates.is_empty() {
            label { "Or use a template" select name="template" { option value="" { "None: send the message above" } (templates) } }
        }
        div.fields.offset {
            label { "Days" input type="number" name="days" min="0" max=(MOST_DAYS) required inputmode="numeric" value=(schedule.map_or(1, |its| its.days.unsigned_abs())); }
            label { "Counted" select name="when" { (options(&schedule.map(when).unwrap_or_default(), sides.map(|(value, label)| (value.into(), label.into())))) } }
        }
        label { "Time, in " (account.timezone) input type="time" name="time" required value=(schedule.map_or("15:00".into(), |its| its.time.to_string())); }
        p.quiet { "0 days is the day itself. For a message as soon as a guest books, choose 0 days after booking, at 00:00." }
        @if choices.listings.len() > 1 || !chosen.is_empty() {
            details open[!chosen.is_empty()] {
                summary { "Only for some listings" }
                @for id in choices.listings.keys().chain(unseen) {
                    label.tick { input type="checkbox" name="listing_id" value=(id) checked[chosen.contains(id)]; bdi { (words::listing(id, &choices.listings)) } }
                }
                p.quiet { "With none ticked, it is for all of them." }
            }
        }
    }
}

pub async fn save(Path(name): Path<String>, Posted(visitor, form): Posted) -> Result<Redirect> {
    let (schedules, caller) = (&visitor.gateway.schedules, &visitor.caller);
    let saved = async {
        let (account, name) = (account(&visitor, &name).await?, form.text("name").parse()?);
        if form.has("remove") {
            schedules.remove(caller, &account, &name).await?;
            return Ok(address("schedules", &account.name));
        }
        if form.has("template") == form.has("text") {
            return Err(Invalid("either write a message or choose a template".into()).into());
        }
        let (side, anchor) = form.text("when").split_once(' ').unwrap_or_default();
        let days = form
            .text("days")
            .trim()
            .parse::<u8>()
            .map_err(|_| Invalid(format!("give the days as a number from 0 to {MOST_DAYS}")))?;
        let listings: Vec<ListingId> =
            form.all("listing_id").map(str::parse).collect::<std::result::Result<_, _>>()?;
        let body = ScheduleBody {
            name,
            template: form.given("template").map(Into::into),
            text: form.given("text").map(Into::into),
            anchor: anchor.into(),
            days: i16::from(days) * if side == "before" { -1 } else { 1 },
            time: form.parsed("time")?,
            listing_ids: Some(listings).filter(|listings| !listings.is_empty()),
            sends_itself: form.has("approval"),
            approval: form.parsed("approval")?,
            template_sha256: form.given("template_sha256").map(Into::into),
        };
        schedules.set(caller, &account, body, form.has("new")).await?;
        Ok::<_, Failure>(address(if form.has("new") { "upcoming" } else { "schedules" }, &account.name))
    };
    saved.await.map(|next| Redirect::to(&next)).map_err(|failure| ErrorPage::from(failure).keeping(&form))
}
