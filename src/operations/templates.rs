//! Keeping reply templates, and filling one for a thread.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Consent, Reads, ThreadQuery, timetable::Timetables};
use crate::{
    domain::{
        Account, AccountName, Caller, Code, Field, NamedTemplate, Particulars, ReplyText, Schedule, Scope,
        Template, TemplateName, ThreadId, USUAL_FACTS,
    },
    runtime::{Accounts, Failure, Result, Runtime, Settings},
    store::Store,
};

pub struct Templates {
    store: Store,
    settings: Arc<Settings>,
    accounts: Accounts,
    reads: Arc<Reads>,
    timetables: Arc<Timetables>,
}

impl Templates {
    pub fn new(runtime: &Runtime, reads: Arc<Reads>, timetables: Arc<Timetables>) -> Arc<Self> {
        let Runtime { store, settings, accounts, .. } = runtime.clone();
        Arc::new(Self { store, settings, accounts, reads, timetables })
    }

    /// All that the caller may see. A template can hold a door code.
    pub async fn seen_by(&self, caller: &Caller) -> Result<Vec<NamedTemplate>> {
        caller.require_sight()?;
        Ok(self.store.templates(caller.account.as_ref()).await?)
    }

    /// Those for a reply on `account`. Its own takes the place of a general one of the same name.
    pub async fn for_account(
        &self,
        caller: &Caller,
        account: &AccountName,
    ) -> Result<BTreeMap<TemplateName, Template>> {
        let mut seen = self.seen_by(caller).await?;
        seen.retain(|template| template.account.as_ref().is_none_or(|own| own == account));
        Ok(seen.into_iter().map(|template| (template.name, template.text)).collect())
    }

    /// For a caller who means to add a template, and to replace none.
    pub async fn check_is_new(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
        name: &TemplateName,
    ) -> Result<()> {
        if self
            .seen_by(caller)
            .await?
            .iter()
            .any(|stored| stored.name == *name && stored.account.as_ref() == account)
        {
            return Err(Failure::new(Code::Conflict, format!("there is already a template `{name}`")));
        }
        Ok(())
    }

    /// Sets an account's template or a general one, or without a `template` removes it.
    pub async fn set(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
        name: &TemplateName,
        template: Option<&Template>,
    ) -> Result<()> {
        caller.require(Scope::Approve)?;
        if account.is_some() {
            self.accounts.choose(caller, account).await?;
        } else if caller.account.is_some() {
            let why = "a general template serves every account, and this token is limited to one";
            return Err(Failure::new(Code::Forbidden, why));
        }
        match template {
            Some(template) => {
                template.check_facts(&Vec::from_iter(
                    self.fact_names(caller).await?.iter().map(String::as_str),
                ))?;
                self.store.set_template(account, name, template).await?;
            }
            None if self.store.remove_template(account, name).await? => {}
            None => {
                let why = match account {
                    Some(account) => format!("`{account}` has no template `{name}` of its own"),
                    None => format!("there is no template `{name}` among the general ones"),
                };
                return Err(Failure::new(Code::NotFound, why));
            }
        }
        self.end_standing_approvals().await
    }

    /// The usual ones, and then those that any listing has whose account the caller sees.
    pub async fn fact_names(&self, caller: &Caller) -> Result<Vec<String>> {
        caller.require_sight()?;
        let mut own = BTreeSet::new();
        for account in self.accounts.seen_by(caller).await? {
            own.extend(self.store.facts(&account.name).await?.into_values().flat_map(BTreeMap::into_keys));
        }
        own.retain(|name| !USUAL_FACTS.contains(&name.as_str()));
        Ok(USUAL_FACTS.map(String::from).into_iter().chain(own).collect())
    }

    /// Those for a text that is no longer their template's. Changing it back does not revive them.
    async fn end_standing_approvals(&self) -> Result<()> {
        for account in self.accounts.all().await? {
            let templates = self.for_account(&Caller::local(), &account.name).await?;
            let mut transaction = self.store.begin().await?;
            for schedule in transaction.schedules(&account.name).await? {
                if schedule.approval_for(templates.get(&schedule.template)) != schedule.sends_itself.as_ref()
                {
                    transaction
                        .put_schedule(&account.name, &Schedule { sends_itself: None, ..schedule })
                        .await?;
                }
            }
            transaction.commit().await?;
        }
        self.timetables.note_change();
        Ok(())
    }

    /// `template` is a stored one's name, or else a template's own text.
    pub async fn fill(
        &self,
        caller: &Caller,
        account: &Account,
        thread: &ThreadId,
        template: &str,
    ) -> Result<ReplyText> {
        Consent::default().check(caller, account, &self.settings)?;
        let reader = Reads::reader_for_draft(caller, account)?;
        let template = self.find(caller, &account.name, template).await?;
        let mut thread = self.reads.thread(&reader, &ThreadQuery::latest(thread.clone()), false).await?.value;
        // The code may be only on the booking's card, which is the thread's first message.
        if template.uses(Field::ReservationId) && thread.reservation_id.is_none() && thread.has_older {
            thread = self.reads.thread(&reader, &ThreadQuery::whole(thread.thread_id), false).await?.value;
        }
        let facts = self.store.facts(&account.name).await?;
        let facts = thread.listing_id.as_ref().and_then(|id| facts.get(id)).cloned().unwrap_or_default();
        let mut listing = None;
        if let Some(id) = thread.listing_id.filter(|_| template.uses(Field::Listing)) {
            let listings = self.reads.listings(&reader, false).await?.value.listings;
            listing =
                listings.into_iter().find(|listing| listing.listing_id == id).map(|listing| listing.name);
        }
        let trip = thread.reservation.unwrap_or_default();
        Ok(template.fill(&Particulars {
            guest: thread.guest,
            listing,
            reservation_id: thread.reservation_id,
            trip,
            facts,
        })?)
    }

    async fn find(&self, caller: &Caller, account: &AccountName, given: &str) -> Result<Template> {
        // Without a field it would be a misspelt name that reached the guest.
        if given.contains('{') {
            return Ok(given.parse()?);
        }
        let mut stored = self.for_account(caller, account).await?;
        given.parse().ok().and_then(|name: TemplateName| stored.remove(&name)).ok_or_else(|| {
            let names = Vec::from_iter(stored.keys().map(TemplateName::as_str)).join(", ");
            let known = if names.is_empty() {
                format!("this token has none for `{account}`")
            } else {
                format!("the stored ones are {names}")
            };
            Failure::new(
                Code::InvalidRequest,
                format!("`template` is no template's name, and has no {{field}}; {known}"),
            )
        })
    }
}
