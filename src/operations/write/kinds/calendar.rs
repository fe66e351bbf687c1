//! A change of availability or price.

use async_trait::async_trait;
use chrono::Utc;

use super::{ExtraTabs, Kind, PersonCheck, Stage, never_made};
use crate::{
    domain::{
        AccountName, Availability, Baseline, CalendarWork, Code, Edit, NightMap, Operation, Press, Problem,
        Setting, ShotKind, Sighting, StepKind, check_changes,
    },
    pages::{
        calendar::{View, Way},
        writing::{Button, CalendarPage, Pages},
    },
    runtime::{Failure, Result, Settings},
};

#[async_trait]
impl Kind for CalendarWork {
    fn check_settings(&self, settings: &Settings, account: &AccountName) -> Result<(), Problem> {
        self.changes.iter().try_for_each(|change| settings.check_price(account, change))
    }

    fn extra_tabs<'a>(&self, operation: &'a Operation, index: usize, way: Way) -> ExtraTabs<'a> {
        let edit = operation.presses.get(index).and_then(|press| press.edit.as_ref());
        let needs_form = |edit: &&Edit| {
            matches!(edit.setting, Setting::Price(_)) && way == Way::Usual && !operation.manual
        };
        ExtraTabs { inbox: true, price_form: edit.filter(needs_form) }
    }

    async fn read_basis(&self, stage: Stage<'_>, person: PersonCheck) -> Result<Baseline> {
        let (_, edit, before) = read_again(stage, person, self).await?;
        stage.record(StepKind::Read, ShotKind::Before, as_drafted(edit)).await?;
        Ok(Baseline::Nights(before))
    }

    async fn prepare<'a>(
        &'a self,
        stage: Stage<'a>,
        person: PersonCheck,
        way: Way,
        form: Option<&'a dyn Pages>,
    ) -> Result<(Box<dyn Button + 'a>, Baseline)> {
        let read = read_again(stage, person, self).await;
        let (calendar, edit, before) = stage.session.note(stage.pages, read).await?;
        let has_other_way = way == Way::Usual && calendar.has_grid();
        let prepare = async {
            let prepared = match (form, edit.setting) {
                (Some(form), Setting::Price(price)) => form.enter_price(edit, price, &before).await,
                _ => calendar.prepare(edit, &before, way).await,
            };
            prepared.map_err(|error| Failure {
                has_other_way: has_other_way && error.is_about_markup(),
                ..error.into()
            })
        };
        let button = stage.record_during(StepKind::Read, ShotKind::Before, as_drafted(edit), prepare).await?;
        Ok((button, Baseline::Nights(before)))
    }

    /// Leaves the first night that is wrong in view, or else the edit's first.
    async fn prove(&self, pages: &dyn Pages, press: &Press) -> Result<Sighting> {
        let (Some(edit), Some(Baseline::Nights(before))) = (&press.edit, &press.baseline) else {
            return Err(never_made());
        };
        let mut calendar = pages.calendar(View::of_edit(edit)).await?;
        let incomplete = || Failure::new(Code::NotSeen, "the calendar did not show every night");
        let fresh = calendar.proof(edit, before.extent().ok_or_else(incomplete)?).await?;
        let sighting = edit.compare(before, &fresh).ok_or_else(incomplete)?;
        calendar.show_edit(edit, sighting.wrong.first().copied().unwrap_or(edit.nights.first())).await?;
        calendar.keep();
        Ok(Sighting::Nights(sighting))
    }

    async fn see_unchanged(&self, stage: Stage<'_>, person: PersonCheck) -> Result<()> {
        check_changes(&self.changes, stage.session.account.today(Utc::now()))?;
        let mut calendar = open_as_the_right_person(stage, person, View::of_changes(&self.changes)).await?;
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

fn as_drafted(edit: &Edit) -> String {
    format!("the nights are as in the draft; next: {edit}")
}

async fn read_again<'a>(
    stage: Stage<'a>,
    person: PersonCheck,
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
    let view = if index == 0 { View::of_changes(&work.changes) } else { View::of_edit(edit) };
    let mut calendar = open_as_the_right_person(stage, person, view).await?;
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
    if edits.len() > 1 && Utc::now() > stage.pages.read_since() + stage.session.reading_lifetime() / 2 {
        // Checking a whole run takes long, and this press's nights must still be fresh at its commit.
        calendar = stage.pages.calendar(View::of_edit(edit)).await?;
    }
    let before = calendar.basis(edit, edit.nights.with_neighbours(today)).await?;
    edit.check_basis(&work.basis_of(&stage.operation.presses, index), &before)?;
    calendar.show_edit(edit, edit.nights.first()).await?;
    Ok((calendar, edit, before))
}

/// Someone else's calendar may fail in any way, so who is signed in is judged first.
async fn open_as_the_right_person<'a>(
    stage: Stage<'a>,
    mut person: PersonCheck,
    view: View,
) -> Result<Box<dyn CalendarPage<'a> + 'a>> {
    let calendar = match stage.pages.resume_calendar() {
        Some(kept) => Ok(kept),
        None => person.during(stage.session, stage.pages.calendar(view)).await,
    };
    person.require()?;
    match calendar? {
        calendar if person.is_reading_fresh() => Ok(calendar),
        // The inbox was slow, and the nights may have changed meanwhile.
        _ => Ok(stage.pages.calendar(view).await?),
    }
}
