//! Checks the ledger's chain and the screenshots that it names.

use std::collections::BTreeMap;

use super::Screenshots;
use crate::{
    domain::{Caller, Code, NodeName, Shot},
    evidence::EvidenceError,
    runtime::{Failure, Result},
    store::{Audit, Damage},
};

/// How many screenshots each node that is down keeps.
type Unchecked = BTreeMap<NodeName, usize>;

impl Screenshots {
    /// A picture is excused only by its operation's record of the removal, which the chain covers.
    pub async fn verify_evidence(&self) -> Result<(Audit, Unchecked)> {
        let (mut audit, mut unchecked) = (self.store.audit().await?, Unchecked::new());
        for (operation_id, shot) in audit.screenshots.iter().filter(|(_, shot)| shot.removed_at.is_none()) {
            if let Err(error) = self.check_picture(shot, &mut unchecked).await {
                // Retention may have run beside us since the snapshot.
                let now =
                    self.store.operation(operation_id).await?.into_iter().flat_map(|now| now.screenshots);
                if now.filter(|now| now.sha256 == shot.sha256).any(|now| now.removed_at.is_some()) {
                    continue;
                }
                let what = format!("{error}: {} ({})", self.pictures.describe(shot).path, shot.step);
                audit.damage.push(Damage { operation_id: operation_id.clone(), what });
            }
        }
        Ok((audit, unchecked))
    }

    async fn check_picture(&self, shot: &Shot, unchecked: &mut Unchecked) -> Result<()> {
        let keeper = match (self.pictures.files.load(&shot.sha256).await, &shot.kept_on) {
            (Err(EvidenceError::Missing), Some(place)) => {
                Some(place.node.clone()).filter(|node| self.node.is_another(node))
            }
            (Err(EvidenceError::Missing), None) => self.other_keepers(&shot.sha256).await?.pop(),
            (loaded, _) => return Ok(loaded.map(drop)?),
        };
        let keeper = keeper.ok_or(EvidenceError::Missing)?;
        if !unchecked.contains_key(&keeper) {
            match self.load_from(&keeper, &Caller::local(), &shot.sha256).await {
                Err(failure) if failure.problem.code == Code::NodeDown => {}
                Err(failure) => {
                    return Err(Failure::new(failure.problem.code, format!("on node `{keeper}`, {failure}")));
                }
                Ok(_) => return Ok(()),
            }
        }
        *unchecked.entry(keeper).or_default() += 1;
        Ok(())
    }
}
