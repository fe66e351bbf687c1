//! Keeping reply templates, and filling one for a thread.

use std::collections::BTreeMap;

use super::{Consent, Failure, Gateway, Result, ThreadQuery, report_status::MAY_SEE};
use crate::domain::{
    Account, Caller, Code, Field, Particulars, ReplyText, Scope, Template, TemplateName, ThreadId,
};

impl Gateway {
    pub async fn templates(&self, caller: &Caller) -> Result<BTreeMap<TemplateName, Template>> {
        caller.require_any(&MAY_SEE)?;
        Ok(self.store.templates().await?)
    }

    /// Sets the template, or without one removes it.
    pub async fn set_template(
        &self,
        caller: &Caller,
        name: &TemplateName,
        template: Option<&Template>,
    ) -> Result<()> {
        caller.require(Scope::Approve)?;
        if caller.account.is_some() {
            return Err(Failure::new(
                Code::Forbidden,
                "templates serve every account, and this token is limited to one",
            ));
        }
        match template {
            Some(template) => Ok(self.store.set_template(name, template).await?),
            None if self.store.remove_template(name).await? => Ok(()),
            None => Err(Failure::new(Code::NotFound, format!("there is no template `{name}`"))),
        }
    }

    /// `template` is a stored one's name, or else a template's own text.
    pub async fn fill_template(
        &self,
        caller: &Caller,
        account: &Account,
        thread: &ThreadId,
        template: &str,
    ) -> Result<ReplyText> {
        self.check_writable(caller, account, Consent::default())?;
        caller.require_sight()?;
        let template = self.find_template(template).await?;
        let query = ThreadQuery { id: thread.clone(), limit: None, mark_read: false };
        let thread = self.read_thread(account, &query, false).await?.value;
        let mut listing = None;
        if let Some(id) = thread.listing_id.filter(|_| template.uses(Field::Listing)) {
            let listings = self.list_listings(account, false).await?.value.listings;
            listing =
                listings.into_iter().find(|listing| listing.listing_id == id).map(|listing| listing.name);
        }
        let trip = thread.reservation.unwrap_or_default();
        Ok(template.fill(&Particulars {
            guest: thread.guest,
            listing,
            reservation_id: thread.reservation_id,
            trip,
        })?)
    }

    async fn find_template(&self, given: &str) -> Result<Template> {
        // Without a field it would be a misspelt name that reached the guest.
        if given.contains('{') {
            return Ok(given.parse()?);
        }
        let mut stored = self.store.templates().await?;
        given.parse().ok().and_then(|name: TemplateName| stored.remove(&name)).ok_or_else(|| {
            let names = Vec::from_iter(stored.keys().map(TemplateName::as_str)).join(", ");
            let known = if names.is_empty() {
                "none is stored yet".into()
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
