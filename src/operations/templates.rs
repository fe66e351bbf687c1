//! Keeping reply templates, and filling one for a thread.

use std::collections::BTreeMap;

use super::{Consent, Failure, Gateway, Result, ThreadQuery};
use crate::domain::{
    Account, AccountName, Caller, Code, Field, NamedTemplate, Particulars, ReplyText, Scope, Template,
    TemplateName, ThreadId,
};

impl Gateway {
    /// All that the caller may see. A template can hold a door code.
    pub async fn templates(&self, caller: &Caller) -> Result<Vec<NamedTemplate>> {
        caller.require_sight()?;
        Ok(self.store.templates(caller.account.as_ref()).await?)
    }

    /// Those for a reply on `account`. Its own takes the place of a general one of the same name.
    pub async fn templates_for(
        &self,
        caller: &Caller,
        account: &AccountName,
    ) -> Result<BTreeMap<TemplateName, Template>> {
        let mut seen = self.templates(caller).await?;
        seen.retain(|template| template.account.as_ref().is_none_or(|own| own == account));
        Ok(seen.into_iter().map(|template| (template.name, template.text)).collect())
    }

    /// Sets an account's template or a general one, or without a `template` removes it.
    pub async fn set_template(
        &self,
        caller: &Caller,
        account: Option<&AccountName>,
        name: &TemplateName,
        template: Option<&Template>,
    ) -> Result<()> {
        caller.require(Scope::Approve)?;
        if account.is_some() {
            self.choose_account(caller, account).await?;
        } else if caller.account.is_some() {
            let why = "a general template serves every account, and this token is limited to one";
            return Err(Failure::new(Code::Forbidden, why));
        }
        match template {
            Some(template) => Ok(self.store.set_template(account, name, template).await?),
            None if self.store.remove_template(account, name).await? => Ok(()),
            None => {
                let why = match account {
                    Some(account) => format!("`{account}` has no template `{name}` of its own"),
                    None => format!("there is no template `{name}` among the general ones"),
                };
                Err(Failure::new(Code::NotFound, why))
            }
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
        let template = self.find_template(caller, &account.name, template).await?;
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

    async fn find_template(&self, caller: &Caller, account: &AccountName, given: &str) -> Result<Template> {
        // Without a field it would be a misspelt name that reached the guest.
        if given.contains('{') {
            return Ok(given.parse()?);
        }
        let mut stored = self.templates_for(caller, account).await?;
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
