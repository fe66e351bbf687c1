//! Checks the ledger's chain and the screenshots that it names.

use super::{Gateway, Result};
use crate::store::{Audit, Damage};

impl Gateway {
    /// A picture is excused only by its operation's record of the removal, which the chain covers.
    pub async fn verify_evidence(&self) -> Result<Audit> {
        let mut audit = self.store.audit().await?;
        for (operation_id, shot) in audit.screenshots.iter().filter(|(_, shot)| shot.removed_at.is_none()) {
            if let Err(error) = self.evidence.load(&shot.sha256).await {
                // Retention may have run beside us since the snapshot.
                let now =
                    self.store.operation(operation_id).await?.into_iter().flat_map(|now| now.screenshots);
                if now.filter(|now| now.sha256 == shot.sha256).any(|now| now.removed_at.is_some()) {
                    continue;
                }
                let what = format!("{error}: {} ({})", self.evidence.path(&shot.sha256).display(), shot.step);
                audit.damage.push(Damage { operation_id: operation_id.clone(), what });
            }
        }
        Ok(audit)
    }
}
