//! The write path's steps for a calendar change.

use chrono::Utc;

use super::press::Stage;
use crate::{
    domain::{Baseline, CalendarWork, Code, Edit, NightMap, NightsSighting, check_changes},
    operations::{Failure, Result},
    pages::{InboxPage, Ready, Visit, calendar::Calendar},
};

pub async fn prepare(stage: &Stage<'_>, work: &CalendarWork, index: usize) -> Result<(Ready, Baseline)> {
    let (calendar, edit, before) = read_again(stage, work, index).await?;
    Ok((calendar.prepare(edit).await?, before))
}

pub async fn read_again<'a>(
    stage: &Stage<'a>,
    work: &CalendarWork,
    index: usize,
) -> Result<(Calendar<'a>, &'a Edit, Baseline)> {
    let edits: Vec<_> = stage.operation.presses.iter().filter_map(|press| press.edit.as_ref()).collect();
    let (edit, today) = (edits[index], stage.session.account.today(Utc::now()));
    if edit.nights.first() < today {
        return Err(Failure::new(
            Code::NightNotEditable,
            format!("{} has passed since the draft was made", edit.nights.first()),
        ));
    }
    let mut calendar = open_as_the_right_person(stage).await?;
    if index == 0 {
        // A change that is stale anywhere stops now, while nothing has been written.
        let live = calendar.named_nights(&work.changes).await?;
        edits.iter().try_for_each(|edit| edit.check_basis(&work.drafted, &live))?;
        work.check_unpressed(&live)?;
    } else if index + 1 == edits.len() {
        work.check_unpressed(&calendar.named_nights(&work.with_unpressed_nights()).await?)?;
    }
    let before =
        calendar.basis(&edit.listing_id, edit.nights.with_neighbours(today), &[edit.setting]).await?;
    edit.check_basis(&work.drafted, &before)?;
    calendar.show(&edit.listing_id, edit.nights.first()).await?;
    stage.record("read", "before", format!("the nights are as in the draft; next: {edit}")).await?;
    Ok((calendar, edit, Baseline::Nights(before)))
}

pub async fn see_unchanged(stage: &Stage<'_>, work: &CalendarWork) -> Result<()> {
    check_changes(&work.changes, stage.session.account.today(Utc::now()))?;
    let mut calendar = open_as_the_right_person(stage).await?;
    work.check_unpressed(&calendar.named_nights(&work.changes).await?)?;
    calendar.show(&work.changes[0].listing_id, work.changes[0].first_night.0).await?;
    stage.record("read", "after", "the nights are already as asked".into()).await
}

/// The calendars do not say who is signed in, so the inbox is asked first.
async fn open_as_the_right_person<'a>(stage: &Stage<'a>) -> Result<Calendar<'a>> {
    let viewer = InboxPage::open(stage.visit).await?.viewer().await?;
    stage.session.require_person(&viewer).await?;
    Ok(Calendar::open(stage.visit).await?)
}

/// Leaves the first night that is wrong in view, or else the edit's first.
pub async fn look(visit: &Visit, edit: &Edit, before: &NightMap) -> Result<NightsSighting> {
    let mut calendar = Calendar::open(visit).await?;
    let incomplete = || Failure::new(Code::NotSeen, "the calendar did not show every night");
    let fresh =
        calendar.proof(&edit.listing_id, before.extent().ok_or_else(incomplete)?, &[edit.setting]).await?;
    let sighting = edit.compare(before, &fresh.nights.into()).ok_or_else(incomplete)?;
    calendar.show(&edit.listing_id, sighting.wrong.first().copied().unwrap_or(edit.nights.first())).await?;
    Ok(sighting)
}
