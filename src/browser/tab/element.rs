//! Running our scripts in a page, and finding its elements.

use std::collections::HashMap;

use chromiumoxide_cdp::cdp::{
    browser_protocol::page::CreateIsolatedWorldParams,
    js_protocol::runtime::{
        CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId, RemoteObjectId,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::Tab;
use crate::browser::{BrowserError, Result, protocol::json};

const FIND: Script = Script(include_str!("../scripts/find.js"));
const LOCATION: Script = Script(include_str!("../scripts/location.js"));
const HTML: Script = Script(include_str!("../scripts/html.js"));
const WITH_ELEMENT: &str = include_str!("../scripts/with-element.js");

/// The source of one function. Data reaches it as an argument, never as text.
#[derive(Clone, Copy)]
pub struct Script(pub &'static str);

/// Names an element for as long as it stays in its document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handle(pub(super) String);

/// An element as it was when found.
#[derive(Debug, Clone, Deserialize)]
pub struct Element {
    pub handle: Handle,
    /// The place of the candidate that found it.
    pub candidate: usize,
    /// What it shows, or failing that its accessible name.
    pub text: String,
    /// What its label or `aria-label` calls it, or failing that `text`.
    pub name: String,
    /// What a field or an editable element holds.
    pub value: String,
    pub visible: bool,
    pub disabled: bool,
    pub checked: bool,
    /// The names of the controls next to a control.
    pub beside: Vec<String>,
    pub attributes: HashMap<String, String>,
    /// In the viewport.
    pub centre: (f64, f64),
    pub size: (f64, f64),
}

impl Element {
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }
}

impl Tab {
    /// Calls `script(argument)` in a world of our own, which the page's scripts cannot see or alter.
    pub async fn run<T: DeserializeOwned>(&self, script: Script, argument: Value) -> Result<T> {
        self.call_function(script.0, argument).await
    }

    /// Calls `script(element, argument)`.
    pub async fn run_on<T: DeserializeOwned>(
        &self,
        element: &Handle,
        script: Script,
        argument: Value,
    ) -> Result<T> {
        let function = format!("function (call) {{ return ({WITH_ELEMENT})(call, {}); }}", script.0);
        let outcome: Option<[T; 1]> =
            self.call_function(&function, json!({ "handle": element, "argument": argument })).await?;
        outcome.map(|[value]| value).ok_or(BrowserError::Stale)
    }

    /// The matches of the first of `candidates` that has any, in the document or `within` an element.
    pub async fn find(&self, candidates: &[String], within: Option<&Handle>) -> Result<Vec<Element>> {
        let found: Option<_> = self.run(FIND, json!({ "candidates": candidates, "within": within })).await?;
        found.ok_or(BrowserError::Stale)
    }

    /// How many matches [`Tab::find`] has, with the highest and the lowest on the screen if there are any.
    pub async fn find_ends(&self, candidates: &[String]) -> Result<(usize, Vec<Element>)> {
        self.run(FIND, json!({ "candidates": candidates, "within": null, "ends": true })).await
    }

    /// The element's ancestors, nearest first, up to the largest in the body that holds no match of `outside`.
    pub async fn ancestors(&self, of: &Handle, outside: &[String]) -> Result<Vec<Element>> {
        let query = json!({ "candidates": outside, "within": of, "outwards": true });
        self.run::<Option<_>>(FIND, query).await?.ok_or(BrowserError::Stale)
    }

    /// The page's address and the browser's time zone.
    pub async fn location(&self) -> Result<(String, String)> {
        self.run(LOCATION, Value::Null).await
    }

    pub async fn html(&self) -> Result<String> {
        self.run(HTML, Value::Null).await
    }

    async fn call_function<T: DeserializeOwned>(&self, function: &str, argument: Value) -> Result<T> {
        let world = self.world_after(None).await?;
        match self.call_in(world.clone(), function, argument.clone()).await {
            // A new document. No handle is good in it, so nothing can be done twice.
            Err(BrowserError::Stale) => {
                self.call_in(self.world_after(Some(world)).await?, function, argument).await
            }
            outcome => outcome,
        }
    }

    /// Enters the world once, however many calls find at the same time that theirs is `stale`.
    async fn world_after(&self, stale: Option<RemoteObjectId>) -> Result<RemoteObjectId> {
        let mut known = self.world.lock().await;
        match known.clone().filter(|known| Some(known) != stale.as_ref()) {
            Some(world) => Ok(world),
            None => Ok(known.insert(self.enter_world().await?).clone()),
        }
    }

    /// Our world in the latest document.
    pub(super) async fn context(&self) -> Result<ExecutionContextId> {
        // One name is one world.
        let world = CreateIsolatedWorldParams {
            world_name: Some("gateway".into()),
            ..CreateIsolatedWorldParams::new(self.target.inner().clone())
        };
        Ok(self.connection.call(world).await?.execution_context_id)
    }

    async fn enter_world(&self) -> Result<RemoteObjectId> {
        let global =
            EvaluateParams { context_id: Some(self.context().await?), ..EvaluateParams::new("globalThis") };
        self.connection.call(global).await?.result.object_id.ok_or(BrowserError::Stale)
    }

    async fn call_in<T: DeserializeOwned>(
        &self,
        world: RemoteObjectId,
        function: &str,
        argument: Value,
    ) -> Result<T> {
        let call = CallFunctionOnParams {
            object_id: Some(world),
            arguments: Some(vec![CallArgument::builder().value(argument).build()]),
            return_by_value: Some(true),
            await_promise: Some(true),
            // Chrome hands one text over much faster than the objects in it.
            ..CallFunctionOnParams::new(format!(
                "async (argument) => JSON.stringify(await ({function})(argument) ?? null)"
            ))
        };
        let returned = self.connection.call(call).await?;
        if let Some(thrown) = returned.exception_details {
            let description = thrown.exception.and_then(|exception| exception.description);
            return Err(BrowserError::Protocol(description.unwrap_or(thrown.text)));
        }
        let value = returned.result.value.unwrap_or_default();
        json::parse(json::text(&value).as_bytes())
            .and_then(serde_json::from_value)
            .map_err(|_| BrowserError::Protocol("a script returned an unexpected value".into()))
    }
}
