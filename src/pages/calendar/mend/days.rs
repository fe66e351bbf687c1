//! The days of one listing's calendar, by their dates and prices, and the mark of the one that is selected.

use std::collections::BTreeSet;

use async_trait::async_trait;
use chrono::Utc;

use super::{compare, private_names};
use crate::{
    domain::Edit,
    pages::{
        Visit,
        calendar::{
            listing::{drawn_days, responses},
            read::{self, CalendarResponse, DrawnDay},
            selection::Selection,
        },
        error::Result,
        mend::{Part, Proof, Sketch, Wanted},
    },
    selectors::{Entry, Override, Pack},
};

const A_MONTH: usize = 28;

/// On a page whose address selects this edit's night.
pub struct Days<'a>(pub &'a Edit);

#[async_trait]
impl Part for Days<'_> {
    const WHAT: &'static str = "the days of a listing's own calendar";
    const IS_ONLY_READ: bool = false;
    type Told = Vec<CalendarResponse>;

    fn entries(pack: &Pack) -> (&Entry, &Entry) {
        (pack.entry("listing.day"), pack.entry("operation.listing_calendar"))
    }

    fn told(&self, visit: &Visit) -> Option<Self::Told> {
        let listing = &self.0.listing_id;
        let told = Vec::from_iter(
            responses(visit, listing).iter().filter_map(|body| read::listing_response(body, listing).ok()),
        );
        Some(told).filter(|told| !told.is_empty())
    }

    fn private(told: &Self::Told) -> Vec<String> {
        private_names(told)
    }

    fn propose(&self, pack: &Pack, page: &Sketch, _: &Self::Told) -> Vec<Vec<Override>> {
        let date = |node: usize| {
            let texts =
                page.under(node).map(|inner| page.nodes[inner].text.trim()).filter(|text| !text.is_empty());
            let lines = [page.nodes[node].attribute("aria-label")].into_iter().chain(texts.take(2));
            read::day_of(pack, page.nodes[node].attributes.values(), lines, Utc::now())
        };
        let mut kinds = page.kinds();
        kinds.retain(|kind| kind.len() >= A_MONTH && kind.iter().take(7).any(|node| date(*node).is_some()));
        // Only the element that takes the press says that a day is greyed out.
        kinds.sort_by_key(|kind| !page.nodes[kind[0]].takes_a_press());
        let propose = |kind: &Vec<usize>| {
            let days = Vec::from_iter(kind.iter().copied().filter(|node| date(*node).is_some()));
            let day =
                page.selector(&Wanted { tolerated: &|node| kind.contains(&node), ..Wanted::exactly(&days) })?;
            let selected = *days.iter().find(|node| date(**node) == Some(self.0.nights.first()))?;
            let with_mark = move |mark: String| {
                let selected =
                    Override::of(pack.entry("listing.selected_day"), format!("{day}:is({mark}, {mark} *)"));
                vec![Override::of(pack.entry("listing.day"), &day), selected]
            };
            Some(marks_of_selection(page, selected).into_iter().map(with_mark))
        };
        kinds.iter().take(3).filter_map(propose).flatten().collect()
    }

    async fn prove(&self, visit: &Visit, told: &Self::Told) -> Result<Proof> {
        let (pack, days) = (&visit.pack, drawn_days(visit, visit.pack.entry("listing.day")).await?);
        if days.is_empty() || BTreeSet::from_iter(days.iter().map(|(date, _)| date)).len() != days.len() {
            return Ok(Err("the days that we know are not on the page, once each".into()));
        }
        if (Selection { visit, edit: self.0 }).shortfall().await?.is_some() {
            return Ok(Err("the day that the address selects is not marked as we know it".into()));
        }
        // Without the words for it, a blocked day would pass for an open one.
        if !visit.speaks(pack.entry("language.calendar")).await {
            return Ok(Ok(format!("of {} dated days, the one in the address is selected", days.len())));
        }
        let cells = days.iter().filter_map(|(date, day)| {
            let drawn =
                DrawnDay { date: *date, text: &day.text, described_by: day.attribute("aria-describedby") };
            read::listing_day(pack, &self.0.listing_id, drawn)
        });
        Ok(compare(told, cells.collect())
            .map(|proof| format!("{proof}, and the one in the address is selected")))
    }
}

/// The attributes, of a day or of a box around it, that may say that it is selected.
fn marks_of_selection(page: &Sketch, day: usize) -> Vec<String> {
    let is_a_word = |text: &str| text.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    let attributes = page.outwards(day).take(4).flat_map(|node| &page.nodes[node].attributes);
    let marks = attributes.filter(|(name, value)| {
        is_a_word(name)
            && is_a_word(value)
            && ["select", "pressed", "checked"]
                .iter()
                .any(|word| name.contains(word) && *value != "false" || value.starts_with(word))
    });
    marks.map(|(name, value)| format!("[{name}=\"{value}\"]")).collect()
}
