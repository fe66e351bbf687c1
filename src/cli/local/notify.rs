//! `notify`.

use anyhow::{Result, ensure};

use crate::{cli::print::terminal, operations::Gateway};

pub async fn run((): (), gateway: &Gateway) -> Result<()> {
    let outcomes = gateway.alerts.try_each().await;
    ensure!(
        !outcomes.is_empty(),
        "config.toml has no [[notify]]; add one with `ntfy`, or with `email` and `smtp`"
    );
    for (number, outcome) in (1..).zip(&outcomes) {
        terminal::print(match outcome {
            Ok(()) => format!("Notify {number}: a trial alert was sent."),
            Err(why) => format!("Notify {number}: nothing was sent, because {why}."),
        })?;
    }
    if gateway.settings.public_url.is_none() {
        terminal::note("Set `public_url` in config.toml, or a phone cannot follow an alert's link.");
    }
    ensure!(outcomes.iter().all(Result::is_ok), "not every alert could be sent");
    Ok(())
}
