//! `inbox`, `search`, `thread`, `done` and `send`.

use std::{io, process::ExitCode};

use anyhow::{Context, Result, ensure};
use console::Style;

use super::{
    client::{self, Client, ClientError},
    write,
};
use crate::{
    cli::{
        Options,
        options::Age,
        print::{cell, moment, operation, table, terminal},
    },
    domain::{MessageId, MessageKind, Quote, ReplyText, State, ThreadId, ThreadSummary, harmless},
    runtime::files,
    wire::{
        AcceptBody, DoneBody, DoneResult, DraftBody, FoundThread, InboxResult, Lack, ReadAnswer, Report,
        SearchResult, SendBody, ThreadResult,
    },
};

pub const MESSAGES: &str = "/tools/airbnb/messages";

#[derive(clap::Args)]
pub struct InboxArgs {
    /// all, unread, awaiting-reply or archived
    #[arg(long)]
    filter: Option<String>,
    /// Its id or its name
    #[arg(long)]
    listing: Option<String>,
    /// How many threads [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    #[command(flatten)]
    age: Age,
    #[command(flatten)]
    client: client::Args,
}

pub async fn inbox(args: InboxArgs, options: &Options) -> Result<()> {
    let client = Client::new(args.client, options)?;
    let listing = client.listing_filter(args.listing).await?;
    let query = [("filter", args.filter), ("listing_id", listing), ("limit", args.limit), args.age.query()];
    let Some(ReadAnswer { result: inbox, partial, .. }) =
        client.read::<InboxResult>(MESSAGES, &query).await?
    else {
        return Ok(());
    };
    let row = |thread: &ThreadSummary| {
        let state = match inbox.needs_attention.contains(&thread.thread_id) {
            _ if thread.unread => "unread",
            true => "waiting",
            false => "-",
        };
        let snippet = table::excerpt(thread.snippet.as_deref().unwrap_or("(no text)"));
        [thread.thread_id.to_string(), cell(&thread.guest), state.into(), moment(thread.at), snippet]
    };
    table::print(["THREAD", "GUEST", "STATE", "LAST", "MESSAGE"], inbox.threads.iter().map(row));
    // A reading that lacks threads has said what would help.
    if inbox.has_more && !partial.contains(&Lack::Threads) {
        terminal::note("There are more; raise --limit.");
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct SearchArgs {
    /// Words, or their starts
    #[arg(required = true)]
    words: Vec<String>,
    /// How many threads [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    #[command(flatten)]
    client: client::Args,
}

pub async fn search(args: SearchArgs, options: &Options) -> Result<()> {
    let words = args.words.join(" ");
    ensure!(!words.trim().is_empty(), "the search holds no word");
    let read = Client::new(args.client, options)?
        .read::<SearchResult>(MESSAGES, &[("q", Some(words)), ("limit", args.limit)])
        .await?;
    let Some(ReadAnswer { result: found, .. }) = read else { return Ok(()) };
    let row = |FoundThread { thread, matches }: &FoundThread| {
        let (at, text) = matches.first().map_or((thread.at, ""), |found| (Some(found.at), &found.text));
        [thread.thread_id.to_string(), cell(&thread.guest), moment(at), text.to_owned()]
    };
    table::print(["THREAD", "GUEST", "WRITTEN", "PASSAGE"], found.threads.iter().map(row));
    if found.has_more {
        terminal::note("There may be more; add a word, or raise --limit.");
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct DoneArgs {
    thread: ThreadId,
    /// Put it back among those that wait
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    client: client::Args,
}

pub async fn done(args: DoneArgs, options: &Options) -> Result<()> {
    let (client, body) = (
        Client::new(args.client, options)?,
        DoneBody { thread_id: args.thread, last_at: None, undo: args.undo },
    );
    let answer = client
        .post::<DoneResult>(&format!("{MESSAGES}/done"), &body)
        .await
        .map_err(|error| client.told(error))?;
    let guest = answer.thread.guest.as_deref().unwrap_or("This guest");
    Ok(match (client.json, args.undo) {
        (true, _) => terminal::json(&answer.json),
        (false, false) => terminal::print(format!("{guest} needs no reply until they write again.")),
        (false, true) => terminal::print(format!("{guest} is no longer marked as needing no reply.")),
    }?)
}

#[derive(clap::Args)]
pub struct ThreadArgs {
    id: ThreadId,
    /// How many of the latest messages [default: as many as the page shows at first]
    #[arg(long, value_name = "N")]
    limit: Option<String>,
    #[command(flatten)]
    age: Age,
    #[command(flatten)]
    client: client::Args,
}

pub async fn thread(args: ThreadArgs, options: &Options) -> Result<()> {
    let query = [("thread_id", Some(args.id.to_string())), ("limit", args.limit), args.age.query()];
    let read = Client::new(args.client, options)?.read::<ThreadResult>(MESSAGES, &query).await?;
    let Some(ReadAnswer { result: thread, partial, .. }) = read else { return Ok(()) };
    let (mut title, trip) = (harmless(&cell(&thread.guest)), thread.reservation.unwrap_or_default());
    if let Some(code) = &thread.reservation_id {
        title += &format!(", reservation {code}, {} to {}", cell(&trip.check_in), cell(&trip.check_out));
    }
    terminal::styled(format!("{title}\n"), &Style::new().bold())?;
    if thread.has_older && partial.is_empty() {
        terminal::note("There are older messages; raise --limit.");
    }
    thread.messages.iter().try_for_each(|message| operation::print_quote(&Quote::from(message)))?;
    let last = thread.messages.iter().rfind(|message| message.kind != MessageKind::Card);
    if let Some(id) = last.and_then(|last| last.id.as_ref()) {
        terminal::note(format!("To answer the last message: --last-message-id {id}"));
    }
    Ok(())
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
    /// Once approved, it waits until then: such as 'tomorrow 15:00' in the account's time zone, or RFC 3339
    #[arg(long, visible_alias = "send-at", value_name = "TIME")]
    at: Option<String>,
    #[command(flatten)]
    write: write::Args,
}

pub async fn send(args: SendArgs, options: &Options) -> Result<ExitCode> {
    let (client, approval) = args.write.without_preview(options)?;
    let text = match args.text {
        Some(dash) if dash == "-" => Some(files::read_text(io::stdin()).context("cannot read the text")?),
        text => text,
    };
    let text = text.map(|text| text.parse::<ReplyText>()).transpose();
    let text = text.map_err(|invalid| client.told(ClientError::invalid("text", invalid)))?;
    let send = async |text: ReplyText| {
        let (thread_id, last_message_id) = (args.thread.clone(), args.last_message_id.clone());
        let body = SendBody {
            thread_id,
            text,
            last_message_id,
            dedupe_key: None,
            send_at: args.at.clone(),
            approval,
            replace_draft: false,
            manual: false,
        };
        write::submit(&client, &format!("{MESSAGES}/send"), &body, approval).await
    };
    if let Some(text) = text.clone().filter(|_| approval.is_some()) {
        return send(text).await;
    }
    // Only this route fills a template, and it sends nothing even where approval is waived.
    let body = DraftBody {
        thread_id: args.thread.clone(),
        text,
        template: args.template,
        last_message_id: args.last_message_id.clone(),
        dedupe_key: None,
        send_at: args.at.clone(),
        approval: None,
        replace_draft: false,
        manual: false,
    };
    let draft = client
        .post::<Report>(&format!("{MESSAGES}/draft"), &body)
        .await
        .map_err(|error| client.told(error))?;
    match (approval, draft.text.clone()) {
        _ if draft.state != State::Drafted => write::finish(&client, draft).await,
        // A draft that was there already may be another request's, which only the send route can tell.
        (Some(_), Some(text)) if draft.duplicate => send(text).await,
        (Some(approval), _) => {
            let body = AcceptBody { approval, replace_draft: false, also: false, content_sha256: None };
            write::accept(&client, &draft.id, &body).await
        }
        (None, _) => write::offer(&client, &draft).await,
    }
}
