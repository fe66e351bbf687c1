//! The grid's cells, by the listings and dates in their attributes; the bars of its stays; and its list of months.

use std::{collections::BTreeMap, sync::LazyLock};

use async_trait::async_trait;
use chrono::Datelike;
use regex::Regex;

use super::{compare, nights, private_names};
use crate::{
    domain::NightState,
    pages::{
        Visit,
        calendar::{
            Grid,
            grid::Known,
            read::{self, CalendarResponse, DrawnCell},
        },
        error::Result,
        mend::{Part, Proof, Sketch, Wanted, gist},
    },
    selectors::{Entry, Override, Pack},
};

static DATE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d{4}-\d\d-\d\d").expect("a valid pattern"));
static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[A-Za-z_:/.|#-]*\{(listing|date)\}[A-Za-z_:/.|#-]+\{(listing|date)\}[A-Za-z_:/.|#-]*$")
        .expect("a valid pattern")
});

pub struct Cells;

#[async_trait]
impl Part for Cells {
    const WHAT: &str = "the nights of the calendar";
    const IS_ONLY_READ: bool = false;
    type Told = Vec<CalendarResponse>;

    fn entries(pack: &Pack) -> (&Entry, &Entry) {
        (pack.entry("grid.cell"), pack.entry("operation.calendar"))
    }

    fn told(&self, visit: &Visit) -> Option<Self::Told> {
        let bodies = visit.responses(visit.pack.entry("operation.calendar"));
        let told = Vec::from_iter(bodies.iter().filter_map(|body| read::grid_response(body).ok()));
        Some(told).filter(|told| nights(told).next().is_some())
    }

    fn private(told: &Self::Told) -> Vec<String> {
        private_names(told)
    }

    fn propose(&self, pack: &Pack, page: &Sketch, told: &Self::Told) -> Vec<Vec<Override>> {
        let propose = |((attribute, template), marked): ((&String, String), Vec<usize>)| {
            let cells = Vec::from_iter(marked.iter().filter_map(|node| cell_around(page, *node, &marked)));
            let kind = page
                .kinds()
                .into_iter()
                .find(|kind| cells.first().is_some_and(|cell| kind.contains(cell)))?;
            // A row that is still loading does not name its cells.
            let is_loading = &|node| kind.contains(&node) && page.nodes[node].attribute("role") == "gridcell";
            let any_cell = page.selector(&Wanted { tolerated: is_loading, ..Wanted::exactly(&cells) })?;
            let mark = format!("[{attribute}~=\"{template}\"]");
            let cell = if marked.contains(&cells[0]) {
                format!("{any_cell}{mark}")
            } else {
                format!("{any_cell}:has({mark})")
            };
            let id = regex::escape(&template)
                .replace(r"\{listing\}", r"(?<listing>\d+)")
                .replace(r"\{date\}", r"(?<date>\d{4}-\d\d-\d\d)");
            Some(vec![
                Override::of(pack.entry("grid.cell"), cell),
                Override::of(pack.entry("grid.any_cell"), any_cell),
                Override::of(pack.entry("grid.cell_attribute"), attribute),
                Override::of(pack.entry("grid.cell_id"), format!("(?:^| ){id}(?: |$)")),
                Override::of(pack.entry("grid.cell_label"), label(pack, page, &cells)?),
            ])
        };
        marks(page, told).into_iter().take(3).filter_map(propose).collect()
    }

    async fn prove(&self, visit: &Visit, told: &Self::Told) -> Result<Proof> {
        let read = read::grid_cells(&visit.pack, &drawn(visit).await?);
        let listings = || told.iter().flat_map(|response| &response.listings);
        // A date in an attribute might be the day after, and an id another listing's. The label says what a person sees.
        for (cell, label) in &read.cells {
            let title =
                read.titles.iter().find(|(id, _)| *id == cell.listing_id).map_or("", |(_, title)| title);
            let is_anothers = listings().any(|listing| listing.name == title)
                && !listings().any(|listing| listing.name == title && listing.listing_id == cell.listing_id);
            let mut numbers = label.strip_prefix(title).unwrap_or(label).split(|c: char| !c.is_ascii_digit());
            if is_anothers || !numbers.any(|number| number.parse() == Ok(cell.date.day())) {
                return Ok(Err("a cell's label names another listing or day than its attributes".into()));
            }
        }
        if let Some((cell, _)) = read.cells.last() {
            let values = [("listing", cell.listing_id.as_str()), ("date", &cell.date.to_string())];
            if visit.all_with(visit.pack.entry("grid.cell"), &values).await?.len() != 1 {
                return Ok(Err("a night's own cell is not found exactly once".into()));
            }
        }
        Ok(compare(told, read.cells.into_iter().map(|(cell, _)| cell).collect()))
    }
}

async fn drawn(visit: &Visit) -> Result<Vec<DrawnCell>> {
    Grid { visit, known: Known::default() }.drawn_cells().await
}

/// Each attribute and form in which elements name a listing and a date, with those elements. The commonest first.
fn marks<'a>(page: &'a Sketch, told: &[CalendarResponse]) -> Vec<((&'a String, String), Vec<usize>)> {
    let ids = std::collections::BTreeSet::from_iter(nights(told).map(|night| night.listing_id.as_str()));
    let mut marks = BTreeMap::<_, Vec<_>>::new();
    for (place, node) in page.nodes.iter().enumerate() {
        for (attribute, word) in
            node.attributes.iter().flat_map(|(name, value)| value.split(' ').map(move |word| (name, word)))
        {
            let Some(id) = ids.iter().find(|id| word.contains(**id)) else { continue };
            let template = DATE.replace(&word.replace(id, "{listing}"), "{date}").into_owned();
            if TEMPLATE.is_match(&template) && attribute.chars().all(|c| c.is_ascii_lowercase() || c == '-') {
                marks.entry((attribute, template)).or_default().push(place);
            }
        }
    }
    let mut marks = Vec::from_iter(marks);
    marks.sort_by_key(|(_, marked)| std::cmp::Reverse(marked.len()));
    marks
}

/// Of the boxes that hold this mark and no other, the one that calls itself a cell, or else the largest.
fn cell_around(page: &Sketch, node: usize, marked: &[usize]) -> Option<usize> {
    let holds_no_other =
        |around: &usize| marked.iter().filter(|mark| page.under(*around).contains(mark)).count() == 1;
    let boxes = Vec::from_iter(
        page.outwards(node).take_while(holds_no_other).filter(|around| page.nodes[*around].has_box),
    );
    boxes.iter().find(|around| page.nodes[**around].attribute("role") == "gridcell").or(boxes.last()).copied()
}

/// It is looked for inside a cell, where the first match counts.
fn label(pack: &Pack, page: &Sketch, cells: &[usize]) -> Option<String> {
    let is_a_label = |node: &usize| pack.entry("grid.label_items").is_match(&page.nodes[*node].text);
    let labels = Vec::from_iter(cells.iter().filter_map(|cell| page.under(*cell).skip(1).find(is_a_label)));
    let is_elsewhere = &|node| {
        let cell = cells.iter().find(|cell| page.under(**cell).skip(1).any(|inner| inner == node));
        cell.is_none_or(|cell| !labels.iter().any(|label| page.under(*cell).contains(label)))
    };
    page.selector(&Wanted { tolerated: is_elsewhere, ..Wanted::exactly(&labels) })
}

/// Without its bar a booked night's cell reads as one that a rule has closed.
pub struct Stays;

#[async_trait]
impl Part for Stays {
    const WHAT: &str = "the bars of the stays on the calendar";
    const IS_ONLY_READ: bool = true;
    type Told = Vec<CalendarResponse>;

    fn entries(pack: &Pack) -> (&Entry, &Entry) {
        (pack.entry("grid.reservation_bar"), pack.entry("operation.calendar"))
    }

    fn told(&self, visit: &Visit) -> Option<Self::Told> {
        Cells.told(visit)
    }

    fn private(_: &Self::Told) -> Vec<String> {
        Vec::new()
    }

    fn propose(&self, pack: &Pack, page: &Sketch, told: &Self::Told) -> Vec<Vec<Override>> {
        let guests = Vec::from_iter(
            told.iter()
                .flat_map(|response| &response.stays)
                .filter_map(|stay| stay.guest.as_deref())
                .map(gist),
        );
        let is_a_bar = |node: &usize| {
            page.under(*node).len() < 30 && guests.iter().any(|guest| page.says(*node).starts_with(guest))
        };
        let kinds = page.kinds().into_iter().map(|kind| Vec::from_iter(kind.into_iter().filter(is_a_bar)));
        let selectors = kinds
            .filter(|bars| !bars.is_empty())
            .take(4)
            .filter_map(|bars| page.selector(&Wanted::exactly(&bars)));
        selectors.map(|css| vec![Override::of(pack.entry("grid.reservation_bar"), css)]).collect()
    }

    async fn prove(&self, visit: &Visit, told: &Self::Told) -> Result<Proof> {
        let booked = BTreeMap::from_iter(
            nights(told)
                .map(|night| ((night.listing_id.clone(), night.date), night.state == NightState::Booked)),
        );
        let is_right = |cell: &DrawnCell| {
            cell.place(&visit.pack)
                .and_then(|place| booked.get(&place))
                .is_none_or(|is_booked| cell.covered == *is_booked)
        };
        Ok(match drawn(visit).await?.iter().all(is_right) {
            true => Ok("bars lie over exactly the nights that the responses say are booked".into()),
            false => Err("the bars that we know do not lie over the booked nights".into()),
        })
    }
}

pub struct MonthList;

#[async_trait]
impl Part for MonthList {
    const WHAT: &str = "the calendar's list of months";
    const IS_ONLY_READ: bool = false;
    type Told = chrono::NaiveDate;

    fn entries(pack: &Pack) -> (&Entry, &Entry) {
        (pack.entry("grid.month_select"), pack.entry("operation.calendar"))
    }

    fn told(&self, visit: &Visit) -> Option<Self::Told> {
        nights(&Cells.told(visit)?).map(|night| night.date).max()
    }

    fn private(_: &Self::Told) -> Vec<String> {
        Vec::new()
    }

    fn propose(&self, pack: &Pack, page: &Sketch, _: &Self::Told) -> Vec<Vec<Override>> {
        let lists = (0..page.nodes.len()).filter(|node| page.nodes[*node].tag == "select");
        let selector = |list| {
            [true, false]
                .into_iter()
                .find_map(|by_name| page.selector(&Wanted { by_name, ..Wanted::exactly(&[list]) }))
        };
        lists
            .take(6)
            .filter_map(selector)
            .map(|css| vec![Override::of(pack.entry("grid.month_select"), css)])
            .collect()
    }

    async fn prove(&self, visit: &Visit, date: &Self::Told) -> Result<Proof> {
        let [list] = &visit.all(visit.pack.entry("grid.month_select")).await?[..] else {
            return Ok(Err("the list that we know is not on the page".into()));
        };
        let options = visit.within(&list.handle, visit.pack.entry("grid.month_option")).await?;
        let month = read::option_for(&Vec::from_iter(options.iter().map(|option| &*option.text)), *date);
        Ok(month
            .map(|_| "it lists the month of the nights that the responses tell of".into())
            .ok_or("it lists no months".into()))
    }
}
