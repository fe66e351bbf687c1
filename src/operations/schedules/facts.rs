//! Reading and setting the facts of an account's listings.

use std::collections::BTreeMap;

use super::Schedules;
use crate::{
    domain::{Account, Caller, Facts, Invalid, ListingId, MOST_FACTS, Scope, fact_name, fact_text},
    runtime::{Result, no_account},
    wire::ListingFacts,
};

impl Schedules {
    /// Of each listing that has any or has been seen, by name.
    pub async fn facts(&self, caller: &Caller, account: &Account) -> Result<Vec<ListingFacts>> {
        caller.require_sight()?;
        let (mut facts, names) =
            (self.store.facts(&account.name).await?, self.store.listing_names(Some(&account.name)).await?);
        for id in names.keys() {
            facts.entry(id.clone()).or_default();
        }
        let named = |(listing_id, facts): (ListingId, Facts)| ListingFacts {
            listing_name: names.get(&listing_id).cloned(),
            listing_id,
            facts,
        };
        let mut all = Vec::from_iter(facts.into_iter().map(named));
        all.sort_by(|a, b| a.listing_name.cmp(&b.listing_name));
        Ok(all)
    }

    pub async fn facts_of(
        &self,
        caller: &Caller,
        account: &Account,
        listing: ListingId,
    ) -> Result<ListingFacts> {
        let found = self.facts(caller, account).await?.into_iter().find(|known| known.listing_id == listing);
        Ok(found.unwrap_or(ListingFacts { listing_id: listing, listing_name: None, facts: Facts::new() }))
    }

    /// Sets all that are `given` or none of them, and leaves the others. An empty text removes its fact.
    pub async fn set_facts(
        &self,
        caller: &Caller,
        account: &Account,
        listing: ListingId,
        given: &[(String, String)],
    ) -> Result<ListingFacts> {
        caller.require(Scope::Approve)?;
        let mut changes = BTreeMap::new();
        for (name, text) in given {
            let name = fact_name(name)?;
            if changes.insert(name.clone(), fact_text(&name, text)?).is_some() {
                return Err(Invalid(format!("the fact `{name}` is given twice")).into());
            }
        }
        let old = self.facts_of(caller, account, listing.clone()).await?.facts;
        let kept = old.keys().filter(|name| !changes.contains_key(*name)).count();
        if kept + changes.values().flatten().count() > MOST_FACTS || changes.len() > 2 * MOST_FACTS {
            return Err(Invalid(format!("a listing has at most {MOST_FACTS} facts")).into());
        }
        let mut transaction = self.store.begin().await?;
        transaction.account(&account.name).await?.ok_or_else(|| no_account(&account.name))?;
        for (name, text) in &changes {
            transaction.set_fact(&account.name, &listing, name, text.as_deref()).await?;
        }
        transaction.commit().await?;
        self.withdraw_outdated(account).await?;
        self.facts_of(caller, account, listing).await
    }
}
