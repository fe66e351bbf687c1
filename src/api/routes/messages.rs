//! `/tools/airbnb/messages`.

use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    api::{
        answer::WriteAnswers,
        extract::{Body, Params, ReadParams, Reading, Segment, Write, WriteParams, switch},
        problem::{Problems, Result},
    },
    domain::{Invalid, ListingId, ReplyText, ThreadId, word},
    operations::{Consent, Gateway, InboxFilter, InboxOrder, InboxQuery, ReplyRequest, ThreadQuery},
    wire::{
        DedupeResult, DoneBody, DoneResult, DraftBody, InboxResult, OperationAnswer, ReadAnswer,
        SearchResult, SendBody, ThreadResult, VerifyResult,
    },
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MessagesParams {
    /// Reads this thread instead of the inbox.
    #[param(value_type = Option<String>)]
    thread_id: Option<ThreadId>,
    /// Searches the stored messages and guests' names instead, for words that begin with these.
    q: Option<String>,
    /// Lets the page mark the thread as read. That takes the `propose` or `approve` scope as well.
    #[serde(default, deserialize_with = "switch")]
    mark_read: bool,
    /// Of threads: 50 unless given, 1000 at most. Of a thread's latest messages: 5000 at most, loading older pages.
    limit: Option<usize>,
    /// How many threads to skip. With it, even at 0, the whole inbox is read, so that the pages agree.
    offset: Option<usize>,
    /// `all`, `unread`, `awaiting_reply` or `archived`.
    filter: Option<String>,
    /// `urgency` unless given, or `latest` for the site's own order.
    order: Option<String>,
    /// Only this listing's threads.
    #[param(value_type = Option<String>)]
    listing_id: Option<ListingId>,
    /// Archived threads, in place of the others.
    #[serde(default, deserialize_with = "switch")]
    archived: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Messages {
    Inbox(InboxResult),
    Thread(Box<ThreadResult>),
    Search(SearchResult),
}

/// The prioritised inbox, one thread, or a search.
#[utoipa::path(get, path = "/tools/airbnb/messages", params(ReadParams, MessagesParams),
    responses((status = 200, description = "The reading", body = ReadAnswer<Messages>), Problems))]
pub async fn read(
    State(gateway): State<Gateway>,
    reading: Reading,
    Params(params): Params<MessagesParams>,
) -> Result<ReadAnswer<Messages>> {
    let MessagesParams { thread_id, q, mark_read, limit, offset, filter, order, listing_id, archived } =
        params;
    let words = q.filter(|words| !words.trim().is_empty());
    if words.is_some() && thread_id.is_some() {
        return Err(Invalid("give either `q` or `thread_id`".into()).into());
    }
    if let Some(id) = thread_id {
        if offset.is_some_and(|offset| offset > 0) {
            let why = "`offset` pages the inbox; for a thread's older messages raise `limit`";
            return Err(Invalid(why.into()).into());
        }
        let read = gateway
            .reads
            .thread(&reading.reader, &ThreadQuery { id, limit, mark_read }, reading.screenshot)
            .await?;
        return Ok(ReadAnswer::of(
            "read_thread",
            reading.account(),
            read.map(|thread| Messages::Thread(Box::new(thread))),
        ));
    }
    let filter =
        filter.filter(|text| !text.is_empty()).map_or(Ok(InboxFilter::All), |text| word("filter", &text))?;
    let order =
        order.filter(|text| !text.is_empty()).map_or(Ok(InboxOrder::Urgency), |text| word("order", &text))?;
    let query = InboxQuery { limit, offset, filter, order, listing_id, archived };
    if let Some(words) = words {
        let found = gateway.reads.search(&reading.reader, &words, &query).await?;
        return Ok(ReadAnswer::of("search_messages", reading.account(), found.map(Messages::Search)));
    }
    let read = gateway.reads.inbox(&reading.reader, &query, reading.screenshot).await?;
    Ok(ReadAnswer::of("check_inbox", reading.account(), read.map(Messages::Inbox)))
}

/// Says that a thread needs no reply, until the guest writes again. The site is not told.
#[utoipa::path(post, path = "/tools/airbnb/messages/done", params(ReadParams), request_body = DoneBody,
    responses((status = 200, description = "The thread's row", body = ReadAnswer<DoneResult>), Problems))]
pub async fn done(
    State(gateway): State<Gateway>,
    reading: Reading,
    Body(body, _): Body<DoneBody>,
) -> Result<ReadAnswer<DoneResult>> {
    Ok(ReadAnswer::plain(
        "no_reply_needed",
        Some(reading.account()),
        gateway.reads.settle(&reading.reader, body).await?,
    ))
}

/// Drafts a reply, and sends it if the request carries an approval or the account waives that.
#[utoipa::path(post, path = "/tools/airbnb/messages/send", params(WriteParams), request_body = SendBody,
    responses(WriteAnswers, Problems))]
pub async fn send(
    State(gateway): State<Gateway>,
    Write(writer, body): Write<SendBody>,
) -> Result<OperationAnswer> {
    let account = gateway.accounts.choose(&writer.caller, writer.account.as_ref()).await?;
    let SendBody { thread_id, text, last_message_id, dedupe_key, send_at, approval, replace_draft, manual } =
        body;
    let text = text.without_fields()?;
    let request = ReplyRequest {
        dedupe_key,
        draft_only: false,
        manual,
        ..ReplyRequest::new(thread_id, text, last_message_id)
    };
    // Within the submission, so that a repeated key is answered even once the time has passed.
    let submit = async {
        let request = request.at(send_at.as_deref(), &account)?;
        gateway
            .writes
            .send_reply(&writer.caller, &account, request, Consent { approval, replace_draft })
            .await
    };
    OperationAnswer::submitted(&gateway, &writer, submit).await
}

/// Drafts a reply for an approver. It never sends.
#[utoipa::path(post, path = "/tools/airbnb/messages/draft", params(WriteParams), request_body = DraftBody,
    responses(WriteAnswers, Problems))]
pub async fn draft(
    State(gateway): State<Gateway>,
    Write(writer, body): Write<DraftBody>,
) -> Result<OperationAnswer> {
    let account = gateway.accounts.choose(&writer.caller, writer.account.as_ref()).await?;
    let DraftBody { thread_id, text, template, last_message_id, dedupe_key, send_at, manual, .. } = body;
    let submit = async {
        let text = match (text, template) {
            (Some(text), None) => text.without_fields()?,
            (None, Some(template)) => {
                gateway.templates.fill(&writer.caller, &account, &thread_id, &template).await?
            }
            _ => return Err(Invalid("give either `text` or `template`".into()).into()),
        };
        let request =
            ReplyRequest { dedupe_key, manual, ..ReplyRequest::new(thread_id, text, last_message_id) };
        let request = request.at(send_at.as_deref(), &account)?;
        gateway.writes.send_reply(&writer.caller, &account, request, Consent::default()).await
    };
    OperationAnswer::submitted(&gateway, &writer, submit).await
}

#[derive(Deserialize, ToSchema)]
pub struct VerifyBody {
    thread_id: ThreadId,
    text: ReplyText,
}

/// Looks for a text from the host's side on a fresh load of the thread.
#[utoipa::path(post, path = "/tools/airbnb/messages/verify", params(ReadParams), request_body = VerifyBody,
    responses((status = 200, description = "What was found", body = ReadAnswer<VerifyResult>), Problems))]
pub async fn verify(
    State(gateway): State<Gateway>,
    reading: Reading,
    Body(body, _): Body<VerifyBody>,
) -> Result<ReadAnswer<VerifyResult>> {
    let read =
        gateway.reads.verify_sent(&reading.reader, &body.thread_id, &body.text, reading.screenshot).await?;
    Ok(ReadAnswer::of("verify_sent", reading.account(), read))
}

/// What the ledger knows of a dedupe key.
#[utoipa::path(get, path = "/tools/airbnb/messages/dedupe/{key}", params(("key" = String, Path), ReadParams),
    responses((status = 200, description = "What is known", body = ReadAnswer<DedupeResult>), Problems))]
pub async fn dedupe(
    State(gateway): State<Gateway>,
    reading: Reading,
    Segment(key): Segment,
) -> Result<ReadAnswer<DedupeResult>> {
    let result = gateway.writes.dedupe_check(&reading.reader, &key).await?;
    Ok(ReadAnswer::plain("dedupe_check", Some(reading.account()), result))
}
