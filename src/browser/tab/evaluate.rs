//! Running a caller's script among the page's own.

use std::time::Duration;

use serde_json::{Value, json};

use super::Tab;
use crate::browser::{
    BrowserError, Result,
    protocol::{Untyped, items, json, text},
};

const PATIENCE: Duration = Duration::from_secs(20);
/// A shorter value is a setting such as `en`, and would match ordinary text.
const SHORTEST_SECRET: usize = 12;
const AS_JSON: &str = include_str!("../scripts/as-json.js");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effects {
    Allowed,
    Refused,
}

pub enum Evaluated {
    Value(Value),
    Thrown(String),
    /// Chrome stopped it before anything that it cannot prove to be harmless.
    HasEffects,
    Unfinished(Duration),
}

impl Tab {
    /// The value of the script's last statement, or of its `return`.
    pub async fn evaluate(&self, script: &str, effects: Effects) -> Result<Evaluated> {
        // In a block, so that the next script may declare the same names.
        match self.evaluate_as(format!("{{{script}\n}}"), effects).await? {
            // None of it has run.
            Evaluated::Thrown(error) if error.starts_with("SyntaxError: Illegal return") => {
                let kind = if effects == Effects::Allowed { "async" } else { "" };
                self.evaluate_as(format!("({kind} () => {{{script}\n}})()"), effects).await
            }
            evaluated => Ok(evaluated),
        }
    }

    async fn evaluate_as(&self, expression: String, effects: Effects) -> Result<Evaluated> {
        let may_act = effects == Effects::Allowed;
        let run = async |method, mut params: Value| {
            (params["awaitPromise"], params["throwOnSideEffect"]) = (may_act.into(), (!may_act).into());
            self.connection.call_within(PATIENCE, Untyped(method, params)).await
        };
        let answer = async {
            // The console's mode, in which a script may await.
            let params = json!({ "expression": expression, "replMode": may_act, "timeout": PATIENCE.as_secs() * 1000 });
            let mut answer = run("Runtime.evaluate", params).await?;
            let object = answer["result"]["objectId"].clone();
            if object.is_string() && answer["exceptionDetails"].is_null() {
                let call = json!({ "objectId": object, "functionDeclaration": AS_JSON, "arguments": [{ "objectId": object }] });
                answer = run("Runtime.callFunctionOn", call).await?;
                answer["result"]["value"] =
                    json::parse(text(&answer["result"]["value"]).as_bytes()).unwrap_or_default();
            }
            Ok(answer)
        };
        let mut answer = match answer.await {
            Err(BrowserError::Timeout(_)) => return Ok(Evaluated::Unfinished(PATIENCE)),
            Err(BrowserError::Protocol(error)) => return Ok(Evaluated::Thrown(error)),
            answer => answer?,
        };
        let thrown = &answer["exceptionDetails"]["exception"];
        Ok(match thrown["description"].as_str() {
            _ if answer["exceptionDetails"].is_null() => Evaluated::Value(answer["result"]["value"].take()),
            Some(error) if error.starts_with("EvalError: Possible side-effect") => Evaluated::HasEffects,
            Some(error) => Evaluated::Thrown(error.into()),
            None => Evaluated::Thrown(thrown["value"].to_string()),
        })
    }

    /// Replaces the page's cookies wherever a text spells one out.
    pub async fn without_cookies(&self) -> Result<impl Fn(&str) -> String + use<>> {
        let cookies = self.untyped("Network.getCookies", json!({})).await?;
        let mut values: Vec<_> =
            items(&cookies["cookies"]).iter().map(|cookie| text(&cookie["value"]).to_owned()).collect();
        values.retain(|value| value.len() >= SHORTEST_SECRET);
        Ok(move |text: &str| {
            values.iter().fold(text.to_owned(), |text, value| text.replace(value, "[cookie]"))
        })
    }
}
