//! A listing's iCal feed, Airbnb's one sanctioned export, as a third check on its calendar.

use std::time::Duration;

use chrono::NaiveDate;
use reqwest::redirect::Policy;

use super::{Reader, Reads};
use crate::{
    domain::{FeedDifference, FeedEvent, Night, NightState, feed_differences, is_in_a_feed},
    pages::read,
    runtime::{FeedAddress, client_for},
    wire::{Caveats, FeedCheck, FeedState, Lack},
};

const PATIENCE: Duration = Duration::from_secs(15);
const LARGEST_FEED: usize = 4 << 20;

impl FeedCheck {
    /// `nights` are one listing's, and at least one.
    pub(super) fn of(nights: &[Night], events: Result<Vec<FeedEvent>, String>, today: NaiveDate) -> Self {
        let is_taken = |night: &Night| night.date >= today && night.state != NightState::Open;
        let (state, detail, differences) = match events {
            Err(why) => (FeedState::Unavailable, Some(why), Vec::new()),
            Ok(_) if !nights.iter().any(|night| is_in_a_feed(night, today)) => {
                (FeedState::Unavailable, Some("a feed tells only of the year from today".into()), Vec::new())
            }
            Ok(events) if events.is_empty() && nights.iter().any(is_taken) => {
                (FeedState::Empty, None, Vec::new())
            }
            Ok(events) => match feed_differences(nights, &events, today) {
                none if none.is_empty() => (FeedState::Agrees, None, none),
                differences => (FeedState::Differs, None, differences),
            },
        };
        Self { listing_id: nights[0].listing_id.clone(), state, detail, differences }
    }

    /// A feed overrules nothing, so none of this needs a person.
    pub(super) fn tell(&self, caveats: &mut Caveats) {
        let feed = format!("the iCal feed of listing {}", self.listing_id);
        let why = self.detail.as_deref().unwrap_or("it is empty although nights are taken");
        match (self.state, self.differences.first()) {
            (FeedState::Empty | FeedState::Unavailable, _) => {
                caveats.lack(Lack::Feed, format!("{feed} could not be compared: {why}"));
            }
            (_, Some(FeedDifference { from, .. })) => caveats.warnings.push(format!(
                "{feed} differs from the calendar, first on {from}, and may only be lagging; see `feeds`"
            )),
            (_, None) => {}
        }
    }
}

impl Reads {
    /// A check for each listing among `nights` that has a feed in the settings.
    pub(super) async fn check_feeds(
        &self,
        reader: &Reader,
        nights: &[Night],
        today: NaiveDate,
    ) -> Vec<FeedCheck> {
        let mut checks = Vec::new();
        for nights in nights.chunk_by(|a, b| a.listing_id == b.listing_id) {
            let settings = self.settings.listing(&reader.account.name, &nights[0].listing_id);
            let Some(address) = settings.and_then(|listing| listing.ical.as_ref()) else { continue };
            let text = if reader.stored_only {
                Err("it is not fetched when only a stored reading is asked for".into())
            } else {
                download(address).await
            };
            let events =
                text.and_then(|text| read::ical(&self.pack.get(), &text).map_err(|error| error.to_string()));
            checks.push(FeedCheck::of(nights, events, today));
        }
        checks
    }
}

async fn download(address: &FeedAddress) -> Result<String, String> {
    let failed = |error: reqwest::Error| format!("it could not be fetched: {}", error.without_url());
    let feed = address.clone();
    let policy = Policy::custom(move |step| {
        if feed.may_move_to(step.url()) && step.previous().len() < 4 { step.follow() } else { step.stop() }
    });
    let client = client_for(&address.0).redirect(policy).timeout(PATIENCE);
    let mut response = client.build().map_err(failed)?.get(address.0.clone()).send().await.map_err(failed)?;
    match response.status() {
        status if status.is_redirection() => return Err("it was redirected to another page".into()),
        status if !status.is_success() => return Err(format!("the site answered HTTP {}", status.as_u16())),
        _ => {}
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        bytes.extend(chunk);
        if bytes.len() > LARGEST_FEED {
            return Err("it is larger than 4 MiB".into());
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
