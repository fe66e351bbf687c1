//! `/approvals`.

use axum::{Json, extract::State};
use futures_util::future::join_all;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    api::{
        answer::WriteAnswers,
        extract::{Bearer, Params, Segment, Write, WriteParams},
        problem::{Problems, Result},
    },
    domain::{AccountName, ChangeRequest, Invalid, Search},
    operations::{Acceptance, Amendment, Consent, Gateway, SearchRequest, Submitted},
    wire::{
        AcceptBody, AcceptSeveralBody, EditBody, OneOfSeveral, OperationAnswer, PendingApproval,
        PendingApprovals, ReadAnswer, SeveralAnswer, Unsettled,
    },
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PendingParams {
    /// Every account that the token sees, unless given.
    #[param(value_type = Option<String>)]
    account: Option<AccountName>,
}

/// The drafts that wait for an approver, oldest first.
#[utoipa::path(get, path = "/approvals/pending", params(PendingParams),
    responses((status = 200, description = "The drafts", body = ReadAnswer<PendingApprovals>), Problems))]
pub async fn pending(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Params(params): Params<PendingParams>,
) -> Result<ReadAnswer<PendingApprovals>> {
    let drafts = gateway.history.pending_approvals(&caller, params.account.as_ref()).await?;
    let approvals = drafts.into_iter().map(|draft| {
        let (display_name, offered_at, expires_at) = (draft.title(), draft.created_at, draft.expires_at);
        let operation = OperationAnswer::listed(&gateway, &caller, draft);
        PendingApproval {
            slug: operation.report.id.clone(),
            display_name,
            kind: operation.report.kind.clone(),
            offered_at,
            expires_at,
            operation,
        }
    });
    let search = Search { account: params.account.clone(), needs_a_person: Some(true), ..Search::default() };
    let unsettled = gateway
        .history
        .search(&caller, SearchRequest { search, ..SearchRequest::default() })
        .await?
        .operations;
    let needs_a_person =
        unsettled.iter().map(|each| Unsettled { id: each.id.clone(), display_name: each.title() });
    let approvals =
        PendingApprovals { approvals: approvals.collect(), needs_a_person: needs_a_person.collect() };
    let account = gateway.accounts.choose(&caller, params.account.as_ref()).await.ok();
    let answer = ReadAnswer::plain("pending_approvals", account.map(|account| account.name), approvals);
    Ok(ReadAnswer { human_action_needed: !unsettled.is_empty(), ..answer })
}

/// Approves a draft, once, and waits for its end.
#[utoipa::path(post, path = "/approvals/{slug}/accept", params(("slug" = String, Path), WriteParams),
    request_body = AcceptBody, responses(WriteAnswers, Problems))]
pub async fn accept(
    State(gateway): State<Gateway>,
    Segment(slug): Segment,
    Write(writer, body): Write<AcceptBody>,
) -> Result<OperationAnswer> {
    let submit = async {
        let AcceptBody { approval, replace_draft, also, .. } = body;
        let terms = Acceptance { replace_draft, also, content_sha256: body.content_sha256.as_deref() };
        let operation = gateway.writes.accept(&writer.caller, &slug, approval, terms).await?;
        Ok(Submitted { operation, duplicate: false })
    };
    let mut answer = OperationAnswer::submitted(&gateway, &writer, submit).await?;
    answer.enqueued = Some(true);
    Ok(answer)
}

/// Approves several drafts, each for its own content, and waits for their ends.
#[utoipa::path(post, path = "/approvals/accept", params(WriteParams), request_body = AcceptSeveralBody,
    responses((status = 200, description = "A result for each", body = SeveralAnswer), Problems))]
pub async fn accept_several(
    State(gateway): State<Gateway>,
    Write(writer, body): Write<AcceptSeveralBody>,
) -> Result<Json<SeveralAnswer>> {
    // A hash under a mistyped slug would leave its draft unchecked.
    if body.content_sha256.keys().any(|slug| !body.slugs.contains(slug)) {
        return Err(Invalid("`content_sha256` names a draft that is not among the `slugs`".into()).into());
    }
    let drafts = Vec::from_iter(
        body.slugs.iter().map(|slug| (slug.trim(), body.content_sha256.get(slug).map(String::as_str))),
    );
    let approved = gateway.writes.accept_several(&writer.caller, &drafts, body.approval).await?;
    let results = body.slugs.iter().cloned().zip(approved).map(|(slug, approved)| async {
        match approved {
            Ok(operation) => {
                let answer =
                    OperationAnswer::awaited(&gateway, &writer, Submitted { operation, duplicate: false })
                        .await;
                OneOfSeveral {
                    slug,
                    operation: Some(OperationAnswer { enqueued: Some(true), ..answer }),
                    error: None,
                }
            }
            Err(failure) => OneOfSeveral { slug, operation: None, error: Some(failure.problem.into()) },
        }
    });
    Ok(Json(SeveralAnswer { op: "accept_several".into(), results: join_all(results).await }))
}

/// Makes a new, linked draft with other content, and withdraws this one.
#[utoipa::path(post, path = "/approvals/{slug}/edit", params(("slug" = String, Path), WriteParams),
    request_body = EditBody, responses(WriteAnswers, Problems))]
pub async fn edit(
    State(gateway): State<Gateway>,
    Segment(slug): Segment,
    Write(writer, body): Write<EditBody>,
) -> Result<OperationAnswer> {
    let amendment = match (body.text, body.last_message_id, body.changes) {
        (Some(text), last_message_id, None) => Amendment::Reply { text, last_message_id },
        (None, None, Some(changes)) => Amendment::Calendar(ChangeRequest {
            changes,
            reason: body.reason,
            skip_uneditable: body.skip_uneditable,
        }),
        _ => return Err(Invalid("give either `text` or `changes`".into()).into()),
    };
    let consent = Consent { approval: body.approval, replace_draft: body.replace_draft };
    let submit = gateway.writes.edit(&writer.caller, &slug, amendment, consent);
    OperationAnswer::submitted(&gateway, &writer, submit).await
}

/// Declines a draft. For 14 days only an approver can make the same proposal.
#[utoipa::path(post, path = "/approvals/{slug}/decline", params(("slug" = String, Path)),
    responses((status = 200, description = "The declined operation", body = OperationAnswer), Problems))]
pub async fn decline(
    State(gateway): State<Gateway>,
    Bearer(caller): Bearer,
    Segment(slug): Segment,
) -> Result<OperationAnswer> {
    Ok(OperationAnswer::of(&gateway, &caller, gateway.writes.decline(&caller, &slug).await?, false))
}
