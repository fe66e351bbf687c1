//! `inbox`, `thread` and `send`.

use std::{io, process::ExitCode};

use anyhow::{Context, Result};
use console::Style;
use serde_json::{Value, json};

use super::{
    Options,
    client::{self, Client, cell, items, moment, text},
    table, terminal, write,
};
use crate::{
    domain::{MessageId, ThreadId, harmless},
    runtime::files,
};

const MESSAGES: &str = "/tools/airbnb/messages";

#[derive(clap::Args)]
pub struct InboxArgs {
    /// all, unread, awaiting-reply or archived
    #[arg(long)]
    filter: Option<String>,
    /// Its id or its name
    #[arg(long)]
    listing: Option<String>,
    /// [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn inbox(args: InboxArgs, options: &Options) -> Result<()> {
    let client = Client::new(args.client, options)?;
    let listing = client.listing_filter(args.listing).await?;
    let query = [("filter", args.filter), ("listing_id", listing), ("limit", args.limit)];
    let Some(inbox) = client.read(MESSAGES, &query).await? else { return Ok(()) };
    let row = |thread: &Value| {
        let state = match items(&inbox["needs_attention"]).contains(&thread["thread_id"]) {
            _ if thread["unread"] == true => "unread",
            true => "waiting",
            false => "-",
        };
        let snippet = table::excerpt(text(&thread["snippet"]));
        [cell(&thread["thread_id"]), cell(&thread["guest"]), state.into(), moment(&thread["at"]), snippet]
    };
    table::print(["THREAD", "GUEST", "STATE", "LAST", "MESSAGE"], items(&inbox["threads"]).iter().map(row));
    // A reading that lacks threads has said what would help.
    if inbox["has_more"] == true && !items(&inbox["partial"]).contains(&json!("threads")) {
        terminal::note("There are more; raise --limit.");
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct ThreadArgs {
    id: ThreadId,
    /// How many of the latest messages [default: as many as the page shows at first]
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn thread(args: ThreadArgs, options: &Options) -> Result<()> {
    let query = [("thread_id", Some(args.id.to_string())), ("limit", args.limit)];
    let Some(thread) = Client::new(args.client, options)?.read(MESSAGES, &query).await? else {
        return Ok(());
    };
    let mut title = harmless(&cell(&thread["guest"]));
    if let Some(code) = thread["reservation_id"].as_str() {
        let [arrival, departure] = ["check_in", "check_out"].map(|field| cell(&thread["reservation"][field]));
        title += &format!(", reservation {code}, {arrival} to {departure}");
    }
    terminal::styled(format!("{title}\n"), &Style::new().bold())?;
    if thread["has_older"] == true && items(&thread["partial"]).is_empty() {
        terminal::note("There are older messages; raise --limit.");
    }
    items(&thread["messages"]).iter().try_for_each(print_message)?;
    if let Some(last) = items(&thread["messages"]).iter().rfind(|message| message["kind"] != "card") {
        last["id"]
            .as_str()
            .inspect(|id| terminal::note(format!("To answer the last message: --last-message-id {id}")));
    }
    Ok(())
}

pub fn print_message(message: &Value) -> io::Result<()> {
    let style = match text(&message["direction"]) {
        "inbound" => Style::new().bold(),
        "outbound" => Style::new().cyan(),
        _ => Style::new().dim(),
    };
    let who = message["sender"].as_str().unwrap_or("-");
    let heading = format!("{}  {who} ({})", moment(&message["at"]), text(&message["direction"]));
    print_said(&heading, message["text"].as_str().unwrap_or("(no text)"), &style)
}

/// Every line is marked, so that a guest's line cannot pass for one of ours.
pub fn print_said(heading: &str, said: &str, style: &Style) -> io::Result<()> {
    terminal::styled(harmless(heading), style)?;
    said.lines().try_for_each(|line| terminal::print(format!("  | {line}")))
}

#[derive(clap::Args)]
pub struct SendArgs {
    thread: ThreadId,
    /// The reply, or - to read it from standard input
    #[arg(required_unless_present = "template", conflicts_with = "template")]
    text: Option<String>,
    /// A stored template's name, or a text with fields such as {first_name}
    #[arg(long)]
    template: Option<String>,
    /// The last message that you have read. If a person has written since, nothing is sent. With it, a text
    /// that was sent before that message is sent again
    #[arg(long, value_name = "ID")]
    last_message_id: Option<MessageId>,
    #[command(flatten)]
    write: write::Args,
}

pub async fn send(args: SendArgs, options: &Options) -> Result<ExitCode> {
    let (client, approval) = args.write.without_preview(options)?;
    let text = match args.text {
        Some(dash) if dash == "-" => Some(files::read_text(io::stdin()).context("cannot read the text")?),
        text => text,
    };
    let mut body = json!({ "thread_id": args.thread, "text": text, "last_message_id": args.last_message_id });
    if text.is_some() && approval.is_some() {
        body["approval"] = approval.into();
        return write::submit(&client, &format!("{MESSAGES}/send"), &body).await;
    }
    // Only this route fills a template, and it sends nothing even where approval is waived.
    body["template"] = args.template.into();
    let draft = client.post(&format!("{MESSAGES}/draft"), &body).await.map_err(|error| client.told(error))?;
    match approval {
        _ if draft["state"] != "drafted" => write::finish(&client, draft).await,
        // A draft that was there already may be another request's, which only the send route can tell.
        Some(word) if draft["duplicate"] == true => {
            let body = json!({
                "thread_id": args.thread, "text": draft["text"], "last_message_id": args.last_message_id, "approval": word,
            });
            write::submit(&client, &format!("{MESSAGES}/send"), &body).await
        }
        Some(word) => write::accept(&client, client::text(&draft["id"]), &json!({ "approval": word })).await,
        None => write::offer(&client, &draft).await,
    }
}
