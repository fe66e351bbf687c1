//! Finding operations, deciding on drafts, and following up.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Options,
    client::{self, Client, ClientError, cell, items, moment, text},
    operation,
    stays::Days,
    table, terminal, write,
};

/// It goes into an address.
pub fn id(text: &str) -> Result<String, &'static str> {
    let id = text.trim().to_lowercase();
    let is_id = id.strip_prefix("op_").is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_alphanumeric()));
    is_id.then_some(id).ok_or("an operation's id is op_ and 32 letters and digits; `operations` lists them")
}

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
    /// [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn search(args: SearchArgs, options: &Options) -> Result<()> {
    let (client, question) = (Client::new(args.client, options)?, args.question.join(" "));
    if let Ok(id) = id(&question) {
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
    let Some(found) = client.read("/operations", &query).await? else { return Ok(()) };
    let row = |each: &Value| {
        let [id, state, account, by, approver] =
            ["id", "state", "account", "operator", "approved_by"].map(|field| cell(&each[field]));
        let mark = if each["human_action_needed"] == true { "NEEDS YOU: " } else { "" };
        let marks = operation::follow_ups(each).into_iter().filter_map(|later| later.mark());
        [
            id,
            moment(&each["created_at"]),
            marks.fold(state, |state, mark| format!("{state}, {mark}")),
            account,
            by,
            approver,
            format!("{mark}{}", operation::summary(each)),
        ]
    };
    table::print(
        ["OPERATION", "MADE", "STATE", "ACCOUNT", "BY", "APPROVED BY", "WHAT"],
        items(&found["operations"]).iter().map(row),
    );
    if found["has_more"] == true {
        terminal::note("There are older ones; raise --limit, or narrow the search.");
    }
    Ok(())
}

async fn fetch(client: &Client, id: &str) -> Result<Value> {
    client.get(&format!("/operations/{id}")).await.map_err(|error| client.told(error))
}

pub async fn pending(args: client::Args, options: &Options) -> Result<()> {
    let Some(found) = Client::new(args, options)?.read("/approvals/pending", &[]).await? else {
        return Ok(());
    };
    let row = |each: &Value| {
        let draft = &each["operation"];
        let mark = if write::is_answered(draft) { "ANSWERED SINCE: " } else { "" };
        [
            cell(&draft["id"]),
            moment(&each["expires_at"]),
            cell(&draft["account"]),
            cell(&draft["operator"]),
            format!("{mark}{}", operation::summary(draft)),
        ]
    };
    match items(&found["approvals"]) {
        [] => terminal::print("Nothing is waiting for approval.")?,
        drafts => table::print(["OPERATION", "EXPIRES", "ACCOUNT", "BY", "WHAT"], drafts.iter().map(row)),
    }
    for each in items(&found["needs_a_person"]) {
        let (what, id) = (cell(&each["display_name"]), text(&each["id"]));
        terminal::print(format!("NEEDS YOU: {what}. See: airbnb-gateway operations {id}"))?;
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct ApproveArgs {
    #[arg(value_parser = id)]
    id: String,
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
    let draft = fetch(&client, &args.id).await?;
    if write::is_approved(&draft) {
        return write::finish_as_approved(&client, draft).await;
    }
    let Some(word) = approval else {
        let state = text(&draft["state"]);
        ensure!(state == "drafted", "operation {} is {state}, so it cannot be approved", args.id);
        return write::offer(&client, &draft).await;
    };
    let body = json!({ "approval": word, "replace_draft": args.replace_draft, "also": args.also });
    write::accept(&client, &args.id, &body).await
}

#[derive(clap::Args)]
pub struct IdArgs {
    #[arg(value_parser = id)]
    id: String,
    #[command(flatten)]
    client: client::Args,
}

impl IdArgs {
    /// Posts to `family/ID/action`, and shows the operation.
    async fn post(self, (family, action): (&str, &str), body: Value, options: &Options) -> Result<Value> {
        let client = Client::new(self.client, options)?;
        let answer = client.post(&format!("/{family}/{}/{action}", self.id), &body).await;
        let answer = answer.map_err(|error| client.told(error))?;
        write::show(&client, &answer)?;
        Ok(answer)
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
    Ok(if found["state"] == "confirmed" && found["held_at_recheck"] == true {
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
    #[arg(long, default_value = "", hide_default_value = true)]
    note: String,
}

pub async fn resolve(args: ResolveArgs, options: &Options) -> Result<()> {
    let body = json!({ "outcome": args.outcome, "note": args.note });
    args.operation.post(("operations", "resolve"), body, options).await.map(drop)
}

#[derive(clap::Args)]
pub struct UndoArgs {
    #[arg(value_parser = id)]
    id: String,
    #[command(flatten)]
    write: write::Args,
}

pub async fn undo(UndoArgs { id, write }: UndoArgs, options: &Options) -> Result<ExitCode> {
    let (client, approval) = write.without_preview(options)?;
    let body = json!({ "approval": approval });
    write::submit(&client, &format!("/operations/{id}/undo"), &body).await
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
    let body = json!({ "approval": approval, "text": args.text, "send_again": args.send_again });
    write::submit(&client, &format!("/operations/{id}/retry"), &body).await
}
