//! The write path's steps for a calendar change.

use chrono::Utc;

use super::{press::Stage, tabs::Ahead};
use crate::{
    domain::{Baseline, CalendarWork, Code, Edit, NightMap, NightsSighting, check_changes},
    operations::{Failure, Result},
    pages::{
        Ready, Visit,
        calendar::{Calendar, View, Way},
    },
};

/// A price is entered in the `form`'s tab, if there is one.
pub async fn prepare(
    stage: &Stage<'_>,
    ahead: Ahead,
    (way, form): (Way, Option<&Visit>),
    work: &CalendarWork,
    index: usize,
) -> Result<(Ready, Baseline)> {
    let (session, read) = (stage.session, read_again(stage, ahead, work, index).await);
    let (calendar, edit, before) = session.note(stage.visit, read).await?;
    let has_other_way = way == Way::Usual && calendar.has_grid();
    let prepare = async {
        let prepared = calendar.prepare(edit, &before, way, form).await;
        prepared.map_err(|error| Failure {
            has_other_way: has_other_way && error.is_about_markup(),
            ..error.into()
        })
    };
    let ready = stage.record_during("read", "before", as_drafted(edit), prepare).await?;
    Ok((ready, Baseline::Nights(before)))
}

/// For a change that an agent has entered.
pub async fn read_and_record(
    stage: &Stage<'_>,
    ahead: Ahead,
    work: &CalendarWork,
    index: usize,
) -> Result<Baseline> {
    let (_, edit, before) = read_again(stage, ahead, work, index).await?;
    stage.record("read", "before", as_drafted(edit)).await?;
    Ok(Baseline::Nights(before))
}

fn as_drafted(edit: &Edit) -> String {
    format!("the nights are as in the draft; next: {edit}")
}

async fn read_again<'a>(
    stage: &Stage<'a>,
    ahead: Ahead,
    work: &CalendarWork,
    index: usize,
) -> Result<(Calendar<'a>, &'a Edit, NightMap)> {
    let edits: Vec<_> = stage.operation.presses.iter().filter_map(|press| press.edit.as_ref()).collect();
    let (edit, today) = (edits[index], stage.session.account.today(Utc::now()));
    if edit.nights.first() < today {
        return Err(Failure::new(
            Code::NightNotEditable,
            format!("{} has passed since the draft was made", edit.nights.first()),
        ));
    }
    let view = if index == 0 { View::of_changes(&work.changes) } else { View::of_edit(edit) };
    let mut calendar = open_as_the_right_person(stage, ahead, view).await?;
    if index == 0 {
        // A change that is stale anywhere stops now, while nothing has been written.
        let live = calendar.named_nights(&work.changes).await?;
        edits.iter().try_for_each(|edit| edit.check_basis(&work.drafted, &live))?;
        let rows = calendar.rows();
        edits.iter().try_for_each(|edit| edit.check_rows(&rows))?;
        work.check_unpressed(&live)?;
    } else if index + 1 == edits.len() {
        work.check_unpressed(&calendar.named_nights(&work.with_unpressed_nights()).await?)?;
    }
    if edits.len() > 1 && Utc::now() > stage.visit.read_since() + stage.session.reading_lifetime() / 2 {
        // Checking a whole run takes long, and this press's nights must still be fresh at its commit.
        calendar = Calendar::open_at(stage.visit, View::of_edit(edit)).await?;
    }
    let listings = Vec::from_iter(edit.listings().cloned());
    let before = calendar.basis(&listings, edit.nights.with_neighbours(today), &[edit.setting]).await?;
    edit.check_basis(&work.basis_of(&stage.operation.presses, index), &before)?;
    calendar.show_edit(edit, edit.nights.first()).await?;
    Ok((calendar, edit, before))
}

pub async fn see_unchanged(stage: &Stage<'_>, ahead: Ahead, work: &CalendarWork) -> Result<()> {
    check_changes(&work.changes, stage.session.account.today(Utc::now()))?;
    let mut calendar = open_as_the_right_person(stage, ahead, View::of_changes(&work.changes)).await?;
    work.check_unpressed(&calendar.named_nights(&work.changes).await?)?;
    calendar.show(&work.changes[0].listing_id, work.changes[0].first_night.0).await?;
    stage.record("read", "after", "the nights are already as asked".into()).await
}

/// Someone else's calendar may fail in any way, so who is signed in is judged first.
async fn open_as_the_right_person<'a>(
    stage: &Stage<'a>,
    mut ahead: Ahead,
    view: View,
) -> Result<Calendar<'a>> {
    let calendar = match ahead.calendar.take() {
        Some(kept) => Ok(Calendar::resume(stage.visit, kept)),
        None => ahead.during(stage.session, Calendar::open_at(stage.visit, view)).await,
    };
    ahead.require_person()?;
    match calendar? {
        calendar if ahead.is_fresh() => Ok(calendar),
        // The inbox was slow, and the nights may have changed meanwhile.
        _ => Ok(Calendar::open_at(stage.visit, view).await?),
    }
}

/// Leaves the first night that is wrong in view, or else the edit's first.
pub async fn look<'a>(
    visit: &'a Visit,
    edit: &Edit,
    before: &NightMap,
) -> Result<(NightsSighting, Calendar<'a>)> {
    let mut calendar = Calendar::open_at(visit, View::of_edit(edit)).await?;
    let incomplete = || Failure::new(Code::NotSeen, "the calendar did not show every night");
    let (listings, nights) =
        (Vec::from_iter(edit.listings().cloned()), before.extent().ok_or_else(incomplete)?);
    let fresh = calendar.proof(&listings, nights, &[edit.setting]).await?;
    let sighting = edit.compare(before, &fresh.nights.into()).ok_or_else(incomplete)?;
    calendar.show_edit(edit, sighting.wrong.first().copied().unwrap_or(edit.nights.first())).await?;
    Ok((sighting, calendar))
}
