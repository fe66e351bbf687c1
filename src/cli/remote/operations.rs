//! Finding operations, deciding on drafts, and following up.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::{
    client::{self, Answer, Client, ClientError},
    write,
};
use crate::{
    cli::{
        Options,
        options::{Days, operation_id},
        print::{cell, moment, operation, table, terminal},
    },
    domain::{FollowUp, ReplyText, State},
    wire::{
        AcceptBody, FollowUpBody, OperationAnswer, Operations, PendingApproval, PendingApprovals, ReadAnswer,
        Report, ResolveBody, RetryBody, Unsettled,
    },
};

#[derive(clap::Args)]
pub struct SearchArgs {
    /// An operation's id, or a question in words
    question: Vec<String>,
    /// Such as drafted, confirmed or unconfirmed
    #[arg(long)]
    state: Option<String>,
    /// Its id or its name
    #[arg(long)]
    listing: Option<String>,
    /// A token that took any of its steps
    #[arg(long, value_name = "NAME")]
    actor: Option<String>,
    #[command(flatten)]
    days: Days,
    /// Only those that a person must look at
    #[arg(long)]
    needs_a_person: bool,
    /// How many operations [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn search(args: SearchArgs, options: &Options) -> Result<()> {
    let (client, question) = (Client::new(args.client, options)?, args.question.join(" "));
    if let Ok(id) = operation_id(&question) {
        let found = fetch(&client, &id).await?;
        write::show(&client, &found)?;
        if !client.json {
            operation::print_steps(&found)?;
        }
        return Ok(());
    }
    let [from, to] = args.days.query()?;
    let query = [
        ("q", Some(question)),
        ("state", args.state),
        ("listing_id", client.listing_filter(args.listing).await?),
        ("actor", args.actor),
        ("needs_a_person", Some(args.needs_a_person.to_string())),
        ("limit", args.limit),
        from,
        to,
    ];
    let Some(ReadAnswer { result: found, .. }) = client.read::<Operations>("/operations", &query).await?
    else {
        return Ok(());
    };
    let row = |OperationAnswer { report: each, .. }: &OperationAnswer| {
        let mark = if each.human_action_needed { "NEEDS YOU: " } else { "" };
        let marks = each.follow_ups.iter().filter_map(FollowUp::mark);
        [
            each.id.clone(),
            moment(each.created_at),
            marks.fold(each.state.to_string(), |state, mark| format!("{state}, {mark}")),
            each.account.to_string(),
            each.operator.clone(),
            cell(&each.approved_by),
            format!("{mark}{}", operation::summary(each)),
        ]
    };
    table::print(
        ["OPERATION", "MADE", "STATE", "ACCOUNT", "BY", "APPROVED BY", "WHAT"],
        found.operations.iter().map(row),
    );
    if found.has_more {
        terminal::note("There are older ones; raise --limit, or narrow the search.");
    }
    Ok(())
}

async fn fetch(client: &Client, id: &str) -> Result<Answer<Report>> {
    client.get(&format!("/operations/{id}")).await.map_err(|error| client.told(error))
}

pub async fn pending(args: client::Args, options: &Options) -> Result<()> {
    let read = Client::new(args, options)?.read::<PendingApprovals>("/approvals/pending", &[]).await?;
    let Some(ReadAnswer { result: found, .. }) = read else { return Ok(()) };
    let row = |each: &PendingApproval| {
        let draft = &each.operation.report;
        let mark = if draft.answered_since.is_empty() { "" } else { "ANSWERED SINCE: " };
        let what = format!("{mark}{}", operation::summary(draft));
        [draft.id.clone(), moment(each.expires_at), draft.account.to_string(), draft.operator.clone(), what]
    };
    match &found.approvals[..] {
        [] => terminal::print("Nothing is waiting for approval.")?,
        drafts => table::print(["OPERATION", "EXPIRES", "ACCOUNT", "BY", "WHAT"], drafts.iter().map(row)),
    }
    for Unsettled { id, display_name } in found.needs_a_person {
        terminal::print(format!("NEEDS YOU: {display_name}. See: airbnb-gateway operations {id}"))?;
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[arg(value_parser = operation_id, required = true, value_name = "ID")]
    ids: Vec<String>,
    /// With --approval: replace text that a person left in the site's message box
    #[arg(long, requires = "approval")]
    replace_draft: bool,
    /// With --approval: send a reply although its thread has been answered since the draft was made
    #[arg(long, requires = "approval")]
    also: bool,
    #[command(flatten)]
    write: write::Args,
}

pub async fn approve(args: ApproveArgs, options: &Options) -> Result<ExitCode> {
    let (client, approval) = args.write.without_preview(options)?;
    let [id] = &args.ids[..] else {
        ensure!(!args.also && !args.replace_draft, "--also and --replace-draft are for one draft at a time");
        let approval = approval
            .context("several drafts are approved with --approval APPROVED; `approvals` shows them")?;
        return write::accept_several(&client, args.ids, approval).await;
    };
    let draft = fetch(&client, id).await?;
    if draft.was_approved() {
        return write::finish_as_approved(&client, draft).await;
    }
    let Some(approval) = approval else {
        let state = draft.state;
        ensure!(state == State::Drafted, "operation {id} is {state}, so it cannot be approved");
        return write::offer(&client, &draft).await;
    };
    let body =
        AcceptBody { approval, replace_draft: args.replace_draft, also: args.also, content_sha256: None };
    write::accept(&client, id, &body).await
}

#[derive(clap::Args)]
pub struct IdArgs {
    #[arg(value_parser = operation_id)]
    id: String,
    #[command(flatten)]
    client: client::Args,
}

impl IdArgs {
    /// Posts to `family/ID/action`, and shows the operation.
    async fn post(
        self,
        (family, action): (&str, &str),
        body: impl Serialize,
        options: &Options,
    ) -> Result<Report> {
        let client = Client::new(self.client, options)?;
        let answer = client.post(&format!("/{family}/{}/{action}", self.id), &body).await;
        let answer = answer.map_err(|error| client.told(error))?;
        write::show(&client, &answer)?;
        Ok(answer.value)
    }
}

pub async fn decline(args: IdArgs, options: &Options) -> Result<()> {
    args.post(("approvals", "decline"), json!({}), options).await.map(drop)
}

pub async fn cancel(args: IdArgs, options: &Options) -> Result<()> {
    args.post(("operations", "cancel"), json!({}), options).await.map(drop)
}

pub async fn recheck(args: IdArgs, options: &Options) -> Result<ExitCode> {
    let id = args.id.clone();
    let found = match args.post(("operations", "recheck"), json!({}), options).await {
        Err(error) if error.downcast_ref().is_some_and(ClientError::leaves_doubt) => {
            return Ok(write::lost(&error, &id));
        }
        found => found?,
    };
    Ok(if found.state == State::Confirmed && found.held_at_recheck == Some(true) {
        ExitCode::SUCCESS
    } else {
        write::NOT_CONFIRMED.into()
    })
}

#[derive(clap::Args)]
pub struct ResolveArgs {
    #[command(flatten)]
    operation: IdArgs,
    /// happened or did-not-happen. Either dismisses work that was aborted, and one corrects the other
    outcome: String,
    /// What you saw on Airbnb. The ledger keeps it
    #[arg(long, default_value = "", hide_default_value = true)]
    note: String,
}

pub async fn resolve(args: ResolveArgs, options: &Options) -> Result<()> {
    let body = ResolveBody { outcome: args.outcome, note: args.note };
    args.operation.post(("operations", "resolve"), body, options).await.map(drop)
}

#[derive(clap::Args)]
pub struct UndoArgs {
    #[arg(value_parser = operation_id)]
    id: String,
    #[command(flatten)]
    write: write::Args,
}

pub async fn undo(UndoArgs { id, write }: UndoArgs, options: &Options) -> Result<ExitCode> {
    let (client, approval) = write.without_preview(options)?;
    let body = FollowUpBody { approval, replace_draft: false };
    write::submit(&client, &format!("/operations/{id}/undo"), &body, approval).await
}

#[derive(clap::Args)]
pub struct RetryArgs {
    #[command(flatten)]
    operation: UndoArgs,
    /// For a reply: sent in place of the earlier text
    #[arg(long)]
    text: Option<String>,
    /// For a reply that was in doubt and has since been confirmed: the guest gets another
    #[arg(long)]
    send_again: bool,
}

pub async fn retry(args: RetryArgs, options: &Options) -> Result<ExitCode> {
    let UndoArgs { id, write } = args.operation;
    let (client, approval) = write.without_preview(options)?;
    let text = args.text.map(|text| text.parse::<ReplyText>()).transpose();
    let text = text.map_err(|invalid| client.told(ClientError::invalid("text", invalid)))?;
    let body = RetryBody { text, send_again: args.send_again, approval, replace_draft: false };
    write::submit(&client, &format!("/operations/{id}/retry"), &body, approval).await
}
