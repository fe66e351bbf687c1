//! The facts of an account's listings.

use std::collections::BTreeMap;

use sqlx::{query, query_as};

use crate::{
    domain::{AccountName, Facts, ListingId},
    store::{Result, Store, Transaction, parsed},
};

impl Store {
    pub async fn facts(&self, account: &AccountName) -> Result<BTreeMap<ListingId, Facts>> {
        let select = query_as::<_, (String, String, String)>(
            "SELECT listing_id, name, text FROM listing_facts WHERE account = $1",
        );
        let mut facts = BTreeMap::<_, Facts>::new();
        for (listing, name, text) in select.bind(account.as_str()).fetch_all(&self.0).await? {
            facts.entry(parsed(&listing)?).or_default().insert(name, text);
        }
        Ok(facts)
    }
}

impl Transaction {
    /// Without a `text` it is removed.
    pub async fn set_fact(
        &mut self,
        account: &AccountName,
        listing: &ListingId,
        name: &str,
        text: Option<&str>,
    ) -> Result<()> {
        let statement = query(match text {
            Some(_) => {
                "INSERT INTO listing_facts (account, listing_id, name, text) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (account, listing_id, name) DO UPDATE SET text = $4"
            }
            None => "DELETE FROM listing_facts WHERE account = $1 AND listing_id = $2 AND name = $3",
        });
        let statement = statement.bind(account.as_str()).bind(listing.as_str()).bind(name);
        text.into_iter()
            .fold(statement, |statement, text| statement.bind(text))
            .execute(&mut *self.0)
            .await?;
        Ok(())
    }
}
