//! Reply templates.

use std::collections::BTreeMap;

use sqlx::{query, query_as};

use super::{Result, Store, parsed};
use crate::domain::{Template, TemplateName};

impl Store {
    pub async fn templates(&self) -> Result<BTreeMap<TemplateName, Template>> {
        let rows: Vec<(String, String)> =
            query_as("SELECT name, text FROM templates").fetch_all(&self.0).await?;
        rows.iter().map(|(name, text)| Ok((parsed(name)?, parsed(text)?))).collect()
    }

    pub async fn set_template(&self, name: &TemplateName, template: &Template) -> Result<()> {
        let insert = query(
            "INSERT INTO templates (name, text) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET text = $2",
        );
        insert.bind(name.as_str()).bind(template.as_str()).execute(&self.0).await?;
        Ok(())
    }

    /// False if there is no such template.
    pub async fn remove_template(&self, name: &TemplateName) -> Result<bool> {
        let delete = query("DELETE FROM templates WHERE name = $1").bind(name.as_str());
        Ok(delete.execute(&self.0).await?.rows_affected() == 1)
    }
}
