//! `mcp` and `skill`.

use std::sync::Arc;

use anyhow::Result;

use super::client::{Client, ClientError, Service};
use crate::{
    cli::{Options, print::terminal},
    mcp::{self, Relay, problem},
};

/// The service is looked up for each call, so that it may start later, or restart.
pub async fn mcp(service: Service, options: &Options) -> Result<()> {
    let dir = options.data_dir()?;
    // A client of a service elsewhere needs no settings, and a broken file is the service's to report.
    let deadline = dir.settings().unwrap_or_default().mcp_deadline;
    let relay: Relay = Arc::new(move |call, _| {
        let client = Client::to(service.clone(), &dir, |local| local.agent_token);
        Box::pin(async move {
            let client = client.map_err(|error| problem("unreachable", error.to_string()))?;
            client.relay(call).await.map_err(|error| match error {
                ClientError::Refused(refusal) => refusal.json,
                ClientError::Unreachable(..) => problem("unreachable", error.to_string()),
                _ => problem(
                    "no_answer",
                    format!(
                        "{error}; a write may be going on, so repeat the call unchanged or use report_status"
                    ),
                ),
            })
        })
    });
    mcp::serve_stdio(relay, deadline).await
}

pub fn skill() -> Result<()> {
    Ok(terminal::raw(include_bytes!("../../../SKILL.md"))?)
}
