//! Looking again at an operation that has ended. It only reads.

use chrono::Utc;

use super::verify::look;
use crate::{
    domain::{Caller, Code, Operation, PressState, Scope, Sighting},
    operations::{Failure, Gateway, Result},
};

impl Gateway {
    /// A doubtful press that now shows is confirmed. Of a settled one, only what is seen is recorded:
    /// by now the same text or the same block may be someone else's.
    pub async fn recheck(&self, caller: &Caller, id: &str) -> Result<Operation> {
        caller.require_any(&[Scope::Read, Scope::Approve])?;
        let mut operation = self.operation(caller, id).await?;
        if !operation.state.has_ended() || operation.attempted_at().is_none() {
            let why = format!(
                "operation {id} is {}; only one that was pressed and has ended can be rechecked",
                operation.state
            );
            return Err(Failure::new(Code::Conflict, why));
        }
        let made = operation.presses.iter().take_while(|press| press.state != PressState::Planned).count();
        for index in 0..made {
            let seen = async {
                let session = self.session(&operation.account).await?;
                session.pace().await?;
                let (sighting, png) = look(&session, &operation, index).await?;
                Ok::<_, Failure>((sighting, session.keep(png, "recheck").await?))
            }
            .await;
            let record = self.update(id, caller.name.as_str(), |operation| {
                let detail = match seen {
                    Ok((sighting, shot)) => {
                        let detail = describe(operation, index, &sighting);
                        operation.screenshots.push(shot);
                        if operation.is_unresolved()
                            && operation.presses[index].state != PressState::Confirmed
                        {
                            operation.judge(index, Some(sighting), Utc::now());
                        }
                        detail
                    }
                    Err(failure) => {
                        operation.screenshots.extend(failure.screenshot.map(|shot| *shot));
                        format!("the fresh load failed: {}", failure.problem)
                    }
                };
                Ok(("rechecked".into(), detail))
            });
            operation = record.await?;
        }
        Ok(operation)
    }
}

fn describe(operation: &Operation, index: usize, sighting: &Sighting) -> String {
    match (sighting, &operation.presses[index].edit) {
        (Sighting::Nights(sighting), Some(edit)) => {
            let wrong: Vec<_> = sighting
                .wrong
                .iter()
                .filter(|date| edit.nights.contains(**date))
                .map(ToString::to_string)
                .collect();
            if wrong.is_empty() {
                format!("{edit}: as approved")
            } else {
                format!("{edit}: not as approved on {}", wrong.join(", "))
            }
        }
        _ if sighting.confirms() => "the reply is in the thread".into(),
        _ => "the reply is not in the thread".into(),
    }
}
