//! What every write shares: the approval, the wait, and the exit code.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::client::{self, Answer, Client, ClientError};
use crate::{
    cli::{
        Options,
        print::{COMMANDS, operation, progress, terminal},
    },
    domain::{Approval, State},
    wire::{AcceptBody, AcceptSeveralBody, OneOfSeveral, Report, SeveralAnswer},
};

pub const DRAFTED: u8 = 3;
pub const NOT_CONFIRMED: u8 = 4;

#[derive(clap::Args)]
#[group(id = "write")]
pub struct Args {
    /// The word APPROVED. Without it you are asked on a terminal, and elsewhere it stays a draft
    #[arg(long, value_name = "WORD")]
    pub approval: Option<Approval>,
    /// Show what would change, and store nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub client: client::Args,
}

impl Args {
    /// For a write that has no preview: one that ignored AIRBNB_GATEWAY_DRY_RUN would be made for real.
    pub fn without_preview(self, options: &Options) -> Result<(Client, Option<Approval>)> {
        ensure!(
            !self.dry_run,
            "this command has no dry run; without --approval it only makes or shows a draft"
        );
        Ok((Client::new(self.client, options)?, self.approval))
    }
}

/// Makes the request, and sees its operation through.
pub async fn submit(
    client: &Client,
    route: &str,
    body: &impl Serialize,
    approval: Option<Approval>,
) -> Result<ExitCode> {
    match client.post::<Report>(route, body).await {
        Ok(answer) if answer.state == State::Drafted => offer(client, &answer).await,
        Ok(answer) => finish(client, answer).await,
        Err(error) if approval.is_none() => Err(client.told(error)),
        Err(error) => failed(client, error, ""),
    }
}

/// Shows a draft, and lets a person who is there approve what they see.
pub async fn offer(client: &Client, draft: &Answer<Report>) -> Result<ExitCode> {
    let id = &draft.id;
    show(client, draft)?;
    while terminal::is_attended() && !client.json {
        let also = !draft.answered_since.is_empty();
        let aim = if also { "send this as well" } else { "go ahead" };
        let word = terminal::ask(&format!("Type APPROVED to {aim}, or press Enter to leave it a draft:"))?;
        match word.parse::<Approval>() {
            Ok(approval) => {
                let content_sha256 = Some(draft.content_sha256.clone());
                return accept(
                    client,
                    id,
                    &AcceptBody { approval, replace_draft: false, also, content_sha256 },
                )
                .await;
            }
            Err(_) if word.trim().is_empty() => break,
            Err(invalid) => terminal::note(invalid.0),
        }
    }
    Ok(left_a_draft("Nothing has been written", id))
}

/// Says how the draft is approved.
pub fn left_a_draft(so_far: &str, id: &str) -> ExitCode {
    terminal::note(format!("{so_far}. Next: airbnb-gateway approve {id} --approval APPROVED"));
    DRAFTED.into()
}

pub async fn accept(client: &Client, id: &str, body: &AcceptBody) -> Result<ExitCode> {
    match client.post(&format!("/approvals/{id}/accept"), body).await {
        Ok(approved) => finish(client, approved).await,
        Err(error) if error.leaves_doubt() => failed(client, error, id),
        // Someone else may have approved it since it was shown.
        Err(error) => match client.get::<Report>(&format!("/operations/{id}")).await {
            Ok(operation) if operation.was_approved() => finish_as_approved(client, operation).await,
            _ => failed(client, error, id),
        },
    }
}

/// Succeeds only if every one is confirmed, or waits for its time. With `--json` each operation is printed by itself.
pub async fn accept_several(client: &Client, slugs: Vec<String>, approval: Approval) -> Result<ExitCode> {
    let body = AcceptSeveralBody { approval, slugs, content_sha256: Default::default() };
    let answer = match client.post::<SeveralAnswer>("/approvals/accept", &body).await {
        Ok(answer) => answer,
        Err(error) => return failed(client, error, ""),
    };
    let mut are_all_confirmed = true;
    for (place, OneOfSeveral { slug, operation, error }) in answer.value.results.into_iter().enumerate() {
        let json = answer.json["results"][place].clone();
        are_all_confirmed &= match operation {
            Some(approved) => {
                finish(client, Answer { value: approved.report, json: json["operation"].clone() }).await?
                    == ExitCode::SUCCESS
            }
            None => {
                let why = error.map(|problem| problem.told(&COMMANDS)).unwrap_or_default();
                terminal::note(format!("error: {slug} was not approved now: {why}"));
                false
            }
        };
    }
    Ok(if are_all_confirmed { ExitCode::SUCCESS } else { NOT_CONFIRMED.into() })
}

/// In place of a refusal, which would say that nothing was written.
pub async fn finish_as_approved(client: &Client, operation: Answer<Report>) -> Result<ExitCode> {
    if let Some(approver) = &operation.approved_by {
        terminal::note(format!("This was already approved, by {approver}."));
    }
    finish(client, operation).await
}

pub async fn finish(client: &Client, operation: Answer<Report>) -> Result<ExitCode> {
    let id = operation.id.clone();
    let ended = match client.follow(operation, progress::watcher()).await {
        Ok(ended) => ended,
        Err(error) => return Ok(lost(&error, &id)),
    };
    // The exit code tells of the write, whatever becomes of the printing.
    show(client, &ended).unwrap_or_else(|error| terminal::note(format!("error: {error:#}")));
    if ended.awaiting_press.is_some() {
        terminal::note(
            "Its permit is lent to the fallback tools. An agent has ten minutes to click it through.",
        );
        return Ok(DRAFTED.into());
    }
    Ok(if ended.state == State::Confirmed || ended.waits_for_its_time {
        ExitCode::SUCCESS
    } else {
        NOT_CONFIRMED.into()
    })
}

pub fn show(client: &Client, operation: &Answer<Report>) -> Result<()> {
    if client.json {
        terminal::json(&operation.json)?
    } else {
        operation::print(operation)?
    }
    Ok(())
}

/// For a request that carried an approval.
pub fn failed(client: &Client, error: ClientError, id: &str) -> Result<ExitCode> {
    let (leaves_doubt, error) = (error.leaves_doubt(), client.told(error));
    if leaves_doubt { Ok(lost(&error, id)) } else { Err(error) }
}

/// `id` is empty if no answer has named the operation.
pub fn lost(error: &anyhow::Error, id: &str) -> ExitCode {
    terminal::note(format!("error: {error:#}\nIt may be going on. See: airbnb-gateway operations {id}"));
    NOT_CONFIRMED.into()
}
