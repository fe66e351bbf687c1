//! The grid's panel: which radio is chosen follows the night, and choosing the other turns Save on.

use std::time::Duration;

use async_trait::async_trait;

use crate::{
    browser::Element,
    domain::{Availability, Edit},
    pages::{
        Visit,
        calendar::{
            Grid, controls,
            grid::{Known, panel},
        },
        error::Result,
        mend::{Control, Entrant, Finder, Mending, Touch, contest, mend_button, try_out},
        sources::Lull,
    },
};

/// A panel's controls show a moment before they respond.
const FILLED: Duration = Duration::from_millis(500);
const MOST_RADIOS: usize = 8;

struct Panel;

#[async_trait]
impl Finder for Panel {
    async fn find(&self, visit: &Visit, control: Control) -> Result<Option<Element>> {
        let state = if control == Control::Available { Availability::Open } else { Availability::Blocked };
        match controls::radio(visit, state).await? {
            Some(radio) if control == Control::Save => {
                panel::save_button(visit, &panel::around(visit, &radio).await?).await
            }
            radio => Ok(radio),
        }
    }
}

/// Tells whether nights can be blocked and opened here now.
pub async fn mend(
    visit: &mut Visit,
    mending: &mut Mending,
    open: &Edit,
    blocked: Option<&Edit>,
) -> Result<bool> {
    let mut grid = Grid { visit, known: Known::default() };
    grid.load_rows(Some(&open.listing_id)).await?;
    let mut on_blocked = Vec::new();
    if let Some(blocked) = blocked {
        grid.load_rows(Some(&blocked.listing_id)).await?;
        grid = grid.select(blocked).await?.into_grid();
        on_blocked = radios(visit).await?;
    }
    grid.select(open).await?;
    let on_open = radios(visit).await?;
    // Whether it was chosen on the blocked night, if it was there.
    let there = |radio: &Element| {
        let mut same = on_blocked.iter().filter(|other| other.name == radio.name);
        same.next().filter(|_| same.next().is_none()).map(|same| same.checked)
    };
    let judged = |radio: &Element, refusal| Entrant {
        follows_the_responses: there(radio) == Some(!radio.checked),
        ..Entrant::new(radio.clone(), refusal)
    };

    let as_available = |radio: &Element| match radio.checked {
        false => judged(radio, Some("it is not chosen on an open night")),
        true => judged(radio, (there(radio) == Some(true)).then_some("it is chosen on a blocked night too")),
    };
    let entrants = on_open.iter().map(as_available).collect();
    let Some(available) = contest(&Panel, visit, mending, Control::Available, entrants).await? else {
        return Ok(false);
    };

    let mut entrants = Vec::new();
    for radio in &on_open {
        let is_its_partner = !radio.checked
            && radio
                .beside
                .iter()
                .any(|name| name.trim().starts_with(available.name.lines().next().unwrap_or_default()));
        let refusal = if !is_its_partner || there(radio) == Some(false) {
            Some("it is not the other choice, which a blocked night has")
        } else {
            (!try_out(visit, &Touch::Choose(radio, &available)).await?.has_flipped)
                .then_some("it cannot be chosen")
        };
        entrants.push(judged(radio, refusal));
    }
    let Some(radio) = contest(&Panel, visit, mending, Control::Blocked, entrants).await? else {
        return Ok(false);
    };
    mend_button(&Panel, visit, mending, Control::Save, &Touch::Choose(&radio, &available)).await
}

/// Once the panel has filled.
async fn radios(visit: &Visit) -> Result<Vec<Element>> {
    let (mut watch, mut filled, mut settled, mut radios) =
        (visit.watch(), Lull::default(), Lull::default(), Vec::new());
    while watch.again().await? && !settled.has_settled(visit) {
        radios = visit.all(visit.pack.entry("calendar.radio")).await?;
        if filled.outlasts(FILLED, visit, radios.iter().any(|radio| radio.checked)) {
            break;
        }
    }
    radios.truncate(MOST_RADIOS);
    Ok(radios)
}
