//! The controls beside one listing's calendar. Any press on Block or Open may commit, so neither is pressed.

use std::time::Duration;

use async_trait::async_trait;

use crate::{
    browser::Element,
    domain::{Amount, Availability, Edit},
    pages::{
        Visit,
        calendar::{availability, controls, price_form, selection::Selection},
        error::Result,
        mend::{Control, Entrant, Finder, Mending, Touch, contest, mend_button, try_out},
        sources::Lull,
    },
};

/// The sidebar shows a moment before it holds anything, and its controls a moment before they respond.
const FILLED: Duration = Duration::from_millis(800);
const FIELDS: &str =
    r#"input:not([type="radio"], [type="checkbox"], [type="hidden"], [type="submit"], [type="button"])"#;
const CHOICES: &str = r#":is(button, [role="button"], input[type="radio"], [role="radio"]):not([role="gridcell"] *, header *, nav *)"#;
const MOST_FIELDS: usize = 8;

struct Sidebar;

#[async_trait]
impl Finder for Sidebar {
    async fn find(&self, visit: &Visit, control: Control) -> Result<Option<Element>> {
        let state = match control {
            Control::Price => return price_form::field(visit).await,
            Control::SavePrice => return price_form::submit(visit).await,
            Control::Open => Availability::Open,
            _ => Availability::Blocked,
        };
        Ok(availability::control(visit, state).await?.map(|(control, _)| control))
    }
}

/// `price` is what the responses say of the selected night.
pub async fn mend_price(visit: &mut Visit, mending: &mut Mending, price: Option<Amount>) -> Result<()> {
    let holds_the_price = |field: &Element| price.is_some_and(|price| controls::shows(&field.value, price));
    let (mut watch, mut filled, mut settled, mut fields) =
        (visit.watch(), Lull::default(), Lull::default(), Vec::new());
    while watch.again().await? && !settled.has_settled(visit) {
        fields = visit.matching(&[FIELDS.into()]).await?;
        fields.retain(|field| field.visible);
        match fields.iter().find(|field| holds_the_price(field)) {
            None => price_form::open_field(visit).await?,
            Some(field) if field.disabled => controls::unlock_price(visit).await?,
            Some(_) if filled.outlasts(FILLED, visit, true) => break,
            Some(_) => {}
        }
    }
    let another = price.map(|price| (price.as_f64().floor() + 1.0).to_string()).unwrap_or_default();
    let mut entrants = Vec::new();
    for field in fields.into_iter().take(MOST_FIELDS) {
        let refusal = if Control::Price.is_never_called(&visit.pack, &field) {
            Some("its name says that it is something else")
        } else if !holds_the_price(&field) {
            Some("it does not hold the night's price")
        } else {
            let effect = try_out(visit, &Touch::Type(&field, another.clone())).await?;
            effect.turned_on.is_empty().then_some("typing in it turns no button on")
        };
        entrants.push(Entrant::new(field, refusal));
    }
    if let Some(field) = contest(&Sidebar, visit, mending, Control::Price, entrants).await? {
        mend_button(&Sidebar, visit, mending, Control::SavePrice, &Touch::Type(&field, another)).await?;
    }
    Ok(())
}

/// Loads a night, and returns what can be pressed or chosen for it.
pub async fn offered(visit: &Visit, night: &Edit) -> Result<Vec<Element>> {
    Selection::open(visit, visit.pack.entry("address.listing_nights"), night).await?;
    let (mut watch, mut filled, mut settled, mut offered) =
        (visit.watch(), Lull::default(), Lull::default(), Vec::new());
    while watch.again().await? && !settled.has_settled(visit) {
        offered = visit.matching(&[CHOICES.into()]).await?;
        offered.retain(|control| control.visible && !control.disabled && !control.checked);
        if filled.outlasts(FILLED, visit, !offered.is_empty()) {
            break;
        }
    }
    Ok(offered)
}

/// What blocks a night is offered for an open one and not for a blocked one, and the other way round.
/// The tab is on the open night.
pub async fn mend_availability(
    visit: &mut Visit,
    mending: &mut Mending,
    (open, on_open): (&Edit, Vec<Element>),
    blocked: Option<&Edit>,
) -> Result<()> {
    let entrants = |here: Vec<Element>, there: &[Element]| {
        let judge = |control: Element| {
            let is_there_too = there.iter().any(|other| other.name == control.name);
            let refusal = is_there_too.then_some("it is offered for open and for blocked nights alike");
            Entrant { is_untried: blocked.is_none(), ..Entrant::new(control, refusal) }
        };
        here.into_iter().map(judge).collect()
    };
    // They cannot be tried, so what the pack finds is left alone.
    let lacks_block = Sidebar.found(visit, Control::Block).await?.is_none();
    let mut on_blocked = Vec::new();
    if let Some(blocked) = blocked {
        on_blocked = offered(visit, blocked).await?;
        if Sidebar.found(visit, Control::Open).await?.is_none() {
            contest(&Sidebar, visit, mending, Control::Open, entrants(on_blocked.clone(), &on_open)).await?;
        }
    }
    if lacks_block {
        let on_open = if blocked.is_some() { offered(visit, open).await? } else { on_open };
        contest(&Sidebar, visit, mending, Control::Block, entrants(on_open, &on_blocked)).await?;
    }
    Ok(())
}
