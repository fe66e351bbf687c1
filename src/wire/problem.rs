//! What went wrong, and what can be done about it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Screenshot;
use crate::domain::{self, Code, Fault, NextAction, Problem, Wording};

pub const REST: Wording = Wording {
    resolve: " with POST /operations/{id}/resolve",
    retry: " with POST /operations/{id}/retry",
    retry_with_text: "POST /operations/{id}/retry and `text`",
    cancel: "POST /operations/{id}/cancel",
    send_also: "; to send it as well, accept its draft with `also`",
    account: "?account=",
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ProblemDetails {
    pub r#type: String,
    pub title: String,
    pub status: u16,
    pub detail: String,
    pub code: Code,
    /// The very same request may be made again, and may then succeed.
    pub retry_safe: bool,
    pub human_action_needed: bool,
    /// Each of the request's `changes` that is refused.
    pub errors: Vec<Fault>,
    pub screenshots: Vec<Screenshot>,
    pub escalation: Option<Escalation>,
    /// What the end of `detail` advises, for a client that words it in its own terms.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_action: Option<NextAction>,
}

impl ProblemDetails {
    /// The detail for another reader than that of REST.
    pub fn told(&self, wording: &Wording) -> String {
        let reword = |next: &NextAction| {
            Some(self.detail.strip_suffix(&next.told(&REST))?.to_owned() + &next.told(wording))
        };
        self.next_action.as_ref().and_then(reword).unwrap_or_else(|| self.detail.clone())
    }
}

impl From<Problem> for ProblemDetails {
    fn from(problem: Problem) -> Self {
        let code = problem.code;
        Self {
            r#type: format!("urn:airbnb-gateway:problem:{code}"),
            title: code.to_string().replace('_', " "),
            status: code.http_status(),
            detail: problem.told(&REST),
            code,
            retry_safe: code.is_retry_safe(),
            human_action_needed: code.needs_a_person(),
            errors: Vec::new(),
            screenshots: Vec::new(),
            escalation: None,
            next_action: problem.next_action.map(|next| *next),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Escalation {
    pub what_happened: String,
    /// What was to be written, so that nothing is lost.
    pub draft: String,
    pub do_not: String,
    pub human_action: String,
    /// What `human_action` says, for a client that words it in its own terms.
    pub next_action: NextAction,
}

impl From<domain::Escalation> for Escalation {
    fn from(domain::Escalation { what_happened, draft, do_not, next_action }: domain::Escalation) -> Self {
        Self {
            what_happened,
            draft,
            do_not: do_not.into(),
            human_action: next_action.told(&REST),
            next_action,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_worded_for_rest_and_can_be_worded_anew_after_its_journey() {
        let sent = serde_json::json!(ProblemDetails::from(Problem::lent("op_1")));
        let cause = "operation op_1 has lent its permit for this to the fallback tools; click it through, or";
        assert_eq!(sent["detail"], format!("{cause} POST /operations/op_1/cancel and ask again"));
        let told =
            ProblemDetails::deserialize(sent).unwrap().told(&Wording { cancel: "cancel {id}", ..REST });
        assert_eq!(told, format!("{cause} cancel op_1 and ask again"));
    }
}
