//! Reply templates.

use sqlx::{query, query_as};

use crate::{
    domain::{AccountName, NamedTemplate, Template, TemplateName},
    store::{Result, Store, parsed},
};

/// The `account` of a template that is for none in particular.
const GENERAL: &str = "";

impl Store {
    /// By name, with a general one before the accounts' own. A token that is `limited_to` an account gets
    /// that account's, and the general ones that were saved while there was no other.
    pub async fn templates(&self, limited_to: Option<&AccountName>) -> Result<Vec<NamedTemplate>> {
        let select = query_as::<_, (String, String, String)>(
            "SELECT name, text, account FROM reply_templates
             WHERE $1 IS NULL OR account = $1 OR sole_account = $1 ORDER BY name, account",
        );
        let rows = select.bind(limited_to.map(AccountName::as_str)).fetch_all(&self.0).await?;
        let named = |(name, text, account): &(String, String, String)| {
            let account = (account != GENERAL).then(|| parsed(account)).transpose()?;
            Ok(NamedTemplate { name: parsed(name)?, text: parsed(text)?, account })
        };
        rows.iter().map(named).collect()
    }

    pub async fn set_template(
        &self,
        account: Option<&AccountName>,
        name: &TemplateName,
        template: &Template,
    ) -> Result<()> {
        let insert = query(
            "INSERT INTO reply_templates (account, name, text, sole_account)
             VALUES ($1, $2, $3, (SELECT MIN(name) FROM accounts WHERE $1 = '' HAVING COUNT(*) = 1))
             ON CONFLICT (account, name) DO UPDATE SET text = $3, sole_account = excluded.sole_account",
        );
        let insert = insert.bind(account.map_or(GENERAL, AccountName::as_str));
        insert.bind(name.as_str()).bind(template.as_str()).execute(&self.0).await?;
        Ok(())
    }

    /// False if there is no such template.
    pub async fn remove_template(&self, account: Option<&AccountName>, name: &TemplateName) -> Result<bool> {
        let delete = query("DELETE FROM reply_templates WHERE account = $1 AND name = $2");
        let delete = delete.bind(account.map_or(GENERAL, AccountName::as_str)).bind(name.as_str());
        Ok(delete.execute(&self.0).await?.rows_affected() == 1)
    }
}
