//! Keeping schedules and listings' facts. `scheduler` drafts their messages, and `upcoming` shows and changes those.

mod facts;
pub mod scheduler;
pub mod upcoming;

use std::sync::Arc;

use super::{
    Ledger,
    templates::Templates,
    timetable::{Timetables, no_longer_owed},
};
use crate::{
    domain::{
        Account, Anchor, Caller, Code, Invalid, ListingId, Schedule, ScheduleName, Scope, StandingApproval,
        Template, TemplateName, word,
    },
    runtime::{Failure, Result, Runtime, no_account},
    store::{Store, clock},
    wire::{ScheduleBody, ScheduleReport},
};

const MOST_SCHEDULES: usize = 50;

pub struct Schedules {
    store: Store,
    ledger: Arc<Ledger>,
    templates: Arc<Templates>,
    timetables: Arc<Timetables>,
}

impl Schedules {
    pub fn new(
        runtime: &Runtime,
        ledger: Arc<Ledger>,
        templates: Arc<Templates>,
        timetables: Arc<Timetables>,
    ) -> Arc<Self> {
        Arc::new(Self { store: runtime.store.clone(), ledger, templates, timetables })
    }

    pub async fn list(&self, caller: &Caller, account: &Account) -> Result<Vec<ScheduleReport>> {
        let templates = self.templates.for_account(caller, &account.name).await?;
        let report = |schedule: Schedule| {
            let text = templates.get(&schedule.template).cloned();
            ScheduleReport {
                timing: schedule.timing(),
                template_sha256: text.as_ref().map(Template::sha256),
                text,
                schedule,
            }
        };
        Ok(self.store.schedules(&account.name).await?.into_iter().map(report).collect())
    }

    /// Makes the schedule, or replaces the one of its name unless it `must_be_new`.
    pub async fn set(
        &self,
        caller: &Caller,
        account: &Account,
        body: ScheduleBody,
        must_be_new: bool,
    ) -> Result<ScheduleReport> {
        caller.require(Scope::Approve)?;
        let (now, anchor) = (clock::now(), word::<Anchor>("anchor", &body.anchor)?);
        let (template, text, is_new_text) = self.template_for(caller, account, &body).await?;
        let sha256 = text.sha256();
        if body.template_sha256.is_some_and(|shown| !shown.trim().eq_ignore_ascii_case(&sha256)) {
            return Err(Failure::new(
                Code::ContentDiffers,
                "the template has been edited since it was shown",
            ));
        }
        if body.sends_itself != body.approval.is_some() {
            return Err(Invalid("`sends_itself` and the `approval` belong together".into()).into());
        }
        let no_time = || Invalid("give the `time` of day, such as 15:00".into());
        let mut schedule = Schedule {
            name: body.name,
            template,
            anchor,
            days: body.days,
            time: body
                .time
                .or((anchor == Anchor::Booked && body.days == 0).then(Default::default))
                .ok_or_else(no_time)?,
            listing_ids: body.listing_ids,
            sends_itself: body.approval.map(|_| StandingApproval {
                by: caller.name.to_string(),
                at: now,
                template_sha256: sha256.clone(),
            }),
            created_at: now,
            changed_at: now,
            changed_by: caller.name.to_string(),
        };
        schedule.check()?;
        let check_fits = |others: &[Schedule]| check_fits(&schedule, others, must_be_new);
        check_fits(&self.store.schedules(&account.name).await?)?;
        if is_new_text {
            self.templates.set(caller, Some(&account.name), &schedule.template, Some(&text)).await?;
        }
        // What it owes so far stays owed, even if its new time has passed.
        let owed = self.timetables.timetable(account).await?.messages();
        let mut transaction = self.store.begin().await?;
        let others = transaction.schedules(&account.name).await?;
        check_fits(&others)?;
        transaction.account(&account.name).await?.ok_or_else(|| no_account(&account.name))?;
        if let Some(old) = others.iter().find(|old| old.name == schedule.name) {
            schedule.created_at = old.created_at;
        }
        for message in
            owed.iter().filter(|message| message.owed.is_none() && message.occasion.schedule == schedule.name)
        {
            transaction
                .owe(&account.name, (&message.occasion.reservation_id, &schedule.name), |_| ())
                .await?;
        }
        transaction.put_schedule(&account.name, &schedule).await?;
        transaction.commit().await?;
        self.withdraw_outdated(account).await?;
        Ok(ScheduleReport {
            timing: schedule.timing(),
            template_sha256: Some(sha256),
            text: Some(text),
            schedule,
        })
    }

    /// Its name and text, and whether that is yet to be stored. A text is kept under the schedule's name.
    async fn template_for(
        &self,
        caller: &Caller,
        account: &Account,
        body: &ScheduleBody,
    ) -> Result<(TemplateName, Template, bool)> {
        let mut stored = self.templates.for_account(caller, &account.name).await?;
        let text: Template = match (&body.template, &body.text) {
            (Some(name), None) if !name.contains('{') => {
                let known = Vec::from_iter(stored.keys().map(TemplateName::as_str)).join(", ");
                let known =
                    if known.is_empty() { "there is none yet".into() } else { format!("there are {known}") };
                let found = name.parse().ok().and_then(|name: TemplateName| stored.remove_entry(&name));
                let (name, text) =
                    found.ok_or_else(|| Invalid(format!("`template` is no template's name; {known}")))?;
                return Ok((name, text, false));
            }
            (Some(text), None) | (None, Some(text)) => text.parse()?,
            _ => return Err(Invalid("give either a `template` or a `text`".into()).into()),
        };
        let (name, schedules) = (body.name.as_str().parse()?, self.store.schedules(&account.name).await?);
        let is_its_own = schedules.iter().any(|old| old.name == body.name && old.template == name);
        match stored.get(&name) {
            Some(old) if *old == text => Ok((name, text, false)),
            Some(_) if !is_its_own => {
                let why = format!(
                    "there is already a template `{name}`; choose that one, or give the schedule another name"
                );
                Err(Failure::new(Code::Conflict, why))
            }
            _ => Ok((name, text, true)),
        }
    }

    /// Its drafts and approved messages are withdrawn. Its template stays.
    pub async fn remove(&self, caller: &Caller, account: &Account, name: &ScheduleName) -> Result<()> {
        caller.require(Scope::Approve)?;
        let mut transaction = self.store.begin().await?;
        if !transaction.remove_schedule(&account.name, name).await? {
            return Err(Failure::new(Code::NotFound, format!("`{}` has no schedule `{name}`", account.name)));
        }
        transaction.commit().await?;
        self.withdraw_outdated(account).await
    }

    /// Takes back what would no longer be made as it is, and has the scheduler make it anew.
    async fn withdraw_outdated(&self, account: &Account) -> Result<()> {
        let withdrawn = self.withdraw(account).await;
        self.timetables.note_change();
        withdrawn
    }

    async fn withdraw(&self, account: &Account) -> Result<()> {
        // In this order, so that no operation is judged by a timetable that is older than itself.
        let mut open = self.store.timed_replies(&account.name).await?;
        open.retain(|operation| operation.occasion().is_some());
        if open.is_empty() {
            return Ok(());
        }
        let messages = self.timetables.timetable(account).await?.messages();
        for (operation, occasion) in
            open.iter().filter_map(|operation| Some((operation, operation.occasion()?)))
        {
            let its = messages
                .iter()
                .find(|message| message.key() == (occasion.reservation_id.as_str(), &occasion.schedule));
            if let Err(problem) =
                its.ok_or_else(no_longer_owed).and_then(|message| message.check_current(operation))
            {
                self.ledger.withdraw(&operation.id, Caller::schedule().name.as_str(), problem).await?;
            }
        }
        Ok(())
    }

    /// A mistyped id would otherwise go unnoticed.
    pub async fn unknown_listings(&self, account: &Account, ids: &[ListingId]) -> Result<Vec<String>> {
        let known = self.store.listing_names(Some(&account.name)).await?;
        let unknown = ids.iter().filter(|id| !known.is_empty() && !known.contains_key(id));
        Ok(unknown
            .map(|id| format!("listing {id} has not been seen on `{}`; check its id", account.name))
            .collect())
    }
}

fn check_fits(schedule: &Schedule, others: &[Schedule], must_be_new: bool) -> Result<()> {
    let is_new = others.iter().all(|other| other.name != schedule.name);
    let why = match others.iter().find(|other| schedule.is_a_twin_of(other)) {
        _ if must_be_new && !is_new => format!("there is already a schedule `{}`", schedule.name),
        Some(twin) => format!(
            "the schedule `{}` already sends this template {}, and a guest gets it only once; use another template",
            twin.name,
            twin.timing()
        ),
        None if is_new && others.len() >= MOST_SCHEDULES => {
            format!("an account has at most {MOST_SCHEDULES} schedules")
        }
        None => return Ok(()),
    };
    Err(Failure::new(Code::Conflict, why))
}
