//! What the site's answers to a press say. None of it proves that anything was stored.

use serde_json::Value;

use super::{Write, content::id};
use crate::{
    browser::Answer,
    domain::{Code, Problem, Reaction},
    pages::{
        gates::{AIRLOCK, TOO_MANY_REQUESTS},
        read::site_errors,
    },
    selectors::Pack,
};

impl Write {
    /// To the requests that left, which together are the whole write if it `is_complete`.
    pub fn reaction<'a>(
        &self,
        pack: &Pack,
        answers: impl Iterator<Item = Option<&'a Answer>>,
        is_complete: bool,
    ) -> Reaction {
        let mut each = Vec::from_iter(answers.map(|answer| match answer {
            Some(Answer::Received { status, body }) => self.read_answer(pack, *status, body),
            Some(Answer::Lost(error)) => {
                Reaction::Unknown(format!("the request left but its answer was lost ({error})"))
            }
            None => Reaction::Unknown("the request left but no answer came".into()),
        }));
        let troubles = Vec::from_iter(each.iter().filter_map(|reaction| match reaction {
            Reaction::Accepted { .. } => None,
            Reaction::Refused(problem) | Reaction::NeverLeft(problem) => Some(problem.detail.clone()),
            Reaction::Unknown(what) => Some(what.clone()),
        }));
        let is_refused = each.iter().all(|reaction| matches!(reaction, Reaction::Refused(_)));
        match troubles.first() {
            Some(trouble) if each.len() > 1 && !is_refused => Reaction::Unknown(format!(
                "Save made {} requests, and {} did not succeed: {trouble}",
                each.len(),
                troubles.len()
            )),
            None if !is_complete => {
                Reaction::Unknown("Save's requests named only some of the listings".into())
            }
            _ => each.swap_remove(0),
        }
    }

    fn read_answer(&self, pack: &Pack, status: u16, body: &Value) -> Reaction {
        let refused =
            |code, why: &str| Reaction::Refused(Problem::new(code, format!("the site refused it: {why}")));
        let is_success = field(body, "success").and_then(Value::as_bool);
        let item = field(body, "messages")
            .and_then(|items| items.get(0))
            .filter(|_| matches!(self, Self::Reply(..)));
        let is_refused_item =
            item.and_then(|item| item["__typename"].as_str()).is_some_and(|kind| kind != "Message");
        let message_id = item.and_then(|item| id(&item["id"])?.parse().ok());
        // An error beside a result is about a side field, and not about the write.
        if status < 300 && !is_refused_item && (message_id.is_some() || is_success == Some(true)) {
            return Reaction::Accepted { message_id };
        }
        let reasons = field(body, "validationErrorData").and_then(Value::as_array).into_iter().flatten();
        let reasons = reasons
            .chain(item)
            .map(|reason| &reason["errorMessage"])
            .chain(field(body, "userFacingErrorMessage"));
        let said = Some(Vec::from_iter(reasons.filter_map(Value::as_str)).join("; "))
            .filter(|said| !said.is_empty());
        match said.or_else(|| site_errors(body)) {
            // A timeout or a proxy's error says nothing of what the site behind it did.
            _ if status == 408 || status >= 500 => {
                Reaction::Unknown(format!("the site answered HTTP {status}"))
            }
            _ if status == AIRLOCK && pack.entry("gate.content_notice").is_match(&body.to_string()) => {
                let why = "the site withheld the message, because it seems to hold a phone number";
                Reaction::Refused(Problem::new(Code::Withheld, why))
            }
            _ if status == AIRLOCK => {
                refused(Code::Challenged, "it asks for a check that only a person may answer")
            }
            _ if status == TOO_MANY_REQUESTS => refused(Code::RateLimited, "there are too many requests"),
            Some(said) => refused(Code::Refused, &said),
            None if is_refused_item => refused(Code::Refused, "it answered that the message was not sent"),
            None if is_success == Some(false) => {
                refused(Code::Refused, "it answered that it did not succeed")
            }
            None if status >= 400 => refused(Code::Refused, &format!("HTTP {status}")),
            None => Reaction::Unknown("the site's answer could not be read".into()),
        }
    }
}

/// A field at any depth outside lists, since what wraps a result is named after its request.
fn field<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let fields = value.as_object()?;
    fields.get(name).or_else(|| fields.values().find_map(|inner| field(inner, name)))
}
