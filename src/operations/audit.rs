//! Checks the ledger's chain and the screenshots that it names.

use super::{Gateway, Result};
use crate::store::{Audit, Damage};

impl Gateway {
    pub async fn verify_evidence(&self) -> Result<Audit> {
        let mut audit = self.store.audit().await?;
        for (operation_id, shot) in &audit.screenshots {
            if let Err(error) = self.evidence.load(&shot.sha256).await {
                let what = format!("{error}: {} ({})", self.evidence.path(&shot.sha256).display(), shot.step);
                audit.damage.push(Damage { operation_id: operation_id.clone(), what });
            }
        }
        Ok(audit)
    }
}
