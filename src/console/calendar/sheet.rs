//! The calendar as a sheet to download, and a sheet as a draft.

use axum::{
    extract::Path,
    response::{Redirect, Response},
};
use chrono::{Days, Utc};
use maud::{Markup, html};

use super::propose::request_fields;
use crate::{
    console::{
        parts::{count, frame},
        request::{ErrorPage, Fields, Result, Tab, Uploaded, Viewer, Visitor, download, submitted_ignoring},
    },
    domain::{Account, Code, Nights},
    operations::{CalendarQuery, ChangeOptions, Consent, import::change_sheet},
};

const DAYS: Days = Days::new(90);
/// How a sheet may write what reads two ways, and a locale that writes it so.
const SPELLINGS: [(&str, &str); 4] = [
    ("", "Ask me if it is unclear"),
    ("en-GB", "31/12/2027 and 1,250.00"),
    ("de", "31.12.2027 and 1.250,00"),
    ("en-US", "12/31/2027 and 1,250.00"),
];

pub async fn page(viewer: Viewer) -> Result<Markup> {
    let inside = html! {
        div.narrow.stack {
            p { a href="/console/calendar" data-place { "‹ Calendar" } }
            h1 { "The calendar as a sheet" }
            p.quiet { "Download your nights, change them in a spreadsheet, and upload the sheet. Nothing changes until you approve the draft." }
            @if viewer.statuses.is_empty() { (frame::no_account()) }
            @for account in viewer.accounts() { (forms(&viewer, account)) }
        }
    };
    Ok(viewer.page(Tab::Calendar, "The calendar as a sheet", inside))
}

fn forms(viewer: &Viewer, account: &Account) -> Markup {
    let (today, address) = (account.today(Utc::now()), format!("/console/sheets/{}", account.name));
    let whose = html! { @if viewer.has_several_accounts() { " for " (account.name) } };
    html! {
        form.card.stack action=(address) data-download {
            h2 { "Download" (whose) }
            div.fields {
                label { "First night" input type="date" name="from" required value=(today); }
                label { "Last night" input type="date" name="to" required value=(today + DAYS); }
            }
            button { "Download the sheet" }
            p.quiet { "It holds every listing, as Airbnb shows it now." }
        }
        @if viewer.may_propose() {
            form.card.stack method="post" action=(address) enctype="multipart/form-data" {
                input type="hidden" name="csrf" value=[&viewer.form_key];
                h2 { "Upload" (whose) }
                label { "A .csv, .xlsx or .ods file" input type="file" name="file" required accept=".csv,.tsv,.txt,.xlsx,.ods"; }
                p.quiet {
                    "Its columns are " code { "listing" } ", " code { "first_night" } " and " code { "last_night" }
                    ", with " code { "state" } ", " code { "price" } " or both."
                }
                label { "How it writes dates and prices"
                    select name="locale" { (frame::options("", SPELLINGS.map(|(tag, example)| (tag.into(), example.into())))) }
                }
                (request_fields(true))
                button.primary { "Review the sheet" }
            }
        }
    }
}

/// Here `to` is the last night, and included. It is read live: a stale sheet, once applied, would take later changes back.
pub async fn export(visitor: Visitor, Path(account): Path<String>, query: Fields) -> Result<Response> {
    query.check_names(&["from", "to"])?;
    let reader = visitor.gateway.reads.reader(&visitor.caller, Some(&account.parse()?)).await?;
    let today = reader.account().today(Utc::now());
    let first = query.day("from")?.unwrap_or(today);
    let nights = Nights::new(first, query.day("to")?.unwrap_or(first + DAYS))?;
    let asked =
        CalendarQuery { from: Some(first), to: nights.last().succ_opt(), listing_id: None, nights: true };
    let read = visitor.gateway.reads.calendar(&reader, &asked, false).await?;
    let sheet = change_sheet::write(
        &read.value.nights.unwrap_or_default(),
        &read.value.listing_names,
        today,
        &read.value.price_bounds,
    );
    let partial = if read.caveats.partial.is_empty() { "" } else { "-partial" };
    let name = format!("calendar-{}-{first}{partial}.csv", reader.account().name);
    // Without the byte order mark, Excel misreads a listing's accents.
    Ok(download(&name, "text/csv", format!("\u{feff}{sheet}")))
}

pub async fn import(
    Path(account): Path<String>,
    Uploaded(visitor, form, file): Uploaded,
) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let reader = gateway.reads.reader(caller, Some(&account.parse()?)).await?;
    let sheet = gateway.reads.sheet(&reader, file, form.parsed("locale")?).await;
    let mut sheet = sheet.map_err(|failure| ErrorPage::from(failure).keeping(&form))?;
    let names = gateway.listing_names.seen_by(caller).await?;
    // The rows are refused in stages, so once one is bad the rest are previewed until they pass.
    while !sheet.rows.is_empty() {
        let request = sheet.request(form.has("skip_uneditable"), form.given("reason").map(str::to_owned));
        let failure = if sheet.bad.is_empty() {
            match gateway
                .writes
                .change_calendar(
                    caller,
                    reader.account(),
                    request,
                    ChangeOptions::default(),
                    Consent::default(),
                )
                .await
            {
                Ok(draft) => return Ok(submitted_ignoring(draft, &sheet.ignored)),
                Err(failure) => failure,
            }
        } else {
            let Err(failure) = gateway.writes.preview_calendar(caller, reader.account(), request).await
            else {
                break;
            };
            failure
        };
        if !sheet.set_aside(&failure.faults) {
            if sheet.bad.is_empty() {
                return Err(ErrorPage::from(failure).keeping(&form).naming(names));
            }
            break;
        }
    }
    let why =
        format!("no draft was made. Put {} right, and choose the file again", count(sheet.bad.len(), "row"));
    let rows = sheet.bad.iter().map(|row| format!("{}: {}", row.place, row.detail));
    Err(ErrorPage::new(Code::InvalidRequest, &why).listing(rows.collect()).keeping(&form).naming(names))
}
