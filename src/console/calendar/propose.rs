//! The form for a change, as a host would say it: which listings, which nights, and what to do with them.

use std::collections::BTreeSet;

use axum::response::Redirect;
use maud::{Markup, html};

use super::grid::Row;
use crate::{
    console::{
        parts::{change, frame},
        request::{ErrorPage, Fields, Posted, Result, nothing_set, submitted},
    },
    domain::{AccountName, ChangeRequest, Day, Invalid, Listings, Percent, Wish, whole_price},
    operations::{ChangeOptions, Consent},
};

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// In place of a listing's id.
const ALL: &str = "all";

/// `rows` are all the listings, of which the calendar may show `only` one.
pub fn form(rows: &[Row<'_>], only: &str) -> Markup {
    let choices = |all: &[(&str, &str)]| {
        frame::options("", all.iter().map(|&(value, label)| (value.into(), label.into())))
    };
    let accounts = Vec::from_iter(rows.chunk_by(|a, b| a.account.name == b.account.name));
    html! {
        h2 { "Propose a change" }
        p.quiet { "Tap the first and the last night above, or fill in the dates. Both nights are included." }
        fieldset {
            legend { "Listings" }
            div.choices {
                @for own in &accounts {
                    div {
                        @if own.len() > 1 {
                            label.tick.all {
                                input type="checkbox" name="listing" value={ (own[0].account.name) "/" (ALL) };
                                strong { "All listings" @if accounts.len() > 1 { " of " (own[0].account.name) } }
                            }
                        }
                        @for row in *own {
                            label.tick {
                                input type="checkbox" name="listing" value=(row.key()) checked[rows.len() == 1 || row.key() == only];
                                bdi { (row.name) }
                            }
                        }
                    }
                }
            }
        }
        div.fields { (change::nights_fields(0, None)) }
        fieldset {
            legend { "Only on these weekdays " span.quiet { "(none means all)" } }
            div.weekdays {
                @for day in WEEKDAYS { label { input type="checkbox" name="weekday" value=(day.to_lowercase()); (day) } }
            }
        }
        div.fields {
            label.wide { "Which nights"
                select name="only" { (choices(&[("", "Every night"), ("open", "Open nights only"), ("gaps", "Short gaps only")])) }
            }
            label.wide.gaps { "Longest gap, in nights" input name="max_gap" inputmode="numeric" autocomplete="off" value="2"; }
            label { "Nightly price"
                select name="pricing" { (choices(&[("", "Set to"), ("raise", "Raise by %"), ("lower", "Lower by %")])) }
            }
            label { "Amount" input name="price.0" inputmode="decimal" autocomplete="off" placeholder="Leave as it is"; }
            div.wide { (change::state_field(0, None)) }
        }
        (request_fields(false))
        button.primary { "Review the change" }
        p hidden { a.history href="/console/calendar/history" { "What has changed in the chosen nights" } }
    }
}

/// What a form and a sheet both come with.
pub fn request_fields(skips: bool) -> Markup {
    html! {
        label.tick { input type="checkbox" name="skip_uneditable" checked[skips]; "Skip booked and past nights" }
        label { "Reason, for the record" input name="reason" autocomplete="off" placeholder="Optional" dir="auto"; }
    }
}

pub async fn propose(Posted(visitor, form): Posted) -> Result<Redirect> {
    let (gateway, caller) = (&visitor.gateway, &visitor.caller);
    let draft = async {
        let (account, listings) = listings(&form)?;
        let account = gateway.accounts.choose(caller, Some(&account)).await?;
        let request = ChangeRequest {
            changes: vec![wish(&form, listings)?],
            reason: form.given("reason").map(str::to_owned),
            skip_uneditable: form.has("skip_uneditable"),
        };
        gateway
            .writes
            .change_calendar(caller, &account, request, ChangeOptions::default(), Consent::default())
            .await
    };
    match draft.await {
        Ok(draft) => Ok(submitted(draft)),
        Err(failure) => {
            Err(ErrorPage::from(failure).keeping(&form).naming(gateway.listing_names.seen_by(caller).await?))
        }
    }
}

fn listings(form: &Fields) -> std::result::Result<(AccountName, Listings), Invalid> {
    let (accounts, ids): (BTreeSet<_>, Vec<_>) =
        form.all("listing").map(|key| key.split_once('/').unwrap_or((key, ""))).unzip();
    match Vec::from_iter(accounts)[..] {
        [] => Err(Invalid("tick at least one listing".into())),
        [account] if ids.contains(&ALL) => Ok((account.parse()?, Listings::All)),
        [account] => Ok((account.parse()?, ids.join(",").parse()?)),
        _ => Err(Invalid("one change is for the listings of one account; make one for each".into())),
    }
}

fn wish(form: &Fields, listings: Listings) -> std::result::Result<Wish, Invalid> {
    let (price, price_percent) = match (form.given("pricing"), form.given("price.0")) {
        (None, amount) => (amount.map(|amount| whole_price(amount.into())).transpose()?, None),
        (Some(_), None) => return Err(Invalid("give the percentage as the amount".into())),
        (Some(way), Some(amount)) => (None, Some(percent(way, amount)?)),
    };
    let state = form.given("state.0").map(|state| state.to_owned().try_into()).transpose()?;
    if state.is_none() && !form.has("price.0") {
        return Err(nothing_set());
    }
    let weekdays = Vec::from_iter(form.all("weekday")).join(",");
    let max_gap = form.given("max_gap").filter(|_| form.text("only") == "gaps").map(|nights| {
        nights
            .parse()
            .map_err(|_| Invalid::value(nights, "is no length of a gap: give a small number of nights"))
    });
    let (listing_id, listing_ids) = match listings {
        // A price alone passes over booked nights, on one listing as on several.
        Listings::These(mut ids) if ids.len() == 1 && state.is_some() => (ids.pop_first(), None),
        several => (None, Some(several)),
    };
    Ok(Wish {
        listing_id,
        listing_ids,
        first_night: form.text("first_night.0").parse::<Day>()?,
        last_night: form.text("last_night.0").parse::<Day>()?,
        weekdays: (!weekdays.is_empty()).then(|| weekdays.parse()).transpose()?,
        only: form.parsed("only")?,
        max_gap: max_gap.transpose()?,
        state,
        price,
        price_percent,
        currency: None,
    })
}

fn percent(way: &str, amount: &str) -> std::result::Result<Percent, Invalid> {
    let typed: Percent = amount.parse()?;
    match (way, typed.raises()) {
        ("raise", true) | ("lower", false) => Ok(typed),
        ("lower", true) if !amount.contains('+') => format!("-{amount}").parse(),
        _ => Err(Invalid("the sign says otherwise than “Raise” or “Lower”; leave it out".into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_goes_the_chosen_way_or_is_refused() {
        for amount in ["-10", "−10", "–10", "% -10"] {
            assert!(percent("raise", amount).is_err(), "{amount}");
            assert_eq!(percent("lower", amount), "-10".parse());
        }
        assert_eq!(percent("lower", "10 %"), "-10".parse());
        assert_eq!(percent("raise", "+10"), "10".parse());
        assert!(percent("lower", "+10").is_err() && percent("lower", "100").is_err());
    }
}
