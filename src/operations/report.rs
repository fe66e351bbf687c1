//! An operation, as callers see it.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    domain::{CalendarWork, Caller, List, Operation, Press, Progress, Reply, State, Work},
    runtime::{Address, Pictures, Runtime, Settings, clock},
    wire::{CalendarPreview, CalendarRequest, PressReport, Report},
};

const ABRIDGED: &str = "this list shows only the beginning of a large run; \
    read the operation by its id for all of it, above all before it is approved";
const NO_SECOND_COPY: &str = "this request repeats an earlier one, and no second copy was sent; \
    to answer a newer message in the same words, name that message as `last_message_id`";

/// What a list keeps of each of a large run's lists, and of each of its texts.
const MOST_ENTRIES: usize = 10;
const MOST_CHARACTERS: usize = 500;

pub struct Reports {
    settings: Arc<Settings>,
    address: Arc<Address>,
    pictures: Arc<Pictures>,
}

impl Reports {
    pub fn new(runtime: &Runtime) -> Arc<Self> {
        let Runtime { settings, address, pictures, .. } = runtime.clone();
        Arc::new(Self { settings, address, pictures })
    }

    pub fn of(&self, caller: &Caller, operation: Operation, duplicate: bool) -> Report {
        let (reply, ended) = (operation.reply(), operation.state.has_ended());
        let sighting = operation.presses.first().and_then(Press::reply_sighting);
        let presses = operation.presses_as_known();
        let (changes, calendar, warnings) = match &operation.work {
            Work::Calendar(work) => {
                let (preview, warnings) = preview(work, &presses, operation.state, operation.summary());
                (Some(work.changes.clone()), preview, warnings)
            }
            Work::Reply(reply) => {
                let no_copy = (duplicate && ended).then(|| NO_SECOND_COPY.to_owned());
                (None, CalendarPreview::default(), reply.since.warning().into_iter().chain(no_copy).collect())
            }
        };
        let press = |press: &Press| PressReport {
            what: press.edit.as_ref().map_or("send".into(), ToString::to_string),
            state: press.state,
        };
        let escalation = operation.escalation();
        Report {
            human_action_needed: escalation.is_some(),
            kind: operation.kind().into(),
            manual: operation.manual,
            send_at: operation.send_at(),
            waits_for_its_time: operation.waits_for_its_time(clock::now()),
            schedule: operation.occasion().map(|occasion| occasion.schedule.clone()),
            awaiting_press: operation
                .current_press()
                .filter(|_| operation.lends_its_permit())
                .map(|(index, _)| index),
            console_url: self.address.page_of(&operation),
            approval_url: (operation.state == State::Drafted).then(|| self.address.page_of(&operation)),
            sent: operation.attempted_at().is_some(),
            duplicate,
            unresolved: operation.may_have_been_written(),
            thread_id: reply.map(|reply| reply.thread_id.clone()),
            reservation_id: reply.and_then(|reply| reply.reservation_id.clone()),
            guest: reply.and_then(|reply| reply.guest.clone()),
            context: reply
                .filter(|_| caller.require_sight().is_ok())
                .map(|reply| reply.conversation().cloned().collect())
                .unwrap_or_default(),
            answered_since: reply.map(|reply| reply.since.answers.clone()).unwrap_or_default(),
            text: reply.map(|reply| reply.text.clone()),
            dedupe_key: reply.map(Reply::dedupe_key),
            message_id: sighting.and_then(|sighting| sighting.message_id.clone()),
            copies: sighting.map(|sighting| sighting.copies),
            altered: sighting.is_some_and(|sighting| sighting.altered_to.is_some()),
            stored_text: sighting.and_then(|sighting| sighting.altered_to.clone()),
            progress: changes.is_some().then(|| Progress::of(&operation.presses, &calendar.results)),
            changed_since: operation.calendar().map(|work| work.changed_since.without_notes()),
            content_sha256: operation.content_sha256(),
            next_recheck_at: self.settings.next_recheck(&operation),
            changes,
            reason: operation.calendar().and_then(|work| work.asked.reason.clone()),
            is_undo: operation.is_undo(),
            calendar,
            presses: presses.iter().map(press).collect(),
            expires_at: (!ended).then_some(operation.expires_at),
            attempted_at: operation.attempted_at(),
            screenshots: operation.screenshots.iter().map(|shot| self.pictures.describe(shot)).collect(),
            warnings: [operation.warnings, warnings].concat(),
            escalation: escalation.map(Into::into),
            listing_names: operation.listing_names,
            id: operation.id,
            account: operation.account,
            state: operation.state,
            operator: operation.operator,
            approved_by: operation.approved_by,
            created_at: operation.created_at,
            visible_at: operation.visible_at,
            verified_at: operation.verified_at,
            held_at_recheck: operation.held_at_recheck,
            steps: operation.steps.to_vec(),
            error: operation.error,
            resolution: operation.resolution,
            linked_to: operation.linked_to,
            follow_ups: operation.follow_ups,
            abridged: BTreeMap::new(),
        }
    }
}

impl Report {
    /// Cuts short all that grows with a run, and says so.
    pub fn abridge(&mut self) {
        fn cut<T>(list: &mut Vec<T>, most: usize) -> Option<usize> {
            let whole = list.len();
            list.truncate(most);
            (whole > most).then_some(whole)
        }
        fn cut_text(text: &mut String) -> Option<usize> {
            let (whole, end) = (text.chars().count(), text.char_indices().nth(MOST_CHARACTERS)?.0);
            text.replace_range(end.., "…");
            Some(whole)
        }
        fn cut_all<T>(list: &mut Vec<T>, text: fn(&mut T) -> &mut String) -> Option<usize> {
            let whole = list.len();
            cut(list, MOST_ENTRIES).or(list
                .iter_mut()
                .filter_map(|each| cut_text(text(each)))
                .max()
                .map(|_| whole))
        }
        let CalendarPreview { before, after, inverse, results, flags, skipped, summary: _ } =
            &mut self.calendar;
        let cuts = [
            ("changes", self.changes.as_mut().and_then(|changes| cut(changes, MOST_ENTRIES))),
            ("before", cut(before, MOST_ENTRIES)),
            ("after", cut(after, MOST_ENTRIES)),
            // A part of it could be posted, and would undo only that part.
            ("inverse", inverse.as_mut().and_then(|inverse| cut(&mut inverse.changes, 0))),
            ("results", cut(results, MOST_ENTRIES)),
            ("skipped", cut(skipped, MOST_ENTRIES)),
            ("flags", cut(flags, MOST_ENTRIES)),
            ("changed_since", self.changed_since.as_mut().and_then(|nights| cut(nights, MOST_ENTRIES))),
            ("presses", cut(&mut self.presses, MOST_ENTRIES)),
            ("steps", cut_all(&mut self.steps, |step| &mut step.detail)),
            ("screenshots", cut(&mut self.screenshots, MOST_ENTRIES)),
            ("warnings", cut_all(&mut self.warnings, |warning| warning)),
            (
                "escalation.what_happened",
                self.escalation.as_mut().and_then(|told| cut_text(&mut told.what_happened)),
            ),
            ("escalation.draft", self.escalation.as_mut().and_then(|told| cut_text(&mut told.draft))),
        ];
        self.abridged = cuts.into_iter().filter_map(|(field, whole)| Some((field.into(), whole?))).collect();
        self.warnings.insert(0, ABRIDGED.into());
    }
}

/// The preview, and its warnings.
pub fn preview(
    work: &CalendarWork,
    presses: &List<Press>,
    state: State,
    summary: String,
) -> (CalendarPreview, Vec<String>) {
    let (effect, results) = (work.effect(presses, state.has_ended()), work.results(presses, state));
    let inverse =
        Some(CalendarRequest { changes: effect.inverse }).filter(|inverse| !inverse.changes.is_empty());
    (
        CalendarPreview {
            summary: Some(summary),
            skipped: work.all_skipped(),
            before: effect.before.without_notes(),
            after: effect.after.without_notes(),
            inverse,
            results,
            flags: effect.flags,
        },
        effect.warnings,
    )
}
