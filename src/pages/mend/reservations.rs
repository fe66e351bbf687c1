//! The rows of the reservations table, by their confirmation codes.

use async_trait::async_trait;

use super::{Mending, Part, Proof, Sketch, Wanted, gist, mend_part};
use crate::{
    domain::{Reservation, reconcile_reservations},
    pages::{ReservationsPage, Visit, error::Result, read},
    selectors::{Entry, Override, Pack},
};

pub async fn reservations(visit: &mut Visit, mending: &mut Mending) -> Result<()> {
    visit.go(visit.pack.entry("address.reservations"), &[]).await?;
    let mut watch = visit.watch();
    while Rows.told(visit).is_none() && watch.again().await? {
        if visit.pack.entry("gate.no_reservations_address").is_match(&visit.path().await?) {
            return Ok(());
        }
    }
    if Rows.told(visit).is_some_and(|told| told.is_empty()) {
        return Ok(());
    }
    mend_part(&Rows, visit, mending).await.map(drop)
}

struct Rows;

#[async_trait]
impl Part for Rows {
    const WHAT: &str = "the rows of the reservations";
    const IS_ONLY_READ: bool = true;
    type Told = Vec<Reservation>;

    fn entries(pack: &Pack) -> (&Entry, &Entry) {
        (pack.entry("reservations.row"), pack.entry("operation.reservations"))
    }

    fn told(&self, visit: &Visit) -> Option<Self::Told> {
        let bodies = visit.responses(visit.pack.entry("operation.reservations"));
        let pages = bodies.iter().filter_map(|body| read::reservations_response(&visit.pack, body).ok());
        pages.map(|page| page.bookings).max_by_key(Vec::len)
    }

    fn private(told: &Self::Told) -> Vec<String> {
        told.iter().filter_map(|stay| stay.guest.clone()).collect()
    }

    fn propose(&self, pack: &Pack, page: &Sketch, told: &Self::Told) -> Vec<Vec<Override>> {
        let codes = Vec::from_iter(told.iter().map(|stay| vec![gist(&stay.reservation_id)]));
        let is_a_row =
            |node: &usize| page.nodes[*node].tag == "tr" || page.nodes[*node].attribute("role") == "row";
        let mut kinds = page.kinds_saying(&codes, 1);
        kinds.retain(|kind| told.len() > 1 || kind.iter().all(is_a_row));
        let propose = |rows: Vec<usize>| {
            let is_a_cell =
                |node: &usize| page.nodes[*node].parent.is_some_and(|parent| rows.contains(&parent));
            let cells = Vec::from_iter((0..page.nodes.len()).filter(is_a_cell));
            let mut overrides =
                vec![Override::of(pack.entry("reservations.row"), page.selector(&Wanted::exactly(&rows))?)];
            if cells.iter().any(|cell| page.nodes[*cell].tag != "td") {
                let tolerated = &|node| !rows.iter().any(|row| page.under(*row).contains(&node));
                let cell = page.selector(&Wanted { tolerated, ..Wanted::exactly(&cells) })?;
                overrides.push(Override::of(pack.entry("reservations.cell"), cell));
            }
            Some(overrides)
        };
        kinds.into_iter().take(3).filter_map(propose).collect()
    }

    async fn prove(&self, visit: &Visit, told: &Self::Told) -> Result<Proof> {
        Ok(ReservationsPage::table(visit).await?.map_err(|unreadable| unreadable.to_string()).and_then(
            |shown| {
                let (joined, disagreements) = reconcile_reservations(told.clone(), &shown);
                match disagreements.is_empty() && joined.len() == told.len() && shown.len() == told.len() {
                    true => Ok(format!("the table's {} rows read as the responses say", shown.len())),
                    false => Err("the table does not read as the responses say".into()),
                }
            },
        ))
    }
}
