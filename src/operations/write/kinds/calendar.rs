//! A change of availability or price.

use async_trait::async_trait;
use chrono::Utc;
use tokio::time::Instant;

use super::{Kind, Seen, Stage, never_made};
use crate::{
    domain::{
        AccountName, Availability, Baseline, CalendarWork, Code, Edit, NightMap, Press, Problem, Setting,
        ShotKind, Sighting, StepKind, check_changes,
    },
    pages::{
        calendar::{View, Way},
        writing::{Button, CalendarPage, FRESH_FOR, Pages},
    },
    runtime::{Failure, Result, Settings},
};

#[async_trait]
impl Kind for CalendarWork {
    fn check_settings(&self, settings: &Settings, account: &AccountName) -> Result<(), Problem> {
        self.changes.iter().try_for_each(|change| settings.check_price(account, change))
    }

    async fn read_basis(&self, stage: Stage<'_>) -> Result<Baseline> {
        let (mut calendar, edit, before) = read_again(stage, self).await?;
        let picture = (ShotKind::Before, calendar.picture(edit, edit.nights.first()).await?);
        stage
            .record_during(StepKind::Read, picture, as_drafted(edit), async { Ok(Baseline::Nights(before)) })
            .await
    }

    async fn prepare<'a>(&'a self, stage: Stage<'a>, way: Way) -> Result<(Box<dyn Button + 'a>, Baseline)> {
        let (mut calendar, edit, before) = read_again(stage, self).await?;
        let picture = (ShotKind::Before, calendar.picture(edit, edit.nights.first()).await?);
        let has_other_way = way == Way::Usual && calendar.has_grid();
        let prepare = async {
            calendar.prepare(edit, &before, way).await.map_err(|error| Failure {
                has_other_way: has_other_way && error.is_about_markup(),
                ..error.into()
            })
        };
        let button = stage.record_during(StepKind::Read, picture, as_drafted(edit), prepare).await?;
        Ok((button, Baseline::Nights(before)))
    }

    async fn prove(
        &self,
        pages: &dyn Pages,
        presses: &[&Press],
        next: Option<&Press>,
        seen: &mut Vec<Option<Seen>>,
    ) -> Result<()> {
        let edits = Vec::from_iter(presses.iter().filter_map(|press| press.edit.as_ref()));
        let next = next.and_then(|press| press.edit.as_ref());
        let mut calendar = pages.calendar(View::of_presses(&self.changes, &edits, next)).await?;
        let mut unseen = None;
        for press in presses {
            match see(&mut *calendar, press).await {
                // A listing that has gone says nothing of the others.
                Err(failure) if matches!(failure.problem.code, Code::NotSeen | Code::NotFound) => {
                    seen.push(None);
                    unseen.get_or_insert(failure);
                }
                outcome => seen.push(Some(outcome?)),
            }
        }
        calendar.keep();
        unseen.map_or(Ok(()), Err)
    }

    async fn see_unchanged(&self, stage: Stage<'_>) -> Result<()> {
        check_changes(&self.changes, stage.session.account.today(Utc::now()))?;
        let mut calendar = open_as_the_right_person(stage, || View::of_changes(&self.changes)).await?;
        self.check_unpressed(&calendar.named_nights(&self.changes).await?)?;
        calendar.show(&self.changes[0].listing_id, self.changes[0].first_night.0).await?;
        stage.record(StepKind::Read, ShotKind::After, "the nights are already as asked".into()).await
    }

    fn describe(&self, press: &Press, sighting: &Sighting) -> (String, Option<&'static str>) {
        let (Sighting::Nights(seen), Some(edit)) = (sighting, &press.edit) else { return Default::default() };
        let faults = press.faults(seen).into_iter().filter(|(date, _)| edit.nights.contains(*date));
        let words = match &Vec::from_iter(faults.map(|(_, words)| words))[..] {
            [] => format!("{edit}: as approved"),
            wrong => format!("{edit}: not as approved on {}", wrong.join(", ")),
        };
        // By now a rule or an import may have closed the nights.
        let is_anyones_block = sighting.confirms()
            && edit.setting == Setting::State(Availability::Blocked)
            && seen.nights.iter().any(|night| night.coarse);
        (words, is_anyones_block.then_some("but this calendar does not say by whom a night is closed"))
    }
}

/// The picture shows its first night that is wrong, or else its first.
async fn see<'a>(calendar: &mut (dyn CalendarPage<'a> + 'a), press: &Press) -> Result<Seen> {
    let (Some(edit), Some(Baseline::Nights(before))) = (&press.edit, &press.baseline) else {
        return Err(never_made());
    };
    let incomplete = || Failure::new(Code::NotSeen, "the calendar did not show every night");
    let fresh = calendar.proof(edit, before.extent().ok_or_else(incomplete)?).await?;
    let sighting = press.compare(&fresh).ok_or_else(incomplete)?;
    let date = sighting.wrong.first().copied().unwrap_or(edit.nights.first());
    Ok((Sighting::Nights(sighting), calendar.picture(edit, date).await?))
}

fn as_drafted(edit: &Edit) -> String {
    format!("the nights are as in the draft; next: {edit}")
}

async fn read_again<'a>(
    stage: Stage<'a>,
    work: &CalendarWork,
) -> Result<(Box<dyn CalendarPage<'a> + 'a>, &'a Edit, NightMap)> {
    let edits: Vec<_> = stage.operation.presses.iter().filter_map(|press| press.edit.as_ref()).collect();
    let index = stage.index;
    let (edit, today) = (edits[index], stage.session.account.today(Utc::now()));
    if edit.nights.first() < today {
        return Err(Failure::new(
            Code::NightNotEditable,
            format!("{} has passed since the draft was made", edit.nights.first()),
        ));
    }
    let own_view = || View::of_presses(&work.changes, &[edit], None);
    let view = || if index == 0 { View::of_changes(&work.changes) } else { own_view() };
    let mut calendar = open_as_the_right_person(stage, view).await?;
    if index == 0 {
        // A change that is stale anywhere stops now, while nothing has been written.
        let live = calendar.named_nights(&work.changes).await?;
        edits.iter().try_for_each(|edit| edit.check_basis(&work.drafted, &live))?;
        let rows = calendar.rows();
        edits.iter().try_for_each(|edit| edit.check_rows(&rows))?;
        work.check_unpressed(&live)?;
    } else if index + 1 == edits.len() {
        let unpressed = work.with_unpressed_nights();
        if !unpressed.is_empty() && !stage.operation.unproven().is_empty() {
            return Err(Failure::new(
                Code::Conflict,
                "the nights that need no press are read on a fresh load first",
            ));
        }
        work.check_unpressed(&calendar.named_nights(&unpressed).await?)?;
    }
    let nights = edit.nights.with_neighbours(today);
    if !calendar.renew(edit, nights).await? {
        if !stage.operation.unproven().is_empty() {
            return Err(Failure::new(Code::SiteError, "the page did not ask for the nights again"));
        }
        if Utc::now() > stage.pages.read_since() + stage.session.reading_lifetime() / 2 {
            // Checking a whole run takes long, and this press's nights must still be fresh at its commit.
            calendar = stage.pages.calendar(own_view()).await?;
        }
    }
    let before = calendar.basis(edit, nights).await?;
    edit.check_basis(&work.basis_of(&stage.operation.presses, index), &before)?;
    Ok((calendar, edit, before))
}

/// Someone else's calendar may fail in any way, so who is signed in is judged first.
async fn open_as_the_right_person<'a>(
    stage: Stage<'a>,
    view: impl Fn() -> View,
) -> Result<Box<dyn CalendarPage<'a> + 'a>> {
    let calendar = match stage.pages.resume_calendar() {
        Some(kept) => Ok(kept),
        None => stage.pages.calendar(view()).await.map_err(Failure::from),
    };
    let is_about_nobody =
        |failure: &Failure| failure.passing || failure.problem.code.account_state().is_some();
    if calendar.as_ref().is_err_and(is_about_nobody) {
        return calendar;
    }
    let read_at = Instant::now();
    stage.person.require(stage.session, stage.pages).await?;
    match calendar? {
        calendar if read_at.elapsed() < FRESH_FOR => Ok(calendar),
        // The inbox was slow, and the nights may have changed meanwhile.
        _ => Ok(stage.pages.calendar(view()).await?),
    }
}
